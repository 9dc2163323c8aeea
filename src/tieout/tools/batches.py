"""Putting many items to a model, as many to a request as it can take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from tieout.models import ModelRequest
from tieout.models.faults import TOO_LONG
from tieout.runtime.actions import Ask, LlmCall, Parsed, Procedure

Item = TypeVar("Item")
_HALVINGS = 4  # Past a sixteenth of what was meant to fit, length is not the fault.


def batched(
    items: Iterable[Item], size_of: Callable[[Item], int], capacity: int, most: int | None = None
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    used = 0
    for item in items:
        size = size_of(item)
        if batch and (used + size > capacity or len(batch) == most):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
    if batch:
        yield batch


def asked_in_batches(
    phase: str,
    batches: Sequence[Sequence[Item]],
    request: Callable[[Sequence[Item]], ModelRequest],
    shape: type[Parsed],
) -> Procedure[tuple[list[tuple[Sequence[Item], Parsed]], list[str]]]:
    """Each batch with its answer, and why any other has none. A batch that proves too long is halved."""
    answered: list[tuple[Sequence[Item], Parsed]] = []
    causes: list[str] = []
    halvings = 0
    while batches:
        outcomes = yield LlmCall(phase, tuple(Ask(request(batch), shape) for batch in batches))
        halves: list[Sequence[Item]] = []
        for batch, outcome in zip(batches, outcomes, strict=True):
            if not outcome.failure:
                answered.append((batch, outcome.parsed(shape)))
            elif outcome.failure.code == TOO_LONG and len(batch) > 1 and halvings < _HALVINGS:
                halves += batch[: len(batch) // 2], batch[len(batch) // 2 :]
            else:
                causes.append(outcome.failure.message)
        batches, halvings = halves, halvings + 1
    return answered, causes
