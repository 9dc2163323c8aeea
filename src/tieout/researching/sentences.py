"""The `find_sentences` tool: the sources' own sentences that answer a question, and those that say otherwise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from pydantic import Field

from tieout.checking.language.words import DIRECTIONS, Word, bag_of, is_chinese, opposites_of, words_in
from tieout.checking.passages import Passage, Source
from tieout.checking.planted import addresses_a_reviewer
from tieout.checking.prose.alignment import Worded
from tieout.checking.prose.conflicts import conflict_between
from tieout.checking.prose.support import Said, Support
from tieout.evidence.fiscal import whens_in
from tieout.evidence.numerals import narrow
from tieout.library.library import Library
from tieout.researching.cards import Card, Found, Looking, Stance
from tieout.researching.patterns import compiled, listed, pattern
from tieout.researching.phrasing import is_yes_or_no, keywords_of, topic_words
from tieout.researching.quoting import quoting, speaker, title_of
from tieout.researching.wording import Wording
from tieout.retrieval.filings import filing_of
from tieout.retrieval.identity import opening_of
from tieout.retrieval.index import MAX_QUERY_CHARACTERS, Index, Match, Ranking
from tieout.retrieval.passages import terms_in
from tieout.retrieval.terms import tokens
from tieout.retrieval.vocabulary import vocabulary
from tieout.tools.documents import open_collection

_BLOCKS_READ, _MOST_CARDS, _MOST_RELATED, _MOST_CONSULTED = 40, 10, 4, 20
# Shares of the question's words: in and around the paragraph, in the sentence, and of those that are not in the title.
_ANSWERS, _RELATED, _IN_THE_SENTENCE, _IN_FOCUS, _TAKES_A_SIDE = 0.75, 0.4, 0.25, 0.55, 0.75
_LARGE, _COMMONEST, _SECOND_SEARCH = 100, 0.3, 0.7
_A_YEAR_OLDER, _MOST_YEARS = 0.06, 3
_WEIGHTS = {"name": 1.5, "metric": 1.5, "han": 0.5, **dict.fromkeys(DIRECTIONS, 0.4), "change": 0.4}
_RANK, _TELLING, _MERE_AIM, _TOO_LONG = 0.5, 0.15, 0.25, 0.1  # Added to a share, or taken from it, to order sentences.
_OPENING = 300  # Characters, in which a short document names its subject.
_SHORTEST, _SHORTEST_HEADING, _LONGEST = 3, 8, 450  # Words twice, and characters.
_ALIKE, _FAR_BEHIND = 0.7, 0.22
_ASKING_VERBS = frozenset(
    word.term
    for word in words_in(
        "drove, cause, reason, explain, affect, effect, impact, influence, work, use, handle, manage, address, deal"
    )
)


Weights = Mapping[int, float]  # Of the question's words, by where each starts.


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
                for other in words_in(wording)[-2:]
            )
            found.append(word._replace(keys=(*word.keys, *keys)))
        return found

    @cached_property
    def years(self) -> list[str]:
        return [str(when.year) for when in whens_in(self.text) if when.year]

    @cached_property
    def claim(self) -> Worded:
        """As the statement that a yes would affirm."""
        text = narrow(self.text).rstrip("?？吗 ").replace("是否", "  ").replace("有没有", "   ")
        topic = {word.start for word in self.words}
        return Worded(text, [word for word in words_in(text) if word.start in topic or word.kind == "negation"])

    def weights(self, ranking: Ranking) -> Weights:
        """In a large collection, a word that is everywhere tells less."""
        rarity = {
            w.start: max(map(ranking.rarity, terms_in(self.text[w.start : w.end])), default=0) for w in self.words
        }
        is_large = len(ranking.matches) > _LARGE
        rarest = max(rarity.values(), default=0) or 1
        return {
            w.start: _weight([w]) * (max(_COMMONEST, rarity[w.start] / rarest) if is_large and w.kind == "plain" else 1)
            for w in self.words
        }

    def is_met_by(self, said: Said) -> bool:
        """Whether it is the kind of sentence that could be the answer."""
        text = said.passage.text
        is_of_another_year = (
            self.years and any(w.year for w in whens_in(text)) and not any(y in text for y in self.years)
        )
        is_superseded = pattern("sentence.superseded").search(text) and not pattern("sentence.superseded").search(
            self.text
        )
        names_no_one = self.text.lower().startswith("who ") and not self.other_names(said)
        needs = (needs for asks, needs in listed("needs").items() if compiled(asks).search(self.text))
        is_amiss = (
            self._is_of_another_kind(said)
            or is_of_another_year
            or is_superseded
            or names_no_one
            or pattern("sentence.only_asks").search(text)
        )
        return not is_amiss and all(compiled(one).search(text) for one in needs)

    def _is_of_another_kind(self, said: Said) -> bool:
        """As "annual leave" is, where "sick leave" is asked about."""
        asked = bag_of(self.words)
        nouns = bag_of(b for a, b in pairwise(self.words) if b.follows(a) and a.kind == "plain" and not said.has(a))
        uses = [(a, b) for a, b in pairwise(said.worded.words) if b.within(nouns)]
        is_a_figure = pattern("question.how_much").search(self.text)
        return bool(is_a_figure and uses) and all(b.follows(a) and not a.within(asked) for a, b in uses)

    def other_names(self, said: Said) -> int:
        asked, text = bag_of(self.words), said.passage.text
        names = (word for word in said.worded.words if word.kind == "name" and not word.within(asked))
        return sum(not word.is_number and not text[word.start].isdigit() for word in names)


@dataclass(frozen=True)
class _Candidate:
    said: Said
    answers: bool
    score: float


def find_sentences(library: Library, seeking: Seeking) -> Found:
    """Find the sentences that answer a question, and search again for any that say the opposite."""
    question, sources = _Question(seeking.question), dict[str, Source]()
    opposite = _opposite(question, Wording(seeking.language))
    best: dict[tuple[str, int], tuple[Match, float, Weights]] = {}
    for collection in filter(None, (seeking.files, seeking.pages)):
        index = open_collection(library, collection).view(Index)
        for query in (seeking.question, *seeking.also, opposite):
            ranking = index.search(query[:MAX_QUERY_CHARACTERS], narrow=collection == seeking.files)
            matches = list(islice((m for m in ranking.matches if seeking.wants(m.page.document.file)), _BLOCKS_READ))
            weights = question.weights(ranking)
            for match in matches:
                rank = match.score / matches[0].score * (_SECOND_SEARCH if query == opposite else 1)
                best.setdefault((match.page.document.file, match.block), (match, rank, weights))
    candidates: list[_Candidate] = []
    for (file, number), (match, rank, weights) in best.items():
        candidates += _candidates(
            question, weights, sources.setdefault(file, Source(match.page.document)), number, rank
        )
    ages = {} if question.years else _ages(list(sources.values()))
    candidates.sort(key=lambda one: _A_YEAR_OLDER * ages.get(one.said.passage.source, 0) - one.score)
    ranked = sorted(best, key=lambda place: -best[place][1])
    return Found(
        cards=tuple(_cards(seeking, question, candidates)),
        consulted=tuple(dict.fromkeys(file for file, _ in ranked))[:_MOST_CONSULTED],
        opposite=opposite,
    )


def _ages(sources: Sequence[Source]) -> dict[Source, int]:
    """For each filing, the years by which its company's latest is later."""
    years = {source: filing.year for source in sources if (filing := filing_of(source.document)) and filing.year}
    latest = {speaker(source): year for source, year in sorted(years.items(), key=lambda item: item[1])}
    return {source: min(_MOST_YEARS, latest[speaker(source)] - year) for source, year in years.items()}


def _opposite(question: _Question, say: Wording) -> str:
    turned = {"up": "decrease lower", "down": "increase higher", "better": "worse", "worse": "improve"}
    others = [turned.get(word.kind) or " ".join(sorted(opposites_of(word))) for word in question.words]
    return " ".join(filter(None, [keywords_of(question.text), *others, say("opposite_search")]))


def _candidates(
    question: _Question, weights: Weights, source: Source, number: int, rank: float
) -> Iterator[_Candidate]:
    """A title, a heading or a neighbour may supply the subject. The sentence itself must have most of what is left."""
    block = source.document.blocks[number]
    if block.kind in ("margin", "header") or addresses_a_reviewer(block.text):
        return
    used = source.as_used(question.words, source.identity.mentions(question.text))
    words = [word for word in used if word.kind != "company"] or question.words
    passages = [Said.of(passage) for passage in source.passages(number)]
    title = title_of(source.document)[:_LONGEST]
    opening = (word for word in source.label(opening_of(source.document, _OPENING)[:_OPENING]) if word.kind == "name")
    subject = bag_of((*source.label(title), *source.title, *opening))
    around = subject | bag_of(source.label(block.section))
    nearby = [word for word in words if word.within(around) or any(said.has(word) for said in passages)]
    focus = [word for word in words if not word.within(subject)] or words

    def share(some: Sequence[Word], of: Sequence[Word]) -> float:
        return sum(weights.get(w.start, 0) for w in some) / (sum(weights.get(w.start, 0) for w in of) or 1)

    covered = share(nearby, words)
    is_named = all(word in nearby for word in words if word.kind in ("name", "metric"))
    for said in passages if covered >= _RELATED else ():
        is_short = len(tokens(said.passage.text)) < (_SHORTEST_HEADING if block.kind == "heading" else _SHORTEST)
        own, in_focus = (share([word for word in some if said.has(word)], some) for some in (words, focus))
        is_whole = all(said.has(word) for word in focus if word.kind not in (*DIRECTIONS, "filler"))
        if is_short or _is_figures(said.passage) or not own or (own < _IN_THE_SENTENCE and not is_whole):
            continue
        has_enough = is_whole if is_yes_or_no(question.text) else in_focus >= _IN_FOCUS or own >= _ANSWERS
        answers = covered >= _ANSWERS and is_named and has_enough and len(block.cells) < 3 and question.is_met_by(said)
        yield _Candidate(said, answers, (covered + own + in_focus) / 3 + _RANK * rank + _merit(question, said, title))


def _merit(question: _Question, said: Said, title: str) -> float:
    """A result is worth more than an aim or a title, and a list of names more than a remark, to one who asks who."""
    text = said.passage.text
    if pattern("sentence.asks_who").search(question.text):
        is_telling = question.other_names(said) > 1
    else:
        is_telling = bool(pattern("sentence.finds").search(text)) or any(year in text for year in question.years)
    is_a_title = (text == title and not is_chinese(text)) or said.passage.block.kind == "heading"
    says_little = is_a_title or text.endswith((":", "：")) or bool(pattern("sentence.only_asks").search(text))
    return _TELLING * is_telling - _MERE_AIM * says_little - _TOO_LONG * (len(text) > _LONGEST)


def _is_figures(passage: Passage) -> bool:
    """A row of several bare numbers says nothing without its headers."""
    return bool(passage.block.cells) and sum(figure.alone for figure in passage.figures) > 1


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
    """Only a sentence with all of the question's words, joined as they are there, is taken to affirm or deny it."""
    said, source = candidate.said, candidate.said.passage.source
    words = [w for w in source.as_used(question.words, source.identity.mentions(question.text)) if w.kind != "company"]
    titled = bag_of(source.label(title_of(source.document)[:_LONGEST]))
    words = [word for word in words if said.has(word) or word.kind != "name" or not word.within(titled)]
    if not all(said.has(word) for word in words if word.kind not in (*DIRECTIONS, "filler")):
        return "answers"
    if conflict := conflict_between(question.claim, said.worded):
        return "opposes" if conflict.rules_out or "denies it" in conflict.reason else "answers"
    is_joined = all(Support(Worded(question.text, words), (), (), [said]).links)
    return "supports" if is_joined and not said.worded.of_kind("negation") else "answers"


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
    speakers = {source: speaker(source) for source in {one.said.passage.source for one in candidates}}
    most = _MOST_CARDS // 2 // max(1, len(set(speakers.values()))) + 1
    kept: dict[str, list[_Candidate]] = {}
    chosen = []
    for one in candidates:
        its_own, bag = kept.setdefault(speakers[one.said.passage.source], []), one.said.bag
        is_close = not its_own or one.score > its_own[0].score - _FAR_BEHIND
        if (
            is_close
            and len(its_own) < most
            and not any(len(other.said.bag & bag) > _ALIKE * len(bag) for other in its_own)
        ):
            its_own.append(one)
            chosen.append(one)
    return chosen
