"""What `tieout research` returns."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import ReportFiles
from tieout.researching.brief import Strength
from tieout.researching.cards import Card
from tieout.researching.intake import Intake
from tieout.researching.plans import ResearchPlan
from tieout.researching.weighing import Weighed
from tieout.runtime.model_use import ModelUse
from tieout.runtime.reflection import Adjustment
from tieout.tools.browsing import Search

Status = Literal["answered", "insufficient_evidence", "needs_clarification", "refused", "planned"]


class Answer(BaseModel, frozen=True):
    value: int | float
    unit: str | None = None
    period: str | None = None


class Agreement(BaseModel, frozen=True):
    """How the sources stand on one step of the plan."""

    step: str
    question: str
    strength: Strength
    why: str
    independent: int = Field(description="Publishers for the finding. Copies count once.")
    against: int
    is_split: bool = Field(description="Whether the other side is as well sourced.")
    evidence_for: tuple[str, ...]
    evidence_against: tuple[str, ...]


class Table(BaseModel, frozen=True):
    columns: tuple[str, ...]
    rows: tuple[tuple[Claim | str, ...], ...]


class Outcome(BaseModel, frozen=True):
    status: Status
    answer: Answer | None = Field(default=None, description="Where the direct answer is one number.")
    claims: tuple[Claim, ...] = Field(default=(), description="The direct answer, then facts, inferences and advice.")
    direct: int = Field(default=0, description="How many of the claims make up the direct answer.")
    table: Table | None = None
    unknowns: tuple[str, ...] = ()
    agreement: tuple[Agreement, ...] = ()
    cards: tuple[Card, ...] = ()
    searches: tuple[Search, ...] = ()
    sources: tuple[Weighed, ...] = ()
    evidence: tuple[Evidence, ...] = ()


class Research(Outcome, frozen=True):
    run_id: str
    question: str
    checked_on: date
    intake: Intake
    notices: tuple[str, ...] = ()
    plan: ResearchPlan | None = None
    plan_file: Path | None = None
    report: ReportFiles | None = None
    model: ModelUse | None = None
    adjustments: tuple[Adjustment, ...] | None = None
