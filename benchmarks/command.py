"""Time a command in a new home, then again with its files cached: python benchmarks/command.py RUNS ARGUMENT..."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FINISHED = (0, 1)  # A check that finds a fault has still done its work.


def seconds(arguments: list[str], home: str) -> float:
    command = [Path(sys.executable).with_name("tieout"), *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"TIEOUT_HOME": home}, capture_output=True, text=True, check=False)
    if done.returncode not in FINISHED or not done.stdout:
        sys.exit(done.stderr)
    return time.perf_counter() - started


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    times: dict[str, list[float]] = {"cold": [], "cached": []}
    for _ in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as home:
            for series in times.values():
                series.append(seconds(sys.argv[2:], home))
    for name, series in times.items():
        print(f"{name}: median {statistics.median(series):.1f} s, slowest {max(series):.1f} s")
    print(f"peak {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")  # Linux counts in kB.


if __name__ == "__main__":
    main()
