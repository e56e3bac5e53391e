import random

import pytest

from factfold.config.load import load_config
from tests.project import lines


@pytest.mark.slow
def test_init_finds_the_household_the_basket_and_the_context_that_predicts(tmp_path, cli):
    rng, records = random.Random(1), []
    for household in range(60):
        brands = {aisle: rng.choice(["Ilo", "Vex", "Oru"]) for aisle in ("tea", "soap", "rice")}
        for day in range(1, 7):
            trip = {"household_id": household, "time": f"2026-01-0{day}", "docket": f"{household}-{day}"}
            for aisle, brand in brands.items():
                records.append({**trip, "aisle": aisle, "brand": brand, "till": rng.choice("aaab")})
    (tmp_path / "a.jsonl").write_text(lines(records))

    cli("init", tmp_path / "a.jsonl", "--config", tmp_path / "factfold.yaml")

    config, text = load_config(tmp_path / "factfold.yaml"), (tmp_path / "factfold.yaml").read_text()
    fields = config.sources["logs"].fields
    assert (fields.subject, fields.episode) == ("household_id", ("docket",))
    assert (config.rules["brand_by_aisle"].per, config.rules["brand"].vote) == ("aisle", "majority")
    assert "predicts 100% of 180 next episodes; without the context, " in text
    # Everyone mostly uses one till, which gives many facts and says nothing of anyone.
    assert "till" not in config.predicates
    assert "# till:" in text
