"""Time `tieout underwrite` on a room, from a new home each time: python benchmarks/underwrite.py [ROOM] [RUNS]"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples" / "larkspur"


def seconds(room: Path) -> float:
    command = [Path(sys.executable).with_name("tieout"), "underwrite", room]
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        subprocess.run(command, env=os.environ | {"TIEOUT_HOME": home}, capture_output=True, check=True)
        return time.perf_counter() - started


def main() -> None:
    room = Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLE
    times = [seconds(room) for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 5)]
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024  # Linux counts in kB.
    print(f"{room.name}: median {statistics.median(times):.1f} s, slowest {max(times):.1f} s, peak {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
