// What a person should look at: the facts in doubt, and the requests to forget that users made in chat.

import { get, link, session } from "./api.js";
import { dismiss } from "./decisions.js";
import { badge, button, card, count, day, fill, h, loader, meter, number, paged, percent, quiet, scrolling, some, table, text } from "./dom.js";
import { factList, personLink, topic } from "./lists.js";

export const WAITING = "Reading the evidence. This waits for a run to end…";

const DOUBTS = {
  contested: "For each of these, the last three episodes all showed another value. Agents are not given them.",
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
    const listed = table(page.rows, {
      Person: (row) => personLink(row.subject),
      Predicate: topic,
      Value: (row) => text(row.object),
      Confidence: (row) => [meter(row.confidence, status), percent(row.confidence)],
      Episodes: (row) => `${row.evidence_count} of ${row.total_count}`,
      "Last seen": (row) => day(row.last_supported_at),
    });
    return [quiet(DOUBTS[status]), listed];
  }
  const asked = loader(WAITING);
  const reload = () => asked.load(get("console/requests").then((found) => requestList(found, { reload, namesPeople: true })));
  return [
    h("h1", "Review"),
    card("Facts in doubt", choices, paged((offset) => get("console/review", { status, offset }), show)),
    card("Requests to forget", reload()),
  ];
}

function standing(request) {
  if (request.status === "dismissed") return [badge("dismissed", "stale"), " It was misread, and takes nothing out."];
  if (request.status === "waiting") return [badge("waiting", "stale"), " The next run honours it."];
  if (request.status === "erased") return [badge("erased", "active"), " Its words, and what it named, are gone for good."];
  return [badge("honoured", "contested"), " Agents no longer see what it named. The words will be erased on ", day(request.erase_at), "."];
}

export function requestList(requests, { reload, namesPeople }) {
  if (!requests.length) return quiet("No one has asked in chat to have something forgotten.");
  return some(requests, 10, (request) =>
    h(
      "div.request",
      h("blockquote", request.quote && h("p", "“", text(request.quote), "”"), quiet(namesPeople && [personLink(request.subject), " · "], "Asked on ", day(request.asked_at))),
      h("p", standing(request)),
      request.status === "honoured" && [
        h("h3", `It took out ${count(request.facts.length, "fact")} and ${count(request.messages, "message")}`),
        scrolling(factList(request.facts)),
        session.may_write && h("div.actions", button("Dismiss…", () => dismiss(request, reload))),
      ],
    ),
  );
}
