"""The `find_sentences` tool."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from pydantic import Field

from tieout.checking.passages import Source
from tieout.evidence import units
from tieout.library.library import Library
from tieout.researching.cards import Card, Found, Looking, Quantity, Stance
from tieout.researching.patterns import pattern
from tieout.researching.phrasing import is_yes_or_no
from tieout.researching.quoting import quoting, speaker
from tieout.researching.sentences.candidates import Candidate, candidates
from tieout.researching.sentences.question import Question, Weights
from tieout.researching.sentences.sides import beside, on_the_question
from tieout.researching.wording import Wording
from tieout.retrieval.filings import filing_of
from tieout.retrieval.index import MAX_QUERY_CHARACTERS, Match
from tieout.tools.documents import open_collection

_BLOCKS_READ, _MOST_CARDS, _MOST_RELATED, _MOST_CONSULTED = 40, 10, 4, 20
_SECOND_SEARCH = 0.7  # What is left of the rank of a block that only the search for the opposite found.
_A_YEAR_OLDER, _MOST_YEARS, _FAR_BEHIND = 0.06, 3, 0.22  # In a candidate's score.
_ALIKE = 0.7  # A share of a sentence's words.


class Seeking(Looking, frozen=True):
    also: tuple[str, ...] = Field(default=(), description="Further queries, whose hits are read too.")


def find_sentences(library: Library, seeking: Seeking) -> Found:
    """Find the sentences that answer a question, and search again for any that say the opposite."""
    question = Question(seeking.question)
    opposite = question.opposite(Wording(seeking.language))
    best: dict[tuple[str, int], tuple[Match, float, Weights]] = {}
    for collection in filter(None, (seeking.files, seeking.pages)):
        index = open_collection(library, collection).index
        for query in (seeking.question, *seeking.also, opposite):
            ranking = index.search(query[:MAX_QUERY_CHARACTERS], narrow=collection == seeking.files)
            matches = list(islice((m for m in ranking.matches if seeking.wants(m.page.document.file)), _BLOCKS_READ))
            weights = question.weights(ranking)
            for match in matches:
                rank = match.score / matches[0].score * (_SECOND_SEARCH if query == opposite else 1)
                best.setdefault((match.page.document.file, match.block), (match, rank, weights))
    sources = {file: Source(match.page.document) for (file, _), (match, _, _) in best.items()}
    found = [
        one
        for (file, n), (_, rank, weights) in best.items()
        for one in candidates(question, weights, sources[file], n, rank)
    ]
    ages = {} if question.years else _ages(sources.values())
    found.sort(key=lambda one: _A_YEAR_OLDER * ages.get(one.said.passage.source, 0) - one.score)
    consulted = dict.fromkeys(file for file, _ in sorted(best, key=lambda place: -best[place][1]))
    return Found(
        cards=tuple(_cards(seeking, question, found)), consulted=tuple(consulted)[:_MOST_CONSULTED], opposite=opposite
    )


def _ages(sources: Collection[Source]) -> dict[Source, int]:
    """For each filing, the years by which its company's latest is later."""
    years = {source: filing.year for source in sources if (filing := filing_of(source.document)) and filing.year}
    latest = {speaker(source): year for source, year in sorted(years.items(), key=lambda item: item[1])}
    return {source: min(_MOST_YEARS, latest[speaker(source)] - year) for source, year in years.items()}


def _cards(seeking: Seeking, question: Question, found: Sequence[Candidate]) -> Iterator[Card]:
    answering = [one for one in found if one.answers]
    if not answering:
        yield from (quoting(seeking, one.said.passage, "related") for one in _varied(found)[:_MOST_RELATED])
        return
    stances: dict[Candidate, Stance] = {
        one: on_the_question(question, one.said)
        if is_yes_or_no(question.text)
        else beside(question, answering[0].said, one.said)
        for one in answering
    }
    chosen = _varied(answering)[:_MOST_CARDS]
    against = [one for one in _varied([one for one in answering if stances[one] == "opposes"]) if one not in chosen]
    counted: set[Source] = set()
    for one in (*chosen, *against[:_MOST_RELATED]):
        passage = one.said.passage
        data = None if passage.source in counted else _only_figure(question, one, Wording(seeking.language))
        counted.add(passage.source)
        yield quoting(seeking, passage, stances[one]).model_copy(update={"data": data})


def _only_figure(question: Question, one: Candidate, say: Wording) -> Quantity | None:
    """To a question of how many, a sentence with one figure gives that one, and so can disagree with another."""
    figures = [assertion.figure for assertion in one.said.passage.sentence.assertions]
    if len(figures) != 1 or figures[0].kind == "percent" or not pattern("question.how_much").search(question.text):
        return None
    [figure] = figures
    unit = "USD" if figure.unit == units.DOLLAR else figure.unit
    return Quantity.stated(figure.value, unit, figure, say)


def _varied(found: Sequence[Candidate]) -> list[Candidate]:
    """No source takes more than its share, says the same thing twice, or follows a good sentence with a poor one."""
    # Two papers on one publisher's site are two voices.
    speakers = {source: source.document.url or speaker(source) for source in {one.said.passage.source for one in found}}
    most = _MOST_CARDS // 2 // max(1, len(set(speakers.values()))) + 1
    kept: dict[str, list[Candidate]] = {}
    chosen = []
    for one in found:
        its_own, bag = kept.setdefault(speakers[one.said.passage.source], []), one.said.bag
        is_poor = its_own and one.score < its_own[0].score - _FAR_BEHIND
        is_repeated = any(len(other.said.bag & bag) > _ALIKE * len(bag) for other in its_own)
        if len(its_own) < most and not (is_poor or is_repeated):
            its_own.append(one)
            chosen.append(one)
    return chosen
