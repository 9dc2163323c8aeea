"""The vocabulary of fields."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.units import CURRENCY_SIZES
from tieout.underwriting.cues import CueList, Cues, data_file
from tieout.underwriting.packet import Role

_NONE = Cues()


class FieldSpec(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    name: str
    label: str
    means: str = Field(default="", description="What a model is told that it is, where the label is not enough.")
    kind: Literal["name", "count", "number", "money", "percent", "duration", "power", "date"]
    unit: str | None = None
    range: tuple[float, float] = Field(default=(0, float("inf")), description="The plausible size, in `unit`.")
    weight: int = Field(default=0, description="How much it is missed. At 0, a room need not state it.")
    role: Role | None = Field(default=None, description="The only kind of memo that misses it.")
    ask: str = Field(default="", description="What to ask for when it is not found.")

    home: tuple[str, ...] = Field(default=(), description="The subjects of the documents that settle it.")
    also: tuple[str, ...] = Field(
        default=(), description="Others that may state it. Sales papers and term sheets always may."
    )
    fallback: str | None = Field(default=None, description="A field that stands in when no document has this one.")

    rows: CueList = Field(default=_NONE, description="Whole row labels or defined terms, the best first.")
    home_rows: CueList = Field(default=_NONE, description="Labels that are only clear in a home document.")
    names: CueList = Field(default=_NONE, description="Words near a figure that name the field.")
    hints: CueList = Field(default=_NONE, description="Words that are only enough in a home document.")
    claims: CueList = Field(default=_NONE, description="Looser words, which are enough in a deck, a model or mail.")
    needs: CueList = Field(default=_NONE, description="Words of which the sentence or row must have one.")
    unless: CueList = Field(default=_NONE, description="Words that rule a figure out.")
    rivals: CueList = Field(default=_NONE, description="Words that rule it out if they stand nearer than the cue.")
    counts: CueList = Field(default=_NONE, description="Wording in which a bare number counts the field's unit.")
    thousandths: CueList = Field(default=_NONE, description="Wording for a unit a thousand times the field's.")
    none: CueList = Field(default=_NONE, description="Wording that states a value of zero.")

    otherwise: Literal["largest", "only"] | None = Field(
        default=None, description="Which plausible figure to take from a home document in which no cue is found."
    )

    per_contract: bool = False
    periodic: bool = Field(default=False, description="A result: the latest actual period's is adopted.")
    balance: bool = Field(default=False, description="A result that stands at a date, and spans no months.")
    undated_claims: bool = Field(default=False, description="A sales paper's value with no date is taken as current.")
    signed: bool = Field(default=False, description="It can be negative.")
    exact: bool = Field(default=False, description="A rounded value is a different value.")
    series: bool = Field(default=False, description="It may be one of a row of figures for successive periods.")
    first_full_year: bool = False

    def is_plausible(self, value: float, currency: str | None = None) -> bool:
        """A sum's range is wide enough for dollars and for yuan, and is moved for any other currency."""
        size = CURRENCY_SIZES.get(currency or "", 1) if self.kind == "money" and currency != "CNY" else 1
        return self.range[0] * max(1, size / 2) <= abs(value) <= self.range[1] * max(1, size / 3)

    def is_expected(self, role: Role) -> bool:
        return self.weight > 0 and self.role in (None, role)


@cache
def field_specs() -> dict[str, FieldSpec]:
    return {name: FieldSpec(name=name, **entry) for name, entry in data_file("fields").items()}
