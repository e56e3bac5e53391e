"""Publishes `messages`: new ones go into new parts, and a part is written again only if it loses a row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.schema import MESSAGES, with_later_columns
from factfold.publish.changed_messages import WITHOUT_VECTORS, ChangedMessages
from factfold.publish.files import Writer
from factfold.store.manifest import Part
from factfold.store.ordering import by_subject, in_order
from factfold.store.part_file import PartFile
from factfold.text.embedding import load_embedder, model_name, usual_name, with_embeddings

_INSTANT = ["tenant", "subject", "episode", "time"]
# In `part_no`, a message that the warehouse holds now.
_WANTED = -1
_EMBEDDED_AT_ONCE = 4096


def model_for(previous: Sequence[Part], known: str | None) -> tuple[str | None, bool]:
    """The model of the next version's vectors, and whether parts that lack them should now get them.

    While the model cannot be had, the vectors that exist stay.
    """
    name = model_name()
    if name is None or (name == usual_name(known) and not any(part.lacks_vectors for part in previous)):
        return known, False
    return (name, True) if load_embedder() else (known, False)


class MessageParts:
    """The parts of the next version, from those of the previous one."""

    def __init__(
        self, writer: Writer, previous: Sequence[Part], model: str | None, known_model: str | None
    ) -> None:
        self._writer = writer
        self._previous = previous
        self._files = [writer.table.open(part, in_ranges=True) for part in previous]
        self._model = model
        self._is_same_model = usual_name(model) == usual_name(known_model)
        self._lost_rows: defaultdict[int, list[np.ndarray]] = defaultdict(list)

    def with_wrong_vectors(self, may_fill: bool) -> list[Part]:
        """The parts to write anew: those with another model's vectors, without any, or of an earlier format."""
        return [
            part
            for part, file in zip(self._previous, self._files, strict=True)
            if file.schema.names != MESSAGES.names
            or (part.rows and (not self._is_same_model or (may_fill and part.lacks_vectors)))
        ]

    def after(self, changed: ChangedMessages, outdated: Sequence[Part]) -> list[Part]:
        """The same parts, if nothing differs. No row of an `outdated` part is kept."""
        outdated_nos = [number for number, part in enumerate(self._previous) if part in outdated]
        added = self._writer.write_parts("messages", self._added(changed, outdated_nos))
        kept = [number for number in range(len(self._previous)) if number not in outdated_nos]
        if not (added or self._lost_rows or outdated):
            return list(self._previous)
        if not self._writer.may_split and kept:
            new = (self._writer.table.open(part, in_ranges=True).chunks() for part in added)
            return self._writer.merge("messages", [*map(self._remaining, kept), *new])
        parts = []
        for number in kept:
            is_whole = number not in self._lost_rows
            parts += (
                [self._previous[number]]
                if is_whole
                else self._writer.merge("messages", [self._remaining(number)])
            )
        return self._writer.compacted("messages", [part for part in parts + added if part.rows])

    def _added(self, changed: ChangedMessages, outdated_nos: list[int]) -> Iterator[pa.Table]:
        """Notes the lost rows as it goes."""
        wanted = (PartFile(partial(pa.OSFile, str(file)), str(file)) for file in changed.files)
        streams = [_numbered(file, _WANTED, None) for file in wanted]
        streams += [_numbered(file, number, changed.subjects) for number, file in enumerate(self._files)]
        for chunk in by_subject(streams):
            is_wanted = pc.field("part_no") == _WANTED
            # Each shard's subjects are in order already, but the shards are not merged.
            new = chunk.filter(is_wanted).sort_by([("tenant", "ascending"), ("subject", "ascending")])
            old = in_order("messages", chunk.filter(~is_wanted))
            if len(old):
                is_kept, lost = _compared(new, old, outdated_nos)
                new = new.filter(~is_kept)
                for number, row_nos in _by_part(lost):
                    self._lost_rows[number].append(row_nos)
            for start in range(0, new.num_rows, _EMBEDDED_AT_ONCE):
                yield self._embedded(new.slice(start, _EMBEDDED_AT_ONCE).select(WITHOUT_VECTORS.names), old)

    def _embedded(self, new: pa.Table, old: pa.Table) -> pa.Table:
        if self._model is None:
            return with_later_columns("messages", new).select(MESSAGES.names)
        known = [MESSAGES.empty_table().select(["text", "embedding"])]
        if self._is_same_model:
            same = old.select(["text", "part_no", "row_no"]).filter(
                pc.is_in(old["text"], new["text"], skip_nulls=True)
            )
            once = same.group_by(["text", "part_no"]).aggregate([("row_no", "min")])
            for number, row_nos in _by_part(once.rename_columns({"row_no_min": "row_no"})):
                file = self._files[number]
                groups = np.searchsorted(file.first_rows, row_nos, side="right") - 1
                for group in np.unique(groups).tolist():
                    places = row_nos[groups == group] - file.first_rows[group]
                    known.append(file.read(["text", "embedding"], [group]).take(places))
        return with_embeddings(new, pa.concat_tables(known), self._model)[0]

    def _remaining(self, number: int) -> Iterator[pa.Table]:
        file, lost = self._files[number], np.concatenate([[], *self._lost_rows.get(number, ())])
        for first, rows in zip(file.first_rows, file.chunks(), strict=False):
            yield rows.filter(~np.isin(np.arange(first, first + rows.num_rows), lost)).cast(MESSAGES)


def _numbered(file: PartFile, part_no: int, subjects: pa.Table | None) -> Iterator[pa.Table]:
    """The file's rows of these subjects, without their vectors, and with where each stands."""
    row_nos = np.arange(file.first_rows[-1])
    if subjects is not None:
        keys = file.read(subjects.column_names).append_column("row_no", pa.array(row_nos))
        row_nos = np.sort(keys.join(subjects, subjects.column_names, join_type="left semi")["row_no"])
    for group, places in enumerate(np.split(row_nos, np.searchsorted(row_nos, file.first_rows[1:-1]))):
        if len(places):
            rows = file.read([name for name in WITHOUT_VECTORS.names if name in file.schema.names], [group])
            rows = with_later_columns("messages", rows.take(places - file.first_rows[group]))
            rows = rows.select(WITHOUT_VECTORS.names).cast(WITHOUT_VECTORS)
            yield rows.append_column("row_no", pa.array(places)).append_column(
                "part_no", pa.repeat(part_no, len(places))
            )


def _by_part(rows: pa.Table) -> Iterator[tuple[int, np.ndarray]]:
    """Each `part_no`, with its values of `row_no`."""
    part_nos, row_nos = rows["part_no"].to_numpy(), rows["row_no"].to_numpy()
    return ((number, row_nos[part_nos == number]) for number in np.unique(part_nos).tolist())


def _compared(new: pa.Table, published: pa.Table, outdated_nos: list[int]) -> tuple[np.ndarray, pa.Table]:
    """Which wanted messages are published already, and which published ones must go.

    Messages of one instant have the order of their parts. So one stays only if all before it do.
    """
    # A first version has nothing to compare, and is spared the import.
    import polars as pl

    keys = [*WITHOUT_VECTORS.names, "turn"]
    wanted, old = (
        side.with_columns(pl.col("fact_ids").list.join(" "), turn=pl.int_range(pl.len()).over(_INSTANT))
        for side in (
            pl.DataFrame(new),
            pl.DataFrame(published).filter(~pl.col("part_no").is_in(outdated_nos)),
        )
    )
    matched = wanted.select(keys).join(old, on=keys, how="left", nulls_equal=True, maintain_order="left")
    is_kept = matched.select(pl.col("row_no").is_null().cum_sum().over(_INSTANT) == 0).to_series()
    place = ["part_no", "row_no"]
    return is_kept.to_numpy(), old.select(place).join(
        matched.filter(is_kept), on=place, how="anti"
    ).to_arrow()
