"""Measurements. Those that are run as `python -m benchmarks.NAME` share the tests' servers, models and rooms."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
