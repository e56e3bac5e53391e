import pyarrow as pa
import pytest

from factfold.engine.graph import session


@pytest.fixture(scope="session")
def _graph():
    with session() as graph:
        graph.may_skip = False
        yield graph


@pytest.fixture
def run_sql(_graph):
    """The rows of one file in `sql/`, as tuples of some columns. A list is an input's rows; the rest are variables."""

    def run(name, columns, **given):
        _graph.reset()
        for key, value in given.items():
            if isinstance(value, list):
                _graph.give(**{key: pa.Table.from_pylist(value)})
            elif isinstance(value, pa.Table):
                _graph.give(**{key: value})
            else:
                _graph.bind(**{key: value})
        return _graph.run("", f"select {columns} from {name}").fetchall()

    return run
