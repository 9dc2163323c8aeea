"""Growth, margins, shares, sums and differences, recomputed from the figures that a claim names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from tieout.checking.amounts import in_units_of
from tieout.checking.assertions import Assertion
from tieout.checking.entries import Entry, with_implied_metric
from tieout.checking.fit import MARGIN, Fit
from tieout.checking.formulas import FormulaError, evaluate
from tieout.checking.lookup import Lookup, in_period, leading
from tieout.checking.timing import earlier, is_dated, length_of, month_of_entry
from tieout.checking.words import Word, lexicon, metric_word
from tieout.evidence.fiscal import When
from tieout.evidence.numbers import Figure

Words = tuple[Word, ...]

_MOST_CANDIDATES = 5  # For one operand. The more that are tried, the likelier some pair fits by chance.
_COMPOUND = re.compile(r"\bCAGR\b|compound\w*(?: annual\w*)?|(?:年均)?复合", re.I)
_SHARE_OF = re.compile(r"as a (?:percentage|percent|share|proportion|fraction|%) of|\bshare of\b|占")
_CHINESE_SHARE = re.compile(r"(?:贡献了?|相当于|为)(.+)的$")
_RATIO_OF = re.compile(r"[ -]to[ -]|/|\btimes\b|\bcover(?:ed|s)?\b")
_MINUS = re.compile(
    r"\b(?:exceed\w*|outstripp?\w*|outweigh\w*|surpass\w*|topp\w+|less|minus|net of|excluding|than|above|below|short of)\b|减去|扣除|[比较]|[高低多少]于"
)
_AFTER = re.compile(r"\bafter\b(?: (?:deducting|subtracting|paying for))?", re.I)
_PLUS = re.compile(r",? (?:and|plus|together with|along with) |, |[和与及、加]")
_GAP = re.compile(r"\b(?:difference|gap) between\b|之差|相差")
_SUMS = re.compile(
    r"\b(?:together|combined|between|sum|plus|in total|in all|total\w*|aggregate|collectively|cumulative\w*)\b|合计|共|之和|累计",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Derivation:
    formula: str  # Over a, b, c and so on, in the order of `operands`.
    operands: tuple[Fit, ...]
    is_change: bool = False
    leads: bool = False  # Whether no other operands answer clearly better to the claim's words.

    def value(self, nudges: Sequence[int] = ()) -> float:
        """`nudges` move each operand to the edge of its own rounding."""
        values = [
            _value(fit.entry, self.operands) + nudge * fit.entry.figure.precision / 2
            for fit, nudge in zip(self.operands, nudges or [0] * len(self.operands), strict=True)
        ]
        return evaluate(self.formula, dict(zip("abcdefgh", values, strict=False)))

    @property
    def uncertainty(self) -> float:
        """How far the rounding of the source's own figures could move the result."""
        return max(abs(self.value(nudges) - self.value()) for nudges in product((-1, 1), repeat=len(self.operands)))

    @property
    def shown(self) -> str:
        """The formula with the source's numbers in it, at the scale that the source uses."""
        scale = min(fit.entry.figure.scale for fit in self.operands)
        numbers = [f"{_value(fit.entry, self.operands) / scale:,.10g}" for fit in self.operands]
        return re.sub(
            r"[a-h]", lambda name: re.sub(r"^-.*", r"(\g<0>)", numbers["abcdefgh".index(name[0])]), self.formula
        )


def _value(entry: Entry, operands: Sequence[Fit]) -> float:
    """Losses are negative, unless all the operands are: a loss that doubles has grown."""
    is_loss = entry.sign < 0 and not all(fit.entry.sign < 0 for fit in operands)
    return -abs(entry.figure.value) if is_loss else abs(entry.figure.value)


def derivations(lookup: Lookup, assertion: Assertion) -> list[Derivation]:
    """Each way in which the claim's own words say that its figure is computed, with the operands that they name."""
    found: list[Derivation] = []
    for derive in (_changes, _ratios, _combinations, _totals_over_time):
        options = [option for option in derive(lookup, assertion) if _computes(option)]
        best = max((_score(option) for option in options), default=0)
        found += (
            replace(option, leads=_score(option) >= best - MARGIN)
            for option in sorted(options, key=_score, reverse=True)
        )
    return found


def is_combined(text: str) -> bool:
    """Whether the words say that a figure is of several things together."""
    return bool(re.search(r"\b(?:together|combined|between|sum of|plus|cumulative\w*)\b|之和|累计", text, re.I))


def _computes(derivation: Derivation) -> bool:
    try:
        return derivation.uncertainty >= 0
    except FormulaError:
        return False


def _score(derivation: Derivation) -> float:
    tables = {
        (fit.entry.passage.source, fit.entry.passage.block.table) for fit in derivation.operands if fit.entry.is_cell
    }
    are_together = len(tables) == 1 and all(fit.entry.is_cell for fit in derivation.operands)
    return sum(fit.score for fit in derivation.operands) / len(derivation.operands) + MARGIN * are_together


def operands(lookup: Lookup, words: Sequence[Word], when: When | None, like: Figure | None = None) -> list[Fit]:
    """The figures that the words best name, one of each value. `like` says what kind is wanted, if not an amount."""

    is_per_share = any(word.term in ("per share", "@eps") for word in words)

    def wanted(entry: Entry) -> bool:
        is_kind = in_units_of(entry.figure, like) if like else entry.figure.kind in ("money", "number", "power")
        return (
            bool(is_kind)
            and entry.role == "level"
            and not entry.doubt
            and not entry.is_forecast
            and (not entry.is_per_share or is_per_share)
        )

    by_value: dict[tuple[float, int | None], Fit] = {}
    found = leading(in_period(lookup.fits(words), when, wanted), 2 * MARGIN)
    for fit in sorted(found, key=lambda fit: not fit.entry.is_cell):  # A table's figures are the less rounded.
        by_value.setdefault((abs(fit.entry.figure.value), length_of(fit.entry.when)), fit)
    return list(by_value.values())[:_MOST_CANDIDATES]


def before_and_after(lookup: Lookup, assertion: Assertion, like: Figure | None) -> Iterator[tuple[Fit, Fit]]:
    """One line item in the claim's period, and in the period that it is compared with."""
    words = [word for word in assertion.words if not _COMPOUND.search(lookup.text, word.start, word.end)]
    everything = lookup.fits(words)
    for now in operands(lookup, words, assertion.when, like):
        when, since = assertion.when if is_dated(assertion.when) else now.entry.when, assertion.since
        steps = [since.back] if since and not is_dated(since) else [12]
        if not since and length_of(now.entry.when) is None and (months := length_of(when)):
            steps = [months]  # A balance that moved during a quarter is compared with the quarter's start.
        base = since if is_dated(since) else earlier(when, steps[0])
        alike = in_period(everything, base, lambda entry, now=now: _is_same_item(entry, now.entry))  # type: ignore[misc]
        same_row = [fit for fit in alike if fit.entry.passage == now.entry.passage]
        if not same_row and not since and not now.entry.is_base:  # As in "86%, up from 80%".
            same_row = [
                f
                for f in everything
                if f.entry.is_base and f.entry.passage == now.entry.passage and _is_same_item(f.entry, now.entry)
            ]
        if then := next(iter(same_row or [fit for fit in leading(alike) if fit.score >= now.score - 2 * MARGIN]), None):
            yield then, now


def _is_same_item(entry: Entry, other: Entry) -> bool:
    if (
        month_of_entry(entry) == month_of_entry(other) is not None
        or entry is other
        or entry.role != "level"
        or entry.doubt
        or not in_units_of(entry.figure, other.figure)
    ):
        return False
    lengths = {length_of(entry.when), length_of(other.when)} - {None}
    alike = _terms(entry.own) == _terms(other.own) and (not entry.is_cell or _terms(entry.frame) == _terms(other.frame))
    return len(lengths) < 2 and alike and entry.passage.source is other.passage.source


def _terms(words: Sequence[Word]) -> set[str]:
    return {word.term for word in words if word.kind in ("metric", "name", "plain", "han", "qualifier")}


def _changes(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    figure = assertion.figure
    if assertion.role != "change":
        return
    if figure.unit in ("points", "bps"):
        times = " * 100" if figure.unit == "bps" else ""
        for then, now in before_and_after(lookup, assertion, replace(figure, unit="%")):
            yield Derivation(f"(b - a){times}" if times else "b - a", (then, now), is_change=True)
        for now_ratio in _ratios(lookup, replace(assertion, role="level", figure=replace(figure, unit="%"))):
            base = (
                assertion.since
                if is_dated(assertion.since)
                else earlier(assertion.when or now_ratio.operands[0].entry.when, 12)
            )
            for then_ratio in _ratios(
                lookup, replace(assertion, role="level", when=base, figure=replace(figure, unit="%"))
            ):
                yield Derivation(
                    f"(a / b - c / d) * 100{times}", now_ratio.operands + then_ratio.operands, is_change=True
                )
        return
    for then, now in before_and_after(lookup, assertion, None if figure.kind in ("percent", "multiple") else figure):
        years = ((month_of_entry(now.entry) or 0) - (month_of_entry(then.entry) or 0)) // 12
        if figure.kind not in ("percent", "multiple"):
            yield Derivation("b - a", (then, now), is_change=True)
        elif then.entry.sign * now.entry.sign < 0:
            continue  # A move from loss to profit has no rate.
        elif _COMPOUND.search(lookup.text) and years:
            yield Derivation(f"((b / a) ** (1 / {years}) - 1) * 100", (then, now), is_change=True)
        else:
            yield Derivation(
                "(b / a - 1) * 100" if figure.kind == "percent" else "b / a - 1", (then, now), is_change=True
            )


def _ratios(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    figure = assertion.figure
    if assertion.role != "level" or (figure.kind == "percent" and figure.unit != "%"):
        return
    if sides := _named_ratio(with_implied_metric(assertion.words)) or _spelt_ratio(lookup.text, assertion):
        top, bottom = (operands(lookup, side, assertion.when) for side in sides)
        for pair in product(top, bottom):
            if _go_together(pair):
                yield Derivation("a / b * 100" if figure.kind == "percent" else "a / b", pair)


def _named_ratio(words: Words) -> tuple[Words, Words] | None:
    for word in words:
        if names := lexicon().ratios.get(word.term.removeprefix("@")):
            rest = tuple(other for other in words if other is not word)
            # An adjusted margin is adjusted profit over plain revenue.
            return (*rest, metric_word(names[0])), (
                *(w for w in rest if w.kind in ("name", "plain", "han")),
                metric_word(names[1]),
            )
    for profit, margin in pairwise(words):
        if profit.kind == "metric" and margin.term == "margin":
            rest = tuple(word for word in words if word not in (profit, margin))
            return (*rest, profit), (*(w for w in rest if w.kind in ("name", "plain", "han")), metric_word("revenue"))
    return None


def _spelt_ratio(text: str, assertion: Assertion) -> tuple[Words, Words] | None:
    figure, words = assertion.figure, assertion.words
    start, end = assertion.clause
    if figure.kind == "percent" and re.match(r" (?:share )?of\b", text[figure.end :]):
        came = re.compile(r"\b(?:came|comes?|was|were|is|went|from|as|into|on)\b|$").search(text, figure.end, end)
        span = figure.end, came.start() if came else end
    elif figure.kind == "percent" and (found := _SHARE_OF.search(text, start, figure.start)):
        span = found.end(), figure.start
    elif figure.kind == "multiple" and any(word.start >= figure.end and word.kind == "metric" for word in words):
        span = figure.end, end
    elif figure.kind in ("multiple", "number") and (found := _RATIO_OF.search(text, start, figure.start)):
        span = found.end(), figure.start
    elif figure.kind == "percent" and (found := _CHINESE_SHARE.search(text, start, figure.start)):
        span = found.span(1)
    else:
        return None
    bottom = tuple(word for word in words if span[0] <= word.start < span[1])
    top = tuple(word for word in words if word not in bottom and not (word.term == "share" and word.kind == "plain"))
    if re.match(
        r" of (?:its|their|that|the (?:segment|division|unit|region)['’]s|segment|division)\b", text[span[0] :]
    ):
        bottom = (*bottom, *(word for word in top if word.kind == "name"))
    # In "Footwear was 60% of revenue", what Footwear has is revenue too.
    return _sharing(top, bottom, hints=True), _sharing(bottom, top)


def _sharing(words: Words, other: Words, *, hints: bool = False) -> Words:
    if any(word.kind == "metric" for word in words):
        return words
    shared = [
        word._replace(kind="implied") if word.kind != "metric" or hints else word
        for word in other
        if word.kind == "metric" or (hints and word.kind in ("name", "plain", "han"))
    ]
    return (*words, *shared)


def _go_together(fits: Sequence[Fit]) -> bool:
    """Whether they are different figures, of one period and currency."""
    entries = [fit.entry for fit in fits]
    return (
        len({(_terms(entry.own), _terms(entry.frame)).__repr__() for entry in entries})
        == len({abs(e.figure.value) for e in entries})
        == len(entries)
        and len({month_of_entry(entry) for entry in entries} - {None}) < 2
        and len({length_of(entry.when) for entry in entries} - {None}) < 2
        and all(in_units_of(entry.figure, entries[0].figure) for entry in entries)
    )


def _combinations(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    figure, text = assertion.figure, lookup.text
    start, end = assertion.clause
    for formula, sides in _ways_to_combine(text, start, end, assertion):
        filled = [side for side in sides if _terms(side)]
        if len(filled) != len(sides) or len(sides) > 4:
            continue
        shared = [_sharing(side, assertion.words) for side in sides]
        for chosen in product(
            *(operands(lookup, side, assertion.when, figure)[: 8 // len(sides) + 1] for side in shared)
        ):
            if _go_together(chosen):
                yield Derivation(formula, chosen, is_change=formula == "a - b" and assertion.role == "change")


def _ways_to_combine(text: str, start: int, end: int, assertion: Assertion) -> Iterator[tuple[str, list[Words]]]:
    words = assertion.words

    def outside_words(pattern: re.Pattern[str]) -> list[int]:
        found = (match.start() for match in pattern.finditer(text, start, end))
        return [at for at in found if not any(w.kind == "metric" and w.start < at < w.end for w in words)]

    def parted(cuts: Sequence[int]) -> list[Words]:
        edges = [-1, *cuts, len(text)]
        return [
            tuple(w for w in words if left <= w.start < right and w.kind != "verb") for left, right in pairwise(edges)
        ]

    for at in outside_words(_MINUS):
        yield "a - b", [tuple(w for w in side if w.start != at or w.kind == "han") for side in parted([at])]
    for at in outside_words(_AFTER):
        comma = text.find(", ", at, assertion.figure.start)
        opens = at == start and comma > 0
        comma = text.rfind(", ", at, assertion.figure.start)
        yield "a - b", parted([comma])[::-1] if opens else parted([at])
    cuts = [at for at in outside_words(_PLUS) if _terms(parted([at])[0]) and _terms(parted([at])[1])]
    if _GAP.search(text, start, end):
        yield from (("a - b", parted([at])) for at in cuts)
    elif assertion.role == "level":
        yield from (("a + b", parted([at])) for at in cuts)
        if len(cuts) > 1:
            yield " + ".join("abcdefgh"[: len(cuts) + 1]), parted(cuts)
    if assertion.role == "level":
        for word in words:
            if names := lexicon().differences.get(word.term.removeprefix("@")):
                rest = tuple(other for other in words if other is not word and other.kind != "implied")
                yield "a - b", [(*rest, metric_word(name)) for name in names]


def _totals_over_time(lookup: Lookup, assertion: Assertion) -> Iterator[Derivation]:
    """A year as the sum of its quarters, and several years together."""
    if assertion.role != "level" or assertion.figure.kind == "percent":
        return
    years = sorted({when.year for when in lookup.whens if when.year and not when.closes})
    when = assertion.when
    if len(years) == 2 and years[1] - years[0] < 8 and _SUMS.search(lookup.text):
        periods = [When(year=year) for year in range(years[0], years[1] + 1)]
    elif when and not when.at_close and (months := length_of(when) or 0) > 3 and not when.day:
        last = when.closes or 12
        periods = [replace(when, months=3, closes=closes) for closes in range(last - months + 3, last + 1, 3)]
    else:
        return
    chosen = [next(iter(operands(lookup, assertion.words, period, assertion.figure)), None) for period in periods]
    found = tuple(fit for fit in chosen if fit and length_of(fit.entry.when))
    if len(found) == len(periods) and all(_is_same_item(fit.entry, found[0].entry) for fit in found[1:]):
        yield Derivation(" + ".join("abcdefgh"[: len(found)]), found)
