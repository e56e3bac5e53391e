"""The inbox's records, which are sealed in a store that has a key."""

import pyarrow as pa

from factfold.errors import ConfigError, StoreError, UnreadableFileError
from factfold.ingest.readers.records import records
from factfold.store.inbox_lines import opened_line
from factfold.store.sealing import Sealer


def with_seals_opened(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The records in the clear. Without the right key, the whole file is unreadable."""
    try:
        sealer = Sealer.from_environment()
        lines = batch["record"].view(pa.binary()).to_pylist()
        texts = pa.array([line and opened_line(line, sealer) for line in lines], pa.binary())
    except (ConfigError, StoreError) as error:
        raise UnreadableFileError(str(error)) from None
    return records(batch["line"], texts.cast(pa.string()), batch["original"], batch["problem"])
