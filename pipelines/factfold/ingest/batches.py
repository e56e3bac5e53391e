"""What parsing takes and what it returns. Parsing knows no store, so it can run on any worker."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from factfold.common.schema import TIMESTAMP
from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.ingest.tables.table import Change
from factfold.store.segments import RECORDS

# The line itself is not kept: nobody knows whose it is, so no erasure could find it. `reason` quotes
# nothing but a short time, `op` or `confidence` that could not be read.
REJECTS = pa.schema(
    [
        ("read_id", pa.int32()),
        ("line", pa.int64()),
        *((name, pa.string()) for name in ("reason", "tenant", "subject")),
    ]
)

# The time that each read's rows span, so that a backfill can find the files of its days.
SPANS = pa.schema([("read_id", pa.int32()), ("first_at", TIMESTAMP), ("last_at", TIMESTAMP)])


@dataclass(frozen=True)
class FileRead:
    """An order to read the first `size` bytes of a file, and keep the records from `first_line` on."""

    read_id: int
    path: str
    size: int
    first_line: int = 1
    # For a table, what to read in place of bytes. Its rows are numbered from `first_line`.
    change: Change | None = None


@dataclass(frozen=True)
class ParseOrder:
    """Files of one source."""

    source: Source
    field_paths: tuple[str, ...]
    mask: Mask
    reads: tuple[FileRead, ...]
    # Every file that the source matches now, for formats whose records refer to other files.
    all_paths: tuple[str, ...] = ()
    # Those that are declared, so that a line of injected memory can be cut after its predicate.
    predicates: frozenset[str] = frozenset()
    # Those of `field_paths` that rules read as numbers.
    amount_paths: tuple[str, ...] = ()
    # The lines of the store's own inbox may be sealed.
    is_inbox: bool = False


@dataclass
class FileOutcome:
    """How reading one file ended."""

    read_id: int
    # `ingest.files.digest` of the bytes read.
    digest: str
    # Where to go on if the file grows. Rows from this line on are then replaced: a last line with no
    # line break may be half written. 1 for a file that can only be read whole.
    next_line: int = 1
    # Records from `first_line` on, the skipped and rejected ones included.
    records: int = 0
    skipped: int = 0
    # The last line has no line break and does not parse. It is neither counted nor rejected.
    is_unfinished: bool = False
    # Why the whole file cannot be read. Any rows that it gave are then discarded.
    error: str | None = None
    # Of a trace format: the `spans` that should show a message, and the `silent_spans` whose trace has none.
    span_counts: Counter[str] = field(default_factory=Counter)


@dataclass
class Batch:
    """A bounded part of what `parse` gives."""

    # With the columns of `store.segments.RECORDS`, and one for each field.
    events: pa.Table = field(default_factory=RECORDS.empty_table)
    rejects: pa.Table = field(default_factory=REJECTS.empty_table)
    outcomes: list[FileOutcome] = field(default_factory=list)
    # The mapped paths and rule paths that had a value in some record.
    found_paths: set[str] = field(default_factory=set)
