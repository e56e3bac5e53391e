"""Commands that measure how often the facts are right."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factfold.cli.options import (
    DEFAULT_CONFIG,
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    configuration,
    configuration_if_any,
    store_location,
)
from factfold.cli.output import note, print_json, print_rows, print_table, printable, say
from factfold.cli.published import AnyTenant
from factfold.common.times import parse_instant
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.analysis.evaluate.replay import Evidence
    from factfold.analysis.evaluate.tuning import Tuning
    from factfold.config.settings import Config

Until = Annotated[
    str | None,
    typer.Option("--as-of", help="Use no event after this time.", show_default="from the configuration"),
]

_SCORES = ["brier", "calibration_error", "calibrated_brier", "calibrated_error"]
_BEHAVIOUR = ["coverage", "precision", "flips_per_100_votes", "changes_noticed", "episodes_to_notice"]
_BACKTEST = [
    "predicate",
    "method",
    "votes",
    "unjudged_votes",
    *_BEHAVIOUR,
    "changes",
    "predictions",
    *_SCORES,
    "answers",
]
_TUNING = ["settings", "window", "decay_rate", "coverage", "precision", "predictions", *_SCORES]
_NO_VOTES = "There is no vote to judge. Only a predicate with `from` has votes."


def backtest(
    config: ConfigOption = None,
    store: StoreOption = None,
    as_of: Until = None,
    since: Annotated[str | None, typer.Option(help="Judge only the votes from this UTC day on.")] = None,
    tenant: AnyTenant = None,
    output: FormatOption = Format.table,
) -> None:
    """Judge each vote by what the table said at the start of its day, beside three simpler rules."""
    from factfold.analysis.evaluate import backtest as replay

    first_day = parse_instant(since).date() if since else None
    if store and not config:
        opened = _stored_evidence(store, as_of, tenant)
    else:
        opened = _fresh_evidence(configuration(config, store), as_of, tenant)
    with opened as evidence:
        result = replay.backtest(evidence)
    rows = (result.since(first_day) if first_day else result).rows()
    if output is not Format.table or not rows:
        print_rows(rows, output, _BACKTEST, empty=_NO_VOTES)
        return
    for name in dict.fromkeys(row["predicate"] for row in rows):
        _print_backtest([row for row in rows if row["predicate"] == name])
    say("Coverage and precision are those of active facts. For the last two columns, lower is better.")


def tune(
    config: ConfigOption = None,
    store: StoreOption = None,
    as_of: Until = None,
    write: Annotated[bool, typer.Option("--write", help="Store the result in the configuration.")] = False,
    keep_settings: Annotated[
        bool, typer.Option("--keep-settings", help="Keep each window and decay rate, and only calibrate.")
    ] = False,
    output: FormatOption = Format.table,
) -> None:
    """Choose each predicate's window and decay rate, and fit its calibrated confidence."""
    from factfold.analysis.evaluate import tuning
    from factfold.analysis.evaluate.config_edit import write_settings

    settings, path = configuration(config, store), config or DEFAULT_CONFIG
    rules = [rule for rule in settings.rules.values() if rule.path]
    if not rules:
        raise ConfigError("There is nothing to tune. Only a predicate with `from` has votes.")
    with _fresh_evidence(settings, as_of) as evidence:
        tunings = tuning.tune(evidence, rules, keep_settings=keep_settings)
    changes = {found.before.predicate: found.changes for found in tunings if found.changes}
    if write and changes:
        write_settings(path, changes)
    _print_tunings(tunings, output, written=write)
    if not changes:
        note("There is nothing to change.")
    elif write:
        note(f"Wrote {path}. The next `factfold run` publishes with it.")
    else:
        note(f"Nothing was written. Add --write to store this in {path}.")


def report(
    config: ConfigOption = None,
    store: StoreOption = None,
    subject: Annotated[
        str | None, typer.Option(help="Add this subject's timeline of votes and facts.")
    ] = None,
    tenant: AnyTenant = None,
    file: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The page to write.")] = Path(
        "factfold-report.html"
    ),
) -> None:
    """Write one HTML page: how many facts there are, how often they prove right, and what to change."""
    from factfold.analysis.evaluate import report as reports

    location = _folder(store_location(config, store))
    page = reports.report(location, tenant, subject, configuration_if_any(config, store))
    # A timeline is personal.
    file.touch(mode=0o666 if subject is None else 0o600)
    file.write_text(page, encoding="utf-8")
    say(f"Wrote {file}.")


@contextmanager
def _fresh_evidence(config: "Config", as_of: str | None, tenant: str | None = None) -> Iterator["Evidence"]:
    """Reads new logs first, as a run does, but calls no model and publishes nothing."""
    from factfold.analysis.evaluate.replay import Evidence
    from factfold.pipeline import open_pipeline

    with open_pipeline(config.at(as_of)) as steps:
        steps.ingest()
        steps.extract(may_call=False)
        yield Evidence(steps.warehouse, steps.decisions, steps.configured_as_of(), tenant)


@contextmanager
def _stored_evidence(store: str, as_of: str | None, tenant: str | None) -> Iterator["Evidence"]:
    from datetime import UTC, datetime

    from factfold.analysis.evaluate.replay import Evidence
    from factfold.consolidate.evidence import reading

    with reading(_folder(store)) as (warehouse, decisions):
        if as_of in ("now", "latest"):
            time = datetime.now(UTC)
        else:
            time = parse_instant(as_of) if as_of else warehouse.store.table.manifest().as_of
        yield Evidence(warehouse, decisions, time, tenant)


def _folder(location: str) -> str:
    if location.startswith("s3://"):
        raise ConfigError("This command reads the votes, so it needs the store's folder.")
    return location


def _print_backtest(rows: list[dict[str, Any]]) -> None:
    from factfold.analysis.evaluate.verdict import as_shown, verdict

    own = rows[0]
    say(f"{printable(own['predicate'])}: {own['votes']:,} vote(s) judged. {verdict(own, rows)}")
    print_table(as_shown(rows), ["method", *_BEHAVIOUR, *_SCORES[:2]])
    if own["unjudged_votes"]:
        say(f"{own['unjudged_votes']:,} more are not judged, since an episode was open at their day's start.")
    if own["calibrated_brier"] is not None:
        say(
            "calibrated_confidence: Brier {calibrated_brier:.3f}, error {calibrated_error:.3f}.".format_map(
                own
            )
        )
    say()


def _print_tunings(tunings: list["Tuning"], output: Format, written: bool) -> None:
    if output is Format.json:
        print_json(
            [
                {
                    "predicate": found.before.predicate,
                    "window": found.after.window or "all",
                    "decay_rate": found.after.decay_rate,
                    "changes": found.changes,
                    "written": written and bool(found.changes),
                    "held_out_from": found.held_out_from,
                    "held_out": found.figures,
                    "notes": found.notes,
                }
                for found in tunings
            ]
        )
    elif output.is_csv:
        rows = [{"predicate": found.before.predicate, **row} for found in tunings for row in found.figures]
        print_rows(rows, output, ["predicate", *_TUNING])
        for found in tunings:
            note(f"{printable(found.before.predicate)}: {' '.join(found.notes)}")
    else:
        for found in tunings:
            period = f": held out from {found.held_out_from}" if found.figures else ""
            say(printable(found.before.predicate) + period)
            if found.figures:
                print_table([{**row, "window": str(row["window"])} for row in found.figures], _TUNING)
            say("\n".join([*found.notes, ""]))
