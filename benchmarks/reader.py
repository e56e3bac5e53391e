"""How fast a reader opens and answers, beside a DuckDB point query on the same file.

python -m benchmarks.reader [--facts 500000 5000000]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

import duckdb

from factfold import FactStore
from factfold.common.schema import TABLES, with_later_columns
from factfold.publish.files import Writer
from factfold.store.manifest import Manifest
from factfold.store.store import Store
from factfold.text.embedding import load_embedder

AS_OF = datetime(2026, 1, 1, tzinfo=UTC)
PREDICATES = ["chart_type", "export_format", "language", "lives_in", "tone"]
FACTS = """
select
    md5(n::varchar) as fact_id, 'default' as tenant, printf('user-%07d', n // 5) as subject,
    $predicates[n % 5 + 1] as predicate, 'value ' || hash(n) % 20 as object, null::varchar as entity,
    'voted' as basis, 'active' as status, 0.5 + hash(n) % 1000 / 2500 as confidence, 0.9::double as support,
    0.01::double as decay_rate, null::double as calibrated_confidence, 9::bigint as evidence_count,
    10::bigint as total_count, $as_of - to_seconds(9e6 + n) as first_supported_at,
    $as_of - to_seconds(n) as last_supported_at, $as_of - to_seconds(6e6 + n) as valid_from,
    'episode-' || n as last_episode_id, $as_of as as_of, 1::bigint as version
from range($count) as numbers (n)
"""
OPEN = """
import sys, time
start = time.perf_counter()
from factfold import FactStore
assert FactStore(sys.argv[1]).get("user-0000007", "language")
print(time.perf_counter() - start)
"""


def publish(folder: Path, count: int) -> str:
    """Returns the address of the fact table's file."""
    store = Store(folder)
    store.staging.mkdir()
    tables = {name: schema.empty_table() for name, schema in TABLES.items()}
    given = {"predicates": PREDICATES, "as_of": AS_OF, "count": count}
    facts = duckdb.connect().sql(FACTS, params=given).to_arrow_table()
    tables["facts"] = with_later_columns("facts", facts).cast(TABLES["facts"])
    files = {name: Writer.of(store, 1).write_table(name, rows) for name, rows in tables.items()}
    store.table.commit(Manifest(1, AS_OF, AS_OF, "benchmark", files))
    return store.table.objects.address(files["facts"].path)


def timed(name: str, call: Callable[[str], object], subjects: Sequence[str]) -> float:
    taken = []
    for subject in subjects:
        start = time.perf_counter()
        assert call(subject)
        taken.append((time.perf_counter() - start) * 1000)
    print(f"  {name}: median {median(taken):.3f} ms, 95th percentile {quantiles(taken, n=20)[-1]:.3f} ms")
    return median(taken)


def measure(folder: Path, count: int) -> None:
    file = publish(folder, count)
    print(f"{count:,} facts")
    opens = [float(subprocess.check_output([sys.executable, "-c", OPEN, folder])) for _ in range(5)]
    print(f"  import, open and first get: median {median(opens):.2f} s")

    everyone = range(count // len(PREDICATES))
    subjects = [f"user-{number:07}" for number in random.Random(7).sample(everyone, 4000)]
    store, con = FactStore(folder), duckdb.connect()
    query = (
        "select * from read_parquet(?) where tenant = 'default' and subject = ? and predicate = 'language'"
    )

    def get(subject: str) -> object:
        return store.get(subject, "language")

    def context(subject: str) -> object:
        return store.context(subject, f"send me the Q3 numbers for {subject}")

    timed("get while the file is being read in", get, subjects[:2000])
    new = timed("warm get, a subject not asked about before", get, subjects[2000:])
    again = timed("warm get, a subject asked about before", get, subjects[2000:])
    baseline = timed(
        "DuckDB", lambda subject: con.sql(query, params=[file, subject]).to_arrow_table(), subjects[:100]
    )
    print(f"  DuckDB takes {baseline / new:.0f} and {baseline / again:.0f} times as long")
    for subject in subjects[:100]:
        context(subject)
    timed(
        f"warm context with a query, {'with' if load_embedder() else 'no'} model", context, subjects[100:400]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[500_000, 5_000_000])
    for count in parser.parse_args().facts:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), count)


if __name__ == "__main__":
    main()
