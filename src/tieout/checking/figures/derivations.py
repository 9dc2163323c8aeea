"""Growth, margins, shares, sums and differences, recomputed from the figures that a claim names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from tieout.checking.figures.fit import MARGIN, Fit
from tieout.checking.figures.lookup import Lookup
from tieout.checking.figures.operands import base_period, before_and_after, go_together, is_same_item, operands
from tieout.checking.figures.sides import combinations, ratio_sides
from tieout.checking.figures.timing import length_of, month_of_entry
from tieout.checking.formulas import FormulaError, evaluate
from tieout.checking.language.assertions import Assertion
from tieout.evidence.fiscal import When

TOGETHER = re.compile(r"\b(?:together|combined|between|sum of|plus|cumulative\w*)\b|之和|累计", re.I)

_NAMES = "abcdefgh"
_COMPOUND = re.compile(r"\bCAGR\b|compound\w*(?: annual\w*)?|(?:年均)?复合", re.I)
_IN_ALL = re.compile(rf"{TOGETHER.pattern}|\b(?:in all|total\w*|aggregate|collectively)\b|合计|共", re.I)


@dataclass(frozen=True, slots=True)
class Derivation:
    formula: str  # Over a, b, c and so on, in the order of `operands`.
    operands: tuple[Fit, ...]
    is_change: bool = False
    leads: bool = False  # Whether no other operands answer clearly better to the claim's words.

    @property
    def are_losses(self) -> bool:
        return all(fit.entry.sign < 0 for fit in self.operands)

    @property
    def scale(self) -> float:
        return min(fit.entry.figure.scale for fit in self.operands)

    @property
    def value(self) -> float:
        return self._value_of(self._numbers)

    @property
    def uncertainty(self) -> float:
        """How far the rounding of the source's own figures could move the result."""
        halves = (fit.entry.figure.precision / 2 for fit in self.operands)
        edges = ((number - half, number + half) for number, half in zip(self._numbers, halves, strict=True))
        value = self.value
        return max(abs(self._value_of(numbers) - value) for numbers in product(*edges))

    @property
    def shown(self) -> str:
        """The formula with the source's numbers in it, at the scale that the source uses."""
        written = [f"({n / self.scale:,.10g})" if n < 0 else f"{n / self.scale:,.10g}" for n in self._numbers]
        return re.sub(f"[{_NAMES}]", lambda name: written[_NAMES.index(name[0])], self.formula)

    @property
    def _numbers(self) -> list[float]:
        """Losses are negative, unless all the operands are: a loss that doubles has grown."""
        entries = (fit.entry for fit in self.operands)
        return [abs(e.figure.value) * (-1 if e.sign < 0 and not self.are_losses else 1) for e in entries]

    def _value_of(self, numbers: Sequence[float]) -> float:
        return evaluate(self.formula, dict(zip(_NAMES, numbers, strict=False)))


def derivations(lookup: Lookup, assertion: Assertion) -> list[Derivation]:
    """Each way in which the claim's own words say that its figure is computed, with the operands that they name."""
    found: list[Derivation] = []
    for derive in (_changes, _ratios, _combinations, _totals_over_time):
        options = sorted(filter(_computes, derive(lookup, assertion)), key=_score, reverse=True)
        found += (replace(option, leads=_score(option) >= _score(options[0]) - MARGIN) for option in options)
    return found


def _computes(derivation: Derivation) -> bool:
    try:
        return derivation.uncertainty >= 0
    except FormulaError:
        return False


def _score(derivation: Derivation) -> float:
    first = derivation.operands[0].entry.passage
    are_together = all(fit.entry.passage.shares_a_table_with(first) for fit in derivation.operands)
    return sum(fit.score for fit in derivation.operands) / len(derivation.operands) + MARGIN * are_together


def _changes(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    figure = assertion.figure
    if assertion.role != "change":
        return
    if figure.unit in ("points", "bps"):
        yield from _changes_in_a_rate(lookup, assertion)
        return
    words = tuple(word for word in assertion.words if not _COMPOUND.search(lookup.text, word.start, word.end))
    is_relative = figure.kind in ("percent", "multiple")
    for then, now in before_and_after(lookup, replace(assertion, words=words), None if is_relative else figure):
        years = ((month_of_entry(now.entry) or 0) - (month_of_entry(then.entry) or 0)) // 12
        if not is_relative:
            formula = "b - a"
        elif then.entry.sign * now.entry.sign < 0:
            continue  # A move from loss to profit has no rate.
        elif years and _COMPOUND.search(lookup.text):
            formula = f"((b / a) ** (1 / {years}) - 1) * 100"
        else:
            formula = "(b / a - 1) * 100" if figure.kind == "percent" else "b / a - 1"
        yield Derivation(formula, (then, now), is_change=True)


def _changes_in_a_rate(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    in_bps = assertion.figure.unit == "bps"
    rate = replace(assertion, role="level", figure=replace(assertion.figure, unit="%"))
    for pair in before_and_after(lookup, assertion, rate.figure):
        yield Derivation("(b - a) * 100" if in_bps else "b - a", pair, is_change=True)
    for now in _ratios(lookup, rate):
        for then in _ratios(lookup, replace(rate, when=base_period(assertion, now.operands[0].entry))):
            formula = f"(a / b - c / d) * {10000 if in_bps else 100}"
            yield Derivation(formula, now.operands + then.operands, is_change=True)


def _ratios(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    is_ratio = assertion.role == "level" and assertion.figure.unit in ("%", "x", None)
    if is_ratio and (sides := ratio_sides(lookup.inquiry.sentence, assertion)):
        for pair in filter(go_together, product(*(operands(lookup, side, assertion.when) for side in sides))):
            yield Derivation("a / b * 100" if assertion.figure.kind == "percent" else "a / b", pair)


def _combinations(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    for sign, sides in combinations(lookup.inquiry.sentence, assertion):
        most = len(_NAMES) // len(sides) + 1
        candidates = (operands(lookup, side, assertion.when, assertion.figure)[:most] for side in sides)
        for chosen in filter(go_together, product(*candidates)):
            yield Derivation(f" {sign} ".join(_NAMES[: len(sides)]), chosen, is_change=assertion.role == "change")


def _totals_over_time(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    """A year as the sum of its quarters, and several years together."""
    if assertion.role != "level" or assertion.figure.kind == "percent":
        return
    years = sorted({when.year for when in lookup.inquiry.sentence.whens if when.year and not when.closes})
    when, months = assertion.when, length_of(assertion.when) or 0
    if len(years) == 2 and years[1] - years[0] < len(_NAMES) and _IN_ALL.search(lookup.text):
        periods = [When(year=year) for year in range(years[0], years[1] + 1)]
    elif when and 3 < months <= 12 and not when.at_close and not when.day:
        last = when.closes or 12
        periods = [replace(when, months=3, closes=closes) for closes in range(last - months + 3, last + 1, 3)]
    else:
        return
    chosen = (operands(lookup, assertion.words, period, assertion.figure)[:1] for period in periods)
    for parts in product(*chosen):
        if length_of(parts[0].entry.when) and all(is_same_item(part.entry, parts[0].entry) for part in parts[1:]):
            yield Derivation(" + ".join(_NAMES[: len(parts)]), parts)
