"""Times a whole process."""

import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

FACTFOLD = (sys.executable, "-m", "factfold")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def timed(*command: object) -> Timing:
    started = time.perf_counter()
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return Timing(
        time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output
    )


def median(timings: list[Timing]) -> Timing:
    seconds = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == seconds)


def show(name: str, timing: Timing, note: str = "") -> Timing:
    figures = f"{timing.seconds:7.2f} s {timing.cpu_seconds:7.1f} CPU s {timing.peak_mb:7,.0f} MB"
    print(f"{name:<28}{figures}  {note}", flush=True)
    return timing
