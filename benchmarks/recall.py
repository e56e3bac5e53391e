"""How many of a LoCoMo question's evidence turns `recall` puts in its top 10.

python -m benchmarks.recall --data FOLDER

FOLDER holds locomo_messages.jsonl and locomo_questions.jsonl.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from factfold import FactStore
from factfold.text.embedding import SETTING, load_embedder

# The ranking's weights were chosen on these, and on no other conversation.
TUNED_ON = {"conv-26", "conv-30", "conv-41"}
FIELDS = {"subject": "conversation", "episode": "session", "id": "id", "time": "time"}


def publish(messages: Path, folder: Path) -> Path:
    source = {"path": str(messages.resolve()), "format": "chat", "fields": FIELDS}
    config = folder / "factfold.yaml"
    config.write_text(json.dumps({"store": "store", "as_of": "latest", "sources": {"locomo": source}}))
    command = [Path(sys.executable).with_name("factfold"), "run", "--config", config]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return folder / "store"


def report(name: str, store: FactStore, questions: list[dict]) -> None:
    shares: dict[str, list[float]] = {"tuned on": [], "held out": []}
    for question in questions:
        found = {hit.id for hit in store.recall(question["conversation"], question["question"], limit=10)}
        evidence = set(question["evidence"])
        part = "tuned on" if question["conversation"] in TUNED_ON else "held out"
        shares[part].append(len(found & evidence) / len(evidence))
    shares["all"] = [*shares["tuned on"], *shares["held out"]]
    parts = (f"{part} {mean(found):.3f} ({len(found)} questions)" for part, found in shares.items() if found)
    print(f"{name}: {', '.join(parts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    questions = [*map(json.loads, (data / "locomo_questions.jsonl").read_bytes().splitlines())]
    with tempfile.TemporaryDirectory() as folder:
        store = FactStore(publish(data / "locomo_messages.jsonl", Path(folder)))
        if load_embedder():
            report("words and meaning", store, questions)
        os.environ[SETTING] = "off"
        report("words alone", store, questions)


if __name__ == "__main__":
    main()
