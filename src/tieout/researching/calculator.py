"""The calculator: one step's arithmetic over the figures that other steps settled on."""

import re
from collections.abc import Mapping

from tieout.evidence import units
from tieout.evidence.claims import Calculation, Claim, Operand
from tieout.researching.brief import PLANNER, Collected, Planned
from tieout.researching.cards import Card, Cards, Quantity, Stored
from tieout.researching.citing import evidence_of
from tieout.researching.concluding import Scales
from tieout.researching.plans import Step
from tieout.researching.wording import Wording
from tieout.runtime.actions import Procedure, ToolCall, call, called
from tieout.runtime.agent import Task
from tieout.tools.arithmetic import Results, Sums


def calculate(task: Task) -> Procedure[Collected]:
    setting = Planned.model_validate(task.inputs[PLANNER]).setting
    assert setting
    step, say = Step.model_validate(task.params), Wording(setting.language)
    inputs: dict[str, Card] = {}
    collected = {name: Collected.model_validate(task.inputs[name]) for name in step.depends_on}
    for name, found in collected.items():
        cards = (yield from called("load", "evidence_store", Cards(load=found.cards), Stored)).cards
        scales = Scales({source.file: source for source in found.sources}, setting.plan.source_priority, say)
        conclusion = scales.conclude(found.step, cards)
        if not conclusion.main or not conclusion.main.data or conclusion.is_split:
            return Collected(step=step, lack="input")
        inputs[name] = conclusion.main
    figures = {name: card.data for name, card in inputs.items() if card.data}
    kinds = {figure.unit for figure in figures.values()}
    if len(kinds & {*units.ISO_CODES}) > 1 or (len(kinds) > 1 and not re.search("[*/]", step.formula or "")):
        return Collected(step=step, lack="units")
    sums = Sums(values={name: figure.value for name, figure in figures.items()}, formulas={step.id: step.formula or ""})
    [outcome] = yield ToolCall("calculate", (call("calculate", sums),))
    if outcome.failure:
        return Collected(step=step, lack="value")
    card = _card(step, outcome.parsed(Results).results[step.id], inputs, figures, say)
    stored = yield from called("store", "evidence_store", Cards(add=(card,)), Stored)
    return Collected(
        step=step,
        cards=tuple(stored.ids.values()),
        sources=tuple(s for found in collected.values() for s in found.sources),
    )


def _card(step: Step, value: float, inputs: Mapping[str, Card], figures: Mapping[str, Quantity], say: Wording) -> Card:
    first, formula = next(iter(figures.values())), step.formula or ""
    kinds = [figure.unit for figure in figures.values()]
    unit: str | None
    if step.unit or ("/" in formula and len(set(kinds)) == 1 and len(kinds) > 1):
        unit, scale, precision = step.unit or "x", 1.0, None
    elif re.search("[*/]", formula):
        unit, scale, precision = next(filter(None, kinds), None), 1.0, None
    else:
        unit, scale = "points" if first.unit == "%" and "-" in formula else first.unit, first.scale
        precision = max(figure.precision or 0 for figure in figures.values()) or None
    data = Quantity(
        value=value, unit=unit, shown=say.amount(value, unit, scale, precision), scale=scale, precision=precision
    )
    quotes = evidence_of(inputs.values())
    operands, calculations = workings(inputs)
    claim = Claim(
        text=say("named_value", name=step.question, value=data.shown) + say("stop"),
        kind="calculation",
        evidence=tuple(quote.id for quote in quotes),
        formula=formula,
        operands=operands,
        calculations=(*calculations, Calculation(name=step.id, formula=formula, value=value)),
    )
    return Card.of(step.id, "answers", claim, quotes, summary=claim.text, data=data)


def workings(inputs: Mapping[str, Card]) -> tuple[tuple[Operand, ...], tuple[Calculation, ...]]:
    """The cards' figures under their steps' ids, each with the working that led to it."""
    operands: list[Operand] = []
    calculations: list[Calculation] = []
    for name, card in inputs.items():
        claim = card.claim
        if not claim.calculations and card.data:
            operands.append(
                Operand(name=name, value=card.data.value, unit=card.data.unit, basis="stated", evidence=claim.evidence)
            )
            continue
        names = {old: f"{name}_{old}" for old in "abc"} | {"result": name}
        operands += (
            operand.model_copy(update={"name": names.get(operand.name, operand.name)}) for operand in claim.operands
        )
        for step in claim.calculations:
            formula = re.sub(r"\b[abc]\b", rf"{name}_\g<0>", step.formula) if step.name == "result" else step.formula
            calculations.append(Calculation(name=names.get(step.name, step.name), formula=formula, value=step.value))
    return tuple(dict.fromkeys(operands)), tuple(dict.fromkeys(calculations))
