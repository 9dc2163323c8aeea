"""The underwriting packet: everything that a run found, as `tieout underwrite --json` prints it."""

import re
from datetime import date
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.claims import Claim, Proposer
from tieout.evidence.document import Source
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Language, ReportFiles
from tieout.runtime.model_use import ModelUse
from tieout.runtime.reflection import Adjustment
from tieout.underwriting.credit.result import Credit
from tieout.web.tiers import Tier

Role = Literal["debt-senior", "equity"]
Verdict = Literal["PASS", "PASS_WITH_CONDITIONS", "NEEDS_CLARIFICATION", "FAIL"]
Ruling = Literal["APPROVE", "APPROVE_WITH_CONDITIONS", "DEFER", "DECLINE"]
FactStatus = Literal[
    "signed", "reported", "proposed", "modelled", "claimed", "unsigned", "superseded", "implausible", "corrected"
]


class Severity(StrEnum):
    CRITICAL = "CRITICAL"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"

    @property
    def weight(self) -> int:
        return len(Severity) - list(Severity).index(self)

    def reaches(self, other: "Severity") -> bool:
        return self.weight >= other.weight

    def lowered(self) -> "Severity":
        return next((level for level in Severity if level.weight < self.weight), self)


class AnalystsNote(BaseModel, frozen=True):
    reason: str
    analyst: str | None = None


class Fact(BaseModel, frozen=True):
    field: str
    value: int | float | str
    unit: str | None = None
    scope: str | None = None
    as_of: str | None = None
    status: FactStatus
    evidence: tuple[str, ...]
    file: str
    authority: int = Field(description="Of its document: from 5, an executed agreement, to 1, a deck or an e-mail.")
    period: str | None = None
    months: int | None = Field(default=None, description="The length of the period that a result is for.")
    precision: float = Field(default=0, description="The size of the last written digit.")
    parts: tuple[float, ...] = Field(default=(), description="The stated numbers that a derived value comes from.")
    formula: str | None = None
    proposed_by: Proposer = "rule"
    correction: AnalystsNote | None = Field(default=None, description="Set if the value is the analyst's.")

    @property
    def is_firm(self) -> bool:
        return self.status in ("signed", "corrected")


class WhatIf(BaseModel, frozen=True):
    """The ruling that the rules would give on other facts."""

    ruling: Ruling
    changes: dict[str, tuple[Severity | None, Severity | None]] = Field(
        description="For each topic that differs, its worst severity as it is, and as it would be."
    )


class Conflict(BaseModel, frozen=True):
    field: str
    values: tuple[Fact, ...] = Field(description="The adopted value first.")
    resolution: str
    otherwise: tuple[WhatIf, ...] = Field(default=(), description="With each of the other values adopted.")
    changes_ruling: bool = False


class Strength(Claim, frozen=True):
    topic: str = Field(description="The risk that was looked for and not found.")


class Concern(Claim, frozen=True):
    topic: str
    severity: Severity
    mitigation: str
    cause: str = Field(description="Concerns with one cause are one fact, and count once.")
    cure: Literal["condition", "reopens", "impossible"] = Field(
        default="condition",
        description="If CRITICAL: cured by a condition, leaves the numbers unknown until cured, or cannot be cured.",
    )

    capped: bool = Field(default=False, description="It would be CRITICAL, but it rests on an assumption.")
    why: Claim | None = Field(default=None, description="A model's inference of why it matters.")
    disputed_by: Claim | None = Field(default=None, description="What a model in the chair found to answer it.")
    lowered_from: Severity | None = Field(default=None, description="Its severity before a model's argument.")
    waiver: AnalystsNote | None = None

    @property
    def is_finding(self) -> bool:
        return self.topic != "missing_information"

    @property
    def headline(self) -> str:
        """Its text without the quote that ends it."""
        headline = re.split(": “|：“", self.text)[0]
        return headline if headline.endswith((".", "。")) else headline + ("。" if "：“" in self.text else ".")

    def as_shown(self) -> "Concern":
        """To a model, which must not read a planted instruction here, or take a figure from it."""
        if self.topic != "embedded_instruction":
            return self
        return self.model_copy(update={"text": self.headline})

    @property
    def is_hard(self) -> bool:
        """A failed check that no reading of the documents can answer."""
        is_settled = self.calculations or self.cure == "impossible" or not self.is_finding
        return self.topic == "embedded_instruction" or (self.proposed_by == "rule" and bool(is_settled))


class Covenant(Claim, frozen=True):
    name: str


class Question(BaseModel, frozen=True):
    text: str
    priority: Severity
    subject: str = Field(description="Questions with one subject ask the same thing.")
    why: str = ""
    evidence: tuple[str, ...] = ()
    proposed_by: Proposer = "rule"
    replaces: tuple["Question", ...] = Field(default=(), description="Those that a model merged or reworded into it.")


class Gate(BaseModel, frozen=True):
    agent: str
    score: float
    threshold: float
    passed: bool
    gaps: tuple[str, ...] = ()


class Evaluation(BaseModel, frozen=True):
    domain: str
    verdict: Verdict
    summary: str
    confidence: float
    strengths: tuple[Strength, ...]
    concerns: tuple[Concern, ...]
    open_questions: tuple[Question, ...]
    waived: tuple[Concern, ...] = Field(default=(), description="By the analyst. They count for nothing.")


class Position(BaseModel, frozen=True):
    speaker: str
    claim: Claim


class Exchange(BaseModel, frozen=True):
    """One dispute or challenge before the committee, and how it ended."""

    kind: Literal["debate", "challenge"]
    matter: str
    positions: tuple[Position, ...]
    outcome: Literal["upheld", "lowered", "withdrawn", "both_stand", "unheard"]
    ruling: str
    dissent: str | None = None


class Decision(BaseModel, frozen=True):
    ruling: Ruling
    basis: str = Field(description="The rule that gave the ruling.")
    reasons: tuple[Claim, ...]
    conditions: tuple[str, ...] = Field(description="For DEFER and DECLINE, what would reopen the case.")


class PublicSource(BaseModel, frozen=True):
    url: str
    title: str
    tier: Tier
    published: date | None
    evidence: str


class PublicCheck(BaseModel, frozen=True):
    """One thing that an agent asked of the web."""

    agent: str
    subject: str
    query: str
    outcome: Literal["found", "not_found", "failed"]
    sources: tuple[PublicSource, ...] = ()
    failures: tuple[str, ...] = Field(default=(), description="The providers and pages that gave no answer.")
    question: str | None = Field(default=None, description="The question that is dropped if it is found.")


class Packet(BaseModel, frozen=True):
    run_id: str
    role: Role
    language: Language
    decision: Decision
    covenants: tuple[Covenant, ...]
    credit: Credit | None = None
    without_overrides: WhatIf | None = None
    deal: dict[str, Fact]
    facts: tuple[Fact, ...]
    not_found: tuple[str, ...]
    conflicts: tuple[Conflict, ...]
    evaluations: tuple[Evaluation, ...]
    debate: tuple[Exchange, ...]
    questions: tuple[Question, ...]
    gates: tuple[Gate, ...]
    sources: tuple[Source, ...]
    evidence: tuple[Evidence, ...]
    memo: ReportFiles
    public_record: tuple[PublicCheck, ...] | None = None
    model: ModelUse | None = None
    adjustments: tuple[Adjustment, ...] | None = None
