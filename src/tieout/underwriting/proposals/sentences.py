"""The gate for a sentence that a model wrote. Code settles its quotes and figures; a judge is left the meaning."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.checker import Checker
from tieout.checking.questions import Excerpt, Question
from tieout.checking.sourcing import faults_in
from tieout.evidence.claims import Claim, ClaimKind
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.clauses import addresses_a_reviewer, is_negated
from tieout.underwriting.cues import folded
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Ruling
from tieout.underwriting.proposals.figures import fault_in
from tieout.underwriting.proposals.naming import misnamed_term
from tieout.underwriting.proposals.passages import Cited, Passages, setting_of
from tieout.underwriting.proposals.selection import InLedger, open_room
from tieout.underwriting.proposals.support import Support

MAX_CHARACTERS = 700
_MOST_SOURCES = 12
_QUOTES_FOR_AN_OPINION = 2  # Of each ground that gives it no figure. The ground's own entry in the memo has the rest.
_LONGEST_PARAGRAPH = 1_200  # Characters. A judge is shown all of one this short, for what its pronouns refer to.
_OPENING_BLOCKS, _OPENING_CHARACTERS = 4, 240
_LINK = re.compile(r"https?:|www\.|\w@\w")
_A_RULING = re.compile(
    r"\b(?:(?:deal|loan|facility|financing|transaction|request|application|investment|borrower)"
    r" (?:is|was|be|should|can|cannot|must|merits|deserves|warrants)|recommend\w*|we|committee|fit for|ready for)"
    r"(?: \w+){0,3}? (?P<verb>approv|declin|reject|defer)"
)
_AS_IT_IS = re.compile(
    r"\b(?:approv|fund)\w* (?:\w+ ){0,2}(?:without conditions|unconditionally)|^(?:none|no \w+) (?:is )?needed"
)
_VERBS = {"approv": "APPROVE", "declin": "DECLINE", "reject": "DECLINE", "defer": "DEFER"}


class Written(BaseModel, frozen=True):
    """A model's sentence, with what it says that the sentence rests on."""

    text: str
    quotes: tuple[Cited, ...] = ()
    uses: tuple[str, ...] = Field(default=(), description="The ids of grounds.")


class Draft(Written, frozen=True):
    kind: Literal["fact", "inference", "recommendation"] = "fact"


class Drafts(InLedger, frozen=True):
    drafts: tuple[Draft, ...]
    grounds: dict[str, Claim] = Field(description="What is established already, by the ids that the model was given.")
    evidence: tuple[Evidence, ...] = Field(description="What the grounds cite, beyond the ledger's.")
    ruling: Ruling | None = Field(default=None, description="The only one that a sentence may voice.")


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


def gate_sentences(library: Library, store: Store, request: Drafts) -> Gated:
    """Pass each sentence whose quotes are in their passages and whose figures all come from what it cites."""
    ledger, _, passages = open_room(library, store, request.ledger)
    evidence = ledger.evidence | {quote.id: quote for quote in request.evidence}
    gate = _Gate(ledger, passages, request.grounds, evidence, request.ruling)
    return Gated(results=tuple(map(gate.check, request.drafts)))


def is_out_of_place(text: str, ruling: Ruling | None) -> bool:
    """Whether it gives a link, an instruction to a reviewer, or any ruling but the one that has been made."""
    words = folded(text)
    if _LINK.search(words) or addresses_a_reviewer(text) or (_AS_IT_IS.search(words) and ruling != "APPROVE"):
        return True
    # It may affirm the ruling that was made, or deny another.
    voiced = ((_VERBS[said["verb"]], is_negated(words, said.start("verb"))) for said in _A_RULING.finditer(words))
    return any((ruling or "").startswith(verb) == is_denied for verb, is_denied in voiced)


@dataclass(frozen=True)
class _Gate:
    ledger: Ledger
    passages: Passages
    grounds: Mapping[str, Claim]
    evidence: Mapping[str, Evidence]
    ruling: Ruling | None

    def check(self, draft: Draft) -> Passed | Refused:
        text = " ".join(draft.text.split())
        if not text or len(text) > MAX_CHARACTERS or max(len(draft.quotes), len(draft.uses)) > _MOST_SOURCES:
            return Refused(
                reason="wrong_length", detail=f"Keep to {MAX_CHARACTERS} characters and {_MOST_SOURCES} quotes."
            )
        if is_out_of_place(text, self.ruling):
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
        model = self.ledger.deal.get("gpu_model")
        if fault := fault_in(text, support, str(model.value) if model else ""):
            return Refused(reason=fault[0], detail=fault[1])
        if detail := misnamed_term(text, support, self.ledger):
            return Refused(reason="value_of_another_field", detail=detail)
        return self._as_the_memo_would(claim, support)

    def _as_the_memo_would(self, claim: Claim, support: Support) -> Passed | Refused:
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
            context=self._parties,
            is_opinion=claim.kind in ("inference", "recommendation"),
        )
        return Passed(claim=claim, quotes=tuple(support.quotes), question=question, is_supported=verdict == "supported")

    @property
    def _parties(self) -> tuple[str, ...]:
        roles = {"operator_name": "operator", "borrower_entity": "borrower", "customer_name": "main customer"}
        deal = self.ledger.deal
        return tuple(f"The {role} is {deal[name].value}." for name, role in roles.items() if name in deal)

    def _described(self, file: str) -> str:
        """With its opening, from which a sentence may take its title, its date or its sender."""
        first = range(min(_OPENING_BLOCKS, len(self.passages.documents[file].blocks)))
        opening = " ".join(line.text for number in first for line in self.passages.lines_at((file, number)))
        return f"{self.ledger.profiles[file].description}, which opens: {opening[:_OPENING_CHARACTERS]}"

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
