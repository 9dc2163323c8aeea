"""The gate for a sentence that a model wrote. Code settles its quotes and figures; a judge is left the meaning."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.checker import Checker
from tieout.checking.planted import addresses_a_reviewer
from tieout.checking.questions import Excerpt, Question, Ruling
from tieout.checking.sourcing import faults_in
from tieout.evidence.claims import Claim, ClaimKind
from tieout.evidence.quotes import Evidence
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.runtime.actions import Procedure
from tieout.tools.gate.figures import fault_in
from tieout.tools.gate.passages import Cited, Passages, setting_of
from tieout.tools.gate.support import Support
from tieout.tools.judge import judged

MAX_CHARACTERS = 700
_MOST_SOURCES = 12
_QUOTES_FOR_AN_OPINION = 2  # Of each ground that gives it no figure. The ground's own entry in the report has the rest.
_LONGEST_PARAGRAPH = 1_200  # Characters. A judge is shown all of one this short, for what its pronouns refer to.
_OPENING_BLOCKS, _OPENING_CHARACTERS = 4, 240
_LINK = re.compile(r"https?:|www\.|\w@\w", re.I)
_MOST_JUDGED = 25  # So that one call to the judge takes them all.


class Written(BaseModel, frozen=True):
    """A model's sentence, with what it says that the sentence rests on."""

    text: str
    quotes: tuple[Cited, ...] = ()
    uses: tuple[str, ...] = Field(default=(), description="The ids of grounds.")


class Draft(Written, frozen=True):
    kind: Literal["fact", "inference", "recommendation"] = "fact"


class Passed(BaseModel, frozen=True):
    claim: Claim
    quotes: tuple[Evidence, ...] = Field(description="What it newly cites.")
    question: Question
    is_supported: bool = Field(description="Whether the checker confirmed its meaning unaided.")


class Refused(BaseModel, frozen=True):
    reason: str
    detail: str = Field(default="", description="For the model to mend it by, never for a reader of the result.")
    quotes: tuple[Evidence, ...] = Field(default=(), description="What it cited, if only the judge found fault.")


class Gated(BaseModel, frozen=True):
    results: tuple[Passed | Refused, ...]


def points_elsewhere(text: str) -> bool:
    """Whether it gives a link, or an instruction to a reviewer."""
    return bool(_LINK.search(text)) or addresses_a_reviewer(text)


@dataclass(frozen=True)
class Gate:
    """A workflow that knows more of its subject adds to the methods that have no underscore."""

    passages: Passages
    grounds: Mapping[str, Claim]  # What is established already, by the ids that the model was given.
    evidence: Mapping[str, Evidence]  # What the grounds cite.
    context: tuple[str, ...] = ()  # What tells the judge which company or thing is meant.

    def is_out_of_place(self, text: str) -> bool:
        return points_elsewhere(text)

    def fault(self, text: str, support: Support) -> tuple[str, str] | None:
        return fault_in(text, support)

    def kind_of(self, file: str) -> str:
        return "a document"

    def check(self, draft: Draft) -> Passed | Refused:
        text = " ".join(draft.text.split())
        if not text or len(text) > MAX_CHARACTERS or max(len(draft.quotes), len(draft.uses)) > _MOST_SOURCES:
            return Refused(
                reason="wrong_length", detail=f"Keep to {MAX_CHARACTERS} characters and {_MOST_SOURCES} quotes."
            )
        if self.is_out_of_place(text):
            return Refused(reason="out_of_place", detail="It gives a link, an instruction or a ruling of its own.")
        located = [self.passages.locate(cited) for cited in draft.quotes]
        if unfound := next((quote for quote in located if isinstance(quote, str)), None):
            return Refused(reason=unfound, detail="One of its quotes is not in the passage that it names.")
        if unknown := [name for name in draft.uses if name not in self.grounds]:
            return Refused(reason="unknown_ground", detail=f"Nothing has the id {unknown[0]}.")
        quotes = tuple(dict.fromkeys(quote for quote in located if isinstance(quote, Evidence)))
        support = Support(self.passages.documents, quotes, [self.grounds[name] for name in dict.fromkeys(draft.uses)])
        claim = _claim(text, draft.kind, support)
        if not claim.evidence and draft.kind != "recommendation":
            return Refused(reason="cites_nothing", detail="It rests on nothing that has a source.")
        if fault := self.fault(text, support):
            return Refused(reason=fault[0], detail=fault[1])
        return self._as_the_report_would(claim, support)

    def _as_the_report_would(self, claim: Claim, support: Support) -> Passed | Refused:
        evidence, documents = {**self.evidence, **{q.id: q for q in support.quotes}}, self.passages.documents
        if faults := faults_in(claim, evidence, documents):
            return Refused(reason="figure_not_sourced", detail=f"{faults[0]}.")
        verdict = None
        if claim.kind == "fact":
            cited = [evidence[item] for item in claim.evidence]
            checker = Checker(list(documents.values()), only={(quote.file, quote.block) for quote in cited})
            finding = checker.check_at(claim.text, cited)
            if (verdict := finding.verdict) == "contradicted":
                return Refused(reason="contradicted", detail=f"{finding.reason} It says: {finding.source_says}")
        question = Question(
            claim=claim.text,
            evidence=self._excerpts(support),
            context=self.context,
            is_opinion=claim.kind in ("inference", "recommendation"),
        )
        return Passed(claim=claim, quotes=tuple(support.quotes), question=question, is_supported=verdict == "supported")

    def _described(self, file: str) -> str:
        """With its opening, from which a sentence may take its title, its date or its sender."""
        first = range(min(_OPENING_BLOCKS, len(self.passages.documents[file].blocks)))
        opening = " ".join(line.text for number in first for line in self.passages.lines_at((file, number)))
        return f"{self.kind_of(file)}, which opens: {opening[:_OPENING_CHARACTERS]}"

    def _excerpts(self, support: Support) -> tuple[Excerpt, ...]:
        excerpts = []
        sums = [ground for ground in support.grounds if ground.calculations and ground.proposed_by == "model"]
        inputs = (self.evidence[item] for ground in sums for item in ground.evidence if item in self.evidence)
        for quote in (*support.quotes, *inputs):
            document = self.passages.documents[quote.file]
            block = document.blocks[quote.block]
            setting = (quote.file, self._described(quote.file), setting_of(document, block))
            text = block.text if len(block.text) <= _LONGEST_PARAGRAPH else quote.quote
            excerpts.append(Excerpt(text=text, setting="; ".join(filter(None, setting))))
        excerpts += (
            Excerpt(text=f"{ground.text} ({ground.formula})", setting="worked out by code; its name is unchecked")
            if ground in sums
            else Excerpt(text=ground.text, setting="a finding of this review")
            for ground in support.grounds
        )
        return tuple(dict.fromkeys(excerpts))


def _claim(text: str, kind: ClaimKind, support: Support) -> Claim:
    """It cites what it rests on, and shows the workings of those grounds from which it takes a figure."""
    used: Sequence[Claim] = support.grounds_with_figures_of(text)
    calculations = tuple(dict.fromkeys(step for ground in used for step in ground.calculations))
    cited = [quote.id for quote in support.quotes]
    for ground in support.grounds:
        cited += ground.evidence if kind == "fact" or ground in used else ground.evidence[:_QUOTES_FOR_AN_OPINION]
    operands = tuple(dict.fromkeys(operand for ground in used for operand in ground.operands))
    is_worked_out = calculations or any(operand.basis != "stated" for operand in operands)
    return Claim(
        text=text,
        kind="calculation" if kind == "fact" and is_worked_out else kind,
        evidence=tuple(dict.fromkeys(cited)),
        formula="; ".join(f"{step.name} = {step.formula}" for step in calculations) or None,
        operands=operands,
        calculations=calculations,
        proposed_by="model",
    )


def past_the_judge(
    gated: Sequence[Passed | Refused], models: ModelChoice, phase: str
) -> Procedure[tuple[list[Passed | Refused], Tally]]:
    """What it cites must support a fact, and whatever an opinion, a remedy or a question takes for granted."""
    results = list(gated)
    passed = {at: result for at, result in enumerate(results) if isinstance(result, Passed)}
    judging = yield from judged([one.question for one in passed.values()], models, phase, _MOST_JUDGED)
    for (at, one), ruling in zip(passed.items(), judging.rulings, strict=True):
        results[at] = _refusal(one, ruling) or one
    return results, Tally(fell_back=judging.tally.fell_back)


def _refusal(passed: Passed, ruling: Ruling | None) -> Refused | None:
    if ruling is None:
        return None if passed.is_supported else Refused(reason="not_judged")
    part = f"“{ruling.disputed}”" if ruling.disputed else "all of it"
    if ruling.stance == "contradicted":
        return Refused(reason="contradicted", detail=f"What it cites contradicts {part}.")
    if ruling.stance == "not_stated":
        return Refused(reason="not_supported", detail=f"What it cites does not state {part}.", quotes=passed.quotes)
    return None


def tally_of(results: Sequence[Passed | Refused]) -> Tally:
    reasons = [result.reason for result in results if isinstance(result, Refused)]
    return Tally.of(len(results) - len(reasons), reasons)
