"""The record of what has been read. One transaction here makes a run's rows count, in every shard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from factfold.common.invisible import path_as_text
from factfold.engine.graph import Graph
from factfold.errors import ConfigError
from factfold.ingest.batches import FileOutcome
from factfold.ingest.files import new_digest
from factfold.ingest.load import Parsed
from factfold.ingest.plan import KnownFile, PlannedRead, Reading, path_key
from factfold.store.decisions import Decisions, DroppedFile
from factfold.store.redaction import Names
from factfold.store.warehouse import Warehouse

_COVERAGE = pa.struct({"path": pa.string(), "records": pa.int64(), "filled": pa.int64()})
_NEW_READS = pa.schema(
    {
        **dict.fromkeys(("read_id", "file_id", "first_line", "records"), pa.int64()),
        "error": pa.string(),
        "coverage": pa.list_(_COVERAGE),
        "is_checked": pa.bool_(),
    }
)


def known_files(graph: Graph) -> list[KnownFile]:
    return [KnownFile(**row) for row in graph.rows("known_files")]


def next_read_id(graph: Graph) -> int:
    return int(graph.scalar("select coalesce(max(read_id), 0) + 1 from reads"))


def record(
    warehouse: Warehouse,
    names: Names,
    updates: Sequence[KnownFile],
    planned: dict[int, tuple[Reading, PlannedRead]],
    parsed: Parsed,
    replacing: Sequence[str],
    edits: pa.Table | None,
) -> None:
    """Record the reads, which `planned` has by id, and the `edits` that they make to stored rows.

    In the `replacing` sources, an overwritten file's earlier rows are all cut.
    """
    files = list(updates)
    reads = []
    for outcome in parsed.outcomes:
        reading, read = planned[outcome.read_id]
        # A file that failed stays as it was in the ledger, so that the next run tries again.
        file = replace(read.file, stamp=read.log.stamp) if not read.file.size else read.file
        if outcome.error is None:
            file = replace(
                file,
                size=read.log.size,
                stamp=read.log.stamp,
                digest=outcome.digest,
                next_line=outcome.next_line,
                mapping=reading.mapping,
                field_paths=reading.field_paths,
                amount_paths=reading.amount_paths,
                is_dropped=False,
            )
        files.append(file)
        reads.append(
            {
                "read_id": outcome.read_id,
                "file_id": file.file_id,
                "first_line": read.first_line,
                "records": outcome.records,
                "error": outcome.error and names.redacted_reason(path_as_text(outcome.error)),
                "coverage": _coverage(outcome, reading, parsed),
                "is_checked": read.is_repeat and read.file.is_checked,
            }
        )
    files = _as_stored(warehouse, names, files, planned)
    rejects = pa.concat_tables(parsed.rejects)
    if names and rejects.num_rows:
        reasons = rejects["reason"].combine_chunks().dictionary_encode()
        redacted = pa.array(map(names.redacted_reason, reasons.dictionary.to_pylist()), pa.string())
        rejects = rejects.set_column(2, "reason", redacted.take(reasons.indices))
    with warehouse.open() as graph, graph.transaction():
        if files:
            graph.run_script(
                "record_files", changed_files=pa.Table.from_pylist([vars(file) for file in files])
            )
        if reads:
            graph.run_script(
                "record_reads",
                new_reads=pa.Table.from_pylist(reads, _NEW_READS),
                new_rejects=rejects,
                spans=pa.concat_tables(parsed.spans),
            )
        if edits:
            graph.run_script("record_edits", new_edits=edits)
        if replacing:
            graph.run_script("cut_rewritten", replacing_sources=pa.table({"source": replacing}))
        graph.run_script("clear_rejects")


def _coverage(outcome: FileOutcome, reading: Reading, parsed: Parsed) -> list[dict[str, object]]:
    events = parsed.filled[outcome.read_id, ""]
    return [
        {"path": None, "records": outcome.records, "filled": outcome.records - outcome.skipped},
        *(
            {"path": path, "records": events, "filled": parsed.filled[outcome.read_id, path]}
            for path in reading.field_paths
        ),
    ]


def _as_stored(
    warehouse: Warehouse,
    names: Names,
    files: list[KnownFile],
    planned: dict[int, tuple[Reading, PlannedRead]],
) -> list[KnownFile]:
    """Gives the files with paths that are text and name no one who was forgotten. `path_key` still finds each."""
    files = [replace(file, path=path_as_text(file.path)) for file in files]
    if not (names and files):
        return files
    with warehouse.open() as graph:
        read_ids = dict(graph.con.execute("select file_id, list(read_id) from reads group by all").fetchall())
    for read_id, (_, read) in planned.items():
        read_ids.setdefault(read.file.file_id, []).append(read_id)
    paths = names.redacted_paths(warehouse, {file.path: read_ids.get(file.file_id, []) for file in files})
    return [replace(file, path=paths.get(file.path, file.path)) for file in files]


def read_all_again(graph: Graph) -> None:
    """Makes the next run read each file that still exists, which then replaces its own rows."""
    graph.con.execute(
        "update files set size = 0, digest = ?, next_line = 1, stamp = '' where not (is_dropped or is_replaced)",
        [new_digest().hexdigest()],
    )


def mark_checked(graph: Graph) -> None:
    graph.con.execute("update reads set is_checked = true where not is_checked")


def dropped_earlier(decisions: Decisions, source: str, file_ids: Iterator[int]) -> list[KnownFile]:
    """The source's dropped files, for a ledger that has been lost."""
    return [
        KnownFile(
            next(file_ids), path="", stamp="", mapping="", field_paths=[], is_dropped=True, **vars(file)
        )
        for file in decisions.dropped_files
        if file.source == source
    ]


def drop(graph: Graph, decisions: Decisions, source: str, paths: list[str] | None, *, undo: bool) -> int:
    """Cut all that was read from a source or one of its files, or let it be read again.

    `paths` are the names under which that one file may be known. Returns the number of files.
    The caller saves the decisions.
    """
    graph.give(
        chosen="-- materialized\nfrom files where source = $source and coalesce(list_contains($keys, path_key), true)"
    )
    graph.bind(source=source, keys=paths and [path_key(path) for path in paths])
    if not graph.scalar("select count(*) from chosen"):
        sources = ", ".join(
            name for (name,) in graph.con.execute("select distinct source from files").fetchall()
        )
        what = f"the file {paths[0]} of the source `{source}`" if paths else f"a source named `{source}`"
        hint = " Give the file's path from the configuration's folder." if paths else ""
        raise ConfigError(f"Nothing has been read from {what}. The store has read from: {sources}.{hint}")
    count = graph.scalar(f"select count(distinct path_key) from chosen where is_dropped or {not undo}")
    with graph.transaction():
        if undo:
            graph.con.execute(
                "update files set is_dropped = false, mapping = '' "
                "where file_id in (select file_id from chosen where is_dropped)"
            )
        else:
            graph.con.execute(
                "update files set is_dropped = true where file_id in (select file_id from chosen)"
            )
            graph.con.execute("update reads set kept_below = 0 where file_id in (select file_id from chosen)")
            graph.run_script("clear_rejects")
    dropped = [file for file in known_files(graph) if file.is_dropped and file.size]
    decisions.dropped_files = [DroppedFile.model_validate(vars(file)) for file in dropped]
    return int(count)
