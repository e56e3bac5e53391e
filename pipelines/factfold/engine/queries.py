"""Reads the files in `sql/`: what each query needs, and the macros."""

import json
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

_VARIABLES = re.compile(r"^-- variables: (.*)$", re.MULTILINE)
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


@cache
def query_files() -> dict[str, Path]:
    """By the name of the table that each gives. A file in a folder of macros or scripts gives none."""
    files = (file for file in sorted(SQL.rglob("*.sql")) if file.parent.name not in ("macros", "scripts"))
    return {file.stem: file for file in files}


@cache
def script(name: str) -> str:
    (file,) = SQL.glob(f"*/scripts/{name}.sql")
    return file.read_text(encoding="utf-8")


@cached({}, key=lambda con, file: file)
def read_query(con: Connection, file: Path) -> Query:
    text, label = file.read_text(encoding="utf-8"), f"sql/{file.relative_to(SQL)}"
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
        if node.get("type") == "BASE_TABLE" and not node["schema_name"]:
            tables.add(node["table_name"])
        elif node.get("class") == "PARAMETER":
            variables.add(node["identifier"])
        elif "function_name" in node:
            functions.add(node["function_name"])
        elif "cte_map" in node:
            own_tables.update(entry["key"] for entry in node["cte_map"]["map"])
        return node

    ((tree,),) = con.execute("select json_serialize_sql(?::varchar)", [text]).fetchall()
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
