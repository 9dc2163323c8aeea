"""What the words around one figure make of it: a level or a change, in which direction, and of which period."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.words import DIRECTIONS, Word
from tieout.evidence.fiscal import When, completed
from tieout.evidence.numbers import Figure
from tieout.evidence.sentences import Span

COMPARES = (
    r"(?:as )?compared|versus|vs\b|against|(?:(?:up|down) )?from|than|(?:under|below|above) the|较|[对相]?比|[上去]年"
)
DIRECTION_AFTER = re.compile(
    r"[\s)]*(?:(?:[\w&/-]+ ){0,4}(?:increase|decrease|decline|growth|drop|rise|reduction|fall|jump|improvement)"
    r"|(?:(?:an?|per) \w+ |year[- ]\w+[- ]year )?"
    r"(?:higher|lower|more|less|fewer|above|below|greater|larger|smaller|short|ahead)\b)"
)

_ABOUT = (
    r"(?:(?:about|approximately|approx\.|around|a record|a net|roughly|nearly|almost|some|just|only|over|under"
    r"|more than|less than|an?|约|近|了|人民币)\s?|[~\s(]){0,6}$"
)
_LEVEL = re.compile(rf"(?:\b(?:to|at|from|reach\w*|versus|vs\.?|against|with|than)|[至到]|[降增升]为){_ABOUT}", re.I)
_ARRIVES = re.compile(rf"(?:\bto|[至到为]){_ABOUT}")
_AT_A_RATE = re.compile(rf"\b(?:grew|grown|growing|grows?|compounded) at {_ABOUT}")
_RESTATES = re.compile(rf",? ?\(?(?:or|and)(?: by)? {_ABOUT}")
_OR = re.compile(rf",? ?\(?or {_ABOUT}")
# These tell a direction only when a figure follows: "contracted 5%", but "contracted power".
_MOVES_BY = re.compile(rf"\b(?:(?P<down>contract(?:ed|ing|s))|advanced|gained|added)(?: by)? {_ABOUT}")
_BASE = re.compile(
    r"(?:\b(?:compared|versus|vs|against)\b|较|比|上年|去年)[^\d,，]{0,30}$|\((?:FY ?)?\d{2,4}: ?$"
    rf"|(?:\b(?:from|than)|(?:under|below|above) the|由|从)(?: an? (?:loss|profit) of)?{_ABOUT}",
    re.I,
)
_SINCE = re.compile(r"(?:from|than|versus|vs\.?|against|compared \w+|since|\bon|below|above|较|比)(?: in| at| the)* ?$")
_INTERRUPTS = re.compile(
    r", (?!or |to |by |was |is |were )|\b(?:we|it|they) |\b(?:incurred|recorded|recognized|cost|led)\b"
)
_UNWANTED = ("expens", "cost", "@cost_of_sales", "@sga")


def assertion_of(
    sentence: Sentence, figure: Figure, stretch: Span, clause: Span, earlier: Sequence[Assertion]
) -> Assertion:
    """`stretch` is the part of the clause that is about this figure, and `earlier` holds the figures before it."""
    start = stretch[0]
    words, before = sentence.words_between(*stretch), sentence.text[start : figure.start]
    move, is_trailing = _move(sentence, words, figure)
    direction = _direction(move, words)
    is_rate = figure.unit in ("points", "bps") or (figure.kind == "percent" and _AT_A_RATE.search(before))
    is_change = bool(move and (is_trailing or is_rate or not _LEVEL.search(before)))
    alike = next((other for other in reversed(earlier) if other.figure.kind == figure.kind), None)
    if verb := _MOVES_BY.search(before):
        is_change, direction = True, -1 if verb["down"] else 1
        words = tuple(word for word in words if word.start != start + verb.start())
    elif alike and alike.role == "change" and _RESTATES.match(before):  # "Rose 10%, or 16% at constant currency".
        is_change, direction = True, alike.direction
    elif earlier and earlier[-1].role == "change" and figure.unit == "%" and _OR.fullmatch(before):  # "Fell $9, or 4%".
        is_change, direction = True, earlier[-1].direction
    is_base = not is_change and bool(_BASE.search(before)) and bool(start or move)
    if figure.kind == "money" and before.endswith("against ") and sentence.text.startswith(" of ", figure.end):
        is_base = False  # In "cash of $9 million against $2 million of debt", both are of one date.
    if not (is_change or is_base or _ARRIVES.search(before)):
        direction = 0
    if not is_trailing:  # A further move, as in "$5 million that doubled its value", is a claim like any other.
        words = tuple(w._replace(kind="plain") if w.kind in DIRECTIONS and w.start > figure.end else w for w in words)
    found = Assertion(figure, words, clause, "change" if is_change else "level", direction, is_base=is_base)
    return _dated(sentence, found, sentence.whens_between(*stretch))


def _move(sentence: Sentence, words: Sequence[Word], figure: Figure) -> tuple[Word | None, bool]:
    """The word such as "rose" or "change" that governs the figure, and whether one stands after it."""
    moves = [word for word in words if word.kind in (*DIRECTIONS, "change")]
    leading = [w for w in moves if w.start < figure.start and not sentence.marks(_INTERRUPTS, w.end, figure.start)]
    trailing = [w for w in moves if w.start > figure.start] if DIRECTION_AFTER.match(sentence.text, figure.end) else []
    nearest_first = [*reversed(leading), *trailing]
    return min(nearest_first, key=lambda word: word.kind == "change", default=None), bool(trailing)


def _direction(move: Word | None, words: Sequence[Word]) -> int:
    """A cost or a loss that improves has gone down."""
    if move is None:
        return 0
    is_unwanted = any(word.kind == "loss" or word.term in _UNWANTED for word in words)
    return DIRECTIONS.get(move.kind, 0) * (-1 if is_unwanted and move.kind in ("better", "worse") else 1)


def _dated(sentence: Sentence, assertion: Assertion, whens: list[When]) -> Assertion:
    """The assertion with its own period, and the one that it is compared with."""
    dated = [when for when in whens if when.is_dated]
    relative = next((when for when in whens if when.back and not when.is_dated), None)
    is_change = assertion.role == "change"
    main, since = next(iter(dated), None), None
    if is_change and len(dated) > 1:
        since, *_, main = sorted(dated, key=_order)
        main = completed(main, since.length)
    elif is_change and main and _SINCE.search(sentence.text, max(0, main.start - 24), main.start):
        main, since = None, main
    for loose in (when for when in whens if not when.is_dated and not when.back):
        is_other_span = main and main.months and loose.months not in (None, main.months)
        main = completed(loose, When(year=main.year)) if main and is_other_span else completed(main or loose, loose)
    if main and since and not since.day:
        since = completed(since, main.length)
    if relative and (assertion.is_base or not (is_change or main)):
        return replace(assertion, when=main if dated else completed(main or relative, relative))
    return replace(assertion, when=main, since=since or relative)


def _order(when: When) -> tuple[int, int, int]:
    return (when.day.year, when.day.month, when.day.day) if when.day else (when.year or 0, when.closes or 12, 31)
