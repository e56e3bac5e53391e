// One person: their facts and why, near misses, a timeline, the prompt block, and their decisions.

import { get, link, session } from "./api.js";
import { correct, erase, exportAll, undo } from "./decisions.js";
import { badge, button, card, count, day, debounced, field, fill, h, inOrder, instant, loader, meter, percent, plurals, quiet, scrolling, some, table, text } from "./dom.js";
import { topic } from "./lists.js";
import { requestList, WAITING } from "./review.js";
import { timeline } from "./timeline.js";

// With more facts than this, each topic is folded.
const MOST_UNFOLDED = 12;

const LEFT_OUT = {
  request: "they asked to have it forgotten",
  erasure: "it was erased",
  sensitive: "it would show a sensitive value",
  echo: "a tool only repeated what the agent had been told",
};

export function personPage({ subject = "" }) {
  const page = loader();
  async function content(reveal) {
    const ask = (route, more) => get(`console/${route}`, { subject, reveal, ...more });
    const known = await ask("person");
    const evidence = ask("evidence");
    const person = { ...known, subject, evidence, reveal, reload: (revealed = reveal) => page.load(content(revealed)) };
    const absent = Promise.all([evidence, evidence.then(() => get("console/left-out", { subject }))]).then((found) => absences(person, ...found));
    const eraseEnded = session.may_write && ((fact) => erase(person, { fact }));
    const asked = ask("requests").then((found) => found.length > 0 && card("Requests to forget", requestList(found, person)));
    return [
      heading(person, reveal),
      h(
        "div.columns",
        h("div", card("Facts", facts(person)), card("What held when", timeline(known.history, known.as_of, eraseEnded)), card("Ended, left out or short", loader(WAITING).load(absent))),
        h("div", loader("").load(asked), card("What the agent is told", prompt(ask)), card("Decisions", actions(person), loader(WAITING).load(evidence.then((found) => decisions(person, found))))),
      ),
    ];
  }
  return [h("a.back", { href: link("people") }, "‹ People"), page.load(content(false))];
}

function heading(person, reveal) {
  const about = quiet(`${count(person.facts.length, "fact")} in version ${person.version}, as of `, instant(person.as_of));
  const toggle = person.has_sensitive && button(`${reveal ? "Hide" : "Show"} sensitive values`, () => person.reload(!reveal));
  const ids = person.other_ids.length > 0 && quiet("Also known as ", person.other_ids.map((id, place) => [place > 0 && ", ", h("code", text(id))]));
  return h("div.heading", h("div", h("h1", text(person.subject)), about, ids), toggle);
}

function grounds(fact) {
  if (fact.basis === "pinned") return "Set by a correction";
  if (fact.basis === "concluded") return "An agent's guess, not their words";
  if (fact.basis === "voted") return `Shown in ${fact.evidence_count} of ${count(fact.total_count, "episode")}`;
  return "They said so";
}

function facts(person) {
  if (!person.facts.length) return quiet("No fact is known about this person.");
  const list = h("div");
  const byPlace = (one, other) => ["status", "predicate", "entity", "object"].reduce((order, name) => order || inOrder(one[name] ?? "", other[name] ?? ""), 0);
  const sorted = person.facts.toSorted(byPlace);
  function show(wanted) {
    const isFound = (fact) => wanted.every((word) => `${fact.predicate} ${fact.entity ?? ""} ${fact.object} ${fact.status}`.toLowerCase().includes(word));
    const found = sorted.filter(isFound);
    const topics = [...Map.groupBy(found, (fact) => JSON.stringify([fact.entity, fact.predicate])).values()];
    if (!found.length) return fill(list, quiet("No fact has these words."));
    return fill(list, found.length > MOST_UNFOLDED ? some(topics, MOST_UNFOLDED, (own) => topicRow(person, own), "topics") : topics.flat().map((fact) => factRow(person, fact)));
  }
  const oninput = () => show(input.value.toLowerCase().split(/\s+/));
  const input = h("input.filter", { type: "search", "aria-label": "Filter the facts", placeholder: "Filter by predicate, value or status", oninput });
  return [person.facts.length > MOST_UNFOLDED / 2 && input, show([])];
}

function topicRow(person, own) {
  if (own.length === 1) return factRow(person, own[0]);
  const first = own.slice(0, MOST_UNFOLDED).map((fact, place) => [place > 0 && " · ", text(fact.object)]);
  const summary = [h("span.claim", topic(own[0]), h("strong", count(own.length, "value"))), h("span.grounds.clipped", first)];
  return unfolding(summary, () => some(own, MOST_UNFOLDED, (fact) => factRow(person, fact), "values"), "group");
}

function factRow(person, fact) {
  const summary = [
    h("span.claim", topic(fact), h("strong", text(fact.object))),
    h("span.grounds", grounds(fact), fact.basis !== "pinned" && [", last on ", day(fact.last_supported_at)], fact.expires_at && [". Ends on ", instant(fact.expires_at)]),
    h("span.standing", badge(fact.status), h("span", { title: "Confidence" }, meter(fact.confidence, fact.status), percent(fact.confidence))),
  ];
  const own = (found) => found.predicates.find((each) => each.predicate === fact.predicate);
  return unfolding(summary, () => [
    loader(WAITING).load(person.evidence.then((found) => why(own(found), fact))),
    session.may_write && h("div.actions", button("Correct…", () => correct(person, fact)), button("Erase…", () => erase(person, { fact }), "danger")),
  ]);
}

// The body is built when it is first opened, since a person may have hundreds.
function unfolding(summary, body, kind = "why") {
  const place = h(`div.${kind}`);
  const ontoggle = () => place.hasChildNodes() || fill(place, body());
  return h("details.fact", { ontoggle }, h("summary", summary), place);
}

function absences(person, found, excluded) {
  const misses = found.predicates.flatMap((each) => each.misses.map((miss) => ({ ...miss, explained: each })));
  if (!misses.length && !excluded.length) return quiet("Nothing was ended or left out, or fell short of being a fact.");
  misses.sort((one, other) => inOrder(other.ended_at ?? "", one.ended_at ?? ""));
  const exclusion = (each) =>
    h("div.fact.closed", h("span.claim", topic(each)), h("div.grounds", `The evidence of ${count(each.episodes, "episode")} is left out, because ${LEFT_OUT[each.reason]}.`));
  function row(miss) {
    // One that once held has an id, by which it alone is erased.
    const held = person.history.find((each) => ["predicate", "entity_key", "value_key"].every((name) => each[name] === miss[name]));
    const summary = [h("span.claim", topic(miss), h("strong", text(miss.object))), h("span.grounds", miss.why)];
    return unfolding(summary, () => [
      why(miss.explained, miss),
      session.may_write && h("div.actions", button("Erase…", () => erase(person, { fact: held ?? miss }), "danger")),
    ]);
  }
  return [some(misses, 10, row), excluded.map(exclusion)];
}

// The evidence for a fact or a near miss. Where a ballot has one winner, its rivals are part of the story.
function why(explained, claim) {
  if (!explained) return quiet("The evidence has changed. Load the page again.");
  const hasRivals = explained.rule.values === "one";
  const isOwn = (row) => row.entity_key === claim.entity_key && (hasRivals || row.value_key === claim.value_key);
  const [ballot, episodes, statements] = ["ballot", "episodes", "statements"].map((name) => explained[name].filter(isOwn));
  const source = (row) => h("span.quiet", { title: row.file }, text(row.file?.split("/").pop()), row.line != null && `:${row.line}`);
  const votes = table(episodes, {
    When: (row) => day(row.time),
    Vote: (row) => [text(row.object), !row.counts && [" ", badge("no longer counts", "stale")]],
    Episode: (row) => text(row.episode),
    From: source,
  });
  const said = (row) =>
    h(
      "blockquote",
      h("p", row.quote ? ["“", text(row.quote), "”"] : text(row.object)),
      quiet(row.op === "assert" ? "Stated " : "Ended ", !row.quote || row.object === row.quote ? "this" : text(row.object), " on ", day(row.time), row.file && [" · ", source(row)]),
      // A near miss has the reason for its newest ending in its heading.
      row.why && !claim.why?.endsWith(row.why) && quiet(row.why),
      row.is_rewording && quiet("A model found that this says the same as an earlier statement."),
      row.earlier_quote && quiet("The earlier words: “", text(row.earlier_quote), "”"),
    );
  const tally = (row) =>
    h("div.tally", text(row.object), meter(row.support, row.evidence_count >= row.votes_needed ? "active" : "stale"), `${row.evidence_count} of ${row.total_count}`);
  return [
    explained.reasons[claim.fact_id] && h("p", text(plurals(explained.reasons[claim.fact_id]))),
    ballot.length > 0 && !explained.is_shared && [h("h3", `The ballot: a fact needs ${count(ballot[0].votes_needed, "vote")}`), ballot.map(tally)],
    statements.length > 0 && [h("h3", "What was said"), statements.map(said)],
    episodes.length > 0 && [h("h3", "Votes"), scrolling(votes)],
    [...episodes, ...statements].some((row) => row.has_older) && quiet("These are the newest. The export has them all."),
  ];
}

// A date is not broken at its hyphens.
const promptLine = (line) => h("span", line.split(/(\d{4}-\d\d-\d\d\)$)/).map((part, place) => (place % 2 ? h("span.whole", part) : text(part))));

function prompt(ask) {
  const block = loader();
  const show = () => block.load(ask("prompt", { query: input.value }).then((lines) => scrolling(h("pre", lines.split("\n").map(promptLine)))));
  const input = h("input", { type: "search", placeholder: "send me the Q3 numbers", oninput: debounced(show) });
  return [field("Try a request", input), show()];
}

function actions(person) {
  if (!session.may_write) return [h("div.actions", button("Export…", () => exportAll(person))), quiet(session.why_not)];
  return h(
    "div.actions",
    button("Add a correction…", () => correct(person)),
    button("Export…", () => exportAll(person)),
    button("Opt out…", () => erase(person, { opt_out: true }), "danger"),
    button("Forget…", () => erase(person, {}), "danger"),
  );
}

function decisions(person, found) {
  const corrections = found.predicates.flatMap((each) => each.corrections);
  const standing = (each) =>
    h(
      "li",
      h("div", each.is_pin ? "Pinned " : "Removed ", h("strong", each.object == null ? "every value" : text(each.object)), " for ", topic(each)),
      session.may_write && button("Undo…", () => undo(person, each)),
    );
  return [
    corrections.length > 0 && [h("h3", "Corrections in force"), h("ul.rows", corrections.map(standing))],
    h("h3", "Audit trail"),
    trail(found.trail),
  ];
}

export function trail(entries, showsKey) {
  const entry = (each) =>
    h(
      "li",
      h("div", h("strong", each.action), each.predicate && [" · ", topic(each)], each.reason && quiet(text(each.reason))),
      h("span.quiet", showsKey && [h("code", each.subject_key.slice(0, 8)), " · "], instant(each.at)),
    );
  return entries.length ? h("ul.rows.trail", entries.map(entry)) : quiet("No decision has been made.");
}
