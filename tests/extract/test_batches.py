import pyarrow as pa
import pytest

from factfold.config.text import Mask
from factfold.config.vocabulary import merged_terms
from factfold.engine.graph import session
from factfold.extract import batches


@pytest.mark.slow
def test_other_processes_find_what_this_one_does(monkeypatch):
    turns = [
        ("assistant", "Any allergies?"),
        ("user", "yes, figs"),
        ("user", "Ich wohne in Köln und bin müde."),
    ]
    rows = pa.Table.from_pylist(
        [
            {
                "conversation_no": number,
                "tenant": "t",
                "subject": f"u{number}",
                "conversation": "c",
                "source": "s",
            }
            | {"message_key": str(place), "role": role, "microseconds": 0, "text": text}
            for number in range(9)
            for place, (role, text) in enumerate(turns)
        ]
    )
    with session() as graph:
        graph.run_script("create_claims")
        batcher = batches.Batcher("patterns", Mask(), {}, graph.con.table("claims").to_arrow_table().schema)
    (whole,) = batcher.with_patterns(rows, merged_terms({}), keeps_notes=True)

    # No conversation may be cut, though a batch would end inside one.
    monkeypatch.setattr(batches, "_MESSAGES_A_BATCH", 7)
    parts = list(batcher.with_patterns(rows, merged_terms({}), keeps_notes=True))

    assert len(parts) == 4
    assert whole.claims["object"].to_pylist() == ["figs"] * 9
    assert pa.concat_tables(part.claims for part in parts) == whole.claims
    assert sum(part.counts["messages_not_english"] for part in parts) == 9
    assert set().union(*(part.text_hashes for part in parts)) == whole.text_hashes
