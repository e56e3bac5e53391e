from hypothesis import given
from hypothesis import strategies as st

from factfold.common.values import compared, trimmed
from factfold.engine.connections import connect
from factfold.engine.graph import Graph

AWKWARD = "aAeé\u0301Σ\u0130ßǅ \t\n\x0b\x1f\x85\xa0\u2003\u200b\u2028\u3000\ufeff"


def test_python_compares_values_as_the_sql_does():
    graph = Graph(connect())

    @given(st.text(AWKWARD, max_size=8), st.booleans())
    def agree(text, case_sensitive):
        row = graph.scalar("select (trimmed($text), compared($text, $case))", text=text, case=case_sensitive)
        assert (trimmed(text), compared(text, case_sensitive)) == (row[0] or "", row[1] or "")

    agree()
