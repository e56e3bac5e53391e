"""Takes from the shards the messages of those subjects whose evidence has changed since the last publish."""

import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.common.schema import MESSAGES
from factfold.config.settings import fingerprint
from factfold.consolidate.messages import choose_messages
from factfold.engine.workers import Workers
from factfold.store.decisions import Decisions
from factfold.store.manifest import TableFile
from factfold.store.objects import Folder
from factfold.store.warehouse import Warehouse

WITHOUT_VECTORS = MESSAGES.remove(MESSAGES.get_field_index("embedding"))
# In the warehouse, which every erasure replaces. Without it, a run compares every subject's messages.
_FILE = "published-digests.arrow"
_DIGESTS = pa.schema({"tenant": pa.string(), "subject": pa.string(), "digest": pa.uint64()})
_BATCH = 2048


@dataclass(frozen=True)
class ChangedMessages:
    # None stands for everyone.
    subjects: pa.Table | None
    # All the messages that those subjects now have. Each file is in the table's order.
    files: list[Path]
    digests: pa.Table


@dataclass(frozen=True)
class MessageSource:
    warehouse: Warehouse
    decisions: Decisions
    workers: Workers
    as_of: datetime
    config_hash: str

    def changes_since(self, published: TableFile | None) -> ChangedMessages:
        earlier = self._earlier_digests(published) if published else None
        task = partial(_of_shard, self.warehouse, self.decisions, self.as_of, self.config_hash, earlier)
        found = self.workers.map(task, self.warehouse.shards)
        digests = pa.concat_tables(digests for digests, _ in found)
        subjects = None
        if earlier is not None:
            sides = (earlier, digests), (digests, earlier)
            differing = (one.join(other, _DIGESTS.names, join_type="left anti") for one, other in sides)
            subjects = pa.concat_tables(differing).select(["tenant", "subject"])
        return ChangedMessages(subjects, [file for _, file in found if file], digests)

    def knows(self, published: TableFile) -> bool:
        """Whether the last publish left this table, and nothing has touched its files since."""
        return self._earlier_digests(published) is not None

    def remember(self, changed: ChangedMessages, published: TableFile) -> None:
        """That this table holds the messages of that evidence."""
        content = pa.BufferOutputStream()
        digests = changed.digests.replace_schema_metadata(self._label(published))
        with pa.ipc.new_file(content, digests.schema) as file:
            file.write_table(digests)
        Folder(self.warehouse.folder).put(_FILE, content.getvalue().to_pybytes(), replace=True)

    def _label(self, published: TableFile) -> dict[bytes, bytes]:
        return {b"table": self.warehouse.store.table.file_stamps(published).encode()}

    def _earlier_digests(self, published: TableFile) -> pa.Table | None:
        with suppress(OSError, pa.ArrowInvalid), pa.OSFile(str(self.warehouse.folder / _FILE)) as file:
            digests = pa.ipc.open_file(file).read_all()
            digests.validate(full=True)
            if digests.schema.metadata == self._label(published):
                return digests
        return None


def _of_shard(
    warehouse: Warehouse,
    decisions: Decisions,
    as_of: datetime,
    config_hash: str,
    earlier: pa.Table | None,
    number: int,
) -> tuple[pa.Table, Path | None]:
    with warehouse.open(number) as shard:
        shard.bind(as_of=as_of)
        events = choose_messages(shard, decisions, "counted_events")
        code = shard.fingerprint(["ordered_messages", "counted_events"])
        rules = fingerprint([code, config_hash, shard.setting("voting_rules"), len(decisions.audit)])
        shard.give(digested_events=events, digested_claims="from main.claims")
        digests = shard.arrow("message_digests", as_of=as_of, rules=rules).cast(_DIGESTS)
        if earlier is not None:
            changed = digests.join(earlier, _DIGESTS.names, join_type="left anti")
            if not changed.num_rows:
                return digests, None
            shard.give(changed_subjects=changed)
            choose_messages(
                shard, decisions, "counted_events semi join changed_subjects using (tenant, subject)"
            )
        file = warehouse.store.staging / f"{uuid.uuid4().hex}.parquet"
        with pq.ParquetWriter(file, WITHOUT_VECTORS, use_dictionary=False) as sorted_file:
            for batch in shard.batches("ordered_messages", _BATCH):
                sorted_file.write(batch.select(WITHOUT_VECTORS.names).cast(WITHOUT_VECTORS))
        return digests, file
