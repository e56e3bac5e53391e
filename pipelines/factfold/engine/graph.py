"""The files in `sql/` as a graph: a caller asks for a table, and gets what it needs built."""

import hashlib
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb
import pyarrow as pa

from factfold.engine.connections import Connection, connect, plain_errors
from factfold.engine.plan import Plan
from factfold.engine.queries import (
    Query,
    functions_in,
    macros_for,
    parse_query,
    query_files,
    read_query,
    script,
    shortcut_of,
    text_and_words,
)
from factfold.errors import QueryError

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """A part of the graph that is written in Python. `run` takes the inputs and returns the outputs, in order."""

    run: Callable[..., tuple[pa.Table, ...]]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    # The code that decides its result, for the fingerprint of what is stored.
    modules: tuple[ModuleType, ...] = ()
    data_files: tuple[Path, ...] = ()


class _Loan(pa.Table):  # type: ignore[misc]
    """Rows that can be taken back from DuckDB, which holds on to an unregistered object until it commits.

    It passes for a table. DuckDB would take anything else for one row, and join on the wrong side.
    """

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows

    def __getattribute__(self, name: str) -> Any:
        return super().__getattribute__(name) if name == "rows" else getattr(self.rows, name)

    def __len__(self) -> int:
        return len(self.rows)


# None stands for a table of the database.
_Node: TypeAlias = Query | Step | pa.Table | None


class Graph:
    """Where a method takes a `query`, that is a table's name or a select, which may use `$variables`."""

    def __init__(self, con: Connection, stored: Collection[str] = ()) -> None:
        self.con = con
        # A folder in which to keep every table that is built, for debugging.
        self.keep_in: Path | None = None
        # Whether a file's `skip if empty` is followed. No result depends on it.
        self.may_skip = True
        self._stored = stored
        self._given: dict[str, str | Step | pa.Table] = {}
        self._variables: dict[str, Any] = {}
        # Each built table, with the tables and `$variables` that it was made from.
        self._built: dict[str, set[str]] = {}
        # Whether each relation that a file asked about has rows, and what that follows from.
        self._has_rows: dict[str, tuple[bool, set[str]]] = {}
        self._registered: dict[str, _Loan] = {}
        self._held: set[str] = set()
        self._macros: set[str] = set()

    def give(self, **tables: str | pa.Table) -> None:
        """Supply tables, as rows or as a select. One takes the place of a file or stored table of its name."""
        self._drop(tables)
        self._given |= tables

    def hold(self, name: str, query: str) -> None:
        """Run the query now, and keep its rows under the name. That is quicker than a table, but cannot spill."""
        rows = self._relation(query, {}).materialize()
        self._drop([name])
        self.con.register(name, rows)
        self._built[name] = set()
        self._held.add(name)

    def add_steps(self, *steps: Step) -> None:
        self._given |= {name: step for step in steps for name in step.outputs}

    def bind(self, **variables: Any) -> None:
        self._drop(
            [f"${name}" for name, value in variables.items() if self._variables.get(name, self) != value]
        )
        self._variables |= variables

    def define(self, macro: str, parameters: str, body: str) -> None:
        """A macro that is only known at run time. It takes the place of one in a `macros/` folder."""
        self._define_macros(functions_in(body))
        self.con.execute(f"create or replace temp macro {macro}({parameters}) as {body}")
        self._macros.add(macro)

    def reset(self) -> None:
        """Forget every given table and variable, and all that was built."""
        self._drop(list(self._built))
        self._given, self._variables, self._has_rows = {}, {}, {}

    def build(self, *names: str) -> None:
        """Build now all that these tables need, before the stored tables that they read are changed."""
        self._build_all(names)

    def arrow(self, query: str, **variables: Any) -> pa.Table:
        return self._relation(query, variables).to_arrow_table()

    def batches(self, query: str, size: int) -> pa.RecordBatchReader:
        """The graph can run nothing else until these are read."""
        return self._relation(query, {}).to_arrow_reader(size)

    def frame(self, query: str, **variables: Any) -> "pl.DataFrame":
        frame: pl.DataFrame = self._relation(query, variables).pl()
        return frame

    def rows(self, query: str, **variables: Any) -> list[Row]:
        found: list[Row] = self.arrow(query, **variables).to_pylist()
        return found

    def scalar(self, query: str, **variables: Any) -> Any:
        self.bind(**variables)
        ((value,),) = self.run("", query).fetchall()
        return value

    def run(self, before: str, query: str, after: str = "") -> Connection:
        """Execute a statement that has a query inside it."""
        text, variables, _ = self._prepare(self._query(query))
        self._forget_answers(re.findall(r"\w+", before))
        return self.con.execute(f"{before} ({text}) {after}", variables)

    def run_script(self, name: str, **tables: pa.Table) -> None:
        """Execute a file of a `scripts/` folder, which reads only stored tables and these."""
        self.give(**tables)
        self.build(*tables)
        self._has_rows = {}
        self.con.execute(script(name))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """On an error, closing the connection rolls the work back."""
        self.con.begin()
        yield
        self.con.commit()

    def standalone(self, query: str) -> tuple[str, dict[str, str]]:
        """A query with all that it reads written into it, and the macros that it calls."""
        plan = Plan(self._query(query), builds_nothing=True)
        self._resolve(plan.wanted, plan)
        return plan.text, macros_for(plan.functions)

    def fingerprint(self, names: Iterable[str]) -> str:
        """A hash of every file, macro and step that these tables may come from. It parses nothing."""
        words, texts = set(names), set[str]()
        found = list(words)
        for name in found:
            used: Iterable[str] = ()
            if isinstance(step := self._given.get(name), Step):
                files = [*(Path(inspect.getfile(module)) for module in step.modules), *step.data_files]
                texts |= {file.read_text(encoding="utf-8") for file in files}
                used = step.inputs
            elif name in query_files():
                text, used = text_and_words(query_files()[name])
                texts.add(text)
            found += set(used) - words
            words.update(used)
        texts.update(macros_for(words).values())
        return hashlib.sha256("\0".join(sorted(texts)).encode()).hexdigest()[:16]

    def _relation(self, query: str, variables: dict[str, Any]) -> duckdb.DuckDBPyRelation:
        self.bind(**variables)
        text, used, _ = self._prepare(self._query(query))
        return self.con.sql(text, params=used or None)

    def _query(self, query: str) -> Query:
        if query.isidentifier():
            return Query(f"from {query}", frozenset([query]), frozenset(), frozenset())
        return parse_query(self.con, query)

    def _node(self, name: str, reader: Query) -> tuple[_Node, set[str]]:
        """What gives a table, and the tables and variables that decided so."""
        if (given := self._given.get(name)) is not None:
            return parse_query(self.con, given) if isinstance(given, str) else given, set()
        if file := query_files().get(name):
            shortcut = shortcut_of(file)
            if self.may_skip and shortcut and not any(map(self._is_filled, shortcut.if_empty)):
                origins = set[str]().union(*(self._has_rows[each][1] for each in shortcut.if_empty))
                return parse_query(self.con, shortcut.text), origins
            return read_query(self.con, file), set()
        if name in self._stored:
            return None, set()
        raise QueryError(f"{reader.label} reads `{name}`, which no file gives and no caller has supplied.")

    def _is_filled(self, relation: str) -> bool:
        if relation not in self._has_rows:
            if isinstance(rows := self._given.get(relation), pa.Table):
                self._has_rows[relation] = rows.num_rows > 0, {relation}
            else:
                query = parse_query(self.con, f"select 1 from {relation} limit 1")
                text, variables, origins = self._prepare(query)
                self._has_rows[relation] = bool(self.con.execute(text, variables).fetchall()), origins
        return self._has_rows[relation][0]

    def _resolve(self, reader: Query, plan: Plan) -> set[str]:
        """Build each input, or add it to the plan. Returns the tables and `$variables` that they are made from."""
        found = {f"${name}" for name in reader.variables}
        for name in sorted(reader.inputs):
            if name in self._built and not plan.builds_nothing:
                origins = self._built[name]
            elif name in plan.origins:
                origins = plan.origins[name]
            else:
                node, origins = self._node(name, reader)
                if isinstance(node, Query) and (plan.builds_nothing or not self._is_kept(name, node)):
                    origins |= self._resolve(node, plan)
                    plan.parts[name], plan.origins[name] = node, origins
                elif node is not None:
                    origins = self._build(name, node, origins)
            found |= {name, *origins}
        return found

    def _build_all(self, names: Iterable[str]) -> set[str]:
        wanted = Query("", frozenset(names), frozenset(), frozenset())
        return self._resolve(wanted, Plan(wanted))

    def _is_kept(self, name: str, query: Query) -> bool:
        return query.is_materialized or bool(self.keep_in and name not in self._given)

    def _prepare(self, wanted: Query) -> tuple[str, dict[str, Any], set[str]]:
        """Build what it needs. Returns its text with its other inputs written in, its values and its origins."""
        origins = self._resolve(wanted, plan := Plan(wanted))
        for query in plan.queries:
            if unbound := sorted(query.variables - self._variables.keys()):
                raise QueryError(f"{query.label} needs the variable `{unbound[0]}`.")
        self._define_macros(plan.functions)
        values = {name: self._variables[name] for query in plan.queries for name in query.variables}
        return plan.text, values, origins

    def _build(self, name: str, node: Query | Step | pa.Table, origins: set[str]) -> set[str]:
        if isinstance(node, Step):
            origins = origins | self._build_all(node.inputs)
            inputs = (
                self._registered[each].rows if each in self._registered else self.arrow(each)
                for each in node.inputs
            )
            tables = dict(zip(node.outputs, node.run(*inputs), strict=True))
            # Arrow would keep the step's working memory, which DuckDB and NumPy cannot use.
            pa.default_memory_pool().release_unused()
        elif isinstance(node, Query):
            text, variables, read = self._prepare(node)
            self.con.execute(f"create temp table {name} as {text}", variables)
            tables, origins = {name: None}, origins | read
        else:
            tables = {name: node}
        for built, rows in tables.items():
            self._built[built] = origins
            if rows is not None:
                self._registered[built] = _Loan(rows)
                self.con.register(built, self._registered[built])
            if self.keep_in and origins:
                self.con.table(built).to_parquet(str(self.keep_in / f"{built}.parquet"))
        return origins

    def _forget_answers(self, changed: Collection[str]) -> None:
        self._has_rows = {key: each for key, each in self._has_rows.items() if each[1].isdisjoint(changed)}

    def _drop(self, changed: Collection[str]) -> None:
        self._forget_answers(changed)
        for name, origins in list(self._built.items()):
            if name in changed or not origins.isdisjoint(changed):
                del self._built[name]
                if name in self._registered:
                    self.con.unregister(name)
                    del self._registered.pop(name).rows
                elif name in self._held:
                    self.con.unregister(name)
                    self._held.remove(name)
                else:
                    self.con.execute(f"drop table temp.{name}")

    def _define_macros(self, functions: Iterable[str]) -> None:
        if missing := {
            name: text for name, text in macros_for(functions).items() if name not in self._macros
        }:
            self.con.execute("\n".join(missing.values()))
            self._macros |= missing.keys()


@contextmanager
def session() -> Iterator[Graph]:
    """A graph in memory, for work that needs no store."""
    with plain_errors(None), connect() as con:
        yield Graph(con)
