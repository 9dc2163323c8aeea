"""What a language model is told of each expert's job."""

from functools import cache

from pydantic import BaseModel, Field

from tieout.underwriting.cues import data_file

OTHER_RISK = "other_risk"


class ExpertBrief(BaseModel, frozen=True, extra="forbid"):
    question: str
    topics: dict[str, str] = Field(description="Those that it alone may raise, and what counts as each.")
    queries: tuple[str, ...] = Field(description="What to show it first, of a room that is too large to show whole.")


@cache
def briefs() -> dict[str, ExpertBrief]:
    return {domain: ExpertBrief.model_validate(entry) for domain, entry in data_file("briefs").items()}
