from dataclasses import replace
from datetime import timedelta

from factfold import FactStore
from factfold.publish.interim import thin_interim_versions
from factfold.publish.versions import prune, verify
from factfold.store.store import Store
from tests.reader.publishing import fact, publish


def test_frequent_versions_push_out_no_ordinary_one_and_strand_no_reader(tmp_path):
    store = Store(publish(tmp_path, [fact("ana", "format", "csv")]))
    table, first = store.table, store.table.manifest()
    readers = [FactStore(tmp_path)]
    for version in range(2, 31):
        # Ten versions a day, of which the second is the nightly one. The last day has none.
        time = first.published_at + timedelta(days=version // 10)
        table.commit(replace(first, version=version, published_at=time, is_interim=version not in (2, 12)))
        thin_interim_versions(table)
        readers.append(FactStore(tmp_path))

    assert table.versions() == [1, 2, 9, 12, 19, 28, 29, 30]
    assert {reader.version for reader in readers} == {30}
    assert verify(table) == []
    assert prune(store, keep=2) == [1]
    (tmp_path / "versions/000019.json").unlink()
    assert "no version 19" in verify(table)[0]
