"""Measures the built-in extractor and the masking on public data, and draws facts to label.

python benchmarks/extraction.py --data FOLDER [--sample 100 --seed 1]
"""

import argparse
import gzip
import json
import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from factfold.common.names import NOTE
from factfold.config.text import Mask
from factfold.config.vocabulary import merged_terms
from factfold.extract.claims import Claim
from factfold.extract.english.patterns import PatternExtractor
from factfold.text.masking import mask
from factfold.text.words import name_as_text, stem, words

SAID_AT = datetime(2026, 3, 2, 9, tzinfo=UTC)
WORTH_KEEPING = Path(__file__).with_name("locomo_worth_keeping.txt")
HELD_OUT = Path(__file__).with_name("locomo_worth_keeping_held_out.txt")
HOSTILE_PIECES = (
    *(
        "a",
        " ",
        "\n",
        ".",
        ", ",
        "'a ",
        '"',
        "<a>",
        "<a ",
        "1",
        "1234 ",
        "a@",
        "a.",
        "+1",
        "A: ",
        "sk-",
        "eyJ",
    ),
    *(
        "password is ",
        "token=",
        "I like tea, ",
        "I like tea and ",
        "my cat ",
        "I really ",
        "I am a ",
        "i use x. ",
    ),
    *("my cat " * 80 + ". ", "i love tea and " * 39 + "x. ", "I have a cat named Bo and " * 22 + "x. "),
)


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in lines]


def user_messages(data: Path) -> list[str]:
    chats = records(data / "airline_chats.jsonl.gz")
    messages = records(data / "locomo_messages.jsonl") + [each for chat in chats for each in chat["messages"]]
    return [message["content"] for message in messages if message["role"] == "user"]


def facts_of(extractor: PatternExtractor, text: str) -> list[Claim]:
    """What one message alone would put in the table."""
    claims = [claim for claim in extractor.extract(text, SAID_AT) if claim.op == "assert"]
    known = {None, *(claim.introduces for claim in claims)}
    return [claim for claim in claims if claim.entity in known]


def content_words(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in ENGLISH_STOP_WORDS}


def keeps_its_meaning(text: str, facts: list[Claim]) -> bool:
    kept = content_words(" ".join(f"{name_as_text(fact.predicate)} {fact.object}" for fact in facts))
    return len(content_words(text) & kept) >= 0.6 * len(content_words(text))


def holds(fact: Claim, labelled: str) -> bool:
    """A typed object may be at most three words longer than the labelled one."""
    is_short = fact.predicate == NOTE or len(fact.object.split()) <= len(labelled.split()) + 3
    return labelled in fact.object.lower() and is_short


def shares(extractor: PatternExtractor, data: Path) -> dict[str, tuple[int, int]]:
    """For each measure, how many of how many."""

    def read(name: str, field: str = "text") -> list[tuple[dict[str, Any], list[Claim]]]:
        return [(row, facts_of(extractor, row[field])) for row in records(data / f"{name}.jsonl")]

    turns, persona = read("locomo_messages", "content"), read("persona_sentences")
    worthy, held_out = (set(file.read_text().split("\n")) for file in (WORTH_KEEPING, HELD_OUT))
    outcomes = {
        "preferences that keep their meaning": [
            keeps_its_meaning(row["text"], facts) for row, facts in read("preferences")
        ],
        "task turns with a fact": [bool(facts) for _, facts in read("task_turns")],
        "LoCoMo turns with a fact": [bool(facts) for _, facts in turns],
        "LoCoMo turns worth keeping with a fact": [
            bool(facts) for row, facts in turns if row["id"] in worthy
        ],
        "held-out turns worth keeping with a fact": [
            bool(facts) for row, facts in turns if row["id"] in held_out
        ],
        "persona objects in some fact": [
            any(holds(f, row["object"]) for f in facts) for row, facts in persona
        ],
        "persona objects in a typed fact": [
            any(holds(f, row["object"]) for f in facts if f.predicate != NOTE) for row, facts in persona
        ],
    }
    return {name: (sum(found), len(found)) for name, found in outcomes.items()}


def cpu_seconds(work: Callable[[str], object], texts: list[str]) -> float:
    started = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - started


def print_sample(extractor: PatternExtractor, data: Path, size: int, seed: int) -> None:
    claims = {
        fact
        for row in records(data / "locomo_messages.jsonl")
        for fact in facts_of(extractor, row["content"])
    }
    facts = sorted({(c.entity or "", c.predicate, c.object, c.quote) for c in claims if c.predicate != NOTE})
    print(f"{min(size, len(facts))} of {len(facts)} distinct typed facts:")
    for fact in random.Random(seed).sample(facts, min(size, len(facts))):
        print(*fact, sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sample", type=int, help="print this many facts instead")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    extractor = PatternExtractor(merged_terms({}))
    messages = user_messages(arguments.data)
    if arguments.sample:
        print_sample(extractor, arguments.data, arguments.sample, arguments.seed)
        return
    for name, (count, total) in shares(extractor, arguments.data).items():
        print(f"{name}: {count / total:.1%}, {count} of {total}")
    default, everything = Mask(), Mask(emails=True, phones=True)
    works: dict[str, Callable[[str], object]] = {
        "patterns": lambda text: extractor.extract(text, SAID_AT),
        "masking": lambda text: mask(text, default),
        "masking, with contacts": lambda text: mask(text, everything),
    }
    print(
        f"{len(messages):,} messages of {sum(map(len, messages)) / len(messages):.0f} characters on average"
    )
    for name, work in works.items():
        rate = len(messages) / min(cpu_seconds(work, messages) for _ in range(3))
        seconds, piece = max(
            (cpu_seconds(work, [each * (10**6 // len(each))]), each) for each in HOSTILE_PIECES
        )
        print(f"{name}: {rate:,.0f} a CPU second; the slowest megabyte, of {piece[:20]!r}, {seconds:.2f} s")


if __name__ == "__main__":
    main()
