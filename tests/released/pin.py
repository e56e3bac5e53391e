"""Writes a release's store, what that release answers on it, and its public surface.

Run it with the release's own Python, from the top of this checkout:

    path/to/release/.venv/bin/python -m tests.released.pin tests/released/format-N

A target that ends in `.tar.xz` gets a store with secrets that only later releases mask.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
from pathlib import Path

from factfold import EpisodeLog
from tests.endpoint import Endpoint
from tests.project import CHATS, EVENTS, KEY, STATEMENTS, Printed, Project, chat, said, votes
from tests.released.surface import surface

TABLES = ("facts", "history", "changes", "messages")
SESSIONS = {**EVENTS, "fields": {"subject": "user", "time": "time", "id": "id", "episode": "session"}}
MEMORY = "<factfold-memory>\n- chart: bar (inferred, 3 of 3 episodes)\n</factfold-memory>"
LONG_ID = 12345678901234567890123
SECRETS = ("DE89370400440532013000", "536-22-1847", "hunter2Zx9")
NEXT_NIGHT = [
    *votes("ana", "pdf", "csv", first_day=21),
    *votes("dee", "csv", first_day=2),
    *votes("gone", "csv", "csv", "csv", first_day=21),
    *votes("out", "csv", "csv", "csv", first_day=21),
]
QUESTIONS = [
    *(("export", subject) for subject in ("ana", "ben", "cy", "dee")),
    *(("explain", "ana", predicate) for predicate in ("format", "tags", "chart", "lives_in", "likes")),
    *(("explain", "ben", predicate) for predicate in ("format", "dose", "allergic_to")),
    ("rejects",),
    ("decisions",),
    ("backtest", "--as-of", "2026-01-31"),
]


def plain(document):
    return json.loads(json.dumps(document, default=str))


def versions_of(project):
    numbers = [entry["version"] for entry in project.json("versions")]
    return plain([{name: project.table(name, number) for name in TABLES} for number in numbers])


def run_next_night(project):
    project.write("logs/next.jsonl", NEXT_NIGHT)
    return project.run(as_of="2026-01-31")


def _command(*arguments, status=0):
    command = [sys.executable, "-m", "factfold", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return Printed(result.stdout, result.stderr)


def _chart(day, kind, *before):
    call = {"type": "tool_use", "id": f"c{day}", "name": "plot", "input": {"kind": kind}}
    return {**chat("ana", day), "messages": [*before, {"role": "assistant", "content": [call]}]}


def _write_logs(project):
    habits = [
        *votes("ana", "csv", "CSV", "csv", "pdf", "csv", "csv", tags=["a", "b"], rating=4),
        *votes("ben", "pdf", "pdf", "pdf", "csv", dose="10 mg"),
        *votes("cy", *[LONG_ID] * 3, tags=["solo"], rating="4"),
        *votes("dee", "17", "true", "17", "17", "17", first_day=3, rating=17.0),
        *votes("gone", "csv", "csv", "csv"),
        *votes("out", "csv", "csv", "csv"),
    ]
    events = [
        {**event, "id": number, "session": f"s{number // 2 * 2}-{number % 4 == 3}"}
        for number, event in enumerate(habits)
    ]
    conflict = {**events[0], "format": "xml"}
    project.write("logs/a.jsonl", [*events, events[1], conflict, "{broken", {"user": "cy", "time": "noon"}])
    project.write(
        "logs/b.jsonl",
        votes("dee", "17", "17", "17", first_day=10) + votes("cy", *[LONG_ID] * 2, first_day=8),
    )
    told = [
        said("ben", 9, "format", "xlsx"),
        said("ben", 2, "collects", "stamps", confidence=0.8),
        said("ben", 12, "collects", "stamps", "retract"),
        said("ben", 3, "allergic_to", "latex"),
        said("cy", 4, "colour", "grey", entity="Van"),
    ]
    project.write("told/a.jsonl", told)
    talks = [
        chat("ana", 1, "I live in Oslo.", "Noted."),
        chat("ana", 11, "I moved to Lisbon.", "A fine city."),
        chat("ben", 2, "I am allergic to sesame.", "No sesame, then."),
        chat("cy", 2, "I live in Oslo."),
        chat("cy", 3, "I work at Brindle."),
        chat("gone", 2, "I live in Riga."),
        *(_chart(day, "bar") for day in (3, 4, 5)),
        _chart(6, "bar", {"role": "system", "content": MEMORY}),
    ]
    project.write("chats/a.jsonl", talks)
    project.write("asked/a.jsonl", [chat(user, 7, "I like blues") for user in ("ana", "dee")])


def _write_store(project, endpoint):
    claim = {"quote": "I like blues", "predicate": "likes", "object": "blues"}
    endpoint.answer = lambda text: endpoint.completion(claim)
    stated = {name: {"decay_rate": 0.002} for name in ("lives_in", "works_at", "likes", "collects")}
    project.configure(
        shards=2,
        sources={
            "app": SESSIONS,
            "told": STATEMENTS,
            "chats": CHATS,
            "asked": {**CHATS, "path": "asked/*", "extract": "llm"},
        },
        predicates={
            "format": {"from": "format", "aliases": {"pdf": ["acrobat"]}},
            "tags": {"from": "tags", "values": "many", "window": 4, "where": {"rating": 4}},
            "chart": {"from": "tool.plot.kind"},
            "dose": {"from": "dose", "sensitive": True, "min_episodes": 2},
            "allergic_to": {"sensitive": True, "decay_rate": 0.002},
            **stated,
        },
        llm={"base_url": endpoint.url, "model": "m"},
    )
    _write_logs(project)
    for day in ("05", "10", "15"):
        project.run(as_of=f"2026-01-{day}")
    project.command("correct", "dee", "format", "tsv", "--reason", "asked for it")
    project.command("opt-out", "out", "--yes")
    project.command("forget", "gone", "--yes")
    project.command("forget", "cy", "--predicate", "works_at", "--yes")
    project.run(as_of="2026-01-20")
    project.configure(llm={"model": "m"})
    for folder in ("logs", "told", "chats", "asked"):
        shutil.rmtree(project.folder / folder)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pin(target):
    os.environ |= {"FACTFOLD_KEY": KEY, "FACTFOLD_EMBEDDINGS": "off", "no_proxy": "127.0.0.1"}
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        project = Project(Path(scratch) / "project", _command)
        _write_store(project, endpoint)
        with tarfile.open(target / "project.tar.xz", "w:xz") as archive:
            archive.add(project.folder, ".", filter=_anonymous)
        (target / "surface.txt").write_text("\n".join(surface(project.config_path)) + "\n")
        answers = {" ".join(question): project.json(*question) for question in QUESTIONS}
        summary = run_next_night(project)
        expected = {"answers": answers, "next_night": summary, "versions": versions_of(project)}
        (target / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
        endpoint.shutdown()


def pin_unmasked(target):
    os.environ |= {"FACTFOLD_EMBEDDINGS": "off", "no_proxy": "127.0.0.1"}
    iban, number, password = SECRETS
    with tempfile.TemporaryDirectory() as scratch, Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        claim = {"quote": f"My SSN is {number}. I like blues", "predicate": "likes", "object": "blues"}
        endpoint.answer = lambda text: endpoint.completion(claim)
        project = Project(Path(scratch) / "project", _command)
        sources = {"told": STATEMENTS, "chats": {**CHATS, "extract": "llm"}}
        llm = {"base_url": endpoint.url, "model": "m"}
        project.configure(
            sources=sources, inbox="inbox", llm=llm, predicates={"login": {"from": "tool.db.args"}}
        )
        project.write(
            "told/a.jsonl", [said("ana", 1, "salary", f"pays into {iban}"), said("ben", 1, "bank", iban)]
        )
        call = {"type": "tool_use", "id": "c", "name": "db", "input": {"args": f"host=a pass={password}"}}
        calls = [
            {**chat("ana", day), "messages": [{"role": "assistant", "content": [call]}]} for day in (3, 4, 5)
        ]
        project.write("chats/a.jsonl", [chat("ana", 2, claim["quote"]), *calls])
        EpisodeLog(project.folder / "inbox").message(
            "cy", "user", f"Use pass={password} please.", time="2026-01-02"
        )
        project.run()
        project.configure(llm={"model": "m"})
        for folder in ("told", "chats"):
            shutil.rmtree(project.folder / folder)
        with tarfile.open(target, "w:xz") as archive:
            archive.add(project.folder, ".", filter=_anonymous)
        endpoint.shutdown()


if __name__ == "__main__":
    (pin_unmasked if sys.argv[1].endswith(".tar.xz") else pin)(Path(sys.argv[1]))
