// The lists that lead to a person: everyone, and the facts in doubt.

import { get, link } from "./api.js";
import { badge, count, day, debounced, fill, h, loader, meter, number, paged, percent, quiet, table, text } from "./dom.js";

export const personLink = (subject) =>
  subject === "*" ? "The tenant's default" : h("a", { href: link("person", { subject }) }, text(subject));

// A predicate, and the person's thing that it is about.
export const topic = (row) => h("span.topic", text(row.predicate), row.entity && [" of ", text(row.entity)]);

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

const DOUBTS = {
  contested: "The last three episodes all showed another value. Agents are not given these.",
  stale: "Nothing has shown these for so long that their confidence has faded. Agents are not given them.",
};

export function reviewPage(given) {
  const status = given.status === "stale" ? "stale" : "contested";
  const choices = h("nav.segments", { "aria-label": "Status" });
  function show(page) {
    const choice = (name) =>
      h("a", { href: link("review", { status: name }), "aria-current": name === status && "page" }, `${number(page.totals[name] ?? 0)} ${name}`);
    fill(choices, Object.keys(DOUBTS).map(choice));
    if (!page.total) return quiet(`No fact is ${status}.`);
    return table(page.rows, {
      Person: (row) => personLink(row.subject),
      Predicate: topic,
      Value: (row) => text(row.object),
      Confidence: (row) => [meter(row.confidence, status), percent(row.confidence)],
      Episodes: (row) => `${row.evidence_count} of ${row.total_count}`,
      "Last seen": (row) => day(row.last_supported_at),
    });
  }
  return [
    h("h1", "Facts to review"),
    quiet(DOUBTS[status]),
    h("section.card", choices, paged((offset) => get("console/review", { status, offset }), show)),
  ];
}
