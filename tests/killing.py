"""Runs the command line in a process that is killed on its way."""

import multiprocessing
import os
import pkgutil
import signal
import sys

from factfold.cli.app import main

# Importing takes longer than a small run, so each process is forked from one that has done it.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [__name__, "factfold.pipeline", "factfold.pipeline.forget", "factfold.extract.english.patterns"]
)


def run_killed(project, stage, *arguments):
    """`stage` is a function, as `module:name`. The process dies as soon as that has returned once."""
    command = ["factfold", *map(str, arguments), "--config", str(project.config_path)]
    process = _PROCESSES.Process(target=_run, args=(stage, command, dict(os.environ)))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def _run(stage, command, environment):
    os.environ.clear()
    os.environ |= environment
    owner_name, _, name = stage.rpartition(":")
    owner = pkgutil.resolve_name(owner_name)
    function = getattr(owner, name)

    def fatal(*arguments, **options):
        function(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, fatal)
    sys.argv = command
    main()
