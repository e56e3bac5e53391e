// The published versions, and any two of them side by side.

import { get, link, session } from "./api.js";
import { badge, card, count, field, h, instant, loader, number, paged, quiet, some, table, text } from "./dom.js";
import { personLink, topic } from "./lists.js";

export function versionsPage(given) {
  async function content() {
    const versions = await get("console/versions");
    if (!versions.length) return quiet("Nothing has been published.");
    const numbers = versions.map((each) => each.version);
    const newer = numbers.find((each) => each === Number(given.newer)) ?? numbers[0];
    const older = numbers.find((each) => each === Number(given.older)) ?? numbers.find((each) => each < newer);
    return [
      card("Side by side", older ? comparison(versions, older, newer) : quiet("There is no earlier version to compare with.")),
      card("All versions", paged(async (offset) => ({ total: versions.length, size: 20, rows: versions.slice(offset, offset + 20) }), versionTable)),
    ];
  }
  return [h("h1", "Versions"), loader().load(content())];
}

function versionTable({ rows }) {
  const columns = {
    Version: (row) => [
      h("a", { href: link("versions", { newer: row.version }) }, row.version),
      row.is_interim && [" ", badge("interim", "stale")],
      row.restored_from && [" ", badge(`restores ${row.restored_from}`, "contested")],
    ],
    "As of": (row) => instant(row.as_of),
    Published: (row) => instant(row.published_at),
  };
  const counted = rows[0].facts == null ? [] : ["Facts", "Added", "Updated", "Deleted"];
  for (const name of counted) columns[name] = (row) => number(row[name.toLowerCase()] ?? 0);
  return [counted.length > 0 && session.tenants.length > 1 && quiet("These counts are of all tenants together."), table(rows, columns)];
}

function grounds(fact) {
  if (fact.basis === "stated") return fact.evidence_count === 1 ? "stated" : `stated in ${count(fact.evidence_count, "episode")}`;
  return ["pinned", "concluded"].includes(fact.basis) ? fact.basis : `${fact.evidence_count} of ${fact.total_count}`;
}

const fact = (each) =>
  h("div", each.entity && [text(each.entity), ": "], h("strong", text(each.object)), h("span.quiet", ` ${grounds(each)} `), each.status !== "active" && badge(each.status));

// A fact that both versions have with the same evidence and status is only counted.
function side(facts, others) {
  const key = (each) => JSON.stringify([each.fact_id, each.object, each.status, each.evidence_count, each.basis !== "stated" && each.total_count]);
  const known = new Set(others.map(key));
  const own = facts.filter((each) => !known.has(key(each)));
  const isAlike = !own.length && facts.length === others.length;
  const [shown, rest] = isAlike ? [facts, 0] : [own, facts.length - own.length];
  return facts.length ? [some(shown, 5, fact), rest > 0 && h("span.quiet", `${count(rest, "value")} in both`)] : h("span.quiet", "nothing");
}

function comparison(versions, older, newer) {
  const option = (each, chosen) => h("option", { value: each.version, selected: each.version === chosen }, `Version ${each.version}, ${each.as_of.slice(0, 10)}`);
  const [from, to] = [older, newer].map((chosen) => h("select", versions.map((each) => option(each, chosen))));
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link("versions", { older: from.value, newer: to.value });
  };
  function show(page) {
    if (!page.total) return quiet("No fact began, changed, ended or went stale between these versions.");
    const { ADD = 0, UPDATE = 0, DELETE = 0, STALE = 0 } = page.changes;
    return [
      quiet(`${count(ADD, "fact")} added, ${number(UPDATE)} updated, ${number(DELETE)} deleted and ${number(STALE)} gone stale.`),
      table(page.rows, {
        Person: (row) => personLink(row.subject),
        Predicate: topic,
        [`In version ${older}`]: (row) => side(row.older, row.newer),
        [`Then in ${newer}`]: (row) => side(row.newer, row.older),
      }),
    ];
  }
  return [
    h("form.search", { onsubmit }, field("From", from), field("To", to), h("button.primary", "Compare")),
    paged((offset) => get("console/comparison", { older, newer, offset }), show),
  ];
}
