"""Whether a sentence says of someone or something else what the claim says."""

import re
from collections.abc import Collection
from itertools import combinations, groupby, pairwise

from tieout.checking.language.words import DIRECTIONS, Word, bag_of
from tieout.checking.prose.alignment import Conflict, Pairs, Worded, instead

_PASSIVE = re.compile(
    r"\b(?:\w+ed|\w+en|paid|held|sold|bought|led|built|made|won|\w+ion)(?: \w+)? (?:by|from)\b|被|由(?!于)"
)
_RECIPIENT = re.compile(r"(?<![方倾导意])向([一-鿿]{3})")
_NO_DOER_FIRST = re.compile(r"被|由(?!于)|[遭获受]")
_ACTS_ON = re.compile(r"(?:对|指控|控告|状告)$")
_COMPARES = re.compile(r"\bthan\b|(?<![相同环占对])比(?![例重率])|[高低多少大小]于")
_ROLES = frozenset(["landlord", "tenant", "lessor", "lesse", "licensor", "seller", "buyer", "lender"])  # Stems.
_ADJACENT = 4  # Characters, enough for " by ".
_MOST_RUNS = 12
_CHINESE_NAME = 4  # Characters.
_PARTIES = ("name", "company")
_UNIMPORTANT = ("filler", "slight", "leaning", "hedge", "forecast", "implied", "verb", "han")


def misattribution(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """For a sentence that has the claim's figure: whether it gives that figure to another party or thing."""
    lacking = [word for word in claim.words if word not in pairs and word.kind not in DIRECTIONS]
    return (
        next(filter(None, (check(claim, source, pairs) for check in OF_PARTIES)), None)
        or substitution(claim, source, lacking)
        or other_characters(claim, source, pairs, lacking)
    )


def _swapped(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """Two parties on either side of one verb, which the source has on the other sides of it."""
    for first, verb, second in combinations(_runs(pairs)[:_MOST_RUNS], 3):
        are_parties = _is_party(first) and _is_party(second)
        if verb[0].kind in (*_PARTIES, "filler") or not (are_parties or verb[0].term == "caus"):
            continue
        a, v, b = (pairs[run[0]] for run in (first, verb, second))
        between = claim.text[first[-1].end : second[0].start], source.text[min(a.end, b.end) : max(a.start, b.start)]
        if bool(_PASSIVE.search(between[0])) == bool(_PASSIVE.search(between[1])):
            is_swapped = b.start < v.start < a.start
        else:  # With one of them in the passive, it is the same order that changes the meaning.
            is_direct = max(verb[-1].distance_to(second[0]), v.distance_to(b)) <= _ADJACENT
            is_swapped = are_parties and is_direct and a.start < v.start < b.start
        if is_swapped:
            return Conflict(
                f"{claim.quote(*first)} and {claim.quote(*second)} stand the other way round in the source."
            )
    return None


def _other_way_round(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """Chinese may put the verb last, so the party that opens each sentence shows who acts."""
    parties = [run for run in _runs(pairs) if _is_party(run) and not run[0].term.isascii()]
    if len(parties) < 2 or parties[0][0].start or any(_NO_DOER_FIRST.search(s.text) for s in (claim, source)):
        return None
    first = parties[0]
    second = next((run for run in parties[1:] if pairs[run[0]].start == 0), None)
    if not second or not _ACTS_ON.search(source.text, 0, pairs[first[0]].start):
        return None
    return Conflict(f"{claim.quote(*first)} and {claim.quote(*second)} stand the other way round in the source.")


def _is_party(run: list[Word]) -> bool:
    return run[0].kind in _PARTIES or (run[0].kind == "han" and len(run) >= _CHINESE_NAME)


def _runs(pairs: Pairs) -> list[list[Word]]:
    """The matched words, with the words of one name, or the characters of one phrase, kept together."""
    runs = [[word] for word in list(pairs)[:1]]
    for before, word in pairwise(pairs):
        is_one_thing = (before.kind in _PARTIES and word.kind in _PARTIES) or word.start == before.end
        if is_one_thing and word.follows(before) and pairs[word].follows(pairs[before]):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _other_party(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """The claim names a party that the sentence does not, and the sentence has another in its place."""
    offered, own = bag_of(source.words), bag_of(claim.words)
    absent = [word for word in claim.of_kind(*_PARTIES) if not word.within(offered)]
    others = [word for word in source.words if (word.kind == "name" or word.term in _ROLES) and not word.within(own)]
    for word, stated in pairs.items() if absent else ():
        if word.kind not in (*_PARTIES, "filler") and any(word.distance_to(name) <= _ADJACENT for name in absent):
            beside = [name for name in others if stated.distance_to(name) <= _ADJACENT]
            if beside and not (stated.kind == "metric" and absent[0].kind == "company"):  # That may be its segment.
                return Conflict(instead(claim, absent, source, beside))
    doer = source.words[0] if source.words and source.words[0].start == 0 else None
    is_done_to = doer and doer.kind == "name" and any(w.kind == "name" and s == doer for w, s in pairs.items())
    if doer and is_done_to and claim.words[0] in absent and claim.words[0].kind == "name":
        return Conflict(instead(claim, [claim.words[0]], source, [doer]))
    return None


def _other_doer(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    """The sentence names the claim's subject in one clause, and says this of another subject in a different one."""
    if not claim.words or not (subject := pairs.get(claim.words[0])):
        return None
    own = source.phrase_of(subject).words
    deed = next((stated for stated in pairs.values() if stated not in own), None)
    if deed is None:
        return None
    phrase = source.phrase_of(deed).words
    if subject.kind == "han":  # A later clause that opens with the subject is parallel to the one that has the deed.
        doer = phrase[0] if subject == own[0] and subject.start > deed.start else None
    else:
        is_next = subject.kind in _PARTIES and deed == pairs.get(claim.words[1])
        doer = next((w for w, after in pairwise(phrase) if is_next and after == deed and w.kind == "name"), None)
    if not doer or doer.is_number or doer.within(bag_of(claim.words)):
        return None
    return Conflict("The source says this of something else, and names the claim's subject in another clause.")


def is_reversed(claim: Worded, source: Worded, pairs: Pairs) -> bool:
    """Whether both make a comparison, and each of its sides is on the other in the source."""
    here, there = _COMPARES.search(claim.text), _COMPARES.search(source.text)
    if not (here and there):
        return False
    sides = {(w.start >= here.end(), s.start >= there.end()) for w, s in pairs.items() if w.is_content}
    return {(True, False), (False, True)} <= sides


def _reversed_comparison(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    return Conflict("The source compares them the other way round.") if is_reversed(claim, source, pairs) else None


def _other_recipient(claim: Worded, source: Worded, _pairs: Pairs) -> Conflict | None:
    """In Chinese the recipient stands before the verb too, so only the word 向 tells it from the doer."""
    for found in _RECIPIENT.finditer(claim.text):
        if source.text.startswith(found[1]) and not re.search(f"[向给]{found[1]}", source.text):
            return Conflict("The party that receives in the claim is the one that acts in the source.")
    return None


OF_PARTIES = (_swapped, _other_way_round, _other_party, _other_doer, _other_recipient, _reversed_comparison)


def substitution(claim: Worded, source: Worded, lacking: Collection[Word]) -> Conflict | None:
    """A word of the claim in whose very place, between the same neighbours, the source has another."""
    own = bag_of(claim.words)
    for before, word, after in _with_neighbours(claim):
        if word not in lacking or word.kind in _UNIMPORTANT or not (before or after):
            continue
        for left, other, right in _with_neighbours(source):
            is_new = other.kind not in _UNIMPORTANT and not other.within(own)
            if is_new and _stands_for(before, left) and _stands_for(after, right):
                return Conflict(instead(claim, [word], source, [other]))
    return None


def _with_neighbours(sentence: Worded) -> list[tuple[Word | None, Word, Word | None]]:
    return list(zip((None, *sentence.words), sentence.words, (*sentence.words[1:], None), strict=False))


def _stands_for(word: Word | None, stated: Word | None) -> bool:
    if word is None or stated is None:
        return word is None
    return word.within(frozenset(stated.offers)) or (word.kind in DIRECTIONS and word.kind == stated.kind)


def other_characters(claim: Worded, source: Worded, pairs: Pairs, lacking: Collection[Word]) -> Conflict | None:
    """Chinese puts what a thing is of just before it, so other characters there make it another thing."""
    matched = set(pairs.values())
    stretches = [list(words) for _, words in groupby(claim.words, key=lambda word: word in lacking)]
    for stretch, following in pairwise(stretches):
        head = following[0]
        if stretch[-1] in lacking and stretch[-1].kind == "han" and head.start == stretch[-1].end and head in pairs:
            before = [w for w in source.words if 0 <= pairs[head].start - w.end <= 1 and w not in matched]
            if len(following) > 1 and any(w.end == pairs[head].start and w.kind in ("han", "name") for w in before):
                return Conflict(instead(claim, stretch[-2:], source, before))
    return None
