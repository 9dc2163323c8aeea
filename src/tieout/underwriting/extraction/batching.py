"""Parting a room into requests for a model, as it was parted before if it has been read before."""

import hashlib
import math
from collections.abc import Sequence
from itertools import groupby

from pydantic import BaseModel, Field

from tieout.tools.batches import batched
from tieout.tools.gate.passages import Line, tokens_of

_BATCHES = 8  # A room that would need more has larger batches, as far as the model's context allows.
_SMALL_BATCH_TOKENS = 7_000
_MOST_GROWTH = 3  # A room that has grown by more is parted anew.


class Batching(BaseModel, frozen=True, extra="forbid"):
    tokens: int
    groups: tuple[tuple[str, ...], ...] = Field(description="The marks of the pieces in each batch.")


def in_batches(lines: Sequence[Line], capacity: int, earlier: Batching | None) -> tuple[list[list[Line]], Batching]:
    """New files go into batches of their own, so that the cache still answers the others' requests."""
    size = min(capacity, max(_SMALL_BATCH_TOKENS, math.ceil(1.1 * tokens_of(lines) / _BATCHES)))
    if not earlier or not size / _MOST_GROWTH <= earlier.tokens <= capacity:
        earlier = Batching(tokens=size, groups=())
    pieces = _pieces(lines, earlier.tokens)
    parts = [[pieces.pop(first) for first in group if first in pieces] for group in earlier.groups]
    groups = [group for part in (*parts, pieces.values()) for group in batched(part, tokens_of, earlier.tokens)]
    batching = Batching(tokens=earlier.tokens, groups=tuple(tuple(map(_mark, group)) for group in groups))
    return [[line for piece in group for line in piece] for group in groups], batching


def _mark(piece: Sequence[Line]) -> str:
    """It changes with the piece's text, and gives none of it away."""
    return hashlib.sha256("".join(line.model_dump_json() for line in piece).encode()).hexdigest()[:16]


def _pieces(lines: Sequence[Line], size: int) -> dict[str, list[Line]]:
    """A file is split only if it is larger than a batch."""
    pieces: list[list[Line]] = []
    for _, of_one_file in groupby(lines, key=lambda line: line.file):
        own = list(of_one_file)
        share = tokens_of(own) / sum(line.tokens for line in own)  # What its settings add.
        pieces += batched(own, lambda line: line.tokens, int(size / share))
    return {_mark(piece): piece for piece in pieces}
