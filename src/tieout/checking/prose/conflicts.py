"""Whether a sentence denies a claim, says its opposite, or is less sure of it."""

import re
from collections.abc import Collection

from tieout.checking.language.words import DIRECTIONS, Word, bag_of, opposites_of, words_in
from tieout.checking.prose.alignment import Conflict, Pairs, Worded, aligned, instead
from tieout.checking.prose.commitment import overcommitment
from tieout.checking.prose.parties import OF_PARTIES, is_reversed, misattribution

_DENIES_ALL = re.compile(
    r"\b(?:no|little|insufficient) evidence\b|\b(?:none|never|not) (?:did|has done|done) so\b"
    r"|\b(?:is|was|are|were|remains?) (?:lacking|unclear|unknown|unproven|false|untrue)\b|(?P<question>[?？])\s*$"
)
_CAN = re.compile(r"\bcan\b|可(?!能)")
_NON = re.compile(r"(?:\b[Nn]on-|(?<![除并南是])非)$")
_DEADLINE = re.compile(r"\b(?:before|until|earlier than|later than)\b")
_JOINS = re.compile(r"\band\b|[和与及、]")
_STEADY = re.compile(r"\b(?:unchanged|flat|steady|stable)\b|持平|不变")
_PARTIAL_DENIALS = ("without", "lack", "absenc", "fail")  # These seldom deny the whole of a statement.
_REACH = 3  # How many words a "not" or a "may" reaches across.


def conflict_between(claim: Worded, source: Worded) -> Conflict | None:
    pairs = aligned(claim, source)
    checks = (_denial, _opposite_move, _uneven_move, _opposite_word, _prefixed, _doubt, overcommitment, *OF_PARTIES)
    return next(filter(None, (check(claim, source, pairs) for check in checks)), None) if pairs else None


def conflict_over_a_figure(claim: Worded, source: Worded) -> Conflict | None:
    """For a sentence that has the claim's figure. Its direction and its own hedges are tied with the figure."""
    pairs = aligned(claim, source)
    denials = [word for word in source.of_kind("negation") if _denied(source, word) in pairs.values()]
    if denials and not any(word.kind == "negation" for word in words_in(claim.text)):
        return Conflict(f"It denies what the claim affirms: {source.quote(*denials)}.")
    return misattribution(claim, source, pairs) or overcommitment(claim, source, pairs)


def withholds(claim: Worded, source: Worded, words: Collection[Word]) -> bool:
    """Whether a sentence that has some of the claim's words denies or doubts them, where the claim does not."""
    pairs = aligned(Worded(claim.text, list(words)), source)
    if _uneven_move(claim, source, pairs) or _prefixed(claim, source, pairs):
        return True
    kinds = [kind for group in (["negation"], ["hedge", "forecast"]) if not claim.of_kind(*group) for kind in group]
    return any(_governs(source, marker, pairs.values()) for marker in source.of_kind(*kinds))


def _governs(sentence: Worded, marker: Word, matched: Collection[Word]) -> bool:
    """Whether a word such as "not" bears on the matched words: it stands next to one, or between two."""
    words = list(sentence.phrase_of(marker).words)
    place = words.index(marker)
    before, after = ([word in matched for word in side] for side in (words[:place], words[place + 1 :]))
    follows_one = marker.kind == "negation" and marker.term not in _PARTIAL_DENIALS and any(before[-1:])
    return follows_one or any(after[:_REACH]) or (any(before) and any(after))


def _denial(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    claimed, everywhere = claim.of_kind("negation"), source.of_kind("negation")
    stated = [word for word in everywhere if _governs(source, word, pairs.values())]
    if not claimed and (found := _DENIES_ALL.search(source.text)):
        return Conflict("The source only asks it." if found["question"] else f"The source says “{found[0]}”.")
    shares_one = not {word.term for word in claimed}.isdisjoint(word.term for word in everywhere)
    if len(stated) == len(claimed) or len(stated) > len(claimed) > 1 or (shares_one and len(claimed) > len(stated)):
        return None
    is_plain = len(stated) + len(claimed) == 1 and (stated or claimed)[0].term not in _PARTIAL_DENIALS
    if stated:
        denied = next((word for word, found in pairs.items() if found == _denied(source, stated[0])), None)
        is_noun = denied and claim.text.endswith("the ", 0, denied.start)  # "Sat out the vote" is "did not vote".
        is_a_deed = source.text.endswith(("did ", "does ", "do "), 0, stated[0].start)
        is_sure = is_plain and bool(denied) and not (is_noun and is_a_deed)
        return Conflict(f"The source denies it: {source.quote(*stated)}.", is_sure, is_a_denial=True)
    is_statement = source.text.rstrip().endswith((".", "。")) and not source.of_kind("negation", "hedge", "forecast")
    is_sure = is_plain and is_statement and _denied(claim, claimed[0]) in pairs and not _DEADLINE.search(claim.text)
    return Conflict("The source does not deny what the claim denies.", is_sure)


def _denied(sentence: Worded, marker: Word) -> Word | None:
    return next((word for word in sentence.words if word.start >= marker.end and word.kind != "filler"), None)


def _opposite_move(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    things = [word for word in pairs if word.kind not in DIRECTIONS]
    for word in claim.of_kind("up", "down") if things else ():
        moved = pairs[min(things, key=word.distance_to)]
        moves = source.phrase_of(moved).of_kind(*DIRECTIONS)
        other = min(moves, key=moved.distance_to, default=None)
        is_sure = len(claim.of_kind(*DIRECTIONS)) == len(moves) == 1
        if other and {word.kind, other.kind} == {"up", "down"} and (is_sure or pairs.get(word) not in moves):
            return Conflict(
                instead(claim, [word], source, [other]), is_sure and not is_reversed(claim, source, pairs), word
            )
    return None


def _uneven_move(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """In "prices and volumes rose", each of the two must have risen."""
    moves = claim.of_kind("up", "down")
    joins = list(_JOINS.finditer(claim.text)) if len(moves) == 1 else []
    for word, stated in pairs.items():
        if word.is_content and any(0 <= max(word.start - j.end(), j.start() - word.end) <= 1 for j in joins):
            phrase = source.phrase_of(stated)
            kinds = {move.kind for move in phrase.of_kind("up", "down") or source.of_kind("up", "down")}
            is_steady = _STEADY.search(source.text, stated.end, phrase.words[-1].end)
            if moves[0].kind not in kinds and (kinds or is_steady):
                return Conflict(f"The source does not say {claim.quote(*moves)} of everything that the claim lists.")
    return None


def _opposite_word(claim: Worded, source: Worded, _pairs: Pairs) -> Conflict | None:
    offered, own = bag_of(source.words), bag_of(claim.words)
    for word in (word for word in claim.words if not word.within(offered)):
        opposites = opposites_of(word)
        if other := next((s for s in source.words if s.term in opposites and not s.within(own)), None):
            return Conflict(instead(claim, [word], source, [other]), True, word)
    return None


def _prefixed(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """As "exclusive" is found inside "non-exclusive"."""
    for word, stated in pairs.items():
        if _NON.search(source.text, 0, stated.start) and not _NON.search(claim.text, 0, word.start):
            return Conflict(f"The source has {claim.quote(word)} only with a denial in front of it.")
    return None


def _doubt(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    doubts = [word for word in source.of_kind("hedge", "forecast") if _governs(source, word, pairs.values())]
    if not doubts or claim.of_kind("hedge", "forecast") or _CAN.search(claim.text):
        return None
    told = "a forecast" if doubts[0].kind == "forecast" else "a possibility"
    return Conflict(f"The source gives it only as {told}: {source.quote(*doubts)}.")
