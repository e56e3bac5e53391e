"""Runs the command line in a process that is killed on its way: `python -m tests.killing STAGE ARGUMENTS`."""

import os
import pkgutil
import signal
import subprocess
import sys
from pathlib import Path


def run_killed(project, stage, *arguments):
    """`stage` is a function, as `module:name`. The process dies as soon as that has returned once."""
    command = [sys.executable, "-m", "tests.killing", stage, *arguments, "--config", project.config_path]
    result = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert result.returncode == -signal.SIGKILL, result.stderr


if __name__ == "__main__":
    owner_name, _, name = sys.argv.pop(1).rpartition(":")
    owner = pkgutil.resolve_name(owner_name)
    function = getattr(owner, name)

    def fatal(*arguments, **options):
        function(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, fatal)
    from factfold.cli.app import main

    main()
