"""The JSON file that makes a set of Parquet files a version."""

import json
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel, TypeAdapter, ValidationError

from factfold.errors import DamagedFileError, StoreError

FORMAT_VERSION = 3


def check_format(found: int, what: object) -> None:
    if found > FORMAT_VERSION:
        raise StoreError(
            f"{what} has store format {found}, and this Factfold knows formats up to {FORMAT_VERSION}. "
            "Upgrade Factfold."
        )


@dataclass(frozen=True)
class Part:
    """One immutable Parquet file, which any number of versions may share."""

    path: str
    rows: int
    sha256: str
    # Some of its messages have no embedding.
    lacks_vectors: bool = False


@dataclass(frozen=True)
class TableFile:
    # The only part, or a folder of links to them all. None for several parts on S3, which has no links.
    path: str | None
    rows: int
    # Of the only part, or of the parts' own checksums.
    sha256: str
    # Oldest first. The first format has none.
    parts: tuple[Part, ...] = ()

    @property
    def files(self) -> tuple[Part, ...]:
        return self.parts or (Part(self.path or "", self.rows, self.sha256),)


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
    # The field whose values `entity` shows as contexts.
    per: str | None = None
    # The field that votes: the rule's `from`.
    path: str | None = None
    # Above 0, the predicate is shared.
    min_subjects: int = 0
    # The predicate whose values divide the subjects into segments.
    cohort_by: str | None = None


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
    # Published by `--watch`, and soon removed.
    is_interim: bool = False
    # The next version that is kept, where interim ones have been removed after this one.
    gap_until: int | None = None
    # Those of the sources.
    timezones: tuple[str, ...] = ()

    @property
    def next_version(self) -> int:
        return self.gap_until or self.version + 1

    @property
    def sensitive_predicates(self) -> list[str]:
        return [name for name, info in self.predicates.items() if info.sensitive]

    def predicate(self, name: str) -> PredicateInfo:
        return self.predicates.get(name) or self.predicates.get("") or PredicateInfo()

    def to_json(self) -> bytes:
        return json.dumps(self, indent=1, default=_plain).encode()

    @staticmethod
    def from_json(content: bytes, address: str) -> "Manifest":
        """Keys that a later release of the same format added are passed over."""
        try:
            # First, since a newer format may have any other shape.
            check_format(_Format.model_validate_json(content).format_version, address)
            return _MANIFEST.validate_json(content)
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"{part}: " for part in problem["loc"])
            raise DamagedFileError(
                f"The manifest {address} is damaged: {place}{problem['msg']}. "
                "Restore it from a backup; or delete it, and `factfold run`."
            ) from None


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


class _Format(BaseModel):
    format_version: int


_MANIFEST = TypeAdapter(Manifest)
