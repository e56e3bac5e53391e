// The store: its last run, and its versions side by side.

import { get, link } from "./api.js";
import { badge, card, count, field, figures, h, instant, loader, number, paged, quiet, table, text } from "./dom.js";
import { personLink, topic } from "./lists.js";
import { trail } from "./person.js";

export function storePage() {
  async function content() {
    const { newest, run, sinks, trail: entries } = await get("console/run");
    return [
      newest
        ? quiet(`Version ${newest.version}, as of `, instant(newest.as_of), ", was published on ", instant(newest.published_at), ".")
        : quiet("Nothing has been published."),
      newest && figures({ "active facts": newest.active, contested: newest.contested, stale: newest.stale }),
      card("The last run", run ? lastRun(run) : quiet("No run has left a summary yet.")),
      sinks.length > 0 && card("Sinks", sinkTable(sinks)),
      card("Rejected records", paged((offset) => get("console/rejects", { offset }), rejects)),
      card("Latest decisions", quiet("People are named here by a keyed hash."), trail(entries, true)),
    ];
  }
  return [h("h1", "The store"), loader().load(content())];
}

function lastRun(run) {
  const outcome = run.blocked.length ? badge("blocked", "contested") : run.published ? badge(`published version ${run.version}`, "active") : badge("published nothing", "stale");
  return [
    h("p", outcome, " ", h("span.quiet", "Ended on ", instant(run.finished_at))),
    run.blocked.map((why) => h("p.problem", text(why))),
    (run.warnings ?? []).map((each) => h("p.warning", h("code", each.code), " ", text(each.message))),
    figures({ "facts added": run.added, updated: run.updated, deleted: run.deleted, "new events": run.events_new, rejected: run.rejected }),
    run.published && run.version > 1 && h("p", h("a", { href: link("versions", { newer: run.version }) }, "See what changed")),
  ];
}

const sinkTable = (sinks) =>
  table(sinks, {
    Sink: (row) => text(row.sink),
    Type: (row) => row.type,
    State: (row) => [badge(row.state, row.state === "current" ? "active" : "contested"), " ", row.error],
    Version: (row) => row.version,
  });

const rejects = (page) =>
  page.total
    ? table(page.rows, { File: (row) => h("span", { title: row.file }, text(row.file.split("/").slice(-2).join("/"))), Line: (row) => row.line, Reason: (row) => text(row.reason) })
    : quiet("No record is rejected.");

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
  for (const name of rows[0].facts == null ? [] : ["Facts", "Added", "Updated", "Deleted"]) {
    columns[name] = (row) => number(row[name.toLowerCase()]);
  }
  return table(rows, columns);
}

function comparison(versions, older, newer) {
  const option = (each, chosen) => h("option", { value: each.version, selected: each.version === chosen }, `Version ${each.version}, ${each.as_of.slice(0, 10)}`);
  const [from, to] = [older, newer].map((chosen) => h("select", versions.map((each) => option(each, chosen))));
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link("versions", { older: from.value, newer: to.value });
  };
  const fact = (each) =>
    h("div", each.entity && [text(each.entity), ": "], h("strong", text(each.object)), h("span.quiet", each.total_count ? ` ${each.evidence_count} of ${each.total_count} ` : " pinned "), each.status !== "active" && badge(each.status));
  const side = (facts) => (facts.length ? facts.map(fact) : h("span.quiet", "nothing"));
  function show(page) {
    if (!page.total) return quiet("These versions differ by decay at most.");
    const { ADD = 0, UPDATE = 0, DELETE = 0 } = page.changes;
    return [
      quiet(`${count(ADD, "fact")} added, ${number(UPDATE)} updated and ${number(DELETE)} deleted.`),
      table(page.rows, {
        Person: (row) => personLink(row.subject),
        Predicate: topic,
        [`In version ${older}`]: (row) => side(row.older),
        [`Then in ${newer}`]: (row) => side(row.newer),
      }),
    ];
  }
  return [
    h("form.search", { onsubmit }, field("From", from), field("To", to), h("button.primary", "Compare")),
    paged((offset) => get("console/comparison", { older, newer, offset }), show),
  ];
}
