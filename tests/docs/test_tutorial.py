"""Types the tutorial into one shell, and compares what comes out with what the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial/README.md"
BETWEEN_STEPS = "--- next step ---"
# An erasure's cut-off is the only output that follows the clock.
CUT_OFF = re.compile(r"(?<=up to )[\d-]+ [\d:]+ UTC")


def steps_of(page):
    """Each command with its output. An `sh` block is one command that prints nothing."""
    for language, block in re.findall(r"^```(sh|console)\n(.*?)^```$", page, re.S | re.M):
        if language == "sh":
            yield block, ""
        else:
            for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, output = step.partition("\n")
                yield command, output


def outputs_of(commands, folder):
    """What a terminal shows for each command, with this Python's environment active."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FACTFOLD_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    environment["PYTHONUNBUFFERED"] = "1"
    script = f"\necho '{BETWEEN_STEPS}'\n".join(commands)
    shell = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return shell.stdout.split(f"{BETWEEN_STEPS}\n")


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path):
    (install, _), *steps = steps_of(TUTORIAL.read_text())
    assert "pip install" in install

    outputs = outputs_of([command for command, _ in steps], tmp_path)

    for (command, shown), printed in zip(steps, outputs, strict=True):
        assert CUT_OFF.sub("NOW", printed) == CUT_OFF.sub("NOW", shown), command
