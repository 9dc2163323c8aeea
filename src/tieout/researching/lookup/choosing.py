"""Choosing the one figure of a document that is asked for, or none. There is no value to confirm the choice by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import Fit, weight
from tieout.checking.figures.lookup import Lookup, in_period
from tieout.checking.figures.operands import is_same_item
from tieout.checking.language.meanings import with_verbs_marked
from tieout.checking.language.words import Word, bag_of, lexicon, words_in
from tieout.researching.lookup.finder import Finder
from tieout.researching.lookup.wanted import Wanted

# Added to a fit's score, in which a line item's name counts for 3.
_EXACT, _IN_A_TABLE, _IN_A_STATEMENT, _A_TOTAL, _REPEATED = 0.6, 0.4, 0.8, 0.2, 0.15
_IN_ITS_OWN_WORDS, _A_WORD_BETWEEN = 0.4, 0.4
_MOST_REPEATS = 4
_LEAST_IN_A_TABLE, _LEAST_IN_PROSE = (
    0.35,
    0.5,
)  # Shares of the score that the question's words would earn in a label of their own.
_CLEAR_LEAD = 0.1
_COUNTED_WITHIN = 45  # Characters, between a count and its noun.
_LARGEST_PER_SHARE = 1e4
_NAMES_THE_SAME = ("program", "programm", "approv", "plan", "world", "locat")
_TOTAL = re.compile(r"total|consolidated|worldwide|WW\b|合计|总计", re.I)
_EQUALS = re.compile(
    r"(?:\b(?:was|were|is|are|of|to|at|totaled|totalled|numbered|reached|employ\w*)|[:为共达有计])\D{0,16}$"
)
_MOVEMENT = re.compile(
    r"(?:net |total |cash )*((?:re)?payments?|proceeds|issuances?|purchases?|(?:loss|gain)(?:es|s)?(?= on)|changes?(?= in))\b",
    re.I,
)
_ASIDE = re.compile(
    r", (?:which|including|net of)\b.*?,(?= (?:was|were|is|are|totall?ed)\b)|\([^()]*\)|continuing operations"
)
_BY = re.compile(r"\bby (?:about |approximately |some )?$")
_SPENDING = re.compile(
    r"paid|purchase|payment|repurchase|acqui|addition|expen|cost|spending|dividend|provision(?!.*benefit)|支付|支出|费用",
    re.I,
)


@dataclass(frozen=True)
class Choice:
    fit: Fit | None = None
    rivals: tuple[Fit, ...] = ()  # Without a fit, the figures that could not be told apart.
    other_periods: tuple[Fit, ...] = ()  # Without either, the same thing at other times.


def choose(finder: Finder, lookup: Lookup, wanted: Wanted, like: Entry | None = None) -> Choice:
    """`like` is the same line item in another period."""
    words = finder.words(lookup, wanted.words)
    if not any(word.is_content or word.kind in ("gain", "loss") for word in words):
        return Choice()
    named = [
        f
        for f in lookup.fits(words)
        if _is_of_the_kind(f.entry, wanted)
        and not _lacks_its_scale(f.entry, finder, wanted)
        and _is_named(f, words, wanted)
    ]
    if like:
        named = [fit for fit in named if is_same_item(fit.entry, like)]
        named = [fit for fit in named if fit.entry.passage == like.passage] or named
    if not (fits := in_period(named, wanted.when)):
        return Choice(other_periods=tuple(fit for fit in named if fit.is_exact and fit.entry.when))
    scores = {fit: _score(fit, words) for fit in fits}
    groups = sorted(((_together(group, scores), group) for group in _by_value(fits)), key=lambda pair: -pair[0])
    if len(groups) > 1 and groups[0][0] - groups[1][0] < _CLEAR_LEAD:
        return Choice(rivals=tuple(max(group, key=scores.__getitem__) for _, group in groups[:2]))
    return Choice(
        min(
            groups[0][1],
            key=lambda fit: (fit.entry.figure.precision, -scores[fit] - fit.entry.passage.is_in_a_statement),
        )
    )


def value_of(entry: Entry) -> float:
    """A loss is negative, however it is written. Spending is not, though a table may show it in brackets."""
    value = entry.figure.value
    if entry.role == "change":
        return abs(value) * entry.direction if entry.direction else value
    if any(
        word.term in lexicon().signed
        for word in (*entry.own, *entry.frame)
        if word.term not in lexicon().headings or word in entry.own
    ):
        return -abs(value) if entry.sign < 0 else value
    alike = [f.value for f in entry.passage.figures if f.alone and f.kind != "percent" and f.value]
    is_spending = (
        entry.is_cell
        and entry.figure.kind != "percent"
        and _SPENDING.search(f"{entry.figure.label}")
        and max(alike, default=0) < 0
    )
    return abs(value) if is_spending else value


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
    return max(scores[fit] for fit in group) + _REPEATED * min(repeats, _MOST_REPEATS)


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
            else -_A_WORD_BETWEEN * len(_between(entry, words))
        )
    )


def _is_named(fit: Fit, words: Sequence[Word], wanted: Wanted) -> bool:
    entry, content = fit.entry, [word for word in words if word.is_content]
    if not fit.holds or fit.missing:
        return False
    if entry.is_cell:
        if not all(word.within(entry.bags[0] | entry.bags[1]) for word in content if word.kind == "qualifier"):
            return False
        return (fit.is_exact or fit.score >= _LEAST_IN_A_TABLE * weight(content)) and not _is_a_movement(entry, words)
    # A name that comes up only with another figure, or in "driven by ...", does not say what the figure is of.
    first = entry.passage.sentence.assertions[0].figure
    said_by_then = bag_of(word for word in entry.frame if word.start < first.start) | entry.bags[0]
    said_by_then |= entry.bags[2] & bag_of(
        word for word in words if word.kind == "name" and not word.within(entry.bags[1])
    )
    if not all(word.within(entry.bags[0] if word.kind == "metric" else said_by_then) for word in content):
        return False
    if entry.role == "level" and _BY.search(entry.passage.text, 0, entry.figure.start):  # As in "overstated by".
        return False
    if len(between := _between(entry, words)) > 1 or _heads_a_longer_name(entry, words) or _is_of_another(entry, words):
        return False
    opens_it = not between and all(word.within(bag_of(entry.own[: len(words)])) for word in content)
    return (opens_it or fit.score >= _LEAST_IN_PROSE * weight(content)) and (
        wanted.kind != "count" or _counts(entry, content)
    )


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


def _between(entry: Entry, words: Sequence[Word]) -> list[Word]:
    """The words of other things that stand between a sentence's figure and the nearest word that was asked for."""
    figure, asked = entry.figure, bag_of(words)
    asides = [
        found.span() for found in _ASIDE.finditer(entry.passage.text) if not found.start() < figure.start < found.end()
    ]
    content = [word for word in with_verbs_marked(entry.passage.text, entry.frame) if word.is_content]
    others = [w for w in content if not w.within(asked) and not any(start <= w.start < end for start, end in asides)]
    named = [word for word in content if word.within(asked) and word.within(entry.bags[0])]
    stretches = (sorted((word.start, figure.start)) for word in named)
    return min(([w for w in others if start < w.start < end] for start, end in stretches), key=len, default=[])


def _is_of_another(entry: Entry, words: Sequence[Word]) -> bool:
    """As in "Its rival Zeta had revenue of ...", where the name that was asked for is only in a heading."""
    asked = bag_of(words)
    item = next((word for word in entry.own if word.kind != "name" and word.is_content and word.within(asked)), None)
    names = [
        word
        for word in entry.own
        if item and word.kind in ("name", "company") and word.start < min(item.start, entry.figure.start)
    ]
    return bool(names) and names[-1].kind == "name" and not any(word.within(asked) for word in names[-3:])


def _heads_a_longer_name(entry: Entry, words: Sequence[Word]) -> bool:
    """As in "R&D tax credits" and "employee benefits"."""
    asked, own = bag_of(words), with_verbs_marked(entry.passage.text, entry.own)
    followed = [
        after.kind == "plain" and after.follows(word) and not after.within(asked) and after.term not in _NAMES_THE_SAME
        for word, after in pairwise((*own, Word("", "", 0, 0, (), ())))
        if word.kind == "metric" and word.within(asked)
    ]
    return bool(followed) and all(followed)


def _counts(entry: Entry, wanted: Sequence[Word]) -> bool:
    """As in "500 full-time staff" and "staff numbered 500"."""
    figure, offered, text = entry.figure, bag_of(wanted), entry.passage.text
    is_only_named = all(word.kind == "name" for word in wanted)
    named = [w for w in entry.own if w.is_content and w.within(offered) and (w.kind != "name" or is_only_named)]
    if any(word.kind == "implied" and word.within(offered) for word in entry.own):  # "500 staff, 300 of them here".
        return True
    after = any(0 <= word.start - figure.end <= _COUNTED_WITHIN for word in named)
    return after or bool(named and _EQUALS.search(text, 0, figure.start))


def _is_of_the_kind(entry: Entry, wanted: Wanted) -> bool:
    figure = entry.figure
    told_as = "forecast" if any(word.kind == "forecast" for word in wanted.words) else "fact"
    if entry.told_as != told_as or figure.kind == "date" or (not entry.is_cell and _is_a_note_mark(entry)):
        return False
    if entry.role != wanted.role and not any(word.term == "@comparable_sales" for word in wanted.words):
        return False
    is_money = figure.kind == "money" or (figure.kind == "number" and figure.alone)
    match wanted.kind:
        case "percent":
            return figure.unit == "%"
        case "ratio":
            return figure.kind in ("percent", "multiple") or (figure.kind == "number" and figure.scale == 1)
        case "per share":
            return is_money and abs(figure.value) < _LARGEST_PER_SHARE
        case "count":
            is_staff = any(word.term == "@employees" for word in wanted.words)
            return figure.kind in ("number", "power", "duration") and not (
                is_staff and figure.alone and figure.scale >= 1e6
            )
        case "money":
            return is_money and not entry.is_per_share
        case "amount":
            return figure.kind != "percent" and not entry.is_per_share
    return not entry.is_per_share


def _lacks_its_scale(entry: Entry, finder: Finder, wanted: Wanted) -> bool:
    """In a report in millions, a table whose own note was not found is in millions too, or in who knows what."""
    is_unscaled = entry.is_cell and entry.figure.scale == 1 and not entry.passage.block.scale_note
    return is_unscaled and wanted.kind == "money" and finder.scales_its_tables


def _is_a_note_mark(entry: Entry) -> bool:
    return (
        entry.passage.text[max(0, entry.figure.start - 1) : entry.figure.end + 1] == f"({entry.written})"
        and len(entry.written) < 3
    )
