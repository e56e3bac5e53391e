"""The checks that stand before a publish. Their messages hold counts and file names, and no one's values."""

from dataclasses import dataclass

from factfold.common.quoting import Quoting
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config
from factfold.consolidate.rules import rules_table
from factfold.engine.graph import Graph, Row
from factfold.publish.candidate import Candidate, changes_between, published_facts
from factfold.publish.interim import settled_version
from factfold.store.table import VersionedTable
from factfold.store.warehouse import Warehouse

CHECKS = {
    "unique_keys": "No two facts share an id, or a single-valued ballot.",
    "thresholds_hold": "Every fact's own counts meet its predicate's thresholds.",
    "reject_rate": "No run has more rejects than allowed, unless they were repaired or accepted.",
    "something_read": "The first version rests on at least one event.",
    "no_owed_calls": "The model has answered for every message.",
    "few_facts_ended": "The run does not end, or take out of `active`, most facts of a large table or predicate.",
    "evidence_kept": "No fact ends because a file of the warehouse was lost.",
    "edits_decided": "No record is missing from an edited file or query, unless it was kept or dropped.",
    "erasures_carried": "A change of `fields.subject` brings back no one who was forgotten.",
}


@dataclass(frozen=True)
class Consent:
    """What a person has allowed this run to get past."""

    accept_rejects: bool = False
    accept_deletes: bool = False
    allow_owed_calls: bool = False
    accept_new_ids: bool = False


def failed_checks(
    config: Config, warehouse: Warehouse, candidate: Candidate, owed_calls: int, consent: Consent
) -> dict[str, str]:
    """Says why the candidate must not be published, by the names in `CHECKS`."""
    lost = warehouse.setting("lost_evidence")
    with warehouse.connect() as graph:
        graph.give(rules=rules_table(config), checked_facts=candidate.tables["facts"])
        duplicates, unsupported = (
            graph.scalar(f"select count(*) from {name}") for name in ("duplicate_facts", "unsupported_facts")
        )
        graph.give(checked_changes=candidate.tables["changes"], checked_history=candidate.tables["history"])
        vanished = graph.scalar("select count(*) from vanished_facts") if lost else 0
        mass_loss = (
            None if consent.accept_deletes else _mass_loss(config, graph, warehouse.store.table, candidate)
        )
    defect = "This is a defect: try `factfold rebuild`, and report it."
    failures = {
        "unique_keys": duplicates and f"{duplicates} fact(s) share a key. {defect}",
        "thresholds_hold": unsupported and f"{unsupported} fact(s) miss their thresholds. {defect}",
        "reject_rate": not consent.accept_rejects and _excess_rejects(config, warehouse),
        "something_read": not candidate.previous and _nothing_read(config, warehouse),
        "no_owed_calls": owed_calls
        and not (consent.allow_owed_calls or config.llm.allow_owed_calls)
        and f"{owed_calls} call(s) to the model are still owed. Run again, or pass --allow-owed-calls.",
        "few_facts_ended": mass_loss,
        "evidence_kept": _lost_evidence(lost, 0 if consent.accept_deletes else vanished),
    }
    return {name: failure for name, failure in failures.items() if failure}


def _excess_rejects(config: Config, warehouse: Warehouse) -> str | None:
    limits = config.checks.model_dump(include={"min_rejects", "max_reject_rate"})
    with warehouse.open() as shard:
        # Any tenant may write to the inbox, and one must not block the rest.
        for run in shard.rows("excess_rejects", **limits, unjudged_sources=[*INBOX_SOURCES]):
            return Quoting.of(
                f"{run['rejected']:,} of {run['records']:,} new records were rejected, more than "
                f"{config.checks.max_reject_rate:.4g} of them",
                f", and most in {run['worst_file']}",
                ". See `factfold rejects`; then repair the file or the mapping, or pass --accept-rejects.",
            )
    return None


def _nothing_read(config: Config, warehouse: Warehouse) -> str | None:
    if config.sources.keys() == INBOX_SOURCES.keys():
        return None
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            if shard.scalar("select exists (from events semi join sources using (source))"):
                return None
    return (
        f"No event could be read from {', '.join(f'`{name}`' for name in config.sources)}. "
        "Check `path` and `fields`, and see `factfold rejects`."
    )


def _mass_loss(config: Config, graph: Graph, table: VersionedTable, candidate: Candidate) -> str | None:
    previous = candidate.previous
    # The changes from a damaged version are all additions, so it is not read here.
    if previous is None or not graph.scalar("select exists (from checked_changes where change != 'ADD')"):
        return None
    graph.give(earlier_facts=table.read(previous, "facts", ["predicate", "status"]))
    losses = graph.rows("losses_by_predicate")
    if (reason := _excess_loss(config, losses)) or not previous.is_interim:
        return reason
    if not any(row["ended"] or row["deactivated"] for row in losses):
        return None
    # Interim versions follow each other within seconds, so their small losses are added up.
    settled = published_facts(table, settled_version(table))
    graph.give(
        earlier_facts=settled, checked_changes=changes_between(graph, settled, candidate.tables["facts"])
    )
    return _excess_loss(config, graph.rows("losses_by_predicate"))


def _excess_loss(config: Config, by_predicate: list[Row]) -> str | None:
    """Judges the whole table, and then each predicate."""
    limits, counts = config.checks, ("facts", "active", "ended", "deactivated")
    whole = {name: sum(row[name] for row in by_predicate) for name in counts}
    groups = [(whole, limits.min_facts, "the table's {:,} {}facts")]
    for row in by_predicate:
        # An undeclared predicate's name comes from the logs.
        name = f"`{row['predicate']}`" if row["predicate"] in config.rules else "a predicate with no rule"
        words = "the {:,} {}facts of " + name.replace("{", "{{").replace("}", "}}")
        groups.append((row, min(limits.min_facts, limits.min_predicate_facts), words))
    way_on = "`factfold run --dry-run` shows them. If it should, pass --accept-deletes."
    for row, least, words in groups:
        if row["facts"] >= least and row["ended"] > row["facts"] * limits.max_ended_share:
            return f"This run would end {row['ended']:,} of {words.format(row['facts'], '')}. {way_on}"
        if row["active"] >= least and row["deactivated"] > row["active"] * limits.max_ended_share:
            return (
                f"New evidence would contest, weaken or end {row['deactivated']:,} of "
                f"{words.format(row['active'], 'active ')}, and agents would no longer see them. {way_on}"
            )
    return None


def _lost_evidence(state: str | None, vanished: int) -> str | None:
    if state == "unread":
        return (
            "Evidence was lost. Restore `warehouse/` from a backup, or `factfold run` to read the logs again."
        )
    if vanished:
        return (
            f"Evidence was lost from the warehouse, and the logs no longer show {vanished:,} published fact(s). "
            "Restore `warehouse/` from a backup, or pass --accept-deletes."
        )
    return None
