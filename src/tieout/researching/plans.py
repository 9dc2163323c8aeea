"""A research plan as the user may read and edit it."""

import hashlib
import re
from datetime import date
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from tieout.checking.formulas import FormulaError, evaluate
from tieout.web.search import WebQuery

MAX_STEPS = 60
MAX_QUESTION_CHARACTERS = 2_000
RESERVED = (
    "plan",
    "report",
    "min",
    "max",
    "result",
    "a",
    "b",
    "c",
)  # Of nodes, functions, and a look-up's own working.

_AnyCase = BeforeValidator(
    lambda written: re.sub(r"[ -]", "_", written.strip().lower()) if isinstance(written, str) else written
)
Kind = Literal["lookup", "comparison", "literature", "competitors", "policy", "general"]
Intent = Annotated[Kind, _AnyCase]
Rank = Annotated[Literal["official", "standard", "paper", "file", "press", "other", "blog"], _AnyCase]
"""The web's tiers, and a file of the user's that is neither a filing nor a paper."""
PRIORITY: tuple[Rank, ...] = ("official", "standard", "paper", "file", "press", "other", "blog")
_Text = Annotated[str, Field(max_length=400)]


class Step(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    id: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    kind: Annotated[Literal["lookup", "search", "calculation"], _AnyCase]
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS, description="Of a calculation, its name.")
    keywords: _Text = Field(default="", description="What the web is asked. By default, the question's own words.")
    opposite: _Text = Field(default="", description="What it is asked, to find evidence the other way.")
    subject: _Text = Field(default="", description="The company or thing that it is about. Namesakes are kept out.")
    measure: _Text = Field(default="", description="Its row in the table. A step with none is not in the table.")
    column: _Text = Field(default="", description="Its column. By default, its subject.")
    optional: bool = Field(default=False, description="Whether the question can be answered without it.")
    depends_on: tuple[str, ...] = ()
    formula: str | None = Field(default=None, description="Arithmetic over the ids of the steps that it depends on.")
    unit: Literal["%", "x"] | None = Field(
        default=None, description="Of a calculation. By default, that of its inputs."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.id in RESERVED:
            raise ValueError(f"the id {self.id} is reserved")
        if (self.kind == "calculation") != bool(self.formula):
            raise ValueError(f"{self.id}: a calculation needs a formula, and no other step may have one")
        try:  # Odd values, so that a sound formula divides by no zero.
            evaluate(self.formula or "1", {name: 2**0.5 + at**1.5 for at, name in enumerate(self.depends_on)})
        except FormulaError as error:
            raise ValueError(f"{self.id}: {error}. A formula may name only the steps in depends_on") from error
        return self


class Exclusions(BaseModel, frozen=True, extra="forbid"):
    domains: tuple[str, ...] = ()
    files: tuple[str, ...] = Field(default=(), description="Names, in which * stands for anything.")
    kinds: tuple[Rank, ...] = ()
    before: date | None = Field(default=None, description="Sources that are dated earlier.")

    @model_validator(mode="after")
    def _names_domains(self) -> Self:
        WebQuery(query="any", exclude_domains=self.domains)
        return self


class ResearchPlan(BaseModel, frozen=True, extra="forbid"):
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    intent: Intent
    made_for: str | None = Field(
        default=None, description="Marks the question and intent that the steps were made for."
    )
    steps: tuple[Step, ...] = Field(min_length=1, max_length=MAX_STEPS)
    source_priority: tuple[Rank, ...] = Field(default=PRIORITY, description="Any that is left out comes last.")
    exclusions: Exclusions = Exclusions()
    urls: tuple[str, ...] = Field(default=(), max_length=20, description="Pages to read, whatever a search finds.")
    rounds: int = Field(default=2, ge=1, le=5, description="How often a step may search for its answer.")
    pages: int = Field(default=6, ge=1, le=20, description="How many hits of one search are read.")

    @model_validator(mode="after")
    def _is_a_dag(self) -> Self:
        ids = [step.id for step in self.steps]
        for step in self.steps:
            if ids.count(step.id) > 1:
                raise ValueError(f"two steps have the id {step.id}")
            if missing := [name for name in step.depends_on if name not in ids]:
                raise ValueError(f"{step.id} depends on {missing[0]}, which is no step")
        try:
            TopologicalSorter({step.id: step.depends_on for step in self.steps}).prepare()
        except CycleError as error:
            raise ValueError(f"the steps depend on each other in a circle: {' -> '.join(error.args[1])}") from error
        if all(step.optional or step.kind == "calculation" for step in self.steps) and not any(
            s.depends_on for s in self.steps
        ):
            raise ValueError("no step looks anything up, or each that does is optional")
        return self

    @property
    def is_void(self) -> bool:
        """Whether the question or the intent has been corrected since the steps were made."""
        return self.made_for not in (None, mark_of(self.question, self.intent))


def mark_of(question: str, intent: str) -> str:
    return hashlib.sha256(f"{intent} {' '.join(question.casefold().split())}".encode()).hexdigest()[:12]
