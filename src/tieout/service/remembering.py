"""What is kept in memory of finished runs and stored files. Whoever asks for it has had their access checked."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
_MEMORIES: list["Memory[Any]"] = []


class Memory(Generic[Value]):
    """The values last used."""

    def __init__(self, size: int) -> None:
        self._place_for = lru_cache(size)(lambda _: list[Value]())
        _MEMORIES.append(self)

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if not (place := self._place_for(key)):
            place.append(make())
        return place[0]

    def clear(self) -> None:
        self._place_for.cache_clear()


def forget() -> None:
    """After a deletion. What was deleted could never be asked for again, but it would stay in memory."""
    for memory in _MEMORIES:
        memory.clear()
