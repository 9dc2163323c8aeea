"""A question, as sentences are held against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tieout.checking.language.words import DIRECTIONS, Word, bag_of, opposites_of, words_in
from tieout.checking.passages import Source
from tieout.checking.prose.support import Said
from tieout.evidence.fiscal import whens_in
from tieout.researching.patterns import compiled, listed, pattern
from tieout.researching.phrasing import keywords_of, names_in, topic_words
from tieout.researching.wording import Wording
from tieout.retrieval.index import Ranking
from tieout.retrieval.namesakes import is_named_in
from tieout.retrieval.passages import terms_in
from tieout.retrieval.terms import tokens
from tieout.retrieval.vocabulary import vocabulary

Weights = Mapping[int, float]  # Of the question's words, by where each starts.

_WEIGHTS = {"name": 1.5, "metric": 1.5, "han": 0.5, **dict.fromkeys(DIRECTIONS, 0.4), "change": 0.4}
_VAGUE_VERBS = (
    "drove, cause, reason, explain, affect, effect, impact, influence, work, use, handle, manage, address, deal"
)
_VAGUE = dict.fromkeys((word.term for word in words_in(_VAGUE_VERBS)), 0.3)
_LARGE, _COMMONEST = 100, 0.3  # Matching blocks, and the least share of its weight that a common word keeps.
_TURNED = {"up": "decrease lower", "down": "increase higher", "better": "worse", "worse": "improve"}


def weight(words: Sequence[Word]) -> float:
    return sum(_VAGUE.get(word.term) or _WEIGHTS.get(word.kind, 1.0) for word in words)


def is_needed(word: Word) -> bool:
    """Whether a sentence that is to say yes or no must have it. It may well have the opposite of a direction."""
    return word.kind not in (*DIRECTIONS, "filler")


@dataclass(frozen=True)
class Question:
    text: str

    @cached_property
    def words(self) -> list[Word]:
        """Each also answers to the words that documents use for it."""
        found = []
        for word in topic_words(self.text):
            wordings = ", ".join(vocabulary().subjects.among(tokens(self.text[word.start : word.end]))).split(", ")
            keys = (other.term for wording in wordings for other in words_in(wording)[-2:])
            found.append(word._replace(keys=(*word.keys, *keys)))
        return found

    @cached_property
    def years(self) -> list[str]:
        return [str(when.year) for when in whens_in(self.text) if when.year]

    @cached_property
    def _names(self) -> list[str]:
        return names_in(self.text)

    def words_for(self, source: Source) -> list[Word]:
        """Without the name of the company whose document it is."""
        used = source.as_used(self.words, source.identity.mentions(self.text))
        return [word for word in used if word.kind != "company"] or self.words

    def opposite(self, say: Wording) -> str:
        others = [_TURNED.get(word.kind) or " ".join(sorted(opposites_of(word))) for word in self.words]
        return " ".join(filter(None, [keywords_of(self.text), *others, say("opposite_search")]))

    def weights(self, ranking: Ranking) -> Weights:
        """In a large collection, a word that is everywhere tells less."""
        weights = {word.start: weight([word]) for word in self.words}
        rarity = {w: max(map(ranking.rarity, terms_in(self.text[w.start : w.end])), default=0) for w in self.words}
        for word in self.words if len(ranking.matches) > _LARGE else ():
            if word.kind == "plain":
                weights[word.start] *= max(_COMMONEST, rarity[word] / (max(rarity.values()) or 1))
        return weights

    def is_met_by(self, said: Said) -> bool:
        """Whether it is the kind of sentence that could be the answer."""
        text, superseded = said.passage.text, pattern("sentence.superseded")
        faults = (
            pattern("sentence.only_asks").search(text),
            superseded.search(text) and not superseded.search(self.text),
            self.years and any(when.year for when in whens_in(text)) and not any(year in text for year in self.years),
            self.text.lower().startswith("who ") and not self.other_names(said),
            self._is_of_another_kind(said),
            self._is_of_another_party(text),
        )
        needs = (needs for asks, needs in listed("needs").items() if compiled(asks).search(self.text))
        return not any(faults) and all(compiled(one).search(text) for one in needs)

    def other_names(self, said: Said) -> int:
        asked, text = bag_of(self.words), said.passage.text
        return sum(w.kind == "name" and not w.within(asked) and not text[w.start].isdigit() for w in said.worded.words)

    def _is_of_another_kind(self, said: Said) -> bool:
        """As "annual leave" is, where the days of "sick leave" are asked for."""
        asked = bag_of(self.words)
        nouns = bag_of(b for a, b in pairwise(self.words) if b.follows(a) and a.kind == "plain" and not said.has(a))
        uses = [(a, b) for a, b in pairwise(said.worded.words) if b.within(nouns)]
        is_a_figure = pattern("question.how_much").search(self.text)
        return bool(is_a_figure and uses) and all(b.follows(a) and not a.within(asked) for a, b in uses)

    def _is_of_another_party(self, sentence: str) -> bool:
        """It lacks the name that was asked about, and has a rival's, or one that is half the same."""
        name = next(iter(self._names), "")
        if not name or is_named_in(name, sentence) or pattern("sentence.asks_who").search(self.text):
            return False
        if not name.isascii():
            return name[:2] in sentence and name[:3] not in sentence
        alike = (other.split() for other in pattern("question.name").findall(sentence))
        is_half_the_same = any(words[1:] and words[-1] == name.split()[-1] and words[-2] not in name for words in alike)
        return (" " in name and is_half_the_same) or bool(pattern("sentence.another_party").search(sentence))
