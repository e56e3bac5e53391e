"""`factfold demo`."""

import os
import shlex
from typing import Any

from factfold.cli.options import ConfigOption, Format, FormatOption, StoreOption, configuration
from factfold.cli.output import print_table, say
from factfold.cli.running import outcome, report
from factfold.common.names import DEFAULT_TENANT
from factfold.config.sample import DEMO_FOLDER, copy_sample

_COLUMNS = ["subject", "predicate", "object", "basis", "status", "confidence", "evidence", "note"]


def demo(config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table) -> None:
    """Run the main job on a small simulated log, in the folder factfold-demo."""
    from factfold import pipeline
    from factfold.analysis.explain.explanation import explain
    from factfold.store.listing import published_rows

    config = config or copy_sample(DEMO_FOLDER)
    settings = configuration(config, store)
    summary = pipeline.run(settings)
    if output is not Format.table or summary["blocked"]:
        report(summary, output)
        return
    location = str(settings.store)
    facts, history = (published_rows(location, None, name)[1].to_pylist() for name in ("facts", "history"))
    say("Factfold has read a simulated agent log: five made-up users export reports and chat.")
    say("A habit becomes a fact with 3 episodes and 70% of the votes; what a user says is one at once.")
    say(f"{outcome(summary)}\n")
    print_table([_annotated(fact, history) for fact in facts], _COLUMNS)
    say(
        f"\nAnd di's export_format? {explain(location, DEFAULT_TENANT, 'di', 'export_format', None)['reason']}"
    )
    say("Agents are given the active facts. Try next:\n")
    # uv sets this for the commands that it runs.
    program = "uv run factfold" if "UV_RUN_RECURSION_DEPTH" in os.environ else "factfold"
    where = shlex.join(["--config", str(config), *(["--store", store] if store else [])])
    for command in ("explain ana lives_in", "history ben", "context ana", "ui"):
        say(f"  {program} {command} {where}")
    say(f"\nFor your own logs: {program} init LOGS, then {program} run")


def _annotated(fact: dict[str, Any], history: list[dict[str, Any]]) -> dict[str, Any]:
    ballot = (fact["subject"], fact["predicate"])
    ended = [row for row in history if row["valid_to"] and (row["subject"], row["predicate"]) == ballot]
    if fact["basis"] == "shared" and fact["predicate"] == "fails_with":
        note = f"when {fact['entity']} fails; shared by all"
    elif fact["status"] == "stale":
        note = f"faded: last seen {fact['last_supported_at']:%Y-%m-%d}"
    elif fact["status"] == "contested":
        note = "the last 3 votes disagree"
    elif ended and ended[-1]["object"] != fact["object"]:
        note = f"replaced {ended[-1]['object']} on {fact['valid_from']:%Y-%m-%d}"
    else:
        note = "a steady habit" if fact["basis"] == "voted" else "said in a chat"
    return {**fact, "evidence": f"{fact['evidence_count']} of {fact['total_count']}", "note": note}
