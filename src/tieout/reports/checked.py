"""A checked draft: its text, its claims, and what was found for each."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.findings import Method, Place, Verdict
from tieout.evidence.document import Source
from tieout.evidence.quotes import Evidence
from tieout.runtime.model_use import ModelUse
from tieout.runtime.reflection import Adjustment

PassageKind = Literal["heading", "paragraph", "item", "code", "note", "table"]


class Stretch(BaseModel, frozen=True):
    """Some of the draft's text, as a reader sees it."""

    text: str
    claim: int | None = Field(default=None, description="The index of the claim that it states.")
    left_out: str | None = Field(default=None, description="Why it was not checked.")


class Cell(BaseModel, frozen=True):
    stretches: tuple[Stretch, ...] = ()
    columns: int = 1
    is_header: bool = False
    is_number: bool = False


class Passage(BaseModel, frozen=True):
    """A paragraph, or a whole table."""

    kind: PassageKind
    stretches: tuple[Stretch, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    page: str | None = Field(default=None, description="Such as “slide 4”.")

    @property
    def all_stretches(self) -> list[Stretch]:
        return [*self.stretches, *(s for row in self.rows for cell in row for s in cell.stretches)]

    @property
    def claims(self) -> list[int]:
        return [stretch.claim for stretch in self.all_stretches if stretch.claim is not None]


class Position(BaseModel, frozen=True):
    """Where some words stand in the draft. All count from 1."""

    line: int | None = None
    page: int | None = None
    slide: int | None = None
    paragraph: int | None = None
    table: int | None = None
    row: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ", ".join(f"{name} {number}" for name, number in self if number)


class LeftOut(BaseModel, frozen=True):
    text: str
    reason: str
    place: Position


def tally(left_out: Iterable[LeftOut]) -> str:
    return ", ".join(f"{reason} ({count})" for reason, count in Counter(item.reason for item in left_out).items())


class Citation(BaseModel, frozen=True):
    text: str = Field(description="The reference as the draft gives it.")
    places: tuple[Place, ...] = ()
    fault: str | None = Field(default=None, description="Why it leads nowhere.")


class SetAside(BaseModel, frozen=True):
    """A file that lay among the sources, but cannot be one."""

    file: str
    reason: str


class CheckedClaim(BaseModel, frozen=True):
    id: str | int
    text: str = Field(description="The draft's own words, unbroken.")
    statement: str = Field(description="The sentence that was put to the checker.")
    verdict: Verdict
    reason: str
    quote_found: bool
    figures_match: bool | None
    meaning_supported: bool | None
    methods: tuple[Method, ...]
    formula: str | None
    source_says: str | None
    found_elsewhere: bool
    evidence: tuple[str, ...]
    place: Position
    cites: tuple[Citation, ...] = ()


class Counts(BaseModel, frozen=True):
    claims: int
    supported: int
    contradicted: int
    unverified: int

    @classmethod
    def of(cls, claims: Iterable[CheckedClaim]) -> "Counts":
        verdicts = Counter(claim.verdict for claim in claims)
        return cls(
            claims=verdicts.total(),
            supported=verdicts["supported"],
            contradicted=verdicts["contradicted"],
            unverified=verdicts["unverified"],
        )

    def __str__(self) -> str:
        return (
            f"{self.claims} claim{'s' * (self.claims != 1)}: {self.supported} supported, "
            f"{self.contradicted} contradicted, {self.unverified} unverified."
        )


class CheckedClaims(BaseModel, frozen=True):
    run_id: str
    counts: Counts
    claims: tuple[CheckedClaim, ...]
    evidence: tuple[Evidence, ...]
    model: ModelUse | None = None
    adjustments: tuple[Adjustment, ...] | None = None

    def passes(self, *, strict: bool = False) -> bool:
        """Whether nothing is contradicted; if `strict`, whether everything is supported."""
        return not self.counts.contradicted and not (strict and self.counts.unverified)

    @property
    def headline(self) -> str:
        return "Ties out" if self.passes(strict=True) else "Not fully verified" if self.passes() else "Does not tie out"

    @property
    def model_note(self) -> str | None:
        """What the language model did, if one was named."""
        if self.model is None:
            return None
        judged = sum("model" in claim.methods for claim in self.claims)
        rejected = ", ".join(f"{reason.replace('_', ' ')} ({count})" for reason, count in self.model.rejected.items())
        note = f"{', '.join(self.model.models) or 'The model'} judged the meaning of {judged} of the claims."
        return f"{note} Rulings thrown away: {rejected}." if rejected else note

    @property
    def model_warning(self) -> str | None:
        if not (self.model and self.model.fell_back):
            return None
        causes = "; ".join(fallback.cause for fallback in self.model.fell_back)
        return f"The model did not answer for some claims ({causes}). They keep the verdicts that the rules gave."


class CheckedDraft(CheckedClaims, frozen=True):
    draft: Source
    left_out: tuple[LeftOut, ...]
    sources: tuple[Source, ...]
    set_aside: tuple[SetAside, ...]
    html: Path

    def passes(self, *, strict: bool = False) -> bool:
        return super().passes(strict=strict) and not (strict and self.draft.status != "read")
