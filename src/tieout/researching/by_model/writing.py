"""A language model's answer, inferences and recommendations, written from the findings and held to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.researching.by_model.gate import Drafts
from tieout.researching.by_model.reading import is_a_plain_gap
from tieout.researching.citing import evidence_of
from tieout.researching.report.findings import Findings
from tieout.runtime.actions import Ask, LlmCall, Procedure, called
from tieout.tools.gate.sentences import Draft, Gated, Passed, Refused, Written, past_the_judge, tally_of

_MOST = {"answer": 4, "inferences": 4, "recommendations": 3, "unknowns": 4}
_KINDS = {"answer": "fact", "inferences": "inference", "recommendations": "recommendation"}


class _Reply(BaseModel, frozen=True):
    sufficient: bool = True
    answer: Proposals[Written] = ()
    inferences: Proposals[Written] = ()
    recommendations: Proposals[Written] = ()
    unknowns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Writing:
    answer: Sequence[Claim] = ()
    inferences: Sequence[Claim] = ()
    recommendations: Sequence[Claim] = ()
    unknowns: Sequence[str] = ()
    is_enough: bool = True  # A model may find the evidence too thin.
    tally: Tally = field(default_factory=Tally)


def written(findings: Findings, models: ModelChoice) -> Procedure[Writing]:
    """A reply whose answer fails is sent back once, with the reasons."""
    distinct = {card.claim.text: card for card in reversed(findings.cards)}  # Steps may find the same thing.
    cards = {f"f{number}": card for number, card in enumerate(reversed(distinct.values()), 1)}
    grounds, setting = {name: card.claim for name, card in cards.items()}, findings.setting
    writing, sent_back, faults = Writing(), "", list[str]()
    for is_last in (False, True):
        request = request_from(
            __package__, "write", "report", follow_ups=1 if is_last else 3, findings=findings, cards=cards, most=_MOST,
            language=setting.language, sent_back=sent_back, faults=faults,
        )  # fmt: skip
        [outcome] = yield LlmCall("write", (Ask(request, _Reply),), optional=findings.is_answered)
        if outcome.failure:
            return writing if sent_back else Writing(tally=Tally.without_answers("report", [outcome.failure.message]))
        reply = outcome.parsed(_Reply)
        proposed = [(part, one) for part in _KINDS for one in getattr(reply, part)[: _MOST[part]]]
        drafts = [
            (part, Draft.model_validate({"text": one.text, "uses": one.uses, "kind": _KINDS[part]}))
            for part, one in proposed
            if one
        ]
        gating = Drafts(
            files=setting.files, drafts=tuple(draft for _, draft in drafts), question=setting.plan.question,
            grounds=grounds, evidence=evidence_of(cards.values()),
        )  # fmt: skip
        gated = (yield from called("gate", "gate_findings", gating, Gated)).results
        results, judging = yield from past_the_judge(gated, models, "report")
        by_part = {name: [r for (part, _), r in zip(drafts, results, strict=True) if part == name] for name in _KINDS}
        kept = {part: [r.claim for r in found if isinstance(r, Passed)] for part, found in by_part.items()}
        if not isinstance(next(iter(by_part["answer"]), None), Passed):
            kept["answer"] = []  # What follows a first sentence that failed is no direct answer.
        writing = Writing(
            **kept,
            unknowns=[
                gap
                for gap in reply.unknowns[: _MOST["unknowns"]]
                if is_a_plain_gap(gap, setting.plan.model_dump_json())
            ],
            is_enough=reply.sufficient,
            tally=judging + tally_of(results) + Tally.of(rejected=[MALFORMED] * (len(proposed) - len(drafts))),
        )
        faults = [
            f"Sentence {n} of the answer failed ({r.reason}). {r.detail}"
            for n, r in enumerate(by_part["answer"], 1)
            if isinstance(r, Refused)
        ]
        if not faults:
            break
        sent_back = reply.model_dump_json(exclude_defaults=True)
    return writing
