"""Times a whole process."""

import resource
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
    # Linux counts the parent's memory in a child's peak, so a small process starts the command.
    launcher = [sys.executable, "-S", __file__, *map(str, command)]
    result = subprocess.run(launcher, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(f"Failed: {command}")
    output, _, figures = result.stdout.rstrip().rpartition("\n")
    return Timing(*map(float, figures.split()), output)


def median(timings: list[Timing]) -> Timing:
    seconds = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == seconds)


def show(name: str, timing: Timing, note: str = "") -> Timing:
    figures = f"{timing.seconds:7.2f} s {timing.cpu_seconds:7.1f} CPU s {timing.peak_mb:7,.0f} MB"
    print(f"{name:<28}{figures}  {note}", flush=True)
    return timing


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\n{time.perf_counter() - started} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}")
