"""The parts of a question: its topic, whom it names, what it compares, and the words to search with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tieout.checking.language.words import DIRECTIONS, Word, is_chinese, words_in
from tieout.evidence.fiscal import whens_in
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span
from tieout.researching.lookup.wanted import read_question
from tieout.researching.patterns import compiled, listed, pattern

_NOT_A_TOPIC = ("filler", "slight", "leaning", "negation", "hedge", "forecast")
_NOUNS = ("budget", "target", "guidanc", "outlook", "forecast", "price", "cost", "rang", "size", "leav")
_MOST_COMPARED = 6


@dataclass(frozen=True)
class Comparison:
    subjects: tuple[str, ...]
    measures: tuple[str, ...]
    period: str = ""


def topic_words(question: str) -> list[Word]:
    """What a source must speak of, to bear on the question."""
    text = narrow(question)
    whole = [word for word in words_in(text) if word.kind == "metric"]  # As "research and development" is.
    skipped = [span for span in _framing(text) if not any(word.start <= span[0] < word.end for word in whole)]
    words = words_in(text, [*skipped, *((when.start, when.end) for when in whens_in(text))])
    # A word that says little on its own is part of the topic in "market share" and "part-time".
    pairs = (pair for pair in pairwise(words) if pair[1].follows(pair[0]))
    joined = {w for a, b in pairs if {a.kind, b.kind} == {"plain", "filler"} or text[a.end] == "-" for w in (a, b)}
    return [word for word in words if word.kind not in _NOT_A_TOPIC or word in joined or word.term in _NOUNS]


def _framing(text: str) -> list[Span]:
    return [found.span() for key in ("question.framing", "question.url") for found in pattern(key).finditer(text)]


def topic_of(question: str) -> str:
    words = topic_words(question)
    return question[words[0].start : words[-1].end] if words else ""


def keywords_of(question: str) -> str:
    """Its own words and periods, less those that only frame it."""
    text = narrow(question)
    framing = _framing(text)
    spans = [(word.start, word.end) for word in words_in(text) if word.kind == "metric" or not _within(word, framing)]
    kept: list[list[int]] = []
    for start, end in sorted([*spans, *((when.start, when.end) for when in whens_in(text))]):
        if kept and (start <= kept[-1][1] or text[kept[-1][1] : start] in ("-", "&", ".")):
            kept[-1][1] = max(end, kept[-1][1])
        else:
            kept.append([start, end])
    return " ".join(text[start:end] for start, end in kept)


def _within(word: Word, spans: Sequence[Span]) -> bool:
    return any(start <= word.start < end for start, end in spans)


def asks_for_a_figure(question: str) -> bool:
    asking = next((part for part in re.split(r"(?<=[.?!]) (?=[A-Z])", question) if part.endswith("?")), question)
    has_a_measure = any(word.kind == "metric" for word in read_question(question).sentence.words)
    if pattern("question.open").search(asking) and not pattern("question.how_much").search(asking):
        return has_a_measure and bool(pattern("question.whether_it_moved").search(asking))
    return bool(has_a_measure or pattern("question.quantity").search(question) or whens_in(question))


def is_yes_or_no(question: str) -> bool:
    return bool(pattern("question.yes_or_no").search(question))


def names_in(question: str) -> list[str]:
    """The companies, products and places that it names, in order."""
    named = [w for w in topic_words(question) if w.kind == "name" or (w.kind in DIRECTIONS and w.start)]
    found = []
    for match in pattern("question.name").finditer(question):
        if inside := [word for word in named if match.start() <= word.start < match.end()]:
            is_capital = match.start() and not re.match(r"(?:FY|Q\d|H\d)", match[0])
            found.append(question[match.start() if is_capital else inside[0].start : inside[-1].end])
    chinese = (
        pattern("question.chinese_name").match(pattern("question.framing").sub("", question))
        if is_chinese(question)
        else None
    )
    return list(dict.fromkeys([*([chinese[0]] if chinese else []), *found]))


def comparison_in(question: str) -> Comparison | None:
    text = question.strip().rstrip("?.!？。")
    whens = [when for when in whens_in(text) if when.is_dated]
    if len(whens) > 1:
        return None
    period = text[whens[0].start : whens[0].end] if whens else ""
    if period:
        text = re.sub(rf",? (?:in|for|during|at|as of)(?: the)? {re.escape(period)}| ?{re.escape(period)}", "", text)
    for found in filter(None, (compiled(form).search(text) for form in listed("comparison.forms"))):
        parts = found.groupdict()
        written = pattern("comparison.joint").split(", ".join(filter(None, [parts["subjects"], parts.get("more")])))
        subjects = tuple(
            dict.fromkeys(filter(None, (re.sub(r"['’]s?$|^the ", "", one.strip(" :")) for one in written)))
        )
        if 1 < len(subjects) <= _MOST_COMPARED:
            written_as = parts["measures"] or ""
            meant = next(
                (name for word, name in listed("measures").items() if compiled(word).fullmatch(written_as)), written_as
            )
            if meant or not measures_in(text):
                return Comparison(subjects, listed_in(meant), period)
    subjects, measures = subjects_beside(question), measures_in(question)
    is_compared = measures and 1 < len(subjects) <= _MOST_COMPARED and pattern("comparison.cues").search(question)
    return Comparison(subjects, measures, period) if is_compared else None


def compares_periods(question: str) -> bool:
    """Whether it sets line items for two or more periods side by side, and does not ask for one figure."""
    periods = sum(when.is_dated for when in whens_in(question))
    is_cued = pattern("comparison.cues").search(question) and not pattern("question.quantity").search(_bare(question))
    return bool(periods > 1 and is_cued and measures_in(question) and len(subjects_beside(question)) == 1)


def subjects_beside(question: str) -> tuple[str, ...]:
    """What it names besides line items, periods and the words that ask. Nothing, if some of that is no name."""
    rest = re.sub(r"(?i)(?<![a-z])(?:vs\.?|versus)(?![a-z])", "、", _bare(question))
    for key in ("comparison.cues", "question.framing", "comparison.padding"):
        rest = pattern(key).sub(" ", rest)
    named = [" ".join(one.strip(" .。").split()) for one in pattern("comparison.joint").split(f" {rest} ")]
    named = [one for one in named if one and one not in ("and", "with", "to")]
    are_names = all(re.fullmatch(r"[一-鿿]{2,12}", one) or pattern("question.name").fullmatch(one) for one in named)
    return tuple(dict.fromkeys(named)) if are_names else ()


def measures_in(question: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(question[w.start : w.end] for w in words_in(question) if w.kind == "metric"))


def _bare(question: str) -> str:
    """With its line items and periods blanked."""
    text = list(question)
    measures = [(word.start, word.end) for word in words_in(question) if word.kind == "metric"]
    for start, end in (*measures, *((when.start, when.end) for when in whens_in(question))):
        text[start:end] = " " * (end - start)
    return "".join(text)


def listed_in(text: str) -> tuple[str, ...]:
    """The items of a list. "Research and development" is one."""
    whole = [word for word in words_in(text) if word.kind == "metric"]
    cuts = [
        m.span()
        for m in pattern("question.item_of_a_list").finditer(text)
        if not any(w.start < m.start() < w.end for w in whole)
    ]
    edges = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)], strict=True)
    items = (re.sub(r"^(?:their|its|the|and) ", "", text[start:end].strip(" ,")) for start, end in edges)
    return tuple(dict.fromkeys(filter(None, items)))
