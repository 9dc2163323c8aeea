"""Holding what is to be reported against the stored sources, by `citation_check`."""

from collections.abc import Iterable, Sequence

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.researching.brief import Setting
from tieout.researching.cards import Card
from tieout.researching.weighing import Weighed
from tieout.runtime.actions import Procedure, called
from tieout.tools.review import CitedClaims, Reviews


def checked(cards: Sequence[Card], setting: Setting, sources: Iterable[Weighed]) -> Procedure[list[Card]]:
    """The cards that pass."""
    passes = yield from passing([card.claim for card in cards], cards, setting, sources)
    return [card for card, is_sound in zip(cards, passes, strict=True) if is_sound]


def passing(
    claims: Sequence[Claim], cards: Sequence[Card], setting: Setting, sources: Iterable[Weighed]
) -> Procedure[list[bool]]:
    """For each claim, whether its quotes stand where it says, its figures are theirs, and its sums recompute."""
    if not claims:
        return []
    names = "\n".join(names_in(cards, setting, sources))
    request = CitedClaims(collection=setting.files, claims=tuple(claims), evidence=evidence_of(cards), names=names)
    return [not review.faults for review in (yield from called("check", "citation_check", request, Reviews)).reviews]


def names_in(cards: Iterable[Card], setting: Setting, sources: Iterable[Weighed]) -> tuple[str, ...]:
    names = [setting.plan.question, *(f"{step.question} {step.measure} {step.column}" for step in setting.plan.steps)]
    names += (f"{source.file} {source.publisher}" for source in sources)
    return tuple(dict.fromkeys([*names, *(name for card in cards for name in card.labels)]))


def evidence_of(cards: Iterable[Card]) -> tuple[Evidence, ...]:
    return tuple({quote.id: quote for card in cards for quote in card.quotes}.values())
