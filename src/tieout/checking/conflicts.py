"""The ways in which a sentence can hold a claim's words and still not say what the claim says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from tieout.checking.words import DIRECTIONS, Word, bag_of, lexicon, written

_PASSIVE = re.compile(
    r"\b(?:\w+ed|\w+en|paid|held|sold|bought|led|built|made|won|\w+ion)(?: \w+)? (?:by|from)\b|被|由(?!于)"
)
_BREAK = re.compile(r"[;:；：，。]|,\s|[()]|\b(?:but|whereas|although|however|while)\b", re.I)
_DENIES_ALL = re.compile(
    r"\b(?:no|little|insufficient) evidence\b|\b(?:is|was|are|were|remains?) (?:lacking|unclear|unknown|unproven|false|untrue)\b|[?？]\s*$"
)
_ADJACENT = 4  # Characters, enough for " by ".
_REACH = 3  # How many words a "not" reaches across.


@dataclass(frozen=True, slots=True)
class Worded:
    """A sentence, or a clause of one, with its words."""

    text: str
    words: Sequence[Word]

    def of_kind(self, *kinds: str) -> list[Word]:
        return [word for word in self.words if word.kind in kinds]

    def phrase_of(self, word: Word) -> "Worded":
        """The words between the punctuation on either side of one."""
        edges = [found.start() for found in _BREAK.finditer(self.text)]
        start = max((edge for edge in edges if edge <= word.start), default=0)
        end = min((edge for edge in edges if edge > word.start), default=len(self.text))
        return Worded(self.text, [other for other in self.words if start <= other.start < end])

    def quote(self, *words: Word) -> str:
        return written(self.text, words)


@dataclass(frozen=True, slots=True)
class Conflict:
    reason: str
    rules_out: bool = False  # Whether the source says the opposite, and not just something less or else.
    word: Word | None = None  # The claim's word that the source has the opposite of.


Pairs = dict[Word, Word]


def aligned(claim: Worded, source: Worded) -> Pairs:
    """Each of the claim's words with the source's word that supports it: of several, the one nearest its neighbours'."""
    options = {
        word: found
        for word in claim.words
        if word.kind not in ("negation", "hedge", "forecast") and (found := [s for s in source.words if not set(word.keys).isdisjoint(s.offers) and (word.kind != "han" or s.term == word.term or s.kind != "han")])
    }  # fmt: skip
    sure = {word: found[0] for word, found in options.items() if len(found) == 1}

    def distance(word: Word, candidate: Word) -> int:
        nearest = min(sure, key=lambda other: abs(other.start - word.start), default=None)
        return abs(candidate.start - sure[nearest].start - (word.start - nearest.start)) if nearest else 0

    return {word: min(found, key=lambda candidate: distance(word, candidate)) for word, found in options.items()}


def conflict_between(claim: Worded, source: Worded) -> Conflict | None:
    pairs = aligned(claim, source)
    checks = (_denial, _opposite, _doubt, swapped, _other_name)
    return next(filter(None, (check(claim, source, pairs) for check in checks)), None) if pairs else None


def _governed(sentence: Worded, marker: Word, matched: Sequence[Word]) -> bool:
    """Whether a word such as "not" bears on the matched words: it stands just before one, or between two."""
    words = sentence.phrase_of(marker).words
    place = words.index(marker)
    following = [word in matched for word in words[place + 1 :]]
    return any(following[:_REACH]) or (any(following) and any(word in matched for word in words[:place]))


def _denial(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    stated = [word for word in source.of_kind("negation") if _governed(source, word, list(pairs.values()))]
    claimed = claim.of_kind("negation")
    if not claimed and (found := _DENIES_ALL.search(source.text)):
        return Conflict("The source only asks it." if found[0].strip() in "?？" else f"The source says “{found[0]}”.")
    if len(stated) == len(claimed) or (claimed and len(stated) > len(claimed) > 1):
        return None
    if (
        claimed
        and any(c.term == s.term for c in claimed for s in source.of_kind("negation"))
        and len(claimed) > len(stated)
    ):
        return None
    is_plain = len(stated) + len(claimed) == 1 and (stated or claimed)[0].term not in (
        "without",
        "lack",
        "absenc",
        "fail",
    )
    if stated:
        after = next((word for word in source.words if word.start >= stated[0].end and word.kind != "filler"), None)
        return Conflict(f"The source denies it: {source.quote(*stated)}.", is_plain and after in pairs.values())
    after = next((word for word in claim.words if word.start >= claimed[0].end and word.kind != "filler"), None)
    is_affirmed = (
        after in pairs
        and not source.of_kind("negation", "hedge", "forecast")
        and source.text.rstrip().endswith((".", "。"))
    )
    return Conflict("The source affirms what the claim denies.", is_plain and is_affirmed)


def _opposite(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    offered, own = bag_of(source.words), bag_of(claim.words)
    for word in claim.words:
        if word.kind in DIRECTIONS:
            near = min(
                (w for w in pairs if w.kind not in DIRECTIONS), key=lambda w: abs(w.start - word.start), default=None
            )
            moves = source.phrase_of(pairs[near]).of_kind(*DIRECTIONS) if near else []
            other = min(moves, key=lambda move: abs(move.start - pairs[near].start), default=None) if near else None
            if (
                other
                and DIRECTIONS[other.kind] != DIRECTIONS[word.kind]
                and word.kind in ("up", "down")
                and other.kind in ("up", "down")
            ):
                is_sure = len(claim.of_kind(*DIRECTIONS)) == len(moves) == 1
                if is_sure or word not in pairs or pairs[word] not in moves:
                    return Conflict(
                        f"The source has {source.quote(other)} where the claim has {claim.quote(word)}.", is_sure
                    )
        elif not word.within(offered):
            opposites = lexicon().opposites.get(word.term, ())
            if other := next((s for s in source.words if s.term in opposites and not s.within(own)), None):
                return Conflict(
                    f"The source has {source.quote(other)} where the claim has {claim.quote(word)}.", True, word
                )
    return None


def _doubt(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    doubts = [word for word in source.of_kind("hedge", "forecast") if _governed(source, word, list(pairs.values()))]
    if doubts and not claim.of_kind("hedge", "forecast") and not re.search(r"\bcan\b|可以|可(?!能)", claim.text):
        told = "a forecast" if doubts[0].kind == "forecast" else "a possibility"
        return Conflict(f"The source gives it only as {told}: {source.quote(*doubts)}.")
    return None


def swapped(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """Two parties on either side of one verb, which the source has on the other sides of it."""
    for first, verb, second in combinations(_runs(pairs)[:12], 3):
        a, v, b = (pairs[run[0]] for run in (first, verb, second))
        are_parties = all(run[0].kind == "name" or (len(run) >= 4 and run[0].kind == "han") for run in (first, second))
        if verb[0].kind in ("name", "filler") or not (are_parties or verb[0].term == "caus"):
            continue
        mine, theirs = (
            claim.text[first[-1].end : second[0].start],
            source.text[min(a.end, b.end) : max(a.start, b.start)],
        )
        is_turned = bool(_PASSIVE.search(mine)) != bool(_PASSIVE.search(theirs))
        is_direct = _gap(verb[-1], second[0]) <= _ADJACENT and _gap(v, b) <= _ADJACENT and are_parties
        if a.start < v.start < b.start and is_direct if is_turned else b.start < v.start < a.start:
            return Conflict(
                f"{claim.quote(*first)} and {claim.quote(*second)} stand the other way round in the source."
            )
    return None


def _runs(pairs: Pairs) -> list[list[Word]]:
    """The matched words, with the words of one name, or the characters of one phrase, kept together."""
    runs = [[word] for word in list(pairs)[:1]]
    for before, word in pairwise(pairs):
        is_joined = word.start - before.end <= 1 and 0 <= pairs[word].start - pairs[before].end <= 1
        if is_joined and (before.kind == word.kind == "name" or word.start == before.end):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _other_name(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """The claim gives to one party what the sentence says of another."""
    absent = [word for word in claim.of_kind("name") if word not in pairs and not word.within(bag_of(source.words))]
    own = bag_of(claim.words)
    for word in absent:
        rest = [other for other in absent if _gap(other, word) <= 1]
        neighbours = [
            w for w in pairs if w.kind not in ("name", "filler") and any(_gap(w, r) <= _ADJACENT for r in rest)
        ]
        for stated in (pairs[neighbour] for neighbour in neighbours):
            for other in source.of_kind("name"):
                if not other.within(own) and _gap(other, stated) <= _ADJACENT:
                    return Conflict(f"The source has {source.quote(other)} where the claim has {claim.quote(word)}.")
    return None


def _gap(first: Word, second: Word) -> int:
    return max(first.start - second.end, second.start - first.end)


def substitution(claim: Worded, source: Worded, lacking: Sequence[Word]) -> Conflict | None:
    """A word of the claim in whose very place, between the same neighbours, the source has another."""
    own = bag_of(claim.words)
    mine, theirs = ([None, *sentence.words, None] for sentence in (claim, source))
    for before, word, after in zip(mine, mine[1:], mine[2:], strict=False):
        if word not in lacking or word.kind in ("filler", "slight", "leaning", "han") or not (before or after):
            continue
        for left, other, right in zip(theirs, theirs[1:], theirs[2:], strict=False):
            is_new = (
                other and not other.within(own) and other.kind not in ("filler", "slight", "hedge", "forecast", "han")
            )
            if is_new and all(
                not a or (b and a.within(frozenset(b.offers))) for a, b in ((before, left), (after, right))
            ):
                return Conflict(f"The source has {source.quote(other)} where the claim has {claim.quote(word)}.")
    return None
