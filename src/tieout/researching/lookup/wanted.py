"""A question, read as the figure that it asks for and the ways in which that could be worked out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Literal

from tieout.checking.figures.sides import named_ratio
from tieout.checking.language.assertions import Role, Sentence
from tieout.checking.language.meanings import with_verbs_marked
from tieout.checking.language.words import DIRECTIONS, Word, lexicon, metric_word, words_in
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span
from tieout.researching.patterns import compiled, listed, pattern
from tieout.retrieval.terms import METRIC

Kind = Literal["amount", "money", "count", "percent", "per share", "ratio", "any"]
Words = tuple[Word, ...]

_RATE = r"(?:percent(?:age)?|per cent|%|share|portion|proportion|fraction)"
_ASKS_A_RATE = re.compile(
    rf"\bwhat {_RATE}|\bas an? {_RATE}|percent|%|\b(?:margins?|rates?|churn|yield|growth|return on|how fast|comps)\b"
    r"|(?:comparable|same-store|comp)(?: store)? sales|\bshare of\b|率|占比|比例|比重|百分|增速|增幅|降幅",
    re.I,
)
_ASKS_A_RATIO = re.compile(r"\bratio\b|\bcover(?:age)?\b|\btimes\b|\bmultiple\b|倍|比率", re.I)
_ASKS_A_COUNT = re.compile(r"\bhow many\b|\bnumber of\b|\bcount\b|人数|数量|多少[个家名人台座张]", re.I)
_ASKS_FOR_MONEY = re.compile(r"\bhow much\b|\bdollars?\b|多少[钱元]|金额", re.I)
_MOVE = re.compile(
    r"\b(?:change[ds]?|grow(?:th|n)?|grew|increased?|decreased?|declined?|rise|rose|fall|fell|drop(?:ped)?|jump(?:ed)?"
    r"|shr[ia]nk|climb(?:ed)?|moved?|up|down|CAGR|yoy|year[- ]o(?:ver|n)[- ]year)\b(?<!ma[dk]e up)(?<!t up)(?<!ng up)"
    r"|增长|增加|下降|减少|增速|增幅|降幅|变[动化]|同比",
    re.I,
)
_SELLS = re.compile(
    r"\b(?:sell|sold|bring in|brought in|take in|took in|generate[ds]?|pull(?:ed)? in|ring up)\b|卖", re.I
)
_COMES_FROM = r"(?:came|comes?|was|were|is|did|does|went|goes|do|derived?)\b"
_SHARES = (
    re.compile(rf"(?P<part>.+?)\b(?:as an? {_RATE} (?:of|to)|what {_RATE} of|{_RATE} of (?=total))(?P<whole>.+)", re.I),
    re.compile(rf"\b(?:{_RATE}|how much) of (?P<whole>.+?) {_COMES_FROM}(?P<part>.+)", re.I),
    re.compile(r"(?P<part>.+?)(?:['’]s? (?:percentage )?(?:share of|contribution to)|占)(?P<whole>.+)", re.I),
)
_RATIOS = (
    re.compile(r"\bratio of (?P<part>.+?) to (?P<whole>.+)", re.I),
    re.compile(
        r"(?P<part>.+?)(?:\bdivided by\b| over (?!fiscal|FY|the |\d)|-to-| to (?=.*\bratio)| / )(?P<whole>.+)", re.I
    ),
)
_SUMMED = re.compile(r"\b(?:plus|combined|together|sum of|adding|add|added)\b|之和|合计|加上", re.I)
_AND = re.compile(r"\b(?:plus|and)\b|\+|加上|[和与及]")
_LESS = re.compile(r"\b(?:minus|less(?! than)|exceed(?:ed)?)\b|减去", re.I)
_SPELT_OUT = re.compile(
    r",? (?:i\.e\.,?|that is,|defined as|meaning|calculated as|measured as) |[(:—–]|, | as (?!an? |of |at )"
)
_CALCULATE = re.compile(r"\b(?:calculate|compute|work out|derive)\b|计算|测算", re.I)
_ITEM = re.compile(r"\[(.+?)\]")
_MEASURES = ("price", "cost", "valu", "size", "rang", "rate", "term", "count")
_COSTS = ("cost", "expens", "spend", "charg")
_ONLY_ASKS = frozenset(["percent", "percentag", "share", "fraction", "cagr", "combin", "plus", "minus", "ad", "add"])


@dataclass(frozen=True)
class Wanted:
    words: Words
    when: When | None
    kind: Kind
    role: Role = "level"
    since: When | None = None

    @property
    def is_empty(self) -> bool:
        return not any(word.is_content or word.kind in ("gain", "loss") for word in self.words)


@dataclass(frozen=True)
class Recipe:
    formula: str  # Over a, b, c and so on.
    parts: tuple[Wanted, ...]
    unit: Literal["%", "x"] | None = None  # None keeps the unit of the parts.
    is_spelt_out: bool = False  # Whether the question itself gives the arithmetic.


@dataclass(frozen=True)
class Asked:
    sentence: Sentence
    wanted: Wanted
    recipes: tuple[Recipe, ...]
    wants_it_worked_out: bool


def read_question(question: str) -> Asked:
    text = narrow(" ".join(question.split()))
    for asked, wording in listed("rewordings").items():
        text = compiled(asked).sub(wording, text)
    whens = whens_in(text)
    skipped = [(when.start, when.end) for when in whens] + [
        found.span() for found in pattern("lookup.asking").finditer(text)
    ]
    sentence = Sentence(text, tuple(word for word in _words(text, skipped) if not _only_asks(text, word)), whens)
    wanted = _wanted(sentence)
    return Asked(sentence, wanted, tuple(_recipes(sentence, wanted)), bool(_CALCULATE.search(text)))


def _words(text: str, skipped: Sequence[Span]) -> Iterator[Word]:
    for word in with_verbs_marked(text, words_in(text, skipped)):
        is_light = word.kind == "plain" and word.term in _light_terms()
        is_a_name = (
            word.kind == "filler"
            and word.start
            and text[word.start].isupper()
            and text[word.start + 1 : word.end].islower()
        )
        yield word._replace(kind="verb" if is_light else "name" if is_a_name and word.term != "fiscal" else word.kind)


@cache
def _light_terms() -> frozenset[str]:
    return frozenset(word.term for word in words_in(listed("lookup.light").replace("|", ", ")))


def _only_asks(text: str, word: Word) -> bool:
    return word.term in _ONLY_ASKS and not text[word.start : word.end].lower().startswith(("shares", "stock"))


def _wanted(sentence: Sentence) -> Wanted:
    text, words = sentence.text, sentence.words
    moves = [m.span() for m in sentence.marks(_MOVE, 0, len(text)) if not _in_a_name(sentence, m.start())]
    words = tuple(w for w in words if not any(start <= w.start < end for start, end in moves))
    kind = _kind(sentence, is_change=bool(moves))
    if not _SELLS.search(text) and all(
        word.kind == "name" for word in words if word.is_content
    ):  # As in "the X5's price".
        words = tuple(
            word._replace(kind="plain")
            if word.term in _MEASURES and re.search(r"['’]s? $|the $", text[: word.start])
            else word
            for word in words
        )
    words = tuple(
        w._replace(kind="plain")
        if w.kind == "filler" and text[: w.start].lower().endswith("how many ") and w.term != "time"
        else w
        for w in words
    )
    if kind in ("money", "amount", "any") and _SELLS.search(text) and not any(word.kind == "metric" for word in words):
        words, kind = (*(w for w in words if not _SELLS.match(text, w.start)), metric_word("revenue")), "money"
    when, since = _periods(sentence.whens, is_change=bool(moves))
    return Wanted(words, when, kind, "change" if moves else "level", since)


def _in_a_name(sentence: Sentence, at: int) -> bool:
    """As "up" is in "set up", and "Growth" in "Growth Markets"."""
    return any(
        w.start <= at < w.end
        and (w.start < at or w.kind == "name")
        and " " in sentence.text[w.start : w.end + (w.kind == "name")]
        for w in sentence.words
        if w.kind not in DIRECTIONS
    )


def _kind(sentence: Sentence, *, is_change: bool) -> Kind:
    text, terms = sentence.text, {word.term for word in sentence.words}
    if _ASKS_A_RATE.search(text) and not re.search(r"\bdollars?\b", text):
        return "ratio" if "@current_ratio" in terms else "percent"
    if _ASKS_A_RATIO.search(text):
        return "ratio"
    if terms & {"@eps", "per share"}:
        return "per share"
    if _ASKS_A_COUNT.search(text) or "@employees" in terms:
        return "count"
    if is_change and not _ASKS_FOR_MONEY.search(text):
        return "percent"
    return (
        "money"
        if any(term.startswith(METRIC) for term in terms) and " per " not in text
        else "amount"
        if _ASKS_FOR_MONEY.search(text)
        else "any"
    )


def _periods(whens: Sequence[When], *, is_change: bool) -> tuple[When | None, When | None]:
    """The period asked about, and the one that it is compared with."""
    dated = sorted(
        (when for when in whens if when.is_dated), key=lambda w: (w.day.year if w.day else w.year or 0, w.closes or 12)
    )
    when, since = (dated[-1], dated[0]) if is_change and len(dated) > 1 else (next(iter(dated), None), None)
    for loose in (when for when in whens if not when.is_dated and not when.back):
        when = completed(when or loose, loose)
    if when and since:
        when = completed(when, since.length)
        since = since if since.day else completed(since, when.length)
    relative = next((other for other in whens if other.back and not other.is_dated), None)
    return when, since or (relative if is_change else None)


def _recipes(sentence: Sentence, wanted: Wanted) -> Iterator[Recipe]:
    if wanted.role == "change":
        return
    yield from (replace(recipe, is_spelt_out=True) for recipe in _spelt_out(sentence, wanted))
    amount = replace(wanted, kind="amount")
    if wanted.kind in ("percent", "ratio") and (sides := named_ratio(wanted.words)):
        parts = tuple(replace(amount, words=side) for side in sides)
        yield Recipe("a / b * 100", parts, "%") if wanted.kind == "percent" else Recipe("a / b", parts, "x")
    for word in wanted.words:
        if names := lexicon().differences.get(word.term.removeprefix(METRIC)):
            rest = tuple(other for other in wanted.words if other != word)
            yield Recipe("a - b", tuple(replace(amount, words=(*rest, metric_word(name))) for name in names))
    for names, formulas in listed("formulas").items():
        if named := re.search(names, sentence.text, re.I):
            rest = tuple(w for w in wanted.words if w.kind != "metric" and not named.start() <= w.start < named.end())
            yield from (_defined(formula, replace(amount, words=rest)) for formula in formulas)


def _defined(formula: str, rest: Wanted) -> Recipe:
    items = list(dict.fromkeys(_ITEM.findall(formula)))
    parts = tuple(
        replace(rest, words=(*rest.words, *(w._replace(start=0, end=0) for w in words_in(item)))) for item in items
    )
    lettered = _ITEM.sub(lambda item: "abc"[items.index(item[1])], formula)
    return Recipe(lettered, parts, "%" if "100" in formula else "x" if "/" in lettered else None)


def _spelt_out(sentence: Sentence, wanted: Wanted) -> Iterator[Recipe]:
    """Arithmetic that the question itself gives: in all of it, or in the aside that defines its measure."""
    text = sentence.text
    cuts = [0, *(mark.start() for mark in sentence.marks(_SPELT_OUT, 0, len(text))), len(text)]
    stretches = dict.fromkeys([(0, len(text)), *pairwise(cuts)])

    def side(start: int, end: int) -> Wanted:
        words = tuple(
            w for w in wanted.words if start <= w.start < end and w.term not in ("ratio", "less", "divid", "exceed")
        )
        return replace(wanted, words=words, kind="count" if wanted.kind == "count" else "amount")

    for start, end in stretches:
        forms = {"percent": (*_SHARES, *_RATIOS), "ratio": _RATIOS}.get(wanted.kind, ())
        for found in filter(None, (form.search(text, start, end) for form in forms)):
            parts = _with_one_metric(side(*found.span("part")), side(*found.span("whole")))
            yield Recipe("a / b * 100", parts, "%") if wanted.kind == "percent" else Recipe("a / b", parts, "x")
        if forms:
            continue
        for mark in sentence.marks(_LESS, start, end):
            yield Recipe("a - b", _with_one_metric(side(start, mark.start()), side(mark.end(), end)))
        joints = sentence.marks(_AND, start, end) if _SUMMED.search(text) else []
        for mark in joints:
            parts = (side(start, mark.start()), side(mark.end(), end))
            outside = tuple(w for w in wanted.words if not start <= w.start < end)
            if all(w.kind != "metric" for part in parts for w in part.words):  # As in "sales, East and West combined".
                parts = (
                    replace(parts[0], words=(*outside, *parts[0].words)),
                    replace(parts[1], words=(*outside, *parts[1].words)),
                )
            yield Recipe("a + b", _with_one_metric(*parts))


def _with_one_metric(first: Wanted, second: Wanted) -> tuple[Wanted, Wanted]:
    """In "Footwear's share of revenue", what Footwear has is revenue too."""

    def completed_by(one: Wanted, other: Wanted) -> Wanted:
        has_own = any(word.kind == "metric" for word in one.words)
        return (
            one
            if has_own or any(word.term in _COSTS for word in one.words)
            else replace(one, words=(*one.words, *(w for w in other.words if w.kind == "metric")))
        )

    return completed_by(first, second), completed_by(second, first)
