"""Lists of proposals in a reply, and the account of what became of them."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

Item = TypeVar("Item")
MALFORMED = "malformed"


def _item_by_item(items: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """One bad item costs only itself. If all are bad, the reply is, and goes back for repair."""
    try:
        return validate(items)
    except ValidationError as error:
        bad = {problem["loc"][0] for problem in error.errors() if problem["loc"]}
        if not isinstance(items, list) or not 0 < len(bad) < len(items):
            raise
        return validate([None if index in bad else item for index, item in enumerate(items)])


Proposals = Annotated[tuple[Item | None, ...], WrapValidator(_item_by_item)]
"""None stands for an item that was malformed."""


class Fallback(BaseModel, frozen=True):
    phase: str
    cause: str


class Tally(BaseModel, frozen=True):
    """What became of a model's proposals, and the phases that had to do without its answer."""

    kept: int = 0
    rejected: dict[str, int] = {}
    fell_back: tuple[Fallback, ...] = ()

    @classmethod
    def of(cls, kept: int = 0, rejected: Iterable[str] = ()) -> "Tally":
        return cls(kept=kept, rejected=dict(Counter(rejected)))

    @classmethod
    def without_answers(cls, phase: str, causes: Iterable[str]) -> "Tally":
        return cls(fell_back=tuple(Fallback(phase=phase, cause=cause) for cause in dict.fromkeys(causes)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            kept=self.kept + other.kept,
            rejected=dict((Counter(self.rejected) + Counter(other.rejected)).most_common()),
            fell_back=tuple(dict.fromkeys(self.fell_back + other.fell_back)),
        )
