import json
from pathlib import Path

import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow

CASES = sorted((Path(__file__).parent / "cases").iterdir())
# These differ only in their source, so each group shares a run, with a tenant for each case.
GROUPS = {
    "log": ("log-leading-nuls", "log-no-line-breaks", "log-placeholder-ids", "log-prefixed-lines"),
    "trace": ("trace-adk", "trace-agent-under-http", "trace-gemini-memory", "trace-vercel"),
}
ALONE = [case for case in CASES if not any(case.name in names for names in GROUPS.values())]


@pytest.mark.parametrize("case", ALONE, ids=lambda case: case.name)
def test_case(case, cli, tmp_path):
    expected = json.loads((case / "expected.json").read_text())
    options = ("--config", case / "factfold.yaml", "--store", tmp_path / "store", "--format", "json")

    summary = json.loads(cli("run", *options, "--as-of", expected["as_of"]).out)
    facts = json.loads(cli("facts", *options).out)

    assert summary["published"]
    assert summary | expected.get("summary", {}) == summary
    assert_facts(facts, expected)


@pytest.mark.parametrize("group", GROUPS)
def test_cases_that_share_a_run(group, project):
    cases = [case for case in CASES if case.name in GROUPS[group]]
    configs = [YAML(typ="base").load(case / "factfold.yaml") for case in cases]
    expected = [json.loads((case / "expected.json").read_text()) for case in cases]
    sources = {
        case.name: config.pop("sources")["app"]
        | {"path": str(case / "logs"), "constants": {"tenant": case.name}}
        for case, config in zip(cases, configs, strict=True)
    }
    (as_of,) = {each["as_of"] for each in expected}
    assert configs == configs[:1] * len(GROUPS[group])
    project.configure(**configs[0], sources=sources)

    assert project.run(as_of=as_of)["rejected"] == 0

    facts = project.json("facts")
    for name, each in zip(sources, expected, strict=True):
        assert_facts([fact for fact in facts if fact["tenant"] == name], each)


def assert_facts(facts, expected):
    assert len(facts) == len(expected["facts"])
    for wanted in expected["facts"]:
        assert pytest.approx(wanted, abs=1e-6) in [{name: fact[name] for name in wanted} for fact in facts]
