// The store: what is wrong with it, its figures, its runs and its sinks.

import { get, link, session } from "./api.js";
import { badge, card, count, figures, h, instant, loader, message, paged, problem, quiet, table, text } from "./dom.js";
import { trail } from "./person.js";

const TONES = { published: "active", unchanged: "active", running: "stale", held: "contested", blocked: "failed", failed: "failed", stuck: "failed" };
const isTrouble = (run) => TONES[run.outcome] === "failed";
const hasPassed = (run) => TONES[run.outcome] === "active";

export function storePage() {
  async function content() {
    const { newest, tenant, held_at, is_rollback, runs, sinks, sink_remedy, trail: entries } = await get("console/store");
    const night = runs.find((run) => !run.is_interim && run.finished_at);
    const trouble = runs.find((run) => run.outcome === "stuck") ?? runs.find(isTrouble);
    const pageOfRuns = async (offset) => ({ total: runs.length, size: 10, rows: runs.slice(offset, offset + 10) });
    return [
      newest
        ? quiet(`Version ${newest.version}, as of `, instant(newest.as_of), ", was published on ", instant(newest.published_at), ".")
        : quiet("Nothing has been published."),
      held_at && h("p.warning", "Publishing has been held since ", instant(held_at), message(". `factfold resume` lets runs publish again.")),
      is_rollback && h("p.warning", `Version ${newest.version} is a rollback: agents see what version ${newest.restored_from} had, with the corrections and erasures made since.`),
      sinks.filter((each) => each.error).map((each) => h("p.warning", "The sink ", h("code", text(each.sink)), " could not be written, so it may still hold facts that were changed or erased.")),
      trouble && card("The newest trouble", described(trouble, outlook(trouble, runs))),
      night && night !== trouble && card("The last full run", described(night)),
      newest && card(["The tenant “", text(session.tenant), "”"], tenantFigures(tenant, newest)),
      newest && session.tenants.length > 1 && card("All tenants together", statuses(newest)),
      card("Runs", runs.length ? paged(pageOfRuns, runTable) : quiet("No run is on record yet.")),
      sinks.length > 0 && card("Sinks", sinkTable(sinks, sink_remedy)),
      card("Rejected records", paged((offset) => get("console/rejects", { offset }), rejects, loader("This waits for a run to end…"))),
      card("Latest decisions", quiet("Of all tenants. People are named here by a keyed hash."), trail(entries, true)),
    ];
  }
  return [h("h1", "The store"), loader().load(content())];
}

const outcome = (run) => badge(run.outcome === "published" ? `published version ${run.version}` : run.outcome, TONES[run.outcome]);
const starter = (run) => [text(run.started_by), run.is_interim && " (interim)"];
const statuses = (counts) => figures({ "active fact|active facts": counts.active, contested: counts.contested, stale: counts.stale });

const warning = (each) =>
  h("div.warning", h("code", each.code), each.is_accepted && [" ", badge("accepted", "stale")], h("p", message(each.message)), !each.message.includes(each.remedy) && h("p", message(each.remedy)));

function described(run, since) {
  const isWithheld = [run.reason, ...run.warnings.map((each) => each.message)].some((words) => words?.includes("[withheld]"));
  return [
    h("p", outcome(run), " ", h("span.quiet", "Started by ", starter(run), " on ", instant(run.started_at), "."), since && [" ", since]),
    run.outcome === "stuck" && problem("It has run far longer than any run before it, and everything else waits for it."),
    run.reason && problem(message(run.reason)),
    run.warnings.map(warning),
    isWithheld && quiet("[withheld] stands for words that could name a person. The record of runs keeps none."),
    run.figures.events_new != null && figures({ "new event|new events": run.figures.events_new, "rejected record|rejected records": run.figures.rejected }),
  ];
}

// An interim run does not make good what a full one left.
function outlook(trouble, runs) {
  if (trouble.outcome === "stuck") return null;
  const better = runs.slice(0, runs.indexOf(trouble)).findLast((run) => hasPassed(run) && (trouble.is_interim || !run.is_interim));
  return h("strong", better ? ["A later run succeeded, on ", instant(better.started_at), "."] : `No ${trouble.is_interim ? "" : "full "}run has succeeded since.`);
}

function tenantFigures({ statuses: counts, changes, since }, newest) {
  return [
    statuses(counts),
    since && [
      h("h3", `Since version ${since}`),
      figures({ "fact added|facts added": changes.ADD, updated: changes.UPDATE, deleted: changes.DELETE, "went stale": changes.STALE }),
      h("p", h("a", { href: link("versions", { older: since, newer: newest.version }) }, "See what changed")),
    ],
  ];
}

const runTable = ({ rows }) =>
  table(rows, {
    Started: (run) => instant(run.started_at),
    By: starter,
    Outcome: outcome,
    Notes: (run) => [
      run.reason && h("div", message(run.reason)),
      run.warnings.length > 0 && h("details", h("summary", count(run.warnings.length, "warning")), run.warnings.map(warning)),
    ],
  });

function sinkAdvice(row, remedy) {
  if (row.state === "current") return null;
  if (row.state !== "behind") return ["A copy lies at ", text(row.address), ", where no erasure reaches. Delete it, and run ", h("code", "factfold sinks --release ", text(row.sink)), "."];
  if (row.error) return message(`The last delivery failed: ${row.error}. ${remedy}`);
  return message(`${row.version == null ? "Nothing has been sent to it yet. " : ""}The next run feeds it, or \`factfold sinks --sync\`.`);
}

const sinkTable = (sinks, remedy) =>
  table(sinks, {
    Sink: (row) => text(row.sink),
    Type: (row) => row.type,
    State: (row) => badge(row.state, row.state === "current" ? "active" : "contested"),
    Version: (row) => row.version,
    Notes: (row) => sinkAdvice(row, remedy),
  });

const rejects = (page) =>
  page.total
    ? table(page.rows, { File: (row) => h("span", { title: row.file }, text(row.file.split("/").slice(-2).join("/"))), Line: (row) => row.line, Reason: (row) => message(row.reason) })
    : quiet("No record is rejected.");
