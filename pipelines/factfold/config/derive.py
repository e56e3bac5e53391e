"""`derive`: checks each expression, and turns it into SQL that reads the record's fields with the right types."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from typing import Any

import duckdb

Node = dict[str, Any]

LOCAL_TIME = "local_time"
_WHOLE = (
    "list_transform([number_or_text({0})], "
    "lambda amount: if(amount::double % 1 = 0, amount, concat(amount, ' is not whole'))::bigint)[1]"
)
# How a field's text is given to an expression. The first that its place accepts is used.
_TYPES = {
    "text": "{0}",
    "number": "number_or_text({0})::double",
    "whole": _WHOLE,
    "time": "{0}::timestamp",
    "texts": "{0}::json::varchar[]",
    "numbers": "{0}::json::double[]",
    "objects": "{0}::json::json[]",
}
_ARITHMETIC = {"+", "-", "*", "/", "%", "**", "^", "//"}
_SAME_TYPE = {"greatest", "least", "nullif", "ifnull", "if"}
_ORDERINGS = re.compile("COMPARE_(LESS|GREATER|BETWEEN)")
_UNSTABLE_NAMES = re.compile(r"current_\w+|local(time|timestamp)|pg_\w+|version|hash|session_user")
_MAX_TRIES = 400


@dataclass(frozen=True)
class Derivation:
    """SQL on the text columns `field_0`, `field_1` and so on, and `local_time`."""

    # What each of those columns holds: a path of the record, or the number of an earlier expression.
    inputs: tuple[str | int, ...]
    # By name. Each gives a list of the one value as JSON text, or null if it fails on the record.
    expressions: dict[str, str]
    # By name: the paths that each reads, itself or through earlier expressions.
    reads: dict[str, frozenset[str]]
    # The paths that some expression reads as a number.
    amount_paths: frozenset[str]

    @property
    def paths(self) -> list[str]:
        return [each for each in self.inputs if isinstance(each, str)]


def derivation(derive: Mapping[str, str]) -> Derivation:
    """The SQL for these expressions. A bad one raises a ValueError that names it."""
    return _derivation(tuple(derive.items()))


@cache
def _derivation(derive: tuple[tuple[str, str], ...]) -> Derivation:
    expressions: dict[str, str] = {}
    reads: dict[str, frozenset[str]] = {}
    with duckdb.connect(config={"enable_external_access": False, "threads": 1}) as con:
        # The mapping has the real macro. Here only its type matters.
        con.execute("create macro number_or_text(raw) as raw")
        compiler = _Compiler(con)
        for name, text in derive:
            try:
                expressions[name] = compiler.compiled(text, [*expressions])
            except (duckdb.Error, ValueError) as error:
                problem = str(error).splitlines()[0].removeprefix("Binder Error: ")
                raise ValueError(f"`derive.{name}` cannot be used: {problem}") from None
            reads[name] = frozenset(path for own in compiler.named for path in reads.get(own, [own]))
    return Derivation(tuple(compiler.inputs), expressions, reads, frozenset(compiler.amount_paths))


class _Compiler:
    """Turns expressions into SQL. A CSV has only text, so a field's type comes from its use, and not from the data."""

    def __init__(self, con: duckdb.DuckDBPyConnection) -> None:
        self._con = con
        self.inputs: list[str | int] = []
        # For each place where a field is named: its column, and its type.
        self._uses: dict[str, tuple[str, str]] = {}
        self._earlier: list[str] = []
        # The fields that the last expression names.
        self.named: set[str] = set()
        self.amount_paths: set[str] = set()

    def compiled(self, text: str, earlier: list[str]) -> str:
        self._uses, self._earlier, self.named = {}, earlier, set()
        tree, blank = self._parsed(text), self._parsed("1")
        select = tree["statements"][0]["node"]
        node, *others = select.get("select_list") or [{}]
        if others or len(tree["statements"]) > 1 or select | {"select_list": []} != _emptied(blank):
            raise ValueError("it must be one expression")
        self._visit(node, frozenset())
        self._bind(self._typed(sql := self._sql(node), self._uses))
        amounts = {column for column, kind in self._uses.values() if kind in ("number", "whole")}
        self.amount_paths |= {
            path
            for place, path in enumerate(self.inputs)
            if isinstance(path, str) and f"field_{place}" in amounts
        }
        # `len(tags)` and `tags[1]` take text or a list, so there the record decides.
        cases = []
        for column in dict.fromkeys(column for column, _ in self._uses.values()):
            uses = {
                use: (column, "texts") if old == (column, "text") else old for use, old in self._uses.items()
            }
            if uses != self._uses and self._binds(as_list := self._typed(sql, uses)):
                is_list = f"starts_with({column}, '[') and json_valid({column})"
                cases.append(f"when {is_list} then {_guarded(as_list)}")
        plain = _guarded(self._typed(sql, self._uses))
        return f"case {' '.join(cases)} else {plain} end" if cases else plain

    def _visit(self, node: Node, parameters: frozenset[str]) -> None:
        _check_is_pure(node)
        if node["class"] == "COLUMN_REF":
            path = ".".join(node["column_names"])
            if path.lower() != LOCAL_TIME and node["column_names"][0] not in parameters:
                source = self._earlier.index(path) if path in self._earlier else path
                self.named.add(path)
                self.inputs += [source] * (source not in self.inputs)
                node["column_names"] = [use := f"factfold_use_{len(self._uses)}_"]
                self._uses[use] = f"field_{self.inputs.index(source)}", "text"
            return
        if node["class"] == "LAMBDA" and node["syntax_type"] == "LAMBDA_KEYWORD":
            parameters |= {each["column_names"][0] for each in _children(node["lhs"]) or [node["lhs"]]}
        children = _children(node)
        for child in children:
            self._visit(child, parameters)
        own = [name for child in children for name in child.get("column_names", ()) if name in self._uses]
        if own:
            self._choose_types(node, own, _likeliest_type(node, children, len(own)))

    def _choose_types(self, node: Node, own: list[str], likeliest: str) -> None:
        sql, order = self._sql(node), list(dict.fromkeys([likeliest, *_TYPES]))
        tries = (
            dict(zip(own, kinds, strict=True))
            for kinds in islice(product(order, repeat=len(own)), _MAX_TRIES)
        )
        choices = [{use: (self._uses[use][0], kind) for use, kind in kinds.items()} for kinds in tries]
        # `a + b` is of two numbers before it is of a text and a time.
        choices.sort(key=lambda uses: len({kind for _, kind in uses.values()}))
        self._uses |= next(
            (uses for uses in choices if self._binds(self._typed(sql, self._uses | uses))), choices[0]
        )

    def _parsed(self, text: str) -> Node:
        ((serialized,),) = self._con.execute(
            "select json_serialize_sql(?::varchar)", [f"select {text}"]
        ).fetchall()
        tree: Node = json.loads(serialized)
        if tree["error"]:
            raise ValueError(tree["error_message"])
        return tree

    def _sql(self, node: Node) -> str:
        tree = self._parsed("1")
        tree["statements"][0]["node"]["select_list"] = [node | {"alias": ""}]
        ((sql,),) = self._con.execute("select json_deserialize_sql(?::json)", [json.dumps(tree)]).fetchall()
        return str(sql).removeprefix("SELECT ")

    @staticmethod
    def _typed(sql: str, uses: dict[str, tuple[str, str]]) -> str:
        typed = {use: f"({_TYPES[kind].format(column)})" for use, (column, kind) in uses.items()}
        return re.sub(r"factfold_use_\d+_", lambda use: typed.get(use[0], use[0]), sql)

    def _bind(self, sql: str) -> None:
        """Raise if the SQL is no valid expression. In a `where`, DuckDB refuses what reads or gives several rows."""
        columns = "".join(f", '' as field_{number}" for number in range(len(self.inputs)))
        row = f"select null::timestamp as {LOCAL_TIME}{columns}"
        self._con.execute(f"describe select 1 from ({row}) where {_guarded(sql)} is null").fetchall()

    def _binds(self, sql: str) -> bool:
        try:
            self._bind(sql)
        except duckdb.Error:
            return False
        return True


def _guarded(sql: str) -> str:
    return f"try([to_json({sql})::varchar])"


def _emptied(tree: Node) -> Node:
    return {**tree["statements"][0]["node"], "select_list": []}


def _children(node: Node) -> list[Node]:
    def nodes(value: Any) -> Iterator[Node]:
        if isinstance(value, dict) and "class" in value:
            yield value
        elif isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from nodes(inner)

    return [*nodes([*node.values()])]


def _likeliest_type(node: Node, children: list[Node], fields: int) -> str:
    """The type to try first. Text would often be accepted and give another answer, as in '10' < '9'."""
    name = node.get("function_name")
    if name in _ARITHMETIC:
        return "whole" if name == "//" else "number"
    if name not in _SAME_TYPE and not re.match("COMPARE_|CASE_|OPERATOR_COALESCE", node["type"]):
        return "text"
    is_ordering = name in ("greatest", "least") or _ORDERINGS.match(node["type"])
    has_number = any(
        child.get("function_name") in _ARITHMETIC
        or child.get("literal", {}).get("kind", "STRING") not in ("STRING", "NULL", "BOOLEAN")
        for child in children
    )
    is_condition = name == "if" or node["class"] == "CASE"
    is_bare_test = is_condition and "column_names" in children[0]
    return (
        "number" if (has_number and not is_bare_test) or (is_ordering and fields == len(children)) else "text"
    )


def _check_is_pure(node: Node) -> None:
    if node["class"] in ("SUBQUERY", "WINDOW", "STAR", "PARAMETER", "POSITIONAL_REFERENCE"):
        raise ValueError("an expression sees one record, so it can hold no query, window, `*` or parameter")
    name = node.get("function_name", ".".join(node.get("column_names", ()))).lower()
    if node.get("schema") not in (None, "", "main"):
        raise ValueError(f"write {name}({node['schema']}), and not {node['schema']}.{name}()")
    is_impure = (
        name in _impure_functions()
        or _UNSTABLE_NAMES.fullmatch(name)
        or (name == "age" and len(_children(node)) < 2)
        if "function_name" in node
        else re.fullmatch("current_(date|time|timestamp)|local(time|timestamp)", name)
    )
    if is_impure:
        raise ValueError(f"`{name}` does not depend on the record alone. The event's time is `{LOCAL_TIME}`")


@cache
def _impure_functions() -> frozenset[str]:
    """The functions that DuckDB marks as changing, and its macros that call one."""
    with duckdb.connect() as con:
        functions = con.execute(
            "select function_name, not bool_or(stability = 'CONSISTENT'), string_agg(macro_definition, ' ') "
            "from duckdb_functions() where function_type in ('scalar', 'macro') group by function_name"
        ).fetchall()
    impure = {name for name, is_changing, _ in functions if is_changing} - {"error"} | {
        "select",
        "current_timestamp",
    }
    macros = {name for name, _, body in functions if impure & {*re.findall(r"\w+", (body or "").lower())}}
    return frozenset(impure | macros)
