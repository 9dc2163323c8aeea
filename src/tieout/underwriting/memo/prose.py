"""The memo's assessment, in a model's prose: drafted, checked, sent back once, and checked again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.runtime.actions import Ask, LlmCall, Procedure
from tieout.tools.gate.sentences import Draft, Passed, Refused, tally_of
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.experts.case import HIGH, MEDIUM
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Concern, Role
from tieout.underwriting.proposals.verifying import Verifier, deal_grounds
from tieout.underwriting.topics import gravity

PHASE = "report"
_MOST_SENTENCES = 16
_RISKS_TO_NAME, _RISKS_SHOWN, _STRENGTHS_SHOWN = 3, 20, 60


class _Sentence(BaseModel, frozen=True):
    paragraph: int = 1
    kind: Literal["fact", "inference"]
    text: str
    uses: tuple[str, ...] = ()


class _Reply(BaseModel, frozen=True):
    sentences: Proposals[_Sentence]


class Assessment(BaseModel, frozen=True):
    paragraphs: tuple[tuple[Claim, ...], ...] = ()
    dropped: int = 0
    tally: Tally


Reviewed = Sequence[tuple[_Sentence, Passed | Refused]]


@dataclass(frozen=True)
class Writer:
    room: Extraction
    role: Role
    minutes: Minutes
    evidence: Sequence[Evidence]
    failed: frozenset[str]  # The texts of claims that did not pass the memo's review, on which nothing may rest.
    models: ModelChoice

    def write(self) -> Procedure[Assessment]:
        draft, tally = yield from self._attempt("write", (), ())
        faults = [(sentence, result) for sentence, result in draft if isinstance(result, Refused)]
        used = {name for sentence, result in draft if isinstance(result, Passed) for name in sentence.uses}
        grave = [name for name, risk in self._risks.items() if risk.severity.reaches(HIGH)][:_RISKS_TO_NAME]
        left_out = [name for name in grave if name not in used]
        if draft and (faults or left_out):
            revised, again = yield from self._attempt("revise", draft, left_out)
            tally += again
            if any(isinstance(result, Passed) for _, result in revised):
                tally += Tally.of(rejected=[result.reason for _, result in faults])
                draft = revised
        paragraphs: dict[int, list[Claim]] = {}
        for sentence, result in draft:
            if isinstance(result, Passed):
                paragraphs.setdefault(sentence.paragraph, []).append(result.claim)
        return Assessment(
            paragraphs=tuple(map(tuple, paragraphs.values())),
            dropped=sum(isinstance(result, Refused) for _, result in draft),
            tally=tally + tally_of([result for _, result in draft]),
        )

    @cached_property
    def _risks(self) -> Mapping[str, Concern]:
        raised = (item.concern.as_shown() for risk in self.minutes.risks for item in risk.raised)
        serious = sorted((concern for concern in raised if concern.severity.reaches(MEDIUM)), key=gravity)
        return {f"r{n}": risk for n, risk in enumerate(serious[:_RISKS_SHOWN], 1) if risk.text not in self.failed}

    def _attempt(self, phase: str, draft: Reviewed, left_out: Sequence[str]) -> Procedure[tuple[Reviewed, Tally]]:
        passed = [s for e in self.minutes.evaluations for s in e.strengths if s.text not in self.failed]
        strengths = {f"s{n}": strength for n, strength in enumerate(passed[:_STRENGTHS_SHOWN], 1)}
        terms, decision = deal_grounds(self.room.ledger), self.minutes.decision
        ruling = Claim(text=f"The ruling is {decision.ruling.replace('_', ' ')}. {decision.basis}", kind="inference")
        request = request_from(
            "tieout.underwriting", "report", "report", follow_ups=3, memo=self.role, ruling=ruling, terms=terms,
            risks=self._risks, strengths=strengths, not_found=[field_specs()[n].label for n in self.room.not_found],
            draft=draft, left_out=left_out, language=self.room.ledger.language,
        )  # fmt: skip
        [outcome] = yield LlmCall(phase, (Ask(request, _Reply),))
        if outcome.failure:
            return (), Tally.without_answers(PHASE, [outcome.failure.message])
        written = outcome.parsed(_Reply).sentences
        sentences = list(dict.fromkeys(filter(None, written)))
        unread = [MALFORMED] * written.count(None) + ["too_many"] * len(sentences[_MOST_SENTENCES:])
        answers = {f"{name}x": risk.disputed_by for name, risk in self._risks.items() if risk.disputed_by}
        grounds = {**terms, **self._risks, **answers, **strengths, "ruling": ruling}
        verifier = Verifier(self.room.ledger_id, self.models, PHASE, grounds, self.evidence, decision.ruling)
        known = {sentence: result for sentence, result in draft if isinstance(result, Passed)}
        new = [sentence for sentence in sentences[:_MOST_SENTENCES] if sentence not in known]
        results, judging = yield from verifier.verified([Draft(text=s.text, kind=s.kind, uses=s.uses) for s in new])
        found = known | dict(zip(new, results, strict=True))
        return [(s, found[s]) for s in sentences[:_MOST_SENTENCES]], judging + Tally.of(rejected=unread)
