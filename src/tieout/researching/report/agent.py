"""The reporter: conclude each step, answer, check what is new against its citations, and lay out the report."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.report import Report
from tieout.models.proposals import Tally
from tieout.researching.brief import PLANNER, Collected, Planned
from tieout.researching.by_model.writing import Writing, written
from tieout.researching.cards import Card, Cards, Stored
from tieout.researching.citing import evidence_of, passing
from tieout.researching.concluding import Scales
from tieout.researching.intake import Clarification, Option
from tieout.researching.report.answering import direct_answer, inferences, recommendations
from tieout.researching.report.findings import Finding, Findings
from tieout.researching.report.layout import Said, laid_out, table_of
from tieout.researching.report.unknowns import unknowns
from tieout.researching.result import Agreement, Answer, Outcome
from tieout.researching.weighing import Weighed
from tieout.researching.wording import Wording
from tieout.runtime.actions import Procedure, Reflection, called
from tieout.runtime.agent import Task
from tieout.tools.browsing import Page

GATE = 80


class Reported(BaseModel, frozen=True):
    outcome: Outcome
    report: Report | None = None
    clarification: Clarification | None = None
    pages: tuple[Page, ...] = ()
    unsettled: tuple[str, ...] = ()
    steps: int = 1
    tally: Tally = Tally()


def report(task: Task) -> Procedure[Reported]:
    planned = Planned.model_validate(task.inputs[PLANNER])
    findings = yield from _gathered(planned, task)
    say, steps = findings.say, findings.steps
    if companies := next((finding.collected.companies for finding in steps if finding.collected.companies), None):
        options = tuple(
            Option(intent=planned.intake.intent, question=f"{name}: {planned.question}") for name in companies
        )
        outcome = Outcome(status="needs_clarification", sources=tuple(findings.sources.values()))
        return Reported(outcome=outcome, clarification=Clarification(question=say("ask_company"), options=options))
    figure = findings.needed[0].figure if len(findings.needed) == 1 else None
    may_write = not figure and any(finding.conclusion.main for finding in findings.needed)
    writing = (yield from written(findings, task.models)) if task.models and may_write else Writing()
    said = yield from _said(findings, writing, planned)
    cited = {item for claim in said.claims for item in claim.evidence}
    data = figure.data if figure and said.is_answered else None
    tally = sum((finding.collected.tally for finding in steps), planned.tally + writing.tally)
    outcome = Outcome(
        status="answered" if said.is_answered else "insufficient_evidence",
        answer=data
        and Answer(
            value=int(data.value) if data.value.is_integer() else round(data.value, 6),
            unit=data.unit,
            period=data.period,
        ),
        claims=tuple(said.claims),
        direct=len(said.answer),
        table=table_of(findings),
        unknowns=tuple(said.unknowns),
        agreement=tuple(_agreement(findings)),
        cards=tuple(findings.cards),
        searches=tuple(search for finding in steps for search in finding.collected.searches),
        sources=tuple(findings.sources.values()),
        evidence=tuple(quote for quote in evidence_of(findings.cards) if quote.id in cited),
    )
    return Reported(
        outcome=outcome,
        report=laid_out(findings, said, outcome, planned, task.models, tally),
        pages=tuple({page.source.file: page for finding in steps for page in finding.collected.pages}.values()),
        unsettled=tuple(
            f"{one.step.id} is not settled"
            for one in findings.needed
            if not one.conclusion.main or one.conclusion.is_split
        ),
        steps=len(findings.needed),
        tally=tally,
    )


def reflect(result: Reported) -> Reflection:
    """The share of the question's parts that were settled."""
    score = 100 * (1 - len(result.unsettled) / result.steps) if result.report else 0
    return Reflection(score=round(score, 1), gate=GATE, gaps=result.unsettled)


def _gathered(planned: Planned, task: Task) -> Procedure[Findings]:
    setting = planned.setting
    assert setting
    collected = {step.id: Collected.model_validate(task.inputs[step.id]) for step in setting.plan.steps}
    wanted = Cards(load=tuple(key for found in collected.values() for key in found.cards))
    cards: Sequence[Card] = (yield from called("load", "evidence_store", wanted, Stored)).cards
    sources = {source.file: Weighed(**dict(source)) for source in planned.sources}
    cited = {card.source for card in cards}
    # A source that is a namesake to one step, and the subject of another, was used.
    weighed = sorted(
        (s for found in collected.values() for s in found.sources),
        key=lambda s: (bool(s.set_aside) != (s.file in cited), bool(s.copy_of)),
    )
    sources |= {source.file: source for source in weighed}
    steps = []
    for found in collected.values():
        step = found.step
        scales = Scales(
            {source.file: source for source in found.sources}, setting.plan.source_priority, Wording(setting.language)
        )
        steps.append(Finding(step, found, scales.conclude(step, [card for card in cards if card.step == step.id])))
    return Findings(setting, tuple(steps), sources)


def _said(findings: Findings, writing: Writing, planned: Planned) -> Procedure[Said]:
    """The collectors have checked their cards. All else is checked here, and left out if it fails."""
    answer = list(writing.answer) or (direct_answer(findings) if findings.is_answered else [])
    answer = answer if writing.is_enough else []
    inferred = [*writing.inferences, *inferences(findings)]
    advised = [*recommendations(findings, planned.intake.expert_review), *writing.recommendations]
    known = [card.claim for finding in findings.steps if not finding.step.formula for card in finding.cards]
    new = [
        claim
        for claim in dict.fromkeys([*answer, *(c.claim for c in findings.cards), *inferred, *advised])
        if claim not in known
    ]
    passes = yield from passing(new, findings.cards, findings.setting, findings.sources.values())
    failed = {claim for claim, is_sound in zip(new, passes, strict=True) if not is_sound}

    def sound(claims: Sequence[Claim]) -> list[Claim]:
        return [claim for claim in claims if claim not in failed]

    say = findings.say
    is_answered = bool(sound(answer))
    gaps = [*unknowns(findings, writing.unknowns, is_answered), *[say("removed", count=len(failed))] * bool(failed)]
    if not is_answered and not gaps:
        gaps.append(say("gap_related"))
    return Said(
        is_answered=is_answered,
        answer=sound(answer) or [Claim(text=say("not_established"), kind="inference")],
        facts=sound([card.claim for card in findings.cards if not _is_prefaced(card.claim, answer)]),
        inferences=sound(inferred),
        recommendations=sound(advised),
        unknowns=list(dict.fromkeys(gaps)),
    )


def _is_prefaced(claim: Claim, answer: Sequence[Claim]) -> bool:
    """Whether the answer is this fact with some words before it."""
    return any(one.kind == "fact" and one != claim and one.text.endswith(claim.text) for one in answer)


def _agreement(findings: Findings) -> Iterator[Agreement]:
    for finding in findings.steps:
        found = finding.conclusion
        if found.main and found.strength and not finding.step.formula:
            yield Agreement(
                step=finding.step.id,
                question=finding.step.question,
                **found.model_dump(include={"strength", "why", "independent", "against", "is_split"}),
                evidence_for=tuple(quote.id for quote in evidence_of([found.main, *found.agreeing])),
                evidence_against=tuple(quote.id for quote in evidence_of(found.opposing)),
            )
