"""The `find_sentences` tool: the sources' own sentences that answer a question, and those that say otherwise."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import Field

from tieout.checking.language.words import DIRECTIONS, Word, bag_of, opposites_of, words_in
from tieout.checking.passages import Passage, Source
from tieout.checking.planted import addresses_a_reviewer
from tieout.checking.prose.alignment import Worded
from tieout.checking.prose.conflicts import conflict_between
from tieout.checking.prose.support import Said
from tieout.evidence.fiscal import whens_in
from tieout.evidence.numerals import narrow
from tieout.library.library import Library
from tieout.researching.cards import Card, Found, Looking, Stance
from tieout.researching.phrasing import is_yes_or_no, keywords_of, topic_words
from tieout.researching.quoting import quoting
from tieout.researching.wording import Wording
from tieout.retrieval.index import MAX_QUERY_CHARACTERS, Index, Match
from tieout.retrieval.terms import tokens
from tieout.retrieval.vocabulary import vocabulary
from tieout.tools.documents import open_collection

_BLOCKS_READ, _MOST_CARDS, _MOST_RELATED, _MOST_CONSULTED = 40, 10, 3, 20
# Shares of the question's words. One that is only in the paragraph or a heading counts in part.
_ANSWERS, _IN_THE_SENTENCE, _RELATED, _TAKES_A_SIDE, _NEARBY = 0.72, 0.4, 0.45, 0.75, 0.7
_WEIGHTS = {"name": 1.5, "metric": 1.5, "han": 0.5, **dict.fromkeys(DIRECTIONS, 0.4), "change": 0.4}
_RANK, _TELLING, _MERE_AIM, _TOO_LONG = 0.5, 0.15, 0.25, 0.1  # Added to a share, or taken from it, to order sentences.
_SHORTEST, _LONGEST = 5, 450  # Words, and characters.
_ALIKE = 0.7
_FINDS = re.compile(
    r"\b(?:we (?:found|show|conclude|demonstrate|report)|(?:results?|data|findings|study) (?:\w+ )?(?:show|suggest|indicate|demonstrate|support)\w*"
    r"|conclusions?|associated with|significant\w*|did not|no (?:effect|association|difference|evidence))\b|结果[显表]|发现|表明",
    re.I,
)
_ONLY_ASKS = re.compile(
    r"\b(?:whether|to (?:determine|assess|examine|investigate|evaluate|test|compare)|we (?:investigated|examined|assessed|studied|aimed|sought|tested|evaluated|conducted)"
    r"|hypothes\w+|objective|purpose|aim|unclear|unknown|controversial|little is known|randomly assigned|see (?:note|item|part)|refer to|forward-looking)\b|[?？]\s*$",
    re.I,
)
# What a kind of question needs in its answer.
_NEEDS = (
    (r"^\W*when\b|\bwhat (?:date|year)|何时|什么时候|哪一?年", r"\d{4}|\d[年月]|世纪|\b(?:days|months|years)\b"),
    (r"\bhow (?:much|many|long|large|big)\b|多少|多[大长高久]|几", r"\d|[一二两三四五六七八九十百千万]|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b"),
    (r"^\W*why\b|\bwhat (?:drove|caused|explains|led)\b|\breasons?\b|为什么|为何|原因",
     r"\b(?:because|due to|driven|result|reflect\w*|owing|caus\w+|attribut\w+|since|led|to \w+)\b|因|由于|为了|导致|系"),
)  # fmt: skip
_ASKS_WHO = re.compile(r"^\W*(?:who|which)\b|\bcompetitors\b", re.I)
_ASKING_VERBS = frozenset(
    word.term
    for word in words_in(
        "drove, cause, reason, explain, affect, effect, impact, influence, work, use, handle, manage, address, deal"
    )
)


class Seeking(Looking, frozen=True):
    also: tuple[str, ...] = Field(default=(), description="Further queries, whose hits are read too.")


@dataclass(frozen=True)
class _Question:
    text: str

    @cached_property
    def words(self) -> list[Word]:
        """Each also answers to the words that documents use for it."""
        found = []
        for word in topic_words(self.text):
            others = vocabulary().subjects.among(tokens(self.text[word.start : word.end]))
            keys = (
                other.term
                for wordings in others
                for wording in wordings.split(", ")
                for other in words_in(wording)[-1:]
            )
            found.append(word._replace(keys=(*word.keys, *keys)))
        return found

    @cached_property
    def claim(self) -> Worded:
        """As the statement that a yes would affirm."""
        text = narrow(self.text).rstrip("?？吗 ").replace("是否", "  ").replace("有没有", "   ")
        topic = {word.start for word in self.words}
        return Worded(text, [word for word in words_in(text) if word.start in topic or word.kind == "negation"])

    def is_met_by(self, sentence: str) -> bool:
        return all(re.search(needs, sentence, re.I) for asks, needs in _NEEDS if re.search(asks, self.text, re.I))


@dataclass(frozen=True)
class _Candidate:
    said: Said
    share: float
    answers: bool
    score: float


def find_sentences(library: Library, seeking: Seeking) -> Found:
    """Find the sentences that answer a question, and search again for any that say the opposite."""
    question, sources = _Question(seeking.question), dict[str, Source]()
    opposite = _opposite(question, Wording(seeking.language))
    best: dict[tuple[str, int], tuple[Match, float]] = {}
    for collection in filter(None, (seeking.files, seeking.pages)):
        index = open_collection(library, collection).view(Index)
        for query in (seeking.question, *seeking.also, opposite):
            ranking = index.search(query[:MAX_QUERY_CHARACTERS], narrow=collection == seeking.files)
            matches = [m for m in ranking.matches if seeking.wants(m.page.document.file)][:_BLOCKS_READ]
            for match in matches:
                rank = match.score / matches[0].score * (0.7 if query == opposite else 1)
                best.setdefault((match.page.document.file, match.block), (match, rank))
    candidates: list[_Candidate] = []
    for (file, _), (match, rank) in best.items():
        candidates += _candidates(question, sources.setdefault(file, Source(match.page.document)), match.block, rank)
    candidates.sort(key=lambda candidate: -candidate.score)
    ranked = sorted(best, key=lambda place: -best[place][1])
    return Found(
        cards=tuple(_cards(seeking, question, candidates)),
        consulted=tuple(dict.fromkeys(file for file, _ in ranked))[:_MOST_CONSULTED],
        opposite=opposite,
    )


def _opposite(question: _Question, say: Wording) -> str:
    turned = {"up": "decrease lower", "down": "increase higher", "better": "worse", "worse": "improve"}
    others = [turned.get(word.kind) or " ".join(sorted(opposites_of(word))) for word in question.words]
    return " ".join(filter(None, [keywords_of(question.text), *others, say("opposite_search")]))


def _candidates(question: _Question, source: Source, number: int, rank: float) -> Iterator[_Candidate]:
    block = source.document.blocks[number]
    if block.kind in ("margin", "header") or addresses_a_reviewer(block.text):
        return
    used = source.as_used(question.words, source.identity.mentions(question.text))
    words = [word for word in used if word.kind != "company"] or question.words
    passages = [Said.of(passage) for passage in source.passages(number)]
    title = source.document.blocks[0].text[:_LONGEST]
    around = bag_of((*source.label(block.section), *source.label(title), *source.title))
    nearby = [word for word in words if word.within(around) or any(said.has(word) for said in passages)]
    whole, years = _weight(words), [str(when.year) for when in whens_in(question.text) if when.year]
    for said in passages if whole else ():
        text = said.passage.text
        if len(tokens(text)) < _SHORTEST + 3 * (block.kind == "heading") or _is_figures(said.passage):
            continue
        own = _weight([word for word in words if said.has(word)]) / whole
        share = own + _NEARBY * (_weight(nearby) / whole - own)
        is_named = all(word in nearby for word in words if word.kind in ("name", "metric"))
        only_asks = bool(_ONLY_ASKS.search(text))
        is_dated = not years or not whens_in(text) or any(year in text for year in years)
        answers = (
            share >= _ANSWERS
            and own >= _IN_THE_SENTENCE
            and is_named
            and is_dated
            and question.is_met_by(text)
            and not only_asks
        )
        names = sum(word.kind == "name" and not word.within(bag_of(words)) for word in said.worded.words)
        is_telling = (
            names > 1 if _ASKS_WHO.search(question.text) else _FINDS.search(text) or any(year in text for year in years)
        )
        is_a_title = text == title or block.kind == "heading"
        score = (
            share
            + _RANK * rank
            + _TELLING * bool(is_telling)
            - _MERE_AIM * (only_asks or is_a_title)
            - _TOO_LONG * (len(text) > _LONGEST)
        )
        if share >= _RELATED:
            yield _Candidate(said, share, answers, score)


def _is_figures(passage: Passage) -> bool:
    """A row of several bare numbers says nothing without its headers."""
    return sum(figure.alone for figure in passage.figures) > 1 if passage.block.cells else False


def _weight(words: Sequence[Word]) -> float:
    return sum(0.3 if word.term in _ASKING_VERBS else _WEIGHTS.get(word.kind, 1.0) for word in words)


def _cards(seeking: Seeking, question: _Question, candidates: Sequence[_Candidate]) -> Iterator[Card]:
    answering = [candidate for candidate in candidates if candidate.answers]
    if not answering:
        yield from (quoting(seeking, one.said.passage, "related") for one in _varied(candidates)[:_MOST_RELATED])
        return
    is_polar = is_yes_or_no(question.text)
    stances = {id(one): _side(question, one) if is_polar else _beside(answering[0], one) for one in answering}
    chosen = _varied(answering)[:_MOST_CARDS]
    against = [one for one in _varied([one for one in answering if stances[id(one)] == "opposes"]) if one not in chosen]
    yield from (quoting(seeking, one.said.passage, stances[id(one)]) for one in (*chosen, *against[:_MOST_RELATED]))


def _side(question: _Question, candidate: _Candidate) -> Stance:
    """Only a sentence with nearly all of the question's words is taken to affirm or deny it."""
    said, claim = candidate.said, question.claim
    things = [word for word in question.words if word.kind not in DIRECTIONS]
    if not things or _weight([word for word in things if said.has(word)]) < _TAKES_A_SIDE * _weight(things):
        return "answers"
    if conflict := conflict_between(claim, said.worded):
        return "opposes" if conflict.rules_out or "denies it" in conflict.reason else "answers"
    is_plain = not said.worded.of_kind("negation") and all(said.has(word) for word in question.words)
    return "supports" if is_plain else "answers"


def _beside(best: _Candidate, other: _Candidate) -> Stance:
    """Whether it denies the very thing that the best sentence says."""
    words = [word for word in best.said.worded.words if word.is_content]
    is_the_same = other is not best and _weight([w for w in words if other.said.has(w)]) >= _TAKES_A_SIDE * _weight(
        words
    )
    conflict = is_the_same and conflict_between(best.said.worded, other.said.worded)
    is_then_too = {w.year for w in best.said.passage.sentence.whens} == {
        w.year for w in other.said.passage.sentence.whens
    }
    return "opposes" if conflict and conflict.rules_out and is_then_too else "answers"


def _varied(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """No source takes more than its share, or says the same thing twice."""
    most = max(1, _MOST_CARDS // 2 // max(1, len({one.said.passage.source for one in candidates})) + 1)
    kept: list[_Candidate] = []
    taken: Counter[Source] = Counter()
    for one in candidates:
        source = one.said.passage.source
        same = (k.said.bag for k in kept if k.said.passage.source is source)
        if taken[source] < most and not any(len(bag & one.said.bag) > _ALIKE * len(one.said.bag) for bag in same):
            kept.append(one)
            taken[source] += 1
    return kept
