"""A result's claims, and the step, rule or call that made each."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, JsonValue

from tieout.evidence.trees import objects_in
from tieout.runtime.actions import LlmCall, ToolCall
from tieout.runtime.journal import Journal
from tieout.runtime.records import Step

_Entry = dict[str, Any]
_WORD = re.compile(r"[a-z\d]+|[^\W\x00-\x7f]")
_CHECKING = ("check_claims", "check_pairs")


class RatedClaim(BaseModel, frozen=True):
    id: str
    text: str
    entry: _Entry = Field(default={}, exclude=True)


class Link(BaseModel, frozen=True):
    node: str
    step: str
    action: str
    name: str

    @classmethod
    def to(cls, step: Step) -> "Link":
        return cls(node=step.node, step=step.label, action=step.action, name=step.name)


class Provenance(BaseModel, frozen=True):
    made_by: str = Field(description="The rule, tool, agent or model.")
    made_in: Link
    passed_through: tuple[Link, ...] = Field(description="The tools and models that were then given it.")


def claims_of(journal: Journal) -> list[RatedClaim]:
    """A check's claims keep their ids. The others are numbered: sentences as the report has them, and then terms."""
    plan = journal.state.plan
    last = journal.output(plan.nodes[-1].id)
    if plan.workflow == "review":
        verdicts = (entry for entry in objects_in(last) if "verdict" in entry)
        return [RatedClaim(id=str(v["id"]), text=f"{v['verdict']}: {v['statement']}", entry=v) for v in verdicts]
    outputs = [last]
    if plan.workflow == "underwriting":
        outputs += (journal.output(node) for node in ("committee", "questions", "extraction"))
    found, labels = dict[str, _Entry](), dict[int, str]()
    for entry in objects_in(outputs):
        labels |= _labels_in(entry)
        if "proposed_by" in entry:
            found.setdefault(_text_of(entry), entry)
    ordered = sorted(found.items(), key=lambda item: "field" in item[1])
    return [
        RatedClaim(id=f"c{n}", text=f"{labels.get(id(entry), '')}{text}", entry=entry)
        for n, (text, entry) in enumerate(ordered, 1)
    ]


def provenance_of(journal: Journal, claim: RatedClaim) -> Provenance:
    ended = sorted(journal.steps(void=False), key=lambda step: step.started_at.timestamp() + step.seconds)
    taken = [step for step in ended if not step.error]
    return _of_a_verdict(taken, claim.entry) if "verdict" in claim.entry else _of_a_claim(taken, claim)


def _of_a_verdict(taken: Sequence[Step], entry: _Entry) -> Provenance:
    checker = next(step for step in taken if step.name in _CHECKING)
    judges = [step for step in taken if step.action == LlmCall.kind]
    if "model" in entry["methods"] and judges:
        asked = [step for step in judges if " ".join(entry["statement"].split()) in _field(step.input, "prompt")]
        judge = _nearest(asked or judges, entry["statement"], "input")
        return Provenance(made_by=judge.name, made_in=Link.to(judge), passed_through=())
    made_by = f"{checker.name}.{'+'.join(entry['methods']) or 'no_match'}"
    return Provenance(made_by=made_by, made_in=Link.to(checker), passed_through=())


def _of_a_claim(taken: Sequence[Step], claim: RatedClaim) -> Provenance:
    first = next(step for step in taken if _holds(step.output, _text_of(claim.entry)))
    if first.node == taken[-1].node and claim.entry["proposed_by"] == "rule":  # The report may only have set it out.
        first, entry = next(_grounds(taken[: taken.index(first)], claim.entry), (first, claim.entry))
        claim = claim.model_copy(update={"entry": entry})
    claim = claim.model_copy(update={"text": _text_of(claim.entry)})
    proposals = [
        step
        for step in taken[: taken.index(first)]
        if step.action == LlmCall.kind and step.node == first.node and _field(step.input, "role") != "judge"
    ]
    if claim.entry["proposed_by"] == "model" and proposals:
        first = _nearest(proposals, claim.text, "output")
        made_by = first.name
    elif "field" in claim.entry:
        made_by = f"{first.name}.{claim.entry['field']}"
    else:
        rules = first.output.get("rules") if isinstance(first.output, dict) else None
        rule = rules.get(claim.text) if isinstance(rules, dict) else None
        made_by = str(rule or (first.name if first.action == ToolCall.kind else first.actor))
    later = (
        step
        for step in taken[taken.index(first) + 1 :]
        if (step.action == ToolCall.kind and _holds(step.input, claim.text))
        or (step.action == LlmCall.kind and claim.text in _field(step.input, "prompt"))
    )
    return Provenance(made_by=made_by, made_in=Link.to(first), passed_through=tuple(map(Link.to, later)))


def _grounds(earlier: Sequence[Step], entry: _Entry) -> Iterator[tuple[Step, _Entry]]:
    """The claims and facts that have the same result, or else the same quotes, with the steps that made them."""
    result = entry.get("calculations", [])[-1:]
    for step in earlier:
        for other in objects_in(step.output):
            is_the_same = (
                other.get("calculations", [])[-1:] == result if result else other.get("evidence") == entry["evidence"]
            )
            if "proposed_by" in other and is_the_same and (result or entry["evidence"]):
                yield step, other
    yield from ((step, entry) for step in earlier if result and step.name == "model_credit")


def _labels_in(part: _Entry) -> dict[int, str]:
    """A table's cell says little without its row and column."""
    return {
        id(cell): f"{row[0] if isinstance(row[0], str) else row[0]['text']}, {column}: ".replace(", : ", ": ")
        for row in part.get("rows", ())
        for column, cell in zip(part["columns"][1:], row[1:], strict=False)
        if isinstance(cell, dict)
    }


def _nearest(calls: Sequence[Step], text: str, side: str) -> Step:
    """By words, since the gate may have filled in a figure. Of equals, the latest."""
    words = set(_WORD.findall(text.lower()))
    return max(reversed(calls), key=lambda step: len(words & set(_WORD.findall(str(getattr(step, side)).lower()))))


def _holds(value: JsonValue, text: str) -> bool:
    return any(_text_of(entry) == text for entry in objects_in(value))


def _text_of(entry: _Entry) -> str:
    if "field" in entry and "file" in entry:
        amount = f"{entry['value']} {entry.get('unit') or ''}".rstrip()
        return f"{entry['field']} = {amount} ({entry['file']})"
    return str(entry.get("text", ""))


def _field(value: JsonValue, name: str) -> str:
    return str(value.get(name)) if isinstance(value, dict) else ""
