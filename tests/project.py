"""A folder with logs, a configuration and a store, driven through the command line."""

import json
from typing import NamedTuple

from factfold.config.load import load_config
from factfold.pipeline import open_pipeline
from factfold.store.table import VersionedTable

EVENTS = {"path": "logs/*", "fields": {"subject": "user", "time": "time"}}
STATEMENTS = {**EVENTS, "path": "told/*", "format": "statements"}
CHATS = {
    "path": "chats/*",
    "format": "chat",
    "extract": "patterns",
    "fields": {"subject": "user", "time": "time", "episode": "session"},
}
KEY = "0123456789abcdef" * 4


class Printed(NamedTuple):
    out: str
    err: str


def at(day):
    return f"2026-01-{day:02}T09:00:00Z"


def votes(user, *values, first_day=1, **fields):
    """One event a day, each with the next value as its `format`."""
    return [
        {"user": user, "time": at(day), "format": value, **fields}
        for day, value in enumerate(values, first_day)
    ]


def said(user, day, predicate, value, op="assert", **fields):
    return {"user": user, "time": at(day), "predicate": predicate, "object": value, "op": op, **fields}


def chat(user, day, *turns, session=None):
    """The user and the assistant take turns."""
    messages = [
        {"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(turns)
    ]
    return {"user": user, "time": at(day), "session": session or f"s{day}", "messages": messages}


def lines(records):
    return "".join(f"{record if isinstance(record, str) else json.dumps(record)}\n" for record in records)


class Project:
    def __init__(self, folder, cli):
        self.folder = folder
        self.config_path = folder / "factfold.yaml"
        self.store = folder / "store"
        self._cli = cli
        self._settings = {
            "store": "store",
            "sources": {"app": EVENTS},
            "predicates": {"format": {"from": "format"}},
        }
        folder.mkdir()
        self.configure()

    @property
    def config(self):
        return load_config(self.config_path)

    def pipeline(self):
        return open_pipeline(self.config)

    def configure(self, **settings):
        self._settings |= settings
        self.config_path.write_text(json.dumps(self._settings))

    def write(self, name, records, mode="w"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8") as file:
            file.write(records if isinstance(records, str) else lines(records))
        return path

    def command(self, *arguments, status=0):
        return self._cli(*arguments, "--config", self.config_path, status=status)

    def json(self, *arguments, status=0):
        return json.loads(self.command(*arguments, "--format", "json", status=status).out)

    def run(self, *arguments, as_of="2026-01-31", status=0):
        return self.json("run", "--as-of", as_of, *arguments, status=status)

    def facts(self, *columns):
        return [tuple(row[name] for name in columns or ("subject", "object")) for row in self.json("facts")]

    def table(self, name="facts", version=None):
        """A published table's rows, without the version number."""
        table = VersionedTable(self.store)
        rows = table.read(table.manifest(version), name)
        return rows.select([column for column in rows.column_names if column != "version"]).to_pylist()
