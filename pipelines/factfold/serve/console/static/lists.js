// A tenant's lists: its people, and the facts that belong to no one person.

import { get, link } from "./api.js";
import { badge, count, day, debounced, h, loader, message, number, paged, quiet, table, text } from "./dom.js";

export const personLink = (subject) =>
  subject === "*" ? h("a", { href: link("shared") }, "Shared") : h("a", { href: link("person", { subject }) }, text(subject));

// A predicate, and the person's thing that it is about.
export const topic = (row) => h("span.topic", text(row.predicate), row.entity && [" of ", text(row.entity)]);

export const factList = (facts) =>
  h("ul.listed", facts.map((fact) => h("li", topic(fact), " ", h("strong", text(fact.object)), fact.is_current === false && h("span.quiet", " (in the history)"))));

export function peoplePage() {
  const results = loader();
  const search = () => paged((offset) => get("console/people", { text: input.value, offset }), show, results);
  const input = h("input", {
    type: "search",
    "aria-label": "A person's id",
    placeholder: "A person's id, or a part of it",
    autocomplete: "off",
    oninput: debounced(search),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) location.hash = link("person", { subject: input.value.trim() });
  };
  const show = (page) =>
    page.total
      ? [quiet(`${count(page.total, "person has", "people have")} facts.`), h("ul.people", page.rows.map(entry))]
      : quiet(input.value ? "No one with facts has such an id. Press Enter to see if there is evidence all the same." : "No one has a fact yet.");
  const entry = (row) =>
    h("li", personLink(row.subject), h("span.badges", ["active", "contested", "stale"].map((status) => row[status] > 0 && badge(`${row[status]} ${status}`, status))));
  return [
    h("h1", "Why does the agent believe this?"),
    quiet("Find a person to see what is known about them, and the evidence for it."),
    h("section.card", h("form.search", { role: "search", onsubmit }, input, h("button.primary", "Open")), search()),
  ];
}

export function sharedPage() {
  const show = (page) =>
    page.total
      ? table(page.rows, {
          Kind: (row) => (row.basis === "shared" ? "Experience" : "Default"),
          Predicate: topic,
          Value: (row) => text(row.object),
          Evidence: (row) => `${number(row.evidence_count)} of ${count(row.total_count, ...(row.basis === "shared" ? ["such episode"] : ["person", "people"]))}`,
          Status: (row) => badge(row.status),
          "Last seen": (row) => day(row.last_supported_at),
        })
      : quiet(message("There are none. A predicate gives them with `shared` or `cohort`."));
  return [
    h("h1", "Shared facts"),
    quiet("What the agent has learnt from everyone's episodes, and the defaults that a newcomer gets. Only episodes with some value count: for an error, “4 of 5” is of five that failed, not of all."),
    h("section.card", paged((offset) => get("console/shared", { offset }), show)),
  ];
}
