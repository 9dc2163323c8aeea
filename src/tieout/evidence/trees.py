"""Walking a report or a result in its JSON form."""

from collections.abc import Iterator
from typing import Any


def objects_in(value: object) -> Iterator[dict[str, Any]]:
    """Each at any depth, in reading order."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)
