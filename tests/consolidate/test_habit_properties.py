import random
from datetime import timedelta

import pytest

from tests.project import EVENTS, STATEMENTS
from tests.random_logs import START
from tests.reference import expected_habits

LOOKUPS = {"product": {"path": "products.csv", "key": "id", "field": "sku"}}
FIELDS = {**EVENTS["fields"], "episode": "session"}
SOURCES = {
    "till": {"path": "till/*", "fields": FIELDS, "lookups": LOOKUPS},
    "web": {"path": "web/*", "fields": {**FIELDS, "id": "id"}, "lookups": LOOKUPS, "episode_gap": "6h"},
    "told": {**STATEMENTS, "fields": {**FIELDS, "id": "id"}},
}
GAPS = {"till": None, "web": timedelta(hours=6)}
PREDICATES = {
    name: {"min_episodes": 2, "min_support": 0.5, **settings}
    for name, settings in {
        "last": {"from": "brand", "per": "aisle"},
        "first": {"from": "brand", "vote": "first", "window": 4},
        "majority": {"from": "brand", "vote": "majority", "per": "product.shelf", "window": 5},
        "maker": {"from": "product.maker", "vote": "majority", "where": {"price": {"gt": 0.1, "lte": 4}}},
        "makers": {"from": "product.maker", "values": "many", "per": "aisle", "source": "web"},
        "lines": {"from": "brand", "vote": "count", "where": {"aisle": {"not": ["soap"]}}},
        "spent": {"from": "price", "vote": "sum", "bins": {"little": 0.3, "much": 4.1}},
        "dearness": {"from": "price", "bins": {"cheap": 0.2, "dear": 4}, "source": "till"},
        "not_by_x": {"from": "brand", "where": {"product.maker": {"not": "x"}}},
        "at_four": {"from": "product.maker", "where": {"price": 4}},
        "everyones": {"from": "brand", "shared": {"min_subjects": 40}, "min_episodes": 20},
        "lately": {
            "from": "brand",
            "per": "aisle",
            "vote": "majority",
            "window": 8,
            "shared": {"min_subjects": 5},
        },
        "all_makers": {
            "from": "product.maker",
            "values": "many",
            "source": "web",
            "window": 6,
            "shared": True,
        },
    }.items()
}


def random_habits(rng, users):
    """Records that are thick with shared instants, gaps of exactly the limit, lists, nulls and spellings."""
    records, statements = [], []
    for number in range(users):
        for index in range(rng.randrange(5, 50)):
            slot = rng.randrange(80)
            when = {"user": f"u{number}", "time": (START + timedelta(hours=6 * slot)).isoformat()}
            brands = rng.choices("aaab" if slot < 50 else "abbbc", k=rng.choice([1, 1, 1, 3]))
            record = {
                **when,
                "source": rng.choice(["till", "web"][: 1 + number % 2]),
                "line": index,
                "brand": brands if len(brands) > 1 else rng.choice([*brands * 9, None]),
                "aisle": rng.choice(["tea", "tea", "soap", None, *["Tea"] * (number % 3 == 0)]),
                "sku": str(rng.randrange(6)),
                "price": rng.choice([0.1, 0.2, 4, "4.0", 4.5, "free", None]),
            }
            if record["source"] == "web":
                record["id"] = f"e{rng.random()}"
            elif rng.random() < 0.8:
                record["session"] = f"s{slot // 6}"
            records.append(record)
            if number % 4 == 1 and rng.random() < 0.1:
                told = {"predicate": "last", "entity": "tea", "op": rng.choice(["assert", "retract"])}
                statements.append({**when, **told, "id": f"t{index}", "object": rng.choice("ab")})
    return records, statements


@pytest.mark.slow
def test_habits_follow_the_plain_rules_in_any_order_across_nights_shards_and_lookup_changes(project):
    rng = random.Random(15)
    records, statements = random_habits(rng, users=70)
    records.sort(key=lambda record: record["time"])
    late = rng.sample(records, 25)
    arrival = [record for record in records if record not in late] + late
    project.write("told/a.jsonl", statements)
    products = {}
    # Nights that add, one with a changed table, one on other shards, and one with the late records.
    for night, (shards, day) in enumerate([(1, 6), (1, 11), (1, 16), (2, 18), (2, 25)], 1):
        for sku in "01234" if night == 1 else "0" * (night == 3):
            products[sku] = {
                "product.maker": rng.choice("xy") + "z" * (night > 1),
                "product.shelf": "ab"[int(sku) % 2],
            }
        rows = (",".join([sku, *row.values()]) for sku, row in products.items())
        project.write("products.csv", ["id,maker,shelf", *rows])
        start, end = (len(arrival) * part // 5 for part in (night - 1, night))
        part = arrival[start:end] + rng.sample(arrival[:end], 8)
        rng.shuffle(part)
        for source in GAPS:
            project.write(
                f"{source}/{night}.jsonl", [record for record in part if record["source"] == source]
            )
        project.configure(sources=SOURCES, predicates=PREDICATES, shards=shards)
        as_of = START + timedelta(days=day)
        project.run("--accept-deletes", as_of=as_of.isoformat())

        rules = {name: project.config.rules[name] for name in PREDICATES}
        facts, history = expected_habits(arrival[:end], statements, rules, GAPS, products, as_of)
        names, columns = ("subject", "predicate", "entity", "object"), next(iter(facts.values()))
        published = {
            tuple(map(row.get, names)): {name: row[name] for name in columns}
            | {"confidence": round(row["confidence"], 9)}
            for row in project.table()
        }
        assert published == facts
        intervals = [
            tuple(map(row.get, (*names, "valid_from", "valid_to"))) for row in project.table("history")
        ]
        assert {*intervals} == history
        assert len(intervals) == len(history)
    assert {key[1] for key in facts if key[0] != "*"} == {
        name for name, rule in rules.items() if not rule.shared
    }
    assert {key[1] for key in history if key[0] == "*"} == {
        name for name, rule in rules.items() if rule.shared
    }
