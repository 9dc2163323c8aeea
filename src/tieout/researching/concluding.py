"""From a step's cards to its conclusion: which side is better sourced, by how much, and how sure that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from tieout.evidence.fiscal import whens_in
from tieout.researching.brief import Conclusion, Strength
from tieout.researching.cards import Card
from tieout.researching.plans import Rank, Step
from tieout.researching.weighing import Weighed
from tieout.researching.wording import Wording

_PRIMARY: tuple[Rank, ...] = ("official", "standard", "paper")
_LONG_SENTENCE = 100  # Characters. Two writers do not arrive at the same one by chance.
_LATER_DAYS = 180  # A figure for now supersedes one that is this much older.


@dataclass(frozen=True)
class Scales:
    sources: Mapping[str, Weighed]
    priority: Sequence[Rank]
    say: Wording

    def conclude(self, step: Step, cards: Sequence[Card]) -> Conclusion:
        is_dated = any(when.is_dated for when in whens_in(step.question))
        usable = [card for card in cards if card.stance != "related"]
        related = tuple(card for card in cards if card.stance == "related")
        if figures := [card for card in usable if card.data]:
            found = self._of_figures(
                figures, [card for card in usable if not card.data and card.stance == "opposes"], is_dated
            )
        elif usable:
            found = self._of_sentences(sorted(usable, key=self._standing))
        else:
            return Conclusion(others=related)
        assert found.main
        backers, opponents = self._publishers([found.main, *found.agreeing]), self._publishers(found.opposing)
        if len(backers) == 1 and self.sources[found.main.source].tier == "blog" and self.priority[0] != "blog":
            return Conclusion(others=(*usable, *related), why=self.say("only_a_blog"))
        found = found.model_copy(update={"independent": len(backers), "against": len(opponents)})
        strength, why = self._strength(found)
        return found.model_copy(update={"strength": strength, "why": why, "others": (*found.others, *related)})

    def _of_figures(self, cards: Sequence[Card], corrections: Sequence[Card], is_dated: bool) -> Conclusion:
        def order(card: Card) -> tuple[object, ...]:
            is_a_copy = bool(self.sources[card.source].copy_of)
            return *self._standing(card), is_a_copy, 0 if is_dated else -_time_of(card)

        groups = _by_value(sorted(cards, key=order))
        older = [] if is_dated else [g for g in groups[1:] if self._is_superseded(g[0], groups[0][0])]
        current = [group for group in groups if group not in older]
        first, *rest = sorted(current, key=lambda group: (self._standing(group[0]), -len(self._publishers(group))))
        first.sort(key=lambda card: (self._standing(card), (card.data and card.data.precision) or 0))
        is_split = bool(rest) and self._is_a_match(first, rest[0])
        return Conclusion(
            main=first[0],
            agreeing=tuple(first[1:]),
            opposing=(
                *(card for group in rest for card in group),
                *(c for c in corrections if c.quotes != first[0].quotes),
            ),
            older=tuple(card for group in older for card in group),
            is_split=is_split,
        )

    def _of_sentences(self, cards: Sequence[Card]) -> Conclusion:
        yes, no = ([card for card in cards if card.stance == side] for side in ("supports", "opposes"))
        rest = [card for card in cards if card.stance == "answers"]
        if not yes and rest and not no:
            # A model has read each for whether it contradicts the rest. Rules only know that each is on the subject.
            return Conclusion.model_validate(
                {"main": rest[0], "agreeing" if rest[0].claim.proposed_by == "model" else "others": rest[1:]}
            )
        if not yes and rest:  # With no yes to set them against, denials are set against the best answer.
            is_denied_first = cards.index(no[0]) < cards.index(rest[0])
            yes, rest = ([], rest) if is_denied_first or no[0].claim.proposed_by == "model" else (rest[:1], rest[1:])
        first, second = sorted(
            (yes, no), key=lambda side: (not side, side and self._standing(side[0]), -len(self._publishers(side)))
        )
        is_split = bool(second) and self._is_a_match(first, second)
        return Conclusion(
            main=first[0], agreeing=tuple(first[1:]), opposing=tuple(second), others=tuple(rest), is_split=is_split
        )

    def _standing(self, card: Card) -> tuple[bool, int]:
        """Lower is better."""
        source = self.sources[card.source]
        rank = self.priority.index(source.tier) if source.tier in self.priority else len(self.priority)
        return bool(source.stale), rank

    def _is_superseded(self, card: Card, by: Card) -> bool:
        is_earlier = 0 < _time_of(card) < _time_of(by) - _LATER_DAYS
        return is_earlier or bool(self.sources[card.source].stale and not self.sources[by.source].stale)

    def _is_a_match(self, one: Sequence[Card], other: Sequence[Card]) -> bool:
        """One publisher's two figures are a restatement, not a dispute."""
        mine, theirs = self._publishers(one), self._publishers(other)
        return self._standing(one[0]) == self._standing(other[0]) and len(mine) <= len(theirs) and mine != theirs

    def _publishers(self, cards: Sequence[Card]) -> set[str]:
        """Those that say it independently. The same sentence in two places was written once."""
        found: dict[str, str] = {}
        for card in cards:
            source = self.sources[card.source]
            original = self.sources.get(source.copy_of or "", source)
            words = " ".join(card.quotes[0].quote.casefold().split())
            found.setdefault(
                words if len(words) > _LONG_SENTENCE else card.source, (original.publisher or original.file).casefold()
            )
        return set(found.values())

    def _strength(self, found: Conclusion) -> tuple[Strength, str]:
        assert found.main
        source, say = self.sources[found.main.source], self.say
        is_primary, is_a_figure = source.tier in _PRIMARY, found.main.data is not None
        reasons = [
            say(f"tier_{source.tier}"),
            say("independent_one" if found.independent == 1 else "independent", count=found.independent),
        ]
        reasons += (
            [say("stale_source", day=say.day(source.published))] if source.stale and source.published else []
        ) + [say("split" if found.is_split else "disputed")] * bool(found.opposing)
        others = self._publishers([found.main, *(card for card in found.others if card.stance != "related")])
        reasons += [say("not_compared", count=len(others) - 1)] * (len(others) > 1)
        why = say("semicolon").join(reasons)
        if found.is_split or source.stale or (source.tier in ("other", "blog") and found.independent < 2):
            return "weak", why
        is_backed = is_primary and (found.independent > 1 or (is_a_figure and source.tier != "paper"))
        is_rivalled = any(self._standing(card) <= self._standing(found.main) for card in found.opposing)
        return "strong" if is_backed and not is_rivalled else "moderate", why


def _time_of(card: Card) -> int:
    """In days: the end of its figure's period, else its source's date, else 0."""
    if card.data and card.data.period and card.data.ends:
        return date((card.data.ends - 1) // 12, (card.data.ends - 1) % 12 + 1, 28).toordinal()
    return card.date.toordinal() if card.date else 0


def _by_value(cards: Sequence[Card]) -> list[list[Card]]:
    groups: list[list[Card]] = []
    for card in cards:
        if group := next((g for g in groups if g[0].data and card.data and g[0].data.agrees_with(card.data)), None):
            group.append(card)
        else:
            groups.append([card])
    return groups
