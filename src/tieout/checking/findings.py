"""What the checker is asked, and what it answers."""

from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.quotes import Evidence

Verdict = Literal["supported", "contradicted", "unverified"]
Method = Literal["figure", "calculation", "wording", "entailment", "model"]
MAX_STATEMENT_CHARACTERS = 4_000


class Place(BaseModel, frozen=True, extra="forbid"):
    """A file, or some pages or slides of it."""

    file: str
    pages: tuple[int, ...] = Field(default=(), description="Counted from 1, by position. Empty for the whole file.")

    def holds(self, file: str, page: int | None) -> bool:
        return file == self.file and (not self.pages or page in self.pages)


class Statement(BaseModel, frozen=True, extra="forbid"):
    text: str = Field(max_length=MAX_STATEMENT_CHARACTERS, description="One sentence, without marks or citations.")
    context: tuple[str, ...] = Field(
        default=(), description="What precedes it, nearest first. It gives the period and company, if `text` does not."
    )
    cited: tuple[Place, ...] = Field(default=(), description="If there are any, only these can support it.")


class Finding(BaseModel, frozen=True):
    verdict: Verdict
    reason: str
    quote_found: bool = Field(description="Whether a passage about the same thing was found.")
    figures_match: bool | None = Field(default=None, description="None if it has no figure, or one was not found.")
    meaning_supported: bool | None = Field(default=None, description="None if that was not established either way.")
    methods: tuple[Method, ...] = ()
    formula: str | None = None
    source_says: str | None = Field(default=None, description="For a contradicted claim, what stands instead.")
    found_elsewhere: bool = Field(default=False, description="Supported, but not by the place that it cites.")
    evidence: tuple[Evidence, ...] = ()
