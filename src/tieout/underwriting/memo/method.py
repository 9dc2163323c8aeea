"""What the memo says of how it was made."""

from collections.abc import Iterator

from tieout.evidence.report import Item
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.underwriting.wording import listed

_BY_RULES = (
    "Rules read the room; no language model was used. Each quote was located and each sum recomputed. "
    "The meaning of a quote was confirmed only where a statement restates it."
)
_WITH_A_MODEL = (
    "Rules read the room, and so did {models}. What a model proposed is marked “model”. Code located each quote, "
    "traced each figure and did all the arithmetic; whether a model's statement means what its quotes say was judged "
    "by a model. Its inferences, severities and remedies are opinions. The ruling follows from the findings by rule."
)
_LEFT_OUT = "Debt cover leaves out tax, ramp-up and price changes."


def method(models: ModelChoice | None, tally: Tally) -> Iterator[Item]:
    if models is None:
        yield Item(title="Method", body=f"{_BY_RULES} {_LEFT_OUT}")
        return
    names = listed(dict.fromkeys(models.roles.values()))
    names += f", with {models.fallback} to fall back on" if models.fallback else ""
    yield Item(title="Method", body=f"{_WITH_A_MODEL.format(models=names)} {_LEFT_OUT}")
    reasons = ", ".join(f"{reason.replace('_', ' ')} ({count})" for reason, count in tally.rejected.items())
    counts = f"{tally.kept} passed their checks and {sum(tally.rejected.values())} did not"
    yield Item(title="The model's proposals", body=f"{counts}{f': {reasons}' if reasons else ''}.")


def fallbacks(tally: Tally) -> Iterator[Item]:
    phases: dict[str, list[str]] = {}
    for fallback in tally.fell_back:
        phases.setdefault(fallback.cause, []).append(fallback.phase)
    for cause, names in phases.items():
        body = f"{cause[0].upper()}{cause[1:]}, so some or all of this work was done by rules alone: {listed(names)}."
        yield Item(title="Fell back to rules", body=body)
