"""Runs many talks in one store, each under a tenant of its own, and says what memory got wrong."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from factfold import FactStore
from factfold.config.load import load_config
from factfold.pipeline import open_pipeline
from tests.project import lines

FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
CONFIG = {
    "store": "store",
    "as_of": "2026-03-31",
    "sources": {"chats": {"path": "*.jsonl", "format": "chat", "extract": "patterns"}},
}


def talks_in(*names):
    """By a name that serves as the tenant."""
    files = (Path(__file__).parent / name for name in names)
    return {
        f"{file.stem}-{number}": json.loads(line)
        for file in files
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    }


def records_of(talks):
    return [
        {
            "tenant": tenant,
            "subject": "ana",
            "episode": f"day-{day}",
            "time": (FIRST_DAY + timedelta(days=day)).isoformat(),
            "messages": [{"role": "user", "content": said}] if isinstance(said, str) else said,
        }
        for tenant, talk in talks.items()
        for day, said in enumerate(talk["says"])
    ]


def store_after(folder, *nights):
    """One run for each list of records."""
    (folder / "factfold.yaml").write_text(json.dumps(CONFIG))
    for number, records in enumerate(nights):
        (folder / f"{number}.jsonl").write_text(lines(records), encoding="utf-8")
        with open_pipeline(load_config(folder / "factfold.yaml")) as pipeline:
            pipeline.ingest()
            pipeline.extract()
            assert not pipeline.finish()["blocked"]
    return folder / "store"


def quotes(block, said):
    """Whether a line of the block has every word of one of the sentences that were said last."""
    text = said if isinstance(said, str) else said[-1]["content"]
    sentences = [set(re.findall(r"\w+", each)) for each in re.split(r"[.!?]+\s", text.lower())]
    return any(
        words <= set(re.findall(r"\w+", line)) for words in sentences if len(words) > 1 for line in block
    )


def faults(store, tenant, talk):
    memory = FactStore(store, tenant)
    own = [fact for fact in memory.facts("ana", as_of=CONFIG["as_of"]) if fact.entity is None]
    block = memory.context("ana", max_chars=4000, as_of=CONFIG["as_of"]).lower().splitlines()

    def has(predicate, text):
        objects = [fact.object.lower() for fact in own if fact.predicate == predicate]
        return (
            text[1:].lower() in objects if text[0] == "=" else any(text.lower() in each for each in objects)
        )

    def shows(words):
        return any(all(word in line for word in words.lower().split()) for line in block)

    checks = {
        "has": lambda pair: has(*pair),
        "lacks": lambda pair: not has(*pair),
        "shown": shows,
        "hidden": lambda words: not shows(words),
        "unrecalled": lambda word: not any(word in hit.text.lower() for hit in memory.recall("ana", word)),
    }
    if talk.get("is_change") and quotes(block, talk["says"][-1]):
        # The old fact may stand, since the block shows the change beside it.
        del checks["lacks"], checks["hidden"]
    found = [
        f"{name} {each}" for name, holds in checks.items() for each in talk.get(name, ()) if not holds(each)
    ]
    return [*found, *block[1:-1]] if found else []
