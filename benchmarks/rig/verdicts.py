"""Printing a figure against its target."""

import statistics
import sys


def spread(seconds):
    return f"median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s"


def conclude(faults, *targets):
    """Each target is a figure in words and whether it is met. Exits 1 on a fault or a miss."""
    for fault in faults:
        print(f"FAULT: {fault}")
    for figure, is_met in targets:
        print(f"{figure}: {'met' if is_met else 'MISSED'}")
    sys.exit(bool(faults) or not all(is_met for _, is_met in targets))
