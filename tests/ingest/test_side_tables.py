"""Lookup tables as people save them."""

import pytest

from factfold.errors import ConfigError
from factfold.ingest.lookup_tables import read_lookups
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse
from tests.project import EVENTS


def looked_up(project, content, rule=(), source=(), **settings):
    (project.folder / "products.csv").write_bytes(content)
    lookup = {"path": "products.csv", "key": "sku", "field": "sku", **settings}
    project.configure(
        sources={"app": {**EVENTS, **dict(source), "lookups": {"product": lookup}}},
        predicates={"kind": {"from": "product.cell", **dict(rule)}},
    )
    store = Store(project.store)
    store.create()
    return read_lookups(project.config, Warehouse(store)).values["value"].to_pylist()


def test_a_lookup_has_its_own_encoding(project):
    text = "sku,cell\r\nA1,Thé\r\n"
    with pytest.raises(ConfigError, match="Beside its `path`, set `encoding`"):
        looked_up(project, text.encode("cp1252"))
    assert looked_up(project, text.encode("cp1252"), encoding="cp1252") == ["Thé"]
    assert looked_up(project, text.encode("utf-16")) == ["Thé"]
    for encoding in "utf-8", "cp1252":
        assert looked_up(project, text.encode(encoding), source={"encoding": "cp1252"}) == ["Thé"]


def test_an_amount_with_two_readings_in_a_lookup_must_be_settled(project):
    content, rule = b"sku;cell\nA1;1.250\n", {"vote": "sum", "bins": {"any": 0}}
    with pytest.raises(ConfigError, match="decimal_mark"):
        looked_up(project, content, rule)
    assert looked_up(project, content, rule, {"decimal_mark": ","}) == ['"1250"']
