// A row for each value that ever held, with a bar for each time that it did.

import { button, day, h, inOrder, quiet, some, text } from "./dom.js";
import { topic } from "./lists.js";

// `erase`, if given, takes a value that no longer holds.
export function timeline(history, asOf, erase) {
  if (!history.length) return quiet("No value is on record.");
  const end = Date.parse(asOf);
  const start = history.reduce((first, each) => Math.min(first, Date.parse(each.valid_from)), end - 86_400_000);
  const at = (time) => (100 * (Date.parse(time ?? asOf) - start)) / (end - start);
  const byFact = new Map();
  for (const each of history) byFact.set(each.fact_id, [...(byFact.get(each.fact_id) ?? []), each]);
  function bar(each) {
    const label = `${each.valid_from.slice(0, 10)} to ${each.valid_to?.slice(0, 10) ?? "now"}`;
    const style = { right: `${100 - at(each.valid_to)}%`, width: `${at(each.valid_to) - at(each.valid_from)}%` };
    return h(each.valid_to ? "span.ended" : "span.holds", { style, title: label, role: "img", "aria-label": label });
  }
  function row(intervals) {
    const last = intervals.at(-1);
    const when = last.valid_to ? ["until ", day(last.valid_to)] : ["since ", day(last.valid_from)];
    return h("div.span", h("div", topic(last), " ", h("strong", text(last.object))), h("span.quiet", when, erase && last.valid_to && [" ", button("Erase…", () => erase(last), "danger")]), h("div.track", intervals.map(bar)));
  }
  const axis = h("div.axis", day(new Date(start).toISOString()), day(asOf));
  // What ended comes first, with what took its place.
  const topicOf = (each) => JSON.stringify([each.predicate, each.entity_key]);
  const ends = new Set(history.filter((each) => each.valid_to).map((each) => topicOf(each) + each.valid_to));
  const isChange = (intervals) => intervals.some((each) => each.valid_to || ends.has(topicOf(each) + each.valid_from));
  const rows = [...byFact.values()].sort((one, other) => isChange(other) - isChange(one) || inOrder(topicOf(one[0]), topicOf(other[0])) || inOrder(one[0].valid_from, other[0].valid_from));
  return h("div.timeline", axis, some(rows, 8, row, "values"));
}
