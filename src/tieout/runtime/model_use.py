"""The account, in a result, of what a language model did."""

from pydantic import Field

from tieout.models.proposals import Fallback, Tally
from tieout.runtime.journal import Journal
from tieout.runtime.records import Usage


class ModelUse(Usage, frozen=True):
    """What was asked of the model, and what became of its answers."""

    kept: int = Field(description="Proposals that passed their gate.")
    rejected: dict[str, int] = Field(description="Those that did not, by reason.")
    fell_back: tuple[Fallback, ...] = Field(description="The phases that had to do without an answer, and why.")

    @classmethod
    def of(cls, journal: Journal, tally: Tally) -> "ModelUse":
        return cls(**dict(Usage.in_steps(journal.steps(payloads=False, action="LLM_CALL"))), **dict(tally))
