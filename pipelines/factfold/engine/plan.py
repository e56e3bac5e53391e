"""Writes the queries that a statement reads into it, as common table expressions."""

from dataclasses import dataclass, field

from factfold.engine.queries import Query


@dataclass
class Plan:
    """A query, and the queries that are written into it, each after those that it reads."""

    wanted: Query
    # Whether the queries that are otherwise kept as tables are written in too.
    builds_nothing: bool = False
    parts: dict[str, Query] = field(default_factory=dict)
    # The tables and `$variables` that each part is made from.
    origins: dict[str, set[str]] = field(default_factory=dict)

    @property
    def queries(self) -> list[Query]:
        return [self.wanted, *self.parts.values()]

    @property
    def functions(self) -> set[str]:
        return {name for query in self.queries for name in query.functions}

    @property
    def text(self) -> str:
        tables = ", ".join(
            f"{name} as {'' if part.is_materialized else 'not '}materialized (\n{part.text}\n)"
            for name, part in self.parts.items()
        )
        return f"with {tables} from (\n{self.wanted.text}\n)" if tables else self.wanted.text + "\n"
