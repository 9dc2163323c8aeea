"""Choosing the one figure of a document that is asked for, or none. There is no value to confirm the choice by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import Fit, weight
from tieout.checking.figures.lookup import Lookup, in_period
from tieout.checking.figures.operands import is_same_item
from tieout.checking.figures.timing import is_dated
from tieout.checking.language.words import Word, bag_of, words_in
from tieout.researching.lookup.finder import Finder
from tieout.researching.lookup.kinds import is_of_the_kind
from tieout.researching.lookup.prose import between, gives_it, is_of_another
from tieout.researching.lookup.wanted import Wanted

# Added to a fit's score, in which a line item's name counts for 3.
_EXACT, _IN_A_TABLE, _IN_A_STATEMENT, _A_TOTAL, _REPEATED = 0.6, 0.4, 0.8, 0.2, 0.15
_IN_ITS_OWN_WORDS, _A_WORD_BETWEEN = 0.4, 0.4
_DATED = 0.3
_MOST_REPEATS = 4
_LEAST_IN_A_TABLE, _LEAST_IN_PROSE = (
    0.35,
    0.5,
)  # Shares of the score that the question's words would earn in a label of their own.
_CLEAR_LEAD = 0.1
_TOTAL = re.compile(r"total|consolidated|worldwide|WW\b|合计|总计", re.I)
_MOVEMENT = re.compile(
    r"(?:net |total |cash )*"
    r"((?:re)?payments?|proceeds|issuances?|purchases?|(?:loss|gain)(?:es|s)?(?= on)|changes?(?= in))\b",
    re.I,
)


@dataclass(frozen=True)
class Choice:
    fit: Fit | None = None
    rivals: tuple[Fit, ...] = ()  # Without a fit, the figures that could not be told apart.
    other_periods: tuple[Fit, ...] = ()  # Without either, the same thing at other times.
    near: Fit | None = None  # And the figure that has all of the words, in a way that left doubt.


def choose(finder: Finder, lookup: Lookup, wanted: Wanted, like: Entry | None = None) -> Choice:
    """`like` is the same line item in another period."""
    words = finder.words(lookup, wanted.words)
    if not any(word.is_content or word.kind in ("gain", "loss") for word in words):
        return Choice()
    fitting = [
        fit
        for fit in lookup.fits(words)
        if is_of_the_kind(fit.entry, wanted) and not _lacks_its_scale(fit.entry, finder, wanted)
    ]
    anyones = [fit for fit in fitting if _is_named(fit, words, wanted, finder)]
    named = [fit for fit in anyones if fit.entry.is_cell or not is_of_another(fit.entry, words)]
    names_no_one = len(words) == len(wanted.words) and not any(word.kind == "name" for word in words)
    is_shared = names_no_one and not finder.is_a_filing and len(named) < len(anyones)  # Among several parties.
    if (
        is_shared
        and not any(f.entry.is_cell for f in named)
        and len(values := _by_value(in_period(anyones, wanted.when))) > 1
    ):
        return Choice(rivals=(values[0][0], values[1][0]))
    if like:
        named = [fit for fit in named if is_same_item(fit.entry, like)]
        named = [fit for fit in named if fit.entry.passage == like.passage] or named
    if not (fits := in_period(named, wanted.when)):
        near = (fit for fit in in_period(fitting, wanted.when) if fit.holds and fit.is_named and not fit.missing)
        return Choice(
            other_periods=tuple(fit for fit in named if fit.is_exact and fit.entry.when), near=next(near, None)
        )
    # A name in a row, column or sentence says whose figure it is. In a caption, it may be of the rows beside it.
    names = [word for word in words if word.kind == "name"]
    fits = [fit for fit in fits if _is_under(fit.entry, names)] or fits
    scores = {fit: _score(fit, words) for fit in fits}
    groups = sorted(((_together(group, scores), group) for group in _by_value(fits)), key=lambda pair: -pair[0])
    if len(groups) > 1 and groups[0][0] - groups[1][0] < _CLEAR_LEAD:
        return Choice(rivals=tuple(max(group, key=scores.__getitem__) for _, group in groups[:2]))
    best = max(groups[0][1], key=scores.__getitem__)
    if not finder.is_long and (sibling := next((fit for fit in fits if _are_parts(best, fit, words)), None)):
        return Choice(rivals=(best, sibling))
    return Choice(
        min(
            groups[0][1],
            key=lambda fit: (fit.entry.figure.precision, -scores[fit] - fit.entry.passage.is_in_a_statement),
        )
    )


def _are_parts(one: Fit, other: Fit, words: Sequence[Word]) -> bool:
    """Whether they are rows of one column that the question does not tell apart, so that neither is the whole."""
    first, second, asked = one.entry, other.entry, bag_of(words)
    if not first.is_cell or first.passage == second.passage or not first.passage.shares_a_table_with(second.passage):
        return False
    unasked = [{w.term for w in entry.own if not w.within(asked) and w.kind != "leaning"} for entry in (first, second)]
    return (
        first.figure.column == second.figure.column
        and bool(unasked[0] - unasked[1])
        and not _TOTAL.match(first.figure.label)
    )


def _is_under(entry: Entry, names: Sequence[Word]) -> bool:
    segment = bag_of(entry.passage.source.label(entry.passage.segment))
    return all(word.within(entry.bags[0] | entry.bags[1] | segment) for word in names)


def _by_value(fits: Sequence[Fit]) -> list[list[Fit]]:
    """A figure that is another one rounded belongs with it."""
    groups: list[list[Fit]] = []
    for fit in sorted(fits, key=lambda fit: (fit.entry.figure.precision, -fit.score)):
        figure = fit.entry.figure
        alike = (g for g in groups if abs(abs(g[0].entry.figure.value) - abs(figure.value)) <= figure.precision / 2)
        if group := next(alike, None):
            group.append(fit)
        else:
            groups.append([fit])
    return groups


def _together(group: Sequence[Fit], scores: Mapping[Fit, float]) -> float:
    repeats = len({fit.entry.passage.block.page or fit.entry.passage.index for fit in group if fit.is_exact})
    return (
        max(scores[fit] for fit in group)
        + _DATED * any(is_dated(fit.entry.when) for fit in group)
        + _REPEATED * min(repeats, _MOST_REPEATS)
    )


def _score(fit: Fit, words: Sequence[Word]) -> float:
    entry, content = fit.entry, [word for word in words if word.is_content]
    own = entry.bags[0] | bag_of(entry.passage.source.label(entry.figure.column))
    is_of_the_whole = all(word.kind == "metric" or word.term in ("basic", "dilut") for word in content)
    is_a_total = _TOTAL.match(entry.figure.label) or (is_of_the_whole and entry.figure.label == "")
    return (
        fit.score
        + _EXACT * fit.is_exact
        + _IN_ITS_OWN_WORDS * sum(word.within(own) for word in words if word.is_content or word.term == "remain")
        + _IN_A_STATEMENT * (is_of_the_whole and entry.passage.is_in_a_statement)
        + (
            _IN_A_TABLE + _A_TOTAL * bool(is_a_total)
            if entry.is_cell
            else -_A_WORD_BETWEEN * len(between(entry, words))
        )
    )


def _is_named(fit: Fit, words: Sequence[Word], wanted: Wanted, finder: Finder) -> bool:
    entry, content = fit.entry, [word for word in words if word.is_content]
    if not fit.holds or fit.missing:
        return False
    if entry.is_cell:
        is_qualified = all(word.within(entry.bags[0] | entry.bags[1]) for word in content if word.kind == "qualifier")
        is_close = fit.is_exact or fit.score >= _LEAST_IN_A_TABLE * weight(content)
        return is_qualified and is_close and not _is_a_movement(entry, words)
    # A filing has so many figures that one whose sentence is mostly of other things is likelier theirs.
    opens_it = not between(entry, words) and all(word.within(bag_of(entry.own[: len(words)])) for word in content)
    is_close = opens_it or not finder.is_long or fit.score >= _LEAST_IN_PROSE * weight(content)
    return is_close and gives_it(entry, words, is_a_count=wanted.kind == "count")


def _is_a_movement(entry: Entry, words: Sequence[Word]) -> bool:
    """As "Repayments of debt" is, where debt is asked for."""
    label = entry.figure.label
    found = _MOVEMENT.match(entry.passage.block.section if label.lower() in ("", "total") else label)
    if not found or any(word.kind == "metric" and word.start <= found.start(1) for word in entry.own):
        return False
    asked = bag_of(words)
    return not asked & {"pay", "@dividends", "@buybacks", "spend"} and not any(
        w.within(asked) for w in words_in(found[1])
    )


def _lacks_its_scale(entry: Entry, finder: Finder, wanted: Wanted) -> bool:
    """In a report in millions, a table whose own note was not found is in millions too, or in who knows what."""
    is_unscaled = entry.is_cell and entry.figure.scale == 1 and not entry.passage.block.scale_note
    return is_unscaled and wanted.kind == "money" and finder.scales_its_tables
