import json

import pytest

from factfold.analysis.evaluate.config_edit import write_settings
from factfold.errors import ConfigError

CHANGES = {"window": 5, "calibration": {"fitted_for": "a, b", "coefficients": {"age": -0.5}}}
BEFORE = """\
# Mine, with é.
as_of: 2026-01-31T09:00:00Z
predicates:
    format:      # the first
        from: 'input.format'
        window: 20   # a guess
        where:
            kind:
              - 007  # last

    # other:
    #     from: x
    flow: { from: x }   # short
"""
AFTER = """\
# Mine, with é.
as_of: 2026-01-31T09:00:00Z
predicates:
    format:      # the first
        from: 'input.format'
        window: 5   # a guess
        where:
            kind:
              - 007  # last
        calibration:
          fitted_for: "a, b"
          coefficients: {age: -0.5}

    # other:
    #     from: x
    flow: { from: x, window: 5, calibration: {fitted_for: "a, b", coefficients: {age: -0.5}} }   # short
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "factfold.yaml"


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_other_character_stays(path, start, newline):
    path.write_text(start + BEFORE, encoding="utf-8", newline=newline)

    for _ in range(2):
        write_settings(path, {"format": CHANGES, "flow": CHANGES})
        assert path.read_bytes().decode() == start + AFTER.replace("\n", newline)


@pytest.mark.parametrize(
    "ending", ["", "\n    window:", "\n    window:   # none yet\n", "\n    where: >-\n      text\n"]
)
def test_odd_endings(path, ending):
    path.write_text(f"predicates:\n  format:\n    from: x{ending}")

    write_settings(path, {"format": {"window": 5, "decay_rate": 0.1}})

    assert "    window: 5" in path.read_text()
    assert "\n    decay_rate: 0.1" in path.read_text()


def test_json_stays_json_behind_a_link_with_its_mode(path, tmp_path):
    path.write_text(json.dumps({"predicates": {"a: b": {"from": "x"}}}))
    path.chmod(0o640)
    (link := tmp_path / "link.yaml").symlink_to(path)

    write_settings(link, {"a: b": CHANGES})

    assert json.loads(path.read_text()) == {"predicates": {"a: b": {"from": "x", **CHANGES}}}
    assert path.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [path, link]


def test_settings_shared_through_an_alias_are_refused(path):
    path.write_text(text := "predicates:\n  one: &both\n    from: x\n  two: *both\n")

    with pytest.raises(ConfigError, match="alias"):
        write_settings(path, {"one": CHANGES})

    assert path.read_text() == text
