import numba
import numpy as np
import pyarrow as pa

from factfold.consolidate.fold.compiling import COMPILED_FROM, compiled
from factfold.consolidate.ordering import break_ties, sorted_by
from factfold.engine.graph import session


def test_counters_order_as_numbers_and_hashes_as_text_among_events_and_statements():
    ids = ["9", "10", "100", "1" + "0" * 50, "a/9", "a/10", "e009", "e10", "x1f", "x1f10", "x1f9", "y", None]
    shuffled = pa.table({"event_id": ids[::-1]})

    order = np.arange(len(ids), dtype=np.int32)
    _, ties = break_ties(shuffled, order, order > 0, ["event_id"])
    with session() as graph:
        graph.give(ids=shuffled)
        in_sql = graph.scalar("select list(event_id order by id_order(event_id)) from ids")

    assert ties["event_id"].to_pylist() == in_sql == ids


def test_the_counting_sort_is_stable_and_outlives_a_damaged_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    rng = np.random.default_rng(1)
    keys, order = (
        rng.integers(0, 50, COMPILED_FROM, np.int32),
        rng.permutation(COMPILED_FROM).astype(np.int32),
    )
    for _ in range(2):
        compiled.cache_clear()
        assert sorted_by(keys, order).tolist() == sorted(order, key=keys.__getitem__)
        (index,) = tmp_path.rglob("*.nbi")
        assert index.stat().st_size
        index.write_bytes(b"")
    compiled.cache_clear()
