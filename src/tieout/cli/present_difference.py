"""The difference between two underwriting runs, as terminal text."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tieout.cli.present import Line
from tieout.underwriting.difference import Change, Difference
from tieout.underwriting.packet import Concern, Conflict, Fact, Question
from tieout.underwriting.wording import Words

Shown = TypeVar("Shown")


def lines(difference: Difference) -> Iterator[Line]:
    before, after = (ruling.replace("_", " ") for ruling in difference.ruling)
    yield f"Ruling: {before} -> {after}" if before != after else f"Ruling: {after}, unchanged", "bold"
    groups = {
        "Files": [f"  {_sign(change)} {change.key}" for change in difference.files],
        "Settings": [f"  ~ {name}" for name in difference.settings],
        "Facts": _listed(difference.facts, _fact),
        "Conflicts": _listed(difference.conflicts, _conflict),
        "Credit": _listed(difference.credit, lambda value: f"{value:,.2f}" if abs(value) < 1000 else f"{value:,.0f}"),
        "Concerns": _listed(difference.concerns, _concern, "\n      -> "),
        "Questions": _listed(difference.questions, _question, "\n      -> ", named=False),
    }
    for title, found in groups.items():
        if found:
            yield ""
            yield title, "bold"
            yield from (line for text in found for line in text.split("\n"))
    if not any(groups.values()):
        yield "Nothing else changed."


def _listed(
    changes: Sequence[Change[Shown]], show: Callable[[Shown], str], arrow: str = " -> ", *, named: bool = True
) -> list[str]:
    def line(change: Change[Shown]) -> str:
        sides = (show(side) for side in (change.before, change.after) if side is not None)
        return f"  {_sign(change)} {f'{change.key}: ' * named}{arrow.join(sides)}"

    return list(map(line, changes))


def _sign(change: Change[Shown]) -> str:
    return "+" if change.before is None else "-" if change.after is None else "~"


def _fact(fact: Fact) -> str:
    notes = filter(None, [fact.period, fact.status, fact.file])
    return Words()("{fact} ({notes})", fact=fact, notes=", ".join(notes))


def _conflict(conflict: Conflict) -> str:
    return " against ".join(Words()("{fact}", fact=fact) for fact in conflict.values)


def _concern(concern: Concern) -> str:
    return f"{concern.severity}{', waived' * bool(concern.waiver)}. {concern.headline}"


def _question(question: Question) -> str:
    return f"{question.priority}. {question.text}"
