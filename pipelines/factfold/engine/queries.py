"""Reads the files in `sql/`: what each query needs, and the macros."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from factfold.common.bundled import SQL
from factfold.engine.connections import Connection
from factfold.errors import QueryError

_SERIALIZE = (
    "select json_serialize_sql(?::varchar, skip_null := true, skip_empty := true, skip_default := true)"
)
_VARIABLES = re.compile(r"^-- variables: (.*)$", re.MULTILINE)
_SKIP_IF_EMPTY = re.compile(r"^-- skip if empty: (.*)$", re.MULTILINE)
_THEN = re.compile(r"^-- then: (.*(?:\n--  .*)*)", re.MULTILINE)
_PROSE = re.compile(r"--(?! skip if empty: | then: ).*")
_MACRO = re.compile(r"^create or replace temp macro (\w+)\(.*?;$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Query:
    text: str
    inputs: frozenset[str]
    variables: frozenset[str]
    functions: frozenset[str]
    # What an error calls it.
    label: str = "A query"
    # It is kept as a table, where others are written into each query that reads them.
    is_materialized: bool = False


@dataclass(frozen=True)
class Shortcut:
    """What a file comes down to while all of some relations are empty, as its header says."""

    if_empty: tuple[str, ...]
    text: str


@cache
def query_files() -> dict[str, Path]:
    """By the name of the table that each gives. A file in a folder of macros or scripts gives none."""
    files = (file for file in sorted(SQL.rglob("*.sql")) if file.parent.name not in ("macros", "scripts"))
    return {file.stem: file for file in files}


@cache
def script(name: str) -> str:
    (file,) = SQL.glob(f"*/scripts/{name}.sql")
    return file.read_text(encoding="utf-8")


@cache
def shortcut_of(file: Path) -> Shortcut | None:
    text = file.read_text(encoding="utf-8")
    if not (found := _THEN.search(text)):
        return None
    then = found[1].replace("\n--", "")
    if columns := re.fullmatch(r"no rows (\(.*\))", then):
        then = f"select unnest(null::struct{columns[1]}) where false"
    return Shortcut(tuple(_SKIP_IF_EMPTY.findall(text)), then)


@cache
def text_and_words(file: Path) -> tuple[str, frozenset[str]]:
    """A file's text and the words of its code, which include every table and macro that it uses."""
    text = file.read_text(encoding="utf-8")
    return text, frozenset(re.findall(r"\w+", _PROSE.sub("", text)))


@cached({}, key=lambda con, file: file)
def read_query(con: Connection, file: Path) -> Query:
    text, label = file.read_text(encoding="utf-8"), os.path.relpath(file, SQL.parent)
    query = parse_query(con, text)
    declared = {name for names in _VARIABLES.findall(text) for name in names.split(", ")}
    if declared != query.variables:
        raise QueryError(f"{label} declares {sorted(declared)}, and uses {sorted(query.variables)}.")
    return replace(query, label=label)


@cached(LRUCache(512), key=lambda con, text: text, lock=Lock())
def parse_query(con: Connection, text: str) -> Query:
    """What a select needs, by DuckDB's own parser."""
    tables, own_tables, variables, functions = (set[str]() for _ in range(4))

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE" and not node.get("schema_name"):
            tables.add(node["table_name"])
        elif node.get("class") == "PARAMETER":
            variables.add(node["identifier"])
        elif "function_name" in node:
            functions.add(node["function_name"])
        elif "cte_map" in node:
            own_tables.update(entry["key"] for entry in node["cte_map"].get("map", ()))
        return node

    ((tree,),) = con.execute(_SERIALIZE, [text]).fetchall()
    if (parsed := json.loads(tree, object_hook=note))["error"]:
        raise QueryError(f"{parsed['error_message']} in: {text}")
    return Query(
        text,
        frozenset(tables - own_tables),
        frozenset(variables),
        frozenset(functions),
        is_materialized="-- materialized" in text.splitlines(),
    )


def macros_for(functions: Iterable[str]) -> dict[str, str]:
    """The definitions of those functions that are macros, each after the macros that it calls."""
    found: dict[str, str] = {}
    for name in sorted(_macros().keys() & functions):
        found |= _with_callees(name)
    return found


def functions_in(text: str) -> set[str]:
    return set(re.findall(r"\w+(?=\()", text))


@cache
def _with_callees(name: str) -> dict[str, str]:
    return macros_for(functions_in(_macros()[name]) - {name}) | {name: _macros()[name]}


@cache
def _macros() -> dict[str, str]:
    texts = (file.read_text(encoding="utf-8") for file in SQL.glob("*/macros/*.sql"))
    return {match[1]: match[0] for text in texts for match in _MACRO.finditer(text)}
