"""Evidence cards, and the `evidence_store` tool."""

from collections.abc import Sequence
from datetime import date as Date
from fnmatch import fnmatchcase
from typing import Literal, Self, get_args

from pydantic import BaseModel, Field, TypeAdapter

from tieout.evidence.claims import Claim
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Classification, Evidence
from tieout.evidence.report import Language
from tieout.researching.wording import Wording
from tieout.runtime.actions import Failure
from tieout.store.database import Store

Stance = Literal["answers", "supports", "opposes", "related"]
"""`supports` is a yes to a question of yes or no. `related` bears on the question and does not settle it."""
UNKNOWN_CARDS = {"not_found": "No cards are stored under that id."}


class Quantity(BaseModel, frozen=True):
    value: float
    unit: str | None = None
    shown: str
    scale: float = 1
    precision: float | None = Field(default=None, description="Of the last digit written. None if it was worked out.")
    period: str | None = None
    ends: int | None = Field(default=None, description="The last month of the period, as 12 * year + month.")

    @classmethod
    def stated(cls, value: float, unit: str | None, like: Figure, say: Wording) -> Self:
        """At the scale and precision of the figure that it was read from."""
        shown = say.amount(value, unit, like.scale, like.precision)
        return cls(value=value, unit=unit, shown=shown, scale=like.scale, precision=like.precision)

    def agrees_with(self, other: "Quantity") -> bool:
        """Whether one may be the other, rounded."""
        step = max(self.precision or abs(self.value) / 500, other.precision or 0)
        return self.unit == other.unit and abs(self.value - other.value) <= step * 0.5000001


class Card(BaseModel, frozen=True):
    """What one source says on one step of the plan."""

    step: str
    stance: Stance
    claim: Claim
    quotes: tuple[Evidence, ...] = Field(min_length=1, description="The source's own words.")
    summary: str | None = Field(default=None, description="Words that are not the source's. None if it only quotes.")
    data: Quantity | None = None
    labels: tuple[str, ...] = Field(
        default=(), description="The headings and periods that its claim takes from the source."
    )
    source: str
    page: int | None = None
    date: Date | None = Field(default=None, description="The source's.")
    classification: Classification

    @classmethod
    def of(cls, step: str, stance: Stance, claim: Claim, quotes: Sequence[Evidence], **more: object) -> Self:
        """One that rests on any of the user's files is internal."""
        first = min(quotes, key=lambda quote: quote.classification != "internal")
        place = {"source": first.file, "page": first.page, "classification": first.classification}
        return cls.model_validate({"step": step, "stance": stance, "claim": claim, "quotes": quotes, **place, **more})


class Looking(BaseModel, frozen=True, extra="forbid"):
    """What a step asks of its sources."""

    step: str
    question: str
    language: Language
    files: str = Field(description="The collection of the user's files.")
    pages: str | None = Field(default=None, description="The collection of fetched pages.")
    left_out: tuple[str, ...] = Field(default=(), description="Names of files, in which * stands for anything.")

    def wants(self, file: str) -> bool:
        return not self.left_out or not any(
            fnmatchcase(name.casefold(), pattern.casefold())
            for pattern in self.left_out
            for name in (file, file.rpartition("/")[2])
        )


class Found(BaseModel, frozen=True):
    cards: tuple[Card, ...] = Field(description="Best first.")
    consulted: tuple[str, ...] = Field(description="The sources that matched best, whether or not they gave a card.")
    opposite: str = Field(description="What was looked for, to find evidence the other way.")
    lack: Literal["absent", "period", "ambiguous"] = Field(default="absent", description="Why none answers, if so.")
    is_of_filings: bool = Field(default=False, description="Whether every source that was read is a company's report.")
    companies: tuple[str, ...] = Field(default=(), description="Those that it could be about, if it names none.")


class Cards(BaseModel, frozen=True, extra="forbid"):
    add: tuple[Card, ...] = ()
    load: tuple[str, ...] = Field(default=(), description="Ids that an earlier call gave.")


class Stored(BaseModel, frozen=True):
    ids: dict[Classification, str] = Field(description="Of the cards that were added.")
    cards: tuple[Card, ...] = Field(description="Those that were loaded.")


_CARDS = TypeAdapter(list[Card])


def evidence_store(store: Store, request: Cards) -> Stored:
    """Store evidence cards, with those from the user's files apart from those from the web, or load them again."""
    apart = {kind: [card for card in request.add if card.classification == kind] for kind in get_args(Classification)}
    try:
        loaded = tuple(card for key in request.load for card in _CARDS.validate_json(store.get(key)))
    except (KeyError, ValueError):
        raise Failure("not_found", "no cards are stored under one of the ids") from None
    return Stored(
        ids={kind: store.put(_CARDS.dump_json(cards)) for kind, cards in apart.items() if cards}, cards=loaded
    )
