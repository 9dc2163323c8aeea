"""A claim's words parted among the operands of the ratio, sum or difference that they describe."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.meanings import with_implied_metric
from tieout.checking.language.words import Word, lexicon, metric_word
from tieout.evidence.sentences import Span
from tieout.retrieval.terms import METRIC

Words = tuple[Word, ...]

_MOST_TERMS = 4
_OF_A_WHOLE = re.compile(r" (?:share )?of\b.*?(?=\b(?:came|comes?|was|were|is|went|from|as|into|on)\b|$)")
_OF_ITS_OWN = re.compile(r" of (?:its|their|that|the (?:segment|division|unit|region)['’]s|segment|division)\b")
_SHARE_OF = re.compile(r"(?:as a (?:percentage|percent|share|proportion|fraction|%) of|\bshare of\b|占)(.+)")
_CHINESE_SHARE = re.compile(r"(?:贡献了?|相当于|为)(.+)的$")
_RATIO_OF = re.compile(r"(?:[ -]to[ -]|/|\btimes\b|\bcover(?:ed|s)?\b)(.+)")
_MINUS = re.compile(
    r"\b(?:exceed\w*|outstripp?\w*|outweigh\w*|surpass\w*|topp\w+|less|minus|net of|excluding|than|above|below"
    r"|short of)\b|减去|扣除|[比较]|[高低多少]于"
)
_AFTER = re.compile(r"\bafter\b", re.I)
_PLUS = re.compile(r",? (?:and|plus|together with|along with) |, |[和与及、加]")
_GAP = re.compile(r"\b(?:difference|gap) between\b|之差|相差")


def ratio_sides(sentence: Sentence, assertion: Assertion) -> tuple[Words, Words] | None:
    """The words of a numerator, and of its denominator."""
    return named_ratio(with_implied_metric(assertion.words)) or _spelt_ratio(sentence.text, assertion)


def named_ratio(words: Words) -> tuple[Words, Words] | None:
    for word, following in pairwise((*words, None)):
        if word and (names := lexicon().ratios.get(word.term.removeprefix(METRIC))):
            top, bottom, rest = metric_word(names[0]), metric_word(names[1]), [w for w in words if w != word]
        elif word and following and word.kind == "metric" and following.term == "margin":
            top, bottom, rest = word, metric_word("revenue"), [w for w in words if w not in (word, following)]
        else:
            continue
        # An adjusted margin is adjusted profit over plain revenue.
        return (*rest, top), (*(other for other in rest if _names_a_part(other)), bottom)
    return None


def _names_a_part(word: Word) -> bool:
    return word.kind in ("name", "plain", "han")


def _spelt_ratio(text: str, assertion: Assertion) -> tuple[Words, Words] | None:
    if not (span := _denominator(text, assertion)):
        return None
    bottom = tuple(word for word in assertion.words if span[0] <= word.start < span[1])
    top = tuple(word for word in assertion.words if word not in bottom and word.term != "share")
    if _OF_ITS_OWN.match(text, span[0]):
        bottom += tuple(word for word in top if word.kind == "name")
    if any(word.kind == "metric" for word in top):
        return top, _with_metric(bottom, top)
    # In "Footwear was 60% of revenue", what Footwear has is revenue too.
    return (*top, *(w._replace(kind="implied") for w in bottom if w.kind == "metric" or _names_a_part(w))), bottom


def _denominator(text: str, assertion: Assertion) -> Span | None:
    figure, (start, end) = assertion.figure, assertion.clause
    if figure.kind == "percent":
        if found := _OF_A_WHOLE.match(text, figure.end, end):
            return found.span()
        found = _SHARE_OF.search(text, start, figure.start) or _CHINESE_SHARE.search(text, start, figure.start)
    elif figure.kind == "multiple" and any(w.start >= figure.end and w.kind == "metric" for w in assertion.words):
        return figure.end, end
    else:
        found = _RATIO_OF.search(text, start, figure.start) if figure.kind in ("multiple", "number") else None
    return found.span(1) if found else None


def _with_metric(words: Words, others: Sequence[Word]) -> Words:
    has_own = any(word.kind == "metric" for word in words)
    return words if has_own else (*words, *(word for word in others if word.kind == "metric"))


def combinations(sentence: Sentence, assertion: Assertion) -> Iterator[tuple[str, list[Words]]]:
    """Each sign, "+" or "-", with the words of the operands that the sentence may be joining by it."""
    for sign, sides in _combinations(sentence, assertion):
        if len(sides) <= _MOST_TERMS and all(any(word.is_content for word in side) for side in sides):
            yield sign, [_with_metric(side, assertion.words) for side in sides]


def _combinations(sentence: Sentence, assertion: Assertion) -> Iterator[tuple[str, list[Words]]]:
    words = [word for word in assertion.words if word.kind not in ("verb", "implied")]

    def parted(*cuts: int) -> list[Words]:
        edges = pairwise((-1, *cuts, len(sentence.text)))
        return [tuple(word for word in words if left <= word.start < right) for left, right in edges]

    for mark in sentence.marks(_MINUS, *assertion.clause):
        yield "-", [tuple(word for word in side if word.start != mark.start()) for side in parted(mark.start())]
    for mark in sentence.marks(_AFTER, *assertion.clause):
        comma = sentence.text.rfind(", ", mark.start(), assertion.figure.start)
        yield "-", parted(comma)[::-1] if mark.start() == assertion.clause[0] and comma > 0 else parted(mark.start())
    joints = (mark.start() for mark in sentence.marks(_PLUS, *assertion.clause))
    cuts = [at for at in joints if all(any(word.is_content for word in side) for side in parted(at))]
    if _GAP.search(sentence.text, *assertion.clause):
        yield from (("-", parted(at)) for at in cuts)
    elif assertion.role == "level":
        yield from (("+", parted(at)) for at in cuts)
        yield from [("+", parted(*cuts))] if len(cuts) > 1 else []
        for word in words:
            if names := lexicon().differences.get(word.term.removeprefix(METRIC)):
                yield "-", [(*(other for other in words if other != word), metric_word(name)) for name in names]
