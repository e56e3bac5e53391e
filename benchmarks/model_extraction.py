"""Measures a model beside the built-in extractor, and prints the facts of both, to be labelled.

python -m benchmarks.model_extraction --data FOLDER --work FOLDER --url URL --model NAME [--size 10]

A larger `--size` in the same `--work` folder pays only for what it adds.
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

from factfold import FactStore
from factfold.common.names import NOTE
from factfold.config.load import load_config
from factfold.pipeline import run
from factfold.text.gist import topic_words
from tests.extract.talking import CONFIG, faults, records_of

Talk = dict[str, Any]
_HERE = Path(__file__).parent


def samples(data: Path, size: int) -> dict[str, Talk]:
    """By a name that serves as the tenant. Each sample is the start of any larger one."""
    files = {
        "talks": _HERE.parent / "tests/extract/talks.jsonl",
        "foreign": _HERE / "foreign_talks.jsonl",
        "preferences": data / "preferences.jsonl",
        "tasks": data / "task_turns.jsonl",
    }
    talks = {}
    for kind, path in files.items():
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        random.Random(1).shuffle(rows)
        for number, row in enumerate(rows[:size]):
            talks[f"{kind}-{number}"] = row if "says" in row else {"says": [row["text"]]}
    return talks


def is_right(store: Path, name: str, talk: Talk, facts: list[str]) -> bool:
    if name.startswith("tasks"):
        return not facts
    if name.startswith("preferences"):
        said = {*topic_words(NOTE, talk["says"][0])}
        return len(said.intersection(topic_words(NOTE, " ".join(facts)))) >= 0.6 * len(said)
    return not faults(store, name, talk)


def measure(folder: Path, talks: dict[str, Talk], extractor: str, llm: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, talk in talks.items():
        lines = "".join(json.dumps(record) + "\n" for record in records_of({name: talk}))
        (folder / f"{name}.jsonl").write_text(lines)
    sources = {"chats": {"path": "*.jsonl", "format": "chat", "extract": extractor}}
    (folder / "factfold.yaml").write_text(json.dumps({**CONFIG, "sources": sources, "llm": llm}))
    summary = run(load_config(folder / "factfold.yaml"))
    if summary["blocked"]:
        raise SystemExit(" ".join(summary["blocked"]))
    print(extractor, {name: value for name, value in summary.items() if name.startswith("llm") and value})
    scores: dict[str, list[bool]] = {}
    for name, talk in talks.items():
        held = FactStore(folder / "store", name).facts("ana")
        facts = [f"{fact.entity or ''} {fact.predicate} {fact.object}".strip() for fact in held]
        scores.setdefault(name.partition("-")[0], []).append(
            right := is_right(folder / "store", name, talk, facts)
        )
        print(" ", name, "right" if right else "wrong", talk["says"], "->", facts)
    for kind, results in scores.items():
        print(f"{extractor}, {kind}: {sum(results)} of {len(results)} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--data", "--work"):
        parser.add_argument(flag, type=Path, required=True)
    for flag in ("--url", "--model"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--size", type=int, default=10, help="of each of the four samples")
    given = parser.parse_args()
    llm = {"base_url": given.url, "model": given.model, "temperature": 0, "concurrency": 1}
    llm |= {"timeout_seconds": 1800, "max_reply_tokens": 400}
    for extractor in ("llm", "patterns"):
        measure(given.work / extractor, samples(given.data, given.size), extractor, llm)


if __name__ == "__main__":
    main()
