"""Whether a claim tells as done, or as certain, what a sentence gives as still to come or as conditional."""

import re

from tieout.checking.language.words import is_chinese
from tieout.checking.prose.alignment import Conflict, Pairs, Worded

_FUTURE = re.compile(r"\b(?:will|shall)\b|将(?=[在于会达实增超降减])")
_DONE = re.compile(r"\b(?:was|were|had|ha(?:s|ve) \w+(?:ed|en))\b|已(?!知)|了(?!解)")
_PAST_FORM = re.compile(r"\w\w+ed|rose|fell|grew|paid|sold|bought|built|took|made|won|began")
_STILL_OPEN = re.compile(
    r"\b(?:will|shall|must|can|is|are|to be|due|agreed|committed|promised|said|announced|estimated)\b|[将应须拟]"
)
_UNDERTAKING = re.compile(r"\b(?:will|shall|must|may|can|would|entitled|payable|only)\b|[将应须可]|有权")
_CONDITION = re.compile(
    r"(?<!even )(?<!as )\b(?:if(?! any| applicable| necessary)|unless|provided that|so long as|on condition"
    r"|in the event|only (?:when|where|after|once)"
    r"|(?:subject to|conditional on)(?=[^,;.]*(?:approval|consent)))\b[^,;.]*"
    r"|(?:如果|若(?!干)|倘若|一旦|除非|只有)[^，；。]*"
    r"|(?<![^，；。])(?:如(?![下何此图表今同])[^，；。]*|经[^，；。]*(?:同意|批准)|[^，；。]*的(?=，.{0,8}(?:[应须可]|有权)))",
    re.I,
)
_OF_A_CONDITION = 0.6  # The share of its words that a claim must repeat.


def overcommitment(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    return _told_as_done(claim, source, pairs) or _dropped_condition(claim, source, pairs)


def _told_as_done(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    if _STILL_OPEN.search(claim.text) or claim.of_kind("hedge", "forecast"):
        return None
    claimed = {stated: word for word, stated in pairs.items()}
    for future in _FUTURE.finditer(source.text):
        subject = next((claimed.get(word) for word in source.words if 0 <= future.start() - word.end <= 1), None)
        verb = next((claimed.get(word) for word in source.words if word.start >= future.end()), None)
        is_past = verb and _PAST_FORM.fullmatch(claim.text, verb.start, verb.end)
        if is_past or ((subject or verb) and _DONE.search(claim.text)):
            return Conflict(f"The source gives it only as still to come: “{future[0]}”.")
    return None


def _dropped_condition(claim: Worded, source: Worded, pairs: Pairs) -> Conflict | None:
    if _CONDITION.search(claim.text) or claim.of_kind("hedge") or not _UNDERTAKING.search(source.text):
        return None
    for condition in _CONDITION.finditer(source.text):
        words = [word for word in source.words if condition.start() <= word.start < condition.end() and word.is_content]
        # A Chinese condition stands before what it governs.
        governs = not is_chinese(condition[0]) or 2 * sum(s.start >= condition.end() for s in pairs.values()) > len(
            pairs
        )
        if governs and sum(word in pairs.values() for word in words) < _OF_A_CONDITION * len(words):
            return Conflict(f"The source has a condition that the claim leaves out: “{condition[0].strip()}”.")
    return None
