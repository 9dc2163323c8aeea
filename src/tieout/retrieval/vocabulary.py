"""What `vocabulary.toml` says, as terms."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tieout.retrieval.terms import METRIC, Phrasebook, Token, stem, tokens, with_metrics

_MEANING = "="  # Tells what a phrase stands for from a word that was left as it is.


class Phrases:
    """Phrases, given as alternatives parted by "|", and what each stands for."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._book = Phrasebook(
            (phrase, _MEANING + meaning) for phrases, meaning in meanings.items() for phrase in phrases.split("|")
        )

    def among(self, found: list[Token]) -> list[str]:
        """What each phrase among the tokens stands for."""
        return [token.term[1:] for token in self._book.merge(found) if token.term.startswith(_MEANING)]


@dataclass(frozen=True)
class Vocabulary:
    stop_words: frozenset[str]
    asking_words: frozenset[str]
    hedging_words: frozenset[str]
    asks_amount: Phrases
    asks_terms: Phrases
    asks_why: Phrases
    looks_ahead: Phrases
    statements: Phrases
    statement_titles: Mapping[str, list[str]]
    statement_of: Mapping[str, str]  # By the term of a line item.
    measures: Phrases
    subjects: Phrases


@cache
def vocabulary() -> Vocabulary:
    data = tomllib.loads(files("tieout.retrieval").joinpath("vocabulary.toml").read_text("utf-8"))
    statements = data["statements"].items()
    return Vocabulary(
        stop_words=frozenset(map(stem, data["stop_words"].split())),
        asking_words=frozenset(map(stem, data["asking_words"].split())),
        hedging_words=frozenset(map(stem, data["hedging_words"].split())),
        asks_amount=Phrases({data["asks_amount"]: ""}),
        asks_terms=Phrases({data["asks_terms"]: ""}),
        asks_why=Phrases({data["asks_why"]: data["explaining_words"]}),
        looks_ahead=Phrases({data["looks_ahead"]: ""}),
        statements=Phrases({statement["names"]: name for name, statement in statements}),
        statement_titles={name: statement["names"].split("|") for name, statement in statements},
        statement_of={
            token.term: name
            for name, statement in statements
            for item in statement["items"].split(",")
            for token in with_metrics(tokens(item))
            if token.term.startswith(METRIC)
        },
        measures=Phrases(data["measures"]),
        subjects=Phrases(data["subjects"]),
    )
