import json
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, cli, tmp_path):
    expected = json.loads((case / "expected.json").read_text())
    options = ("--config", case / "factfold.yaml", "--store", tmp_path / "store", "--format", "json")

    summary = json.loads(cli("run", *options, "--as-of", expected["as_of"]).out)
    facts = json.loads(cli("facts", *options).out)

    assert summary["published"]
    assert summary | expected.get("summary", {}) == summary
    assert len(facts) == len(expected["facts"])
    for wanted in expected["facts"]:
        assert pytest.approx(wanted, abs=1e-6) in [{name: fact[name] for name in wanted} for fact in facts]
