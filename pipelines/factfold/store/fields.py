"""The columns in which events keep the fields that rules read: one for each path."""

import re
from collections.abc import Iterable

from factfold.engine.connections import identifier, literal

_PREFIX = "field:"


def field_column(path: str) -> str:
    return _PREFIX + _member(path)


def field_paths(columns: Iterable[str]) -> list[str]:
    """The paths that these columns hold."""
    members = (column.removeprefix(_PREFIX) for column in columns if column.startswith(_PREFIX))
    return sorted(re.sub(r"\^(.)", r"\1", member) for member in members)


def with_fields(relation: str, paths: Iterable[str]) -> str:
    """A select of the relation with its field columns gathered in the struct `fields`.

    Rules that tell sources apart find the source there too, under a name that no path can have.
    """
    fields = (f"{identifier(_member(path))} := {identifier(field_column(path))}" for path in sorted(paths))
    members = ", ".join([*fields, '" source" := source'])
    others = f"columns(lambda name: not starts_with(name, '{_PREFIX}'))"
    return f"select {others}, struct_pack({members}) as fields from {relation}"


def fields_from_json(paths: Iterable[str]) -> list[str]:
    """The field columns, from an object of paths and values in the column `fields`."""
    pointers = {path: "/" + path.replace("~", "~0").replace("/", "~1") for path in paths}
    return [
        f"case when kind in ('event', 'call', 'result') "
        f"then stored_field(json_extract(fields, {literal(pointer)})) end as {identifier(field_column(path))}"
        for path, pointer in pointers.items()
    ]


def _member(path: str) -> str:
    """The path with a caret before each capital, since names of columns ignore case and paths do not."""
    return re.sub("([A-Z^])", r"^\1", path)
