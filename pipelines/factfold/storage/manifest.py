"""The JSON file that makes a set of Parquet files a version."""

import json
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from typing import Any, Self

from factfold.errors import StoreError

FORMAT_VERSION = 1


def check_format(found: int, what: object) -> None:
    if found > FORMAT_VERSION:
        raise StoreError(
            f"{what} has store format {found}, and this Factfold knows formats up to {FORMAT_VERSION}. "
            "Upgrade Factfold."
        )


@dataclass(frozen=True)
class TableFile:
    path: str
    rows: int
    sha256: str


@dataclass(frozen=True)
class PredicateInfo:
    """What a reader needs to know of a predicate's rule. The defaults describe an undeclared one."""

    values: str = "many"
    review_below: float = 0.30
    case_sensitive: bool = False
    core: bool = False
    # The `object` of a sensitive predicate is sealed in every table.
    sensitive: bool = False
    protected: bool = False
    sentence: str | None = None


@dataclass(frozen=True)
class Manifest:
    version: int
    as_of: datetime
    published_at: datetime
    config_hash: str
    # By the names in `schema.TABLES`.
    tables: dict[str, TableFile]
    counts: dict[str, int] = field(default_factory=dict)
    # The entry named "" describes every predicate that has none of its own.
    predicates: dict[str, PredicateInfo] = field(default_factory=dict)
    key_id: str | None = None
    embedding_model: str | None = None
    has_messages: bool = True
    restored_from: int | None = None
    format_version: int = FORMAT_VERSION

    def predicate(self, name: str) -> PredicateInfo:
        return self.predicates.get(name) or self.predicates.get("") or PredicateInfo()

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1, default=datetime.isoformat).encode()

    @classmethod
    def from_json(cls, content: bytes, address: str) -> Self:
        try:
            given = json.loads(content)
            check_format(given["format_version"], address)
            given |= {
                "as_of": datetime.fromisoformat(given["as_of"]),
                "published_at": datetime.fromisoformat(given["published_at"]),
                "tables": {name: _build(TableFile, file) for name, file in given["tables"].items()},
                "predicates": {
                    name: _build(PredicateInfo, info) for name, info in given["predicates"].items()
                },
            }
            manifest: Self = _build(cls, given)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StoreError(f"The manifest {address} is damaged: {error}") from None
        return manifest


def _build(kind: Any, given: dict[str, Any]) -> Any:
    """Keys that a later release of the same format added are passed over."""
    return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})
