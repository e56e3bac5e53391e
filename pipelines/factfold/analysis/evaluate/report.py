"""The report: one HTML page about a store. Only a subject's timeline shows values."""

import logging
from collections.abc import Iterator

import polars as pl

from factfold.analysis.evaluate import answers, charts
from factfold.analysis.evaluate.advice import advise
from factfold.analysis.evaluate.backtest import Backtest, backtest
from factfold.analysis.evaluate.page import around, bars, element, image, page, table
from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.timelines import timelines
from factfold.analysis.evaluate.trials import MIN_EXAMPLES
from factfold.analysis.evaluate.verdict import MIN_ANSWERS, as_shown
from factfold.common.names import DEFAULT_TENANT
from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.consolidate.evidence import reading, rejects
from factfold.publish.commit import config_hash
from factfold.store.manifest import Manifest
from factfold.store.runs import last_ended_run
from factfold.store.sealing import KEY_VARIABLE, Sealer
from factfold.store.store import Store
from factfold.store.table import VersionedTable

log = logging.getLogger("factfold")

_TITLE = "Factfold report"
_BARS = 50
_VERSIONS = 14
_STATUSES = ("active", "contested", "stale")
_CHANGES = {"added": "ADD", "updated": "UPDATE", "deleted": "DELETE"}
_FIGURES = ("coverage", "precision", "flips_per_100_votes", "changes_noticed", "episodes_to_notice")
_UNPUBLISHED = (
    "The configuration has changed since this version was built, perhaps by `factfold tune --write`. "
    "That is not published yet: run `factfold run`, and make the report again."
)


def report(
    location: str, tenant: str | None = None, subject: str | None = None, config: Config | None = None
) -> str:
    """The newest version, and a backtest up to its `as_of` under the rules that the store last met."""
    store = Store(location)
    versions = store.table
    manifest = versions.manifest()
    about = f"Version {manifest.version}, as of {manifest.as_of:%Y-%m-%d %H:%M} UTC."
    opening = [element("p", about if tenant is None else f"{about} Tenant: {tenant}.")]
    if config and not _is_published(config, store, manifest):
        opening.append(_caution(_UNPUBLISHED))
    everyones = pl.DataFrame(versions.read(manifest, "facts", ["tenant", "subject", "predicate", "status"]))
    facts = everyones if tenant is None else everyones.filter(tenant=tenant)
    own, details = [], []
    if store.key_id and not Sealer.from_environment():
        why = f"The store holds sensitive values, and its votes cannot be read without {KEY_VARIABLE}."
        opening += [_caution(f"{why} The report has no backtest and no timeline."), answers.how_many(facts)]
    else:
        with reading(location) as (warehouse, decisions):
            evidence = Evidence(warehouse, decisions, manifest.as_of, tenant)
            if subject is not None:
                own = [*timelines(evidence, manifest, tenant or DEFAULT_TENANT, trimmed(subject))]
            result = backtest(evidence)
            can_advise = any(result.of(name).votes >= MIN_EXAMPLES for name in result.predicates)
            advice = advise(evidence) if can_advise else {}
        if tenant is not None and facts.is_empty() and not result.predicates:
            return page(_TITLE, [*opening, _caution(_no_data(tenant, everyones))])
        opening += [
            answers.how_many(facts),
            answers.how_right(facts, result),
            answers.what_to_change(result, advice),
        ]
        details = [*_backtest(result)]
    parts = [*_facts(facts), *_changes(versions, tenant), *_rejects(location)]
    return page(_TITLE, [*opening, *own, *parts, *details])


def _is_published(config: Config, store: Store, manifest: Manifest) -> bool:
    """A run that changes no fact publishes no version, so the last run's configuration counts too."""
    last_run = last_ended_run(store)
    unchanged = last_run.config_hash if last_run and not manifest.restored_from else None
    return config_hash(config) in (manifest.config_hash, unchanged)


def _no_data(tenant: str, everyones: pl.DataFrame) -> str:
    others = everyones["tenant"].n_unique()
    return f"The tenant `{tenant}` has no data. Check its name: {others:,} other tenant(s) have facts."


def _caution(text: str) -> str:
    log.warning("%s", text)
    return element("p.caution", text)


def _facts(facts: pl.DataFrame) -> Iterator[str]:
    yield element("h2", "Facts by predicate and status")
    by_status = {status: (pl.col("status") == status).sum() for status in _STATUSES}
    yield from _largest_bars(facts.group_by(label="predicate").agg(**by_status), "There are no facts.")


def _changes(versions: VersionedTable, tenant: str | None) -> Iterator[str]:
    yield element("h2", "Changes across versions")
    rows = []
    for manifest in map(versions.manifest, reversed(versions.versions()[-_VERSIONS:])):
        changes = pl.DataFrame(versions.read(manifest, "changes", ["tenant", "change"]))
        kinds = (changes if tenant is None else changes.filter(tenant=tenant))["change"]
        counts = [int((kinds == change).sum()) for change in _CHANGES.values()]
        rows.append((f"version {manifest.version}, {manifest.as_of:%Y-%m-%d}", counts))
    yield bars(rows, list(_CHANGES))


def _rejects(location: str) -> Iterator[str]:
    yield element("h2", "Rejects by reason")
    reasons = pl.DataFrame({"label": [row["reason"] for row in rejects(location)]}, {"label": pl.String})
    # What a reason quotes from the record would make each reject a kind of its own, and may be personal.
    kinds = reasons.select(pl.col("label").str.replace(r'(?s)^(cannot read the time).*| ".*"', "$1"))
    yield from _largest_bars(kinds.group_by("label").len("rejected"), "No record is rejected.")


def _largest_bars(rows: pl.DataFrame, if_empty: str) -> Iterator[str]:
    if rows.is_empty():
        yield element("p", if_empty)
        return
    shown = rows.sort(pl.sum_horizontal(pl.exclude("label")), "label", descending=[True, False]).head(_BARS)
    yield bars([(label, counts) for label, *counts in shown.rows()], shown.columns[1:])
    if len(rows) > _BARS:
        yield element("p", f"The largest {_BARS} of {len(rows):,}.")


def _backtest(result: Backtest) -> Iterator[str]:
    if not result.predicates:
        return
    yield element("h2", "Each predicate in detail")
    yield element(
        "p",
        "Each vote is judged by what the table said at the start of its day. In the first plot, a confidence that "
        "means what it says lies on the diagonal; larger dots hold more predictions. In the second, each line "
        "runs from the surest active facts to all of them. The table compares three simpler rules.",
    )
    for name in result.predicates:
        own = result.of(name)
        figures = own.figures()
        plots = {
            "Reliability diagram": charts.reliability_diagram,
            "Precision against coverage": charts.precision_against_coverage,
        }
        has_enough = figures["predictions"] >= MIN_ANSWERS
        images = [image(plot(own), f"{title} of {name}") for title, plot in plots.items() if has_enough]
        yield around(
            "details",
            element("summary", name),
            element("p", _summary(figures)),
            around("div.charts", *images),
            table(as_shown(own.rows()), ["method", *_FIGURES, "brier", "calibration_error"]),
        )


def _summary(figures: dict[str, float]) -> str:
    text = f"{figures['votes']:,} vote(s) judged."
    if figures["unjudged_votes"]:
        text += f" {figures['unjudged_votes']:,} are not, since an episode was open at their day's start."
    if figures["calibrated_brier"] is not None:
        text += (
            " Calibrated confidence has a Brier score of {calibrated_brier:.3f} and a calibration error of "
            "{calibrated_error:.3f}, over days that include those it was fitted on.".format_map(figures)
        )
    if figures["predictions"] < MIN_ANSWERS:
        text += (
            f" Only {figures['predictions']:,} came after a fact: too few to plot, or to trust these figures."
        )
    return text
