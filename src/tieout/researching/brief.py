"""What a research run is asked to do, and what each of its nodes hands on."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.document import Source
from tieout.evidence.report import Language
from tieout.models.proposals import Tally
from tieout.researching.cards import Card
from tieout.researching.intake import Intake
from tieout.researching.plans import MAX_QUESTION_CHARACTERS, Intent, ResearchPlan, Step
from tieout.researching.weighing import Weighed
from tieout.runtime.plan import Continuation
from tieout.tools.browsing import Page, Search

PLANNER, REPORTER = "plan", "report"
Strength = Literal["strong", "moderate", "weak"]


class Earlier(BaseModel, frozen=True):
    """The run that a follow-up goes on from."""

    run_id: str
    question: str | None = None
    files: str
    pages: tuple[Page, ...] = ()


class Brief(BaseModel, frozen=True):
    question: str = Field(pattern=r"\S", max_length=MAX_QUESTION_CHARACTERS)
    files: str = Field(description="The upload of the user's files.")
    names: tuple[str, ...] = Field(description="Of the files and folders that were given.")
    web: bool
    today: date
    intent: Intent | None = None
    plan: ResearchPlan | None = None
    plan_only: bool = False
    earlier: Earlier | None = None


class Setting(BaseModel, frozen=True):
    """All that the steps of a plan share."""

    plan: ResearchPlan
    language: Language
    today: date
    web: bool
    files: str = Field(description="The collection of the user's files.")
    pages: tuple[Page, ...] = Field(description="Those that were fetched before any step began.")


class Planned(Continuation, frozen=True):
    question: str = Field(description="A follow-up, made whole by the question before it.")
    intake: Intake
    setting: Setting | None = Field(
        default=None, description="None for a request that is refused, or needs clarifying."
    )
    sources: tuple[Source, ...] = ()
    notices: tuple[str, ...] = ()
    tally: Tally = Tally()


class Conclusion(BaseModel, frozen=True):
    """Where the evidence on one step comes out."""

    main: Card | None = Field(default=None, description="None if nothing settles it.")
    agreeing: tuple[Card, ...] = ()
    opposing: tuple[Card, ...] = ()
    older: tuple[Card, ...] = Field(default=(), description="Figures for an earlier time, which are no disagreement.")
    others: tuple[Card, ...] = Field(default=(), description="They bear on it, and take no side.")
    independent: int = Field(default=0, description="Publishers for it. Copies count once.")
    against: int = 0
    is_split: bool = Field(default=False, description="Whether the other side is as good.")
    strength: Strength | None = None
    why: str = ""


class Collected(BaseModel, frozen=True):
    """What one step found."""

    step: Step = Field(description="As it was run, after any edit.")
    cards: tuple[str, ...] = Field(default=(), description="Their ids in the evidence store.")
    sources: tuple[Weighed, ...] = ()
    pages: tuple[Page, ...] = ()
    searches: tuple[Search, ...] = ()
    lack: str = Field(default="absent", description="Why no card answers, if none does.")
    gaps: tuple[str, ...] = Field(default=(), description="What a model found the sources to leave open.")
    companies: tuple[str, ...] = ()
    tally: Tally = Tally()
