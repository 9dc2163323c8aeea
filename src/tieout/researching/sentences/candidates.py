"""The sentences of one block that bear on a question, with whether and how well each answers it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.checking.language.words import Bag, Word, bag_of, is_chinese
from tieout.checking.passages import Passage, Source
from tieout.checking.planted import addresses_a_reviewer
from tieout.checking.prose.support import Said
from tieout.researching.patterns import pattern
from tieout.researching.phrasing import is_yes_or_no
from tieout.researching.quoting import title_of
from tieout.researching.sentences.question import Question, Weights, is_needed
from tieout.retrieval.identity import opening_of
from tieout.retrieval.terms import tokens

# Shares of the question's words: in and around the paragraph; in the sentence; and there, of those not in the title.
_ANSWERS, _RELATED, _IN_THE_SENTENCE, _IN_FOCUS = 0.75, 0.4, 0.25, 0.55
_RANK, _TELLING, _SAYS_LITTLE, _TOO_LONG = 0.5, 0.15, 0.25, 0.1  # Added to a share, or taken from it.
_OPENING, _LONGEST = 300, 450  # Characters: in which a short document names its subject, and of a good quote.
_SHORTEST, _SHORTEST_HEADING = 3, 8  # Words.
_GOES_ON = re.compile(r"(?:It|They|This)\b")


@dataclass(frozen=True, eq=False)
class Candidate:
    said: Said
    answers: bool
    score: float


def subject_of(source: Source) -> Bag:
    """What the whole of a document is about, so that none of its sentences need say it again."""
    opening = source.label(opening_of(source.document, _OPENING)[:_OPENING])
    names = (word for word in opening if word.kind == "name")
    return bag_of((*source.label(title_of(source.document)[:_LONGEST]), *source.title, *names))


def candidates(question: Question, weights: Weights, source: Source, number: int, rank: float) -> Iterator[Candidate]:
    """`rank` is the block's score in a search, as a share of the best."""

    def share(some: Sequence[Word], of: Sequence[Word]) -> float:
        return sum(weights.get(w.start, 0) for w in some) / (sum(weights.get(w.start, 0) for w in of) or 1)

    block = source.document.blocks[number]
    if block.kind in ("margin", "header") or addresses_a_reviewer(block.text):
        return
    words, subject = question.words_for(source), subject_of(source)
    passages, around = [Said.of(one) for one in source.passages(number)], subject | bag_of(source.label(block.section))
    nearby = [word for word in words if word.within(around) or any(said.has(word) for said in passages)]
    focus = [word for word in words if not word.within(subject)] or [word for word in words if word.kind != "name"]
    focus, covered = focus or words, share(nearby, words)
    is_named = all(word in nearby for word in words if word.kind in ("name", "metric"))
    for at, said in enumerate(passages if covered >= _RELATED else ()):
        own, in_focus = (share([word for word in some if said.has(word)], some) for some in (words, focus))
        lacking = [word for word in focus if is_needed(word) and not said.has(word)]
        if _says_nothing(said.passage) or not own or (own < _IN_THE_SENTENCE and lacking):
            continue
        has_enough = in_focus >= _IN_FOCUS or own >= _ANSWERS
        if is_yes_or_no(question.text):  # A pronoun may stand for words of the sentence before.
            goes_on = at and _GOES_ON.match(said.passage.text) and has_enough
            has_enough = all(goes_on and passages[at - 1].has(word) for word in lacking)
        answers = covered >= _ANSWERS and is_named and has_enough and len(block.cells) < 3 and question.is_met_by(said)
        yield Candidate(said, answers, (covered + own + in_focus) / 3 + _RANK * rank + _merit(question, said))


def _says_nothing(passage: Passage) -> bool:
    """A few words do not, nor does a row of bare numbers without its headers."""
    is_short = len(tokens(passage.text)) < (_SHORTEST_HEADING if passage.block.kind == "heading" else _SHORTEST)
    return is_short or (bool(passage.block.cells) and sum(figure.alone for figure in passage.figures) > 1)


def _merit(question: Question, said: Said) -> float:
    """A result is worth more than an aim or a title, and a list of names more than a remark, to one who asks who."""
    passage, text = said.passage, said.passage.text
    if pattern("sentence.asks_who").search(question.text):
        is_telling = question.other_names(said) > 1
    else:
        is_telling = bool(pattern("sentence.finds").search(text)) or any(year in text for year in question.years)
    is_a_title = passage.block.kind == "heading" or (text == title_of(passage.source.document) and not is_chinese(text))
    says_little = is_a_title or text.endswith((":", "：")) or bool(pattern("sentence.only_asks").search(text))
    return _TELLING * is_telling - _SAYS_LITTLE * says_little - _TOO_LONG * (len(text) > _LONGEST)
