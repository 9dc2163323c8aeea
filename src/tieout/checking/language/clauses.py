"""A sentence parted into clauses, and each clause among its figures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.lists import paired, with_parts_shared
from tieout.checking.language.roles import COMPARES, DIRECTION_AFTER, assertion_of
from tieout.checking.language.sharing import completed_by_neighbours
from tieout.checking.language.words import DIRECTIONS, number_word, words_in
from tieout.evidence.fiscal import When, whens_in
from tieout.evidence.numbers import Figure
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span

# These part two statements, each of which needs its own support.
_CLAUSE_BREAK = re.compile(
    r"[;；]|(?<=[a-z]{2}): (?=[a-z$\d])|(?<=[一-鿿])：|\s[—–]\s|—|[，,](?=主要|因|由于|系|但|而|其中|原因)"
    r"|,? (?=(?:which|while|whereas|but|although|though|despite|because|amid|led by|helped by|hurt by"
    r"|(?:\w+ly )?(?:due to|driven by|offset by|reflecting|as a result|owing to|thanks to"
    r"|attributable to (?!.{0,40}holders)))\b)"
)
_OPENING_CAUSE = re.compile(
    r"(?:(?:Thanks|Due|Owing) to|Because|As a result of|(?:Driven|Helped|Hurt) by"
    r"|[得受]益于|由于|因为?|受(?=.{1,20}影响))[^,，\d]+[,，]"
)
# These may do so, or may only go on with a list or a long subject.
_WEAK_BREAK = re.compile(
    r",? (?:and|that) (?=(?:it|we|they|he|she|the company|management|its|has|have|had|is|was|will|expects|plans"
    r"|\w+ed)\b)|(?<=[a-z]) and (?=(?:[a-z]+ ){1,3}(?:[a-z]+ed|was|were|rose|fell|grew|will)\b)"
    r"|, and (?!\d|fiscal|FY|[A-Z][a-z]+ \d)|，|, (?=\w+ing\b)"
)
_HAS_A_VERB = re.compile(r"[a-z]ed\b|\b(?:is|are|was|were|has|have|had|rose|fell|grew|will|may|can)\b|[,，]")
_PARTING = re.compile(rf"[,，、(:]|\b(?:and|or|including|of which|with|plus)\b|(?<![A-Za-z])(?:{COMPARES})|[和及与]")
_LEADS_TO_NEXT = re.compile(r"\b(?:to|by|on|out of)\b(?!.*\b(?:to|by)\b)|[至到]")
_LONGEST_LABEL = 3  # Words before a colon.
_LONGEST_NAME = 30  # Characters.


def read_sentence(text: str, figures: Sequence[Figure]) -> Sentence:
    """`figures` are those that stand in `text`."""
    text = narrow(text)
    whens = [w for w in whens_in(text) if not any(f.kind in ("money", "percent") and _overlap(w, f) for f in figures)]
    numbers = [f for f in figures if f.kind != "date" and not any(_overlap(when, f) for when in whens)]
    amounts = [f for f in numbers if not _names_a_thing(text, f) and not _counts_periods(text, f)]
    words = words_in(text, [(w.start, w.end) for w in whens] + [(f.start, f.end) for f in numbers])
    words += (number_word(figure) for figure in numbers if _names_a_thing(text, figure))
    sentence = Sentence(text, tuple(sorted(words, key=lambda word: word.start)), with_parts_shared(text, whens))
    assertions: list[Assertion] = []
    remarks = []
    for clause in _clauses(text, amounts):
        if held := [figure for figure in amounts if clause[0] <= figure.start < clause[1]]:
            assertions += _assertions(sentence, clause, held, assertions[0] if assertions else None)
        elif assertions and (move := _bare_move(sentence, clause)):
            assertions[-1] = replace(assertions[-1], direction=assertions[-1].direction or move)
        elif not (amounts and _is_label(sentence, clause)):
            remarks.append(clause)
    return replace(sentence, assertions=tuple(assertions), remarks=tuple(remarks))


def _overlap(when: When, figure: Figure) -> bool:
    return when.start < figure.end and figure.start < when.end


def _names_a_thing(text: str, figure: Figure) -> bool:
    """As the numbers in "five-year facility" and "Office 365" do."""
    written, after = text[figure.start : figure.end], text[figure.end : figure.end + 2]
    if figure.kind == "duration":
        return "-" in written or after.startswith(("期", "内"))
    if figure.kind != "number" or figure.scale != 1:
        return False
    in_a_name = written.isdigit() and re.search(r"\S [A-Z][A-Za-z]+ $", text[max(0, figure.start - 24) : figure.start])
    is_small_word = written.isalpha() and figure.value <= (10 if written.isascii() else 2)
    return bool(in_a_name or is_small_word or re.match(r"-[a-z]|[月日号]", after))


def _counts_periods(text: str, figure: Figure) -> bool:
    """As in "over the three years from 2017", which adds nothing to the periods that it goes on to name."""
    return figure.unit == "years" and text.endswith("the ", 0, figure.start)


def _bare_move(sentence: Sentence, clause: Span) -> int:
    """The direction of a clause that says nothing else, as in "$5 million; up on last year"."""
    words = [word for word in sentence.words_between(*clause) if word.kind not in ("slight", "filler")]
    return DIRECTIONS.get(words[0].kind, 0) if len(words) == 1 else 0


def _is_label(sentence: Sentence, clause: Span) -> bool:
    """As "Pricing:" is. It says what the figures are about, and claims nothing itself."""
    size = sum(0.4 if word.kind == "han" else 1 for word in sentence.words_between(*clause))
    return clause[0] == 0 and sentence.text[: clause[1]].rstrip().endswith((":", "：")) and size <= _LONGEST_LABEL


def _clauses(text: str, amounts: Sequence[Figure]) -> Iterator[Span]:
    def has_figure(start: int, end: int) -> bool:
        return any(start <= figure.start < end for figure in amounts)

    cuts = [0, *(found.end() for found in _CLAUSE_BREAK.finditer(text) if found.start()), len(text)]
    if cause := _OPENING_CAUSE.match(text):
        cuts = sorted({*cuts, cause.end()})
    for start, end in pairwise(cuts):
        for cut, following in pairwise([*(found.end() for found in _WEAK_BREAK.finditer(text, start, end)), end]):
            # What opens a sentence belongs to its first figure; what trails its last is a statement of its own.
            trails = has_figure(start, cut) and not has_figure(cut, end)
            if trails or (not amounts and following - cut > 3 and _HAS_A_VERB.search(text, start, cut)):
                yield start, cut
                start = cut
        yield start, end


def _assertions(sentence: Sentence, clause: Span, figures: list[Figure], lead: Assertion | None) -> list[Assertion]:
    """`lead` is the first assertion of an earlier clause."""
    cuts = [clause[0], *(_cut(sentence, first, second) for first, second in pairwise(figures)), clause[1]]
    found: list[Assertion] = []
    for figure, stretch in zip(figures, pairwise(cuts), strict=True):
        found.append(assertion_of(sentence, figure, stretch, clause, found))
    opening, is_labelled = sentence.words_between(0, clause[0]), _is_label(sentence, (0, clause[0]))
    if is_labelled and found[0].subject:
        opening = tuple(word._replace(kind="implied") for word in opening)
    if lead is None and (is_labelled or sentence.text.startswith("which ", clause[0])):  # "Costs, which..., were $5".
        found[0] = replace(found[0], words=(*opening, *found[0].words))
    return paired(sentence, found) or completed_by_neighbours(sentence, found, lead)


def _cut(sentence: Sentence, first: Figure, second: Figure) -> int:
    """Where the words about one figure end, and those about the next begin."""
    partings = sentence.marks(_PARTING, first.end, second.start)
    compares = next((found.start() for found in partings if re.match(COMPARES, found[0])), None)
    if compares and not any(word.kind == "metric" for word in sentence.words_between(first.end, compares)[1:]):
        return compares
    if partings:
        # "And" may join two names, as in "91% in the US and Canada and 89% elsewhere", so the last one is taken.
        near = (found for found in partings if found.start() <= partings[0].start() + _LONGEST_NAME)
        return next((found for found in near if found[0] not in ("and", "or", "with")), partings[-1]).start()
    turn = next((word for word in sentence.words_between(first.end, second.start) if word.kind in DIRECTIONS), None)
    if turn and not DIRECTION_AFTER.match(sentence.text, first.end):
        return turn.start
    link = _LEADS_TO_NEXT.search(sentence.text, first.end, second.start)
    return link.start() if link else second.start
