"""What the memo says of how it was made."""

from collections.abc import Iterator

from tieout.evidence.report import Item
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.underwriting.wording import Words, upper_first

_BY_RULES = (
    "Rules read the room; no language model was used. Each quote was located and each sum recomputed. "
    "The meaning of a quote was confirmed only where a statement restates it."
)
_WITH_A_MODEL = (
    "Rules read the room, and so did {models}. What a model proposed is marked “model”. Code located each quote, "
    "traced each figure and did all the arithmetic; whether a model's statement means what its quotes say was judged "
    "by a model. Its inferences, severities and remedies are opinions. The ruling follows from the findings by rule."
)


def method(words: Words, models: ModelChoice | None, tally: Tally) -> Iterator[Item]:
    if models is None:
        yield Item(title=words("Method"), body=words(_BY_RULES))
        return
    names = words.listed(dict.fromkeys(models.roles.values()))
    if models.fallback:
        names = words("{names}, with {fallback} to fall back on", names=names, fallback=models.fallback)
    yield Item(title=words("Method"), body=words(_WITH_A_MODEL, models=names))
    reasons = ", ".join(f"{reason.replace('_', ' ')} ({count})" for reason, count in tally.rejected.items())
    text = (
        "{kept} passed their checks and {rejected} did not: {reasons}."
        if reasons
        else "{kept} passed their checks and {rejected} did not."
    )
    body = words(text, kept=tally.kept, rejected=sum(tally.rejected.values()), reasons=reasons)
    yield Item(title=words("The model's proposals"), body=body)


def fallbacks(words: Words, tally: Tally) -> Iterator[Item]:
    phases: dict[str, list[str]] = {}
    for fallback in tally.fell_back:
        phases.setdefault(fallback.cause, []).append(fallback.phase)
    for cause, names in phases.items():
        text = "{cause}, so some or all of this work was done by rules alone: {phases}."
        yield Item(
            title=words("Fell back to rules"), body=words(text, cause=upper_first(cause), phases=words.listed(names))
        )
