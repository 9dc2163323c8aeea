"""A sentence as what it asserts of each of its figures. Claims and sources are read by the same code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from tieout.checking.words import DIRECTIONS, Word, words_in
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import Figure
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span

Role = Literal["level", "change"]

# These part two statements, each of which needs its own support.
_CLAUSE_BREAK = re.compile(
    r"[;；]|(?<=[a-z]{2}): (?=[a-z$\d])|(?<=[一-鿿])：|\s[—–]\s|—|,? (?=(?:which|while|whereas|but|although|though|despite|because|amid|(?:\w+ly )?(?:due to|driven by|offset by"
    r"|reflecting|as a result|owing to|thanks to|attributable to (?!.{0,40}holders))|led by|helped by|hurt by)\b)"
    r"|[，,](?=主要|因|由于|系|但|而|其中|原因)"
)
_NEW_SUBJECT = re.compile(
    r",? (?:and|that) (?=(?:it|we|they|he|she|the company|management|its|has|have|had|is|was|will|expects|plans|\w+ed)\b)|(?<=[a-z]) and (?=(?:[a-z]+ ){1,3}(?:[a-z]+ed|was|were|rose|fell|grew|will)\b)|, and (?!\d|fiscal|FY|[A-Z][a-z]+ \d)|，|, (?=\w+ing\b)"
)
_COMPARES = r"(?:as )?compared|versus|vs\b|against|(?:(?:up|down) )?from|than|(?:under|below|above) the|较|比|对比|相比|上年|去年"
_PARTING = re.compile(rf"[,，、(:]|\b(?:and|or|including|of which|with|plus)\b|(?<![A-Za-z])(?:{_COMPARES})|[和及与]")
_HEDGE = r"(?:(?:about|approximately|approx\.|around|a record|roughly|nearly|almost|some|just|only|over|under|more than|less than|an?|约|近|了|人民币)\s?|[~\s(])*"
_LEVEL = re.compile(rf"(?:\b(?:to|at|from|reach\w*|versus|vs\.?|against|with|than)|[至到]|[降增升]为){_HEDGE}$", re.I)
_BASE = re.compile(
    rf"(?:\b(?:compared|versus|vs|against)\b|较|比|上年|去年)[^\d,，]{{0,30}}$|(?:\b(?:from|than)|(?:under|below|above) the|由|从) ?{_HEDGE}(?:loss of |profit of )?$"
    r"|\((?:FY ?)?\d{2,4}: ?$",
    re.I,
)
_SHRANK = re.compile(rf"\bcontract(?:ed|ing|s)(?: by)? {_HEDGE}$")
_ADVANCED = re.compile(rf"\b(?:advanced|gained|added) (?:a net )?{_HEDGE}$")
_DIRECTION_AFTER = re.compile(
    r"[\s)]*(?:[\w&/-]+ ){0,4}(?:increase|decrease|decline|growth|drop|rise|reduction|fall|jump|improvement)|[\s)]*(?:(?:an?|per) \w+ |year[- ]\w+[- ]year )?(?:higher|lower|more|less|fewer|above|below|greater|larger|smaller|short|ahead)\b"
)
_INTERRUPTS = re.compile(
    r", (?!or |to |by |was |is |were )|\b(?:we|it|they) |\b(?:incurred|recorded|recognized|cost|led)\b"
)
_LONGEST_LABEL = 3  # Words before a colon.
_RESTATES = re.compile(rf",? ?\(?(?:or|and)(?: by)? {_HEDGE}")
_PART_OF = re.compile(r"of which|including|其中")
_HAS_A_VERB = re.compile(r"[a-z]ed\b|\b(?:is|are|was|were|has|have|had|rose|fell|grew|will|may|can)\b|[,，]")
_AT_A_RATE = re.compile(rf"\b(?:grew|grown|growing|grows?|compounded) at {_HEDGE}$")
_RESPECTIVELY = re.compile(r"respectively|分别")
_LISTED = re.compile(r" ?,? and | ?, |[、和及与]")
_VERB = re.compile(r"\b(?:were|was|are|is|totall?ed|of|accounted|represented|amounted)\b|分别")


@dataclass(frozen=True, slots=True)
class Assertion:
    figure: Figure
    words: tuple[Word, ...]  # What it is a figure of.
    role: Role = "level"
    direction: int = 0  # Of a change, or of the move that ended at a level.
    when: When | None = None
    since: When | None = None  # The period that it is compared with.
    is_base: bool = False  # Whether it is the older figure of a comparison, as in "up from $5 million".
    previous: Figure | None = None  # That older figure, where the sentence gives it.
    clause: Span = (0, 0)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    words: tuple[Word, ...]
    whens: tuple[When, ...]
    assertions: tuple[Assertion, ...]
    remarks: tuple[Span, ...]  # Its clauses that hold no figure.

    def words_between(self, start: int, end: int) -> tuple[Word, ...]:
        return tuple(word for word in self.words if start <= word.start < end)


def read_sentence(text: str, figures: Sequence[Figure]) -> Sentence:
    """`figures` are those that stand in `text`."""
    text = narrow(text)
    whens = [w for w in whens_in(text) if not any(f.kind in ("money", "percent") and _overlap(w, f) for f in figures)]
    undated = [f for f in figures if f.kind != "date" and not any(_overlap(when, f) for when in whens)]
    amounts = [figure for figure in undated if not _is_label(text, figure)]
    words = words_in(text, [(item.start, item.end) for item in (*whens, *undated)])
    words += (number_word(f) for f in undated if f not in amounts and not _counts_periods(text, f))
    sentence = Sentence(text, tuple(sorted(words, key=lambda word: word.start)), tuple(_shared(text, whens)), (), ())
    assertions: list[Assertion] = []
    remarks = []
    for clause in _clauses(text, amounts):
        if held := [figure for figure in amounts if clause[0] <= figure.start < clause[1]]:
            assertions += _assertions(sentence, clause, held, assertions[0] if assertions else None)
        elif assertions and (move := _bare_move(sentence.words_between(*clause))):  # "$5 million, up on last year".
            assertions[-1] = replace(assertions[-1], direction=assertions[-1].direction or move)
        elif not (amounts and _is_label_for_next(sentence, clause)):
            remarks.append(clause)
    return replace(sentence, assertions=tuple(assertions), remarks=tuple(remarks))


def _bare_move(words: Sequence[Word]) -> int:
    moves = [word for word in words if word.kind not in ("slight", "filler")]
    return DIRECTIONS.get(moves[0].kind, 0) if len(moves) == 1 else 0


def _is_label_for_next(sentence: Sentence, clause: Span) -> bool:
    """As "Pricing:" is. It says what the figures are about, and claims nothing itself."""
    words = sentence.words_between(*clause)
    size = sum(0.4 if word.kind == "han" else 1 for word in words)
    return clause[0] == 0 and sentence.text[: clause[1]].rstrip().endswith((":", "：")) and size <= _LONGEST_LABEL


def number_word(figure: Figure) -> Word:
    """A number that names a thing, as in "five-year facility" or "Office 365", is matched like any name."""
    value = figure.value * 12 if figure.unit == "years" else figure.value
    term = f"{value:g}"
    return Word("name", term, figure.start, figure.end, (term,), (term,))


def _counts_periods(text: str, figure: Figure) -> bool:
    """As in "over the three years from 2017", which adds nothing to the periods that it goes on to name."""
    return (
        figure.kind == "duration"
        and text.endswith("the ", 0, figure.start)
        and "-" not in text[figure.start : figure.end]
    )


def _overlap(when: When, figure: Figure) -> bool:
    return when.start < figure.end and figure.start < when.end


def _is_label(text: str, figure: Figure) -> bool:
    written = text[figure.start : figure.end]
    if figure.kind == "duration":
        return (
            "-" in written
            or text.endswith("the ", 0, figure.start)
            or text[figure.end : figure.end + 1] in ("期", "内")
        )
    if figure.kind != "number" or figure.scale != 1:
        return False
    in_a_name = re.search(r"\S [A-Z][A-Za-z]+ $", text[max(0, figure.start - 24) : figure.start]) and written.isdigit()
    is_small_word = written.isalpha() and figure.value <= (10 if written.isascii() else 2)
    return bool(in_a_name or is_small_word or re.match(r"-[a-z]|[月日号]", text[figure.end : figure.end + 2]))


def _shared(text: str, whens: list[When]) -> list[When]:
    """In "years ended May 31, 2021 and 2020" and "three and six months ended June 30", periods share their parts."""
    for index in range(1, len(whens)):
        before, when = whens[index - 1], whens[index]
        if _LISTED.fullmatch(text, before.end, when.start) and not when.back:
            day = (before.day.month, before.day.day) if before.day and before.exact else None
            whens[index] = completed(when, When(months=before.months, closes=before.closes, month_day=day))
            if not before.year and not before.day:
                whens[index - 1] = completed(before, When(year=when.year, day=when.day, exact=when.exact))
    return whens


def _clauses(text: str, amounts: Sequence[Figure]) -> Iterator[Span]:
    def has_figure(start: int, end: int) -> bool:
        return any(start <= figure.start < end for figure in amounts)

    cuts = [0, *(found.end() for found in _CLAUSE_BREAK.finditer(text) if found.start()), len(text)]
    for start, end in pairwise(cuts):
        inner = [start, *(found.end() for found in _NEW_SUBJECT.finditer(text, start, end)), end]
        for left, right in pairwise(inner):
            # What opens a sentence belongs to its first figure; what trails its last is a statement of its own.
            if (left > start and has_figure(start, left) and not has_figure(left, end)) or (
                left > start and not amounts and right - left > 3 and _HAS_A_VERB.search(text, start, left)
            ):
                yield start, left
                start = left
        yield start, end


def _assertions(sentence: Sentence, clause: Span, figures: list[Figure], lead: Assertion | None) -> list[Assertion]:
    cuts = [clause[0], *(_cut(sentence, a, b) for a, b in pairwise(figures)), clause[1]]
    found = [_assertion(sentence, figure, *span) for figure, span in zip(figures, pairwise(cuts), strict=True)]
    found = [replace(assertion, clause=clause) for assertion in found]
    for index, (start, assertion) in enumerate(zip(cuts, found, strict=False)):  # "Rose 10%, or 16% without currency".
        alike = next((a for a in reversed(found[:index]) if a.figure.kind == assertion.figure.kind), None)
        if alike and alike.role == "change" and _RESTATES.fullmatch(sentence.text, start, assertion.figure.start):
            found[index] = replace(assertion, role="change", direction=alike.direction)
    opening = sentence.words_between(0, clause[0])
    is_labelled = _is_label_for_next(sentence, (0, clause[0]))
    if lead is None and (is_labelled or sentence.text.startswith("which ", clause[0])):  # "Costs, which..., were $5".
        is_heading = is_labelled and any(map(_is_subject, found[0].words))
        found[0] = replace(
            found[0], words=(*(w._replace(kind="implied") if is_heading else w for w in opening), *found[0].words)
        )
    lists_periods = any(_LISTED.fullmatch(sentence.text, a.end, b.start) for a, b in pairwise(sentence.whens))
    if (lists_periods or _RESPECTIVELY.search(sentence.text, *clause)) and (paired := _paired(sentence, found)):
        return paired
    return _with_comparisons(_with_periods(sentence, _with_subjects(sentence.text, found, lead), lead))


def _with_comparisons(found: list[Assertion]) -> list[Assertion]:
    """In "$7 million, up from $5 million", it is the first figure that is said to have risen."""
    base = next((assertion for assertion in found if assertion.is_base), None)
    levels = [a for a in found if base and a.role == "level" and not a.is_base and a.figure.kind == base.figure.kind]
    main = min(levels, key=lambda a: abs(a.figure.start - base.figure.start)) if base and levels else None
    return [
        replace(a, previous=base.figure, direction=a.direction or base.direction) if base and a is main else a
        for a in found
    ]


def _cut(sentence: Sentence, first: Figure, second: Figure) -> int:
    """Where the words about one figure end, and those about the next begin."""
    wholes = [*(w for w in sentence.words if w.kind == "metric"), *sentence.whens]
    partings = [
        found
        for found in _PARTING.finditer(sentence.text, first.end, second.start)
        if not any(whole.start < found.start() < whole.end for whole in wholes)
    ]
    # "And" may join two names, as in "91% in the US and Canada and 89% elsewhere", so the last one is taken.
    marks = [found for found in partings if found[0] not in ("and", "or", "with")]
    compares = [found for found in partings if re.match(_COMPARES, found[0])]
    if compares and not any(
        word.kind == "metric" for word in sentence.words_between(first.end, compares[0].start())[1:]
    ):
        return compares[0].start()
    if partings:
        return (marks[0] if marks and marks[0].start() <= partings[0].start() + 30 else partings[-1]).start()
    turn = next((word for word in sentence.words_between(first.end, second.start) if word.kind in DIRECTIONS), None)
    if turn and not _DIRECTION_AFTER.match(sentence.text, first.end):
        return turn.start
    link = re.search(r"\b(?:to|by|on|out of)\b(?!.*\b(?:to|by)\b)|[至到]", sentence.text[first.end : second.start])
    return first.end + link.start() if link else second.start


def _assertion(sentence: Sentence, figure: Figure, start: int, end: int) -> Assertion:
    text, words = sentence.text, sentence.words_between(start, end)
    whens = [when for when in sentence.whens if start <= when.start < end]
    before = text[start : figure.start]
    moves = [word for word in words if word.kind in (*DIRECTIONS, "change")]
    leading = [word for word in moves if word.start < figure.start and _reaches(sentence, word, figure)]
    trailing = [word for word in moves if word.start > figure.start] if _DIRECTION_AFTER.match(text, figure.end) else []
    direction = _direction(leading[::-1] or trailing, words)
    if verb := _SHRANK.search(before) or _ADVANCED.search(before):
        direction = -1 if verb.re is _SHRANK else 1
        words = tuple(word for word in words if word.start != start + verb.start())
    is_change = bool(trailing or verb or (figure.unit in ("points", "bps") and leading)) or (
        bool(leading) and (not _LEVEL.search(before) or bool(figure.kind == "percent" and _AT_A_RATE.search(before)))
    )
    is_base = not is_change and bool(_BASE.search(before)) and (start > 0 or bool(leading))
    when, since = _periods(text, whens, is_change=is_change, is_base=is_base)
    if not is_change and not is_base and not re.search(rf"(?:\bto|[至到为]){_HEDGE}$", before.rstrip()):
        direction = 0
    used = leading[-1:] or trailing[:1]
    words = tuple(
        w._replace(kind="plain")
        if w.kind in DIRECTIONS and w not in used and w.start > figure.end and not trailing
        else w
        for w in words
    )
    return Assertion(figure, words, "change" if is_change else "level", direction, when, since, is_base)


def _reaches(sentence: Sentence, move: Word, figure: Figure) -> bool:
    """Whether a word such as "rose" governs the figure: no new phrase opens between them."""
    wholes = [*sentence.words, *sentence.whens]
    marks = _INTERRUPTS.finditer(sentence.text, move.end, figure.start)
    return all(any(whole.start < mark.start() < whole.end for whole in wholes) for mark in marks)


def _direction(moves: Sequence[Word], words: Sequence[Word]) -> int:
    move = next((word for word in moves if word.kind in DIRECTIONS), None)
    is_unwanted = any(
        word.kind == "loss" or word.term in ("expens", "cost", "@cost_of_sales", "@sga") for word in words
    )
    return DIRECTIONS[move.kind] * (-1 if is_unwanted and move.kind in ("better", "worse") else 1) if move else 0


def _periods(text: str, whens: list[When], *, is_change: bool, is_base: bool) -> tuple[When | None, When | None]:
    """A figure's own period, and the one that it is compared with."""
    dated = [when for when in whens if when.year or when.day]
    relative = next((when for when in whens if when.back and when not in dated), None)
    loose = [when for when in whens if when not in dated and not when.back]
    main = since = None
    if is_change and len(dated) > 1:
        since, *_, main = sorted(
            dated,
            key=lambda when: (
                when.day.year if when.day else when.year,
                when.day or 0 if all(w.day for w in dated) else when.closes or 12,
            ),
        )
        main, since = (completed(a, When(months=b.months, closes=b.closes)) for a, b in ((main, since), (since, main)))
    elif (
        dated
        and is_change
        and re.search(
            r"(?:from|than|versus|vs\.?|against|compared \w+|since|\bon|below|above|较|比)(?: in| at)?(?: the)? ?$",
            text[: dated[0].start],
        )
    ):
        since = dated[0]
    elif dated:
        main = dated[0]
    for when in loose:
        is_other = main and main.months and when.months not in (None, main.months)
        main = completed(when, When(year=main.year)) if main and is_other else completed(main, when) if main else when
    if main and since and since.year and not since.day:
        since = completed(since, When(months=main.months, closes=main.closes))
    if relative and (is_base or not (is_change or main)):
        return (completed(main, relative) if main and not dated else main or relative), None
    return main, since or relative


def _is_subject(word: Word) -> bool:
    return word.kind in ("metric", "name", "plain", "han", "qualifier", "loss", "gain")


def _with_subjects(text: str, found: list[Assertion], lead: Assertion | None) -> list[Assertion]:
    """A figure with no words of its own, as in "up 5% to $10 million", takes those of its neighbour."""
    result: list[Assertion] = []
    for assertion in found:
        earlier = result[-1] if result else lead
        own = [word for word in assertion.words if _is_subject(word)]
        if earlier is None:
            is_bare = not any(word.kind != "name" for word in own)
            later = next((a for a in found if any(w.kind == "metric" for w in a.words)), None) if is_bare else None
            borrowed = [word for word in later.words if word.start > later.figure.start] if later else []
        elif (not own or assertion.is_base) and not _PART_OF.search(
            text, max(0, assertion.figure.start - 14), assertion.figure.start
        ):
            borrowed = [w for w in earlier.words if w.kind not in (*DIRECTIONS, "change")]
            borrowed = [
                w
                for w in borrowed
                if w.kind not in ("loss", "gain") or not any(o.kind in ("loss", "gain") for o in own)
            ]
        elif not any(word.kind == "metric" for word in own):
            # In "revenue was $5 million in Europe and $3 million in Asia", only what precedes the first is shared.
            borrowed = [word._replace(kind="implied") for word in earlier.words if word.kind in ("metric", "implied")]
        else:
            borrowed = []
        result.append(replace(assertion, words=(*borrowed, *assertion.words)))
    return result


def _with_periods(sentence: Sentence, found: list[Assertion], lead: Assertion | None) -> list[Assertion]:
    """A figure with no period of its own shares that of the figures around it."""
    stated = [a.when for a in found if a.when and not a.is_base and not _is_relative(a.when)]
    opening = [when for when in sentence.whens if when.start < found[0].clause[0] and (when.year or when.day)]
    main = next(iter(stated), None) or (lead.when if lead else None) or next(iter(opening), None)
    base = next((a.when for a in found if a.is_base and a.when), None)
    result = []
    for assertion in found:
        when = assertion.when or (When(back=12) if assertion.is_base else None)
        if when and _is_relative(when):
            when = completed(when, main) if main else when
        elif when and main and assertion.is_base and not when.months and not when.day:
            when = completed(when, When(months=main.months, closes=main.closes))
        elif when and main and not when.year and not when.day:
            when = completed(when, When(year=main.year))
        elif when and not assertion.is_base:
            main = when
        since = assertion.since or (None if assertion.is_base else base)
        result.append(replace(assertion, when=when or main, since=since))
    return result


def _is_relative(when: When) -> bool:
    return bool(when.back) and not when.year and not when.day


def _paired(sentence: Sentence, found: list[Assertion]) -> list[Assertion] | None:
    """With "respectively", a list of figures runs in step with a list of periods, or else of subjects."""
    start, end = found[0].clause
    whens = [when for when in sentence.whens if start <= when.start < end and (when.year or when.day)]
    runs = [[found[0]]]
    for before, assertion in pairwise(found):
        if not _LISTED.fullmatch(sentence.text, before.figure.end, assertion.figure.start):
            runs.append([])
        runs[-1].append(assertion)
    if all(len(run) == 1 for run in runs):
        return None
    paired = []
    for index, run in enumerate(runs):
        first, last = run[0], run[-1]
        words = (*first.words, *last.words) if len(run) > 1 else first.words
        if index and not any(map(_is_subject, words)):
            words = (*paired[0].words, *words)
        by_period = len(whens) >= len(run) > 1 and len(whens) % len(run) == 0
        subjects = [] if by_period or len(run) == 1 else _subjects(sentence, first, last, len(run))
        for place, assertion in enumerate(run):
            others = [span for n, span in enumerate(subjects) if n != place]
            own = tuple(word for word in words if not any(left <= word.start < right for left, right in others))
            offset = index * len(run) if len(whens) >= (index + 1) * len(run) else 0
            when = whens[offset + place] if by_period else first.when or next(iter(whens), None)
            if len(run) > 1 and not by_period and not subjects:
                own = ()  # Which figure is whose is not known, so none can support a claim.
            paired.append(replace(first, figure=assertion.figure, words=own, when=when, since=None))
    return paired


def _subjects(sentence: Sentence, first: Assertion, last: Assertion, count: int) -> list[Span]:
    """The spans of the `count` listed things that a list of figures is about, after the figures or before them."""
    for start, end in ((last.figure.end, first.clause[1]), (first.clause[0], first.figure.start)):
        partings = [
            p
            for p in _LISTED.finditer(sentence.text, start, end)
            if not any(w.start <= p.start() <= w.end for w in sentence.whens)
        ]
        closing = [n for n, parting in enumerate(partings) if parting[0].strip() not in (",", "、")]
        chosen = partings[: closing[-1] + 1][1 - count :] if closing else partings[1 - count :]
        if len(chosen) == count - 1:
            verb = _VERB.search(sentence.text, chosen[-1].end(), end)
            after = sentence.words_between(chosen[-1].end(), verb.start() if verb else end)
            before = sentence.words_between(start, chosen[0].start())
            width = max(1, min(len(before), len(after)))
            if before and after:
                edges = [before[-width].start, *(parting.start() for parting in chosen), after[width - 1].end]
                return list(pairwise(edges))
    return []
