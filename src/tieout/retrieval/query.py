"""A question as weighted terms, and the financial statements that would answer it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tieout.evidence.fiscal import whens_in
from tieout.evidence.sentences import Span, sentences
from tieout.retrieval.passages import is_chinese, terms_in, terms_of
from tieout.retrieval.terms import METRIC, Token, tokens
from tieout.retrieval.vocabulary import vocabulary

# What a term counts for, where a word of the question counts for 1.
_PART_OF_A_WORD = 0.4  # One Chinese character, or a pair that takes in a particle.
_SIDE_BY_SIDE = 0.2  # On top of what the two words count for apart.
_ASKING_WORD = 0.2
_PERIOD = 0.5
_ASIDE = 0.3  # A word in a sentence that stands beside the question, such as "Round to one decimal place."
_INPUT_OF_A_MEASURE = 0.5
_OTHER_WORDING = 0.5

# How surely a statement holds the answer, where naming it counts for 1.
_HOLDS_THE_INPUTS = 0.9
_HOLDS_A_LINE_ITEM = 0.6
_HOLDS_WHAT_IS_EXPLAINED = 0.3


@dataclass(frozen=True)
class Query:
    weights: dict[str, float]
    statements: dict[str, float]
    asks_amount: bool = False
    asks_terms: bool = False  # Of risks, or of what a contract provides.


def read_query(text: str, spent: Sequence[Span] = ()) -> Query:
    """`spent` are the stretches that have chosen the files, and so no longer tell passages apart."""
    words = vocabulary()
    found = [token for token in tokens(text) if not _within(token, spent)]
    questions = _questions(text)
    weights = _own_weights(text, found, questions)
    inputs = ", ".join(words.measures.among(found))
    _widen(weights, inputs, _INPUT_OF_A_MEASURE)
    for wording in words.subjects.among(found):
        _widen(weights, wording, _OTHER_WORDING)
    if not weights:  # Nothing but a name or stop words: look for those.
        return Query(dict.fromkeys(terms_in(text), 1.0), {})
    statements = _holding(weights, _HOLDS_A_LINE_ITEM) | _holding(terms_in(inputs), _HOLDS_THE_INPUTS)
    asks_amount = bool(statements or words.asks_amount.among(found))
    if statements and (why := words.asks_why.among([token for token in found if _within(token, questions)])):
        _widen(weights, why[0], _OTHER_WORDING)
        statements = dict.fromkeys(statements, _HOLDS_WHAT_IS_EXPLAINED)
    statements |= dict.fromkeys(words.statements.among(found), 1.0)
    return Query(weights, statements, asks_amount, bool(words.asks_terms.among(found)))


def _holding(terms: Iterable[str], sureness: float) -> dict[str, float]:
    statement_of = vocabulary().statement_of
    return {statement_of[term]: sureness for term in terms if term in statement_of}


def _own_weights(text: str, found: list[Token], questions: Sequence[Span]) -> dict[str, float]:
    periods = [(when.start, when.end) for when in whens_in(text)]
    weights: dict[str, float] = {}
    for sentence in sentences(text):
        inside = [token for token in found if _within(token, [sentence])]
        for term in terms_of([token for token in inside if not _within(token, periods)]):
            is_aside = sentence not in questions and not term.startswith(METRIC)
            _raise(weights, [term], _ASIDE if is_aside else 1)
    _raise(weights, terms_of([token for token in found if _within(token, periods)]), _PERIOD)
    return weights


def _questions(text: str) -> list[Span]:
    """The sentences that ask, or all of them where none does."""
    spans = sentences(text)
    return [(start, end) for start, end in spans if "?" in text[start:end]] or list(spans)


def _widen(weights: dict[str, float], wordings: str, share: float) -> None:
    for wording in wordings.split(", "):
        terms = terms_in(wording)
        _raise(weights, [term for term in terms if term.startswith(METRIC)] or terms, share)


def _raise(weights: dict[str, float], terms: Iterable[str], share: float) -> None:
    for term in terms:
        if weight := share * _worth(term):
            weights[term] = max(weight, weights.get(term, 0))


def _worth(term: str) -> float:
    words = vocabulary()
    if term in words.stop_words:
        return 0
    if " " in term:
        parts = term.split()
        if all(map(is_chinese, parts)):
            return 1 if words.stop_words.isdisjoint(parts) else _PART_OF_A_WORD
        return _SIDE_BY_SIDE * min(map(_worth, parts))
    if is_chinese(term):
        return _PART_OF_A_WORD
    return _ASKING_WORD if term in words.asking_words else 1


def _within(token: Token, spans: Iterable[Span]) -> bool:
    return any(start <= token.start < end for start, end in spans)
