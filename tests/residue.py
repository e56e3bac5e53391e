"""Looks for text in every byte of a folder, and in every table decoded."""

import duckdb
import pyarrow.parquet as pq


def places_of(marker, folder):
    """The files that hold the text, or any of several."""
    places, markers = [], [each.lower() for each in ([marker] if isinstance(marker, str) else marker)]
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        contents = [file.name, file.read_bytes().decode("latin-1")]
        if file.suffix == ".parquet":
            contents.append(str(pq.read_table(file).to_pylist()))
        elif file.suffix == ".duckdb":
            with duckdb.connect(file, read_only=True) as con:
                for (table,) in con.execute("select table_name from duckdb_tables()").fetchall():
                    contents.append(str(con.execute(f"select columns(*)::varchar from {table}").fetchall()))
        if any(each in content for content in map(str.lower, contents) for each in markers):
            places.append(str(file.relative_to(folder)))
    return places
