"""Whether a sentence gives its figure to what was asked for, and not to something or someone beside it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tieout.checking.figures.entries import Entry
from tieout.checking.language.meanings import with_verbs_marked
from tieout.checking.language.words import Word, bag_of
from tieout.evidence.sentences import Span
from tieout.researching.patterns import pattern

_COUNTED_WITHIN = 45  # Characters, between a count and its noun.
_NAMES_THE_SAME = ("program", "programm", "approv", "plan", "world", "locat")
_ASIDE = re.compile(
    r", (?:which|who|including|net of|an?|the)\b.*?,(?= (?:was|were|is|are|has|had|said|\w+ed)\b)"
    r"|\([^()]*\)|continuing operations"
)
_NO_PARTY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|\d+")
_BY = re.compile(r"\bby (?:about |approximately |some )?$")
_EQUALS = re.compile(
    r"(?:\b(?:was|were|is|are|of|to|at|totall?ed|numbered|reached|employ\w*)|[:为共达有计员工])\D{0,16}$"
)


def gives_it(entry: Entry, words: Sequence[Word], *, is_a_count: bool) -> bool:
    content, text = [word for word in words if word.is_content], entry.passage.text
    # A name that comes up only with another figure, or in "driven by ...", does not say what the figure is of.
    first = entry.passage.sentence.assertions[0].figure
    said_by_then = entry.bags[0] | bag_of(w for w in _outside_asides(entry) if w.start < first.start)
    said_by_then |= entry.bags[2] & bag_of(
        w for w in words if w.kind in ("name", "han") and not w.within(entry.bags[1])
    )
    return (
        all(word.within(entry.bags[0] if word.kind == "metric" else said_by_then) for word in content)
        and not (entry.role == "level" and _BY.search(text, 0, entry.figure.start))  # As in "overstated by".
        and not pattern("sentence.superseded").search(text, 0, entry.figure.start)
        and len(between(entry, words)) < 2
        and not _heads_a_longer_name(entry, words)
        and (not is_a_count or _counts(entry, content))
    )


def between(entry: Entry, words: Sequence[Word]) -> list[Word]:
    """The words of other things that stand between the figure and the nearest word that was asked for."""
    asked, content = bag_of(words), [word for word in _outside_asides(entry) if word.is_content]
    others = [word for word in content if not word.within(asked)]
    named = (word for word in content if word.within(asked) and word.within(entry.bags[0]))
    stretches = (sorted((word.start, entry.figure.start)) for word in named)
    return min(([w for w in others if start < w.start < end] for start, end in stretches), key=len, default=[])


def is_of_another(entry: Entry, words: Sequence[Word]) -> bool:
    """As in "Zeta, which competes with Acme, had revenue of ..." and "Acme's customer Zeta has 500 staff"."""
    asked, text = bag_of(words), entry.passage.text
    item = next((word for word in entry.own if word.kind != "name" and word.is_content and word.within(asked)), None)
    end = min(item.start, entry.figure.start) if item else 0
    names = [
        w
        for w in _outside_asides(entry)
        if w.kind in ("name", "company") and w.start < end and not _NO_PARTY.fullmatch(text, w.start, w.end)
    ]
    ours = [word for word in names if word.within(asked)]
    if parties := list(pattern("sentence.another_party").finditer(text, 0, entry.figure.start)):
        is_asked = any(
            word.within(asked) for word in entry.frame if parties[-1].start() <= word.start < parties[-1].end() - 1
        )
        if not is_asked and not any(word.start >= parties[-1].end() - 1 for word in ours):
            return True
    own = [word for word in names if any(word.start == other.start for other in entry.own)]
    return bool(own) and own[-1].kind == "name" and not set(own[-3:]) & set(ours)


def _outside_asides(entry: Entry) -> list[Word]:
    spans: list[Span] = [found.span() for found in _ASIDE.finditer(entry.passage.text)]
    asides = [(start, end) for start, end in spans if not start < entry.figure.start < end]
    words = with_verbs_marked(entry.passage.text, entry.frame)
    return [word for word in words if not any(start <= word.start < end for start, end in asides)]


def _heads_a_longer_name(entry: Entry, words: Sequence[Word]) -> bool:
    """As in "R&D tax credits" and "employee benefits"."""
    asked, own = bag_of(words), with_verbs_marked(entry.passage.text, entry.own)
    followed = [
        after.kind == "plain" and after.follows(word) and not after.within(asked) and after.term not in _NAMES_THE_SAME
        for word, after in pairwise((*own, Word("", "", 0, 0, (), ())))
        if word.kind == "metric" and word.within(asked)
    ]
    return bool(followed) and all(followed)


def _counts(entry: Entry, wanted: Sequence[Word]) -> bool:
    """As in "500 full-time staff", "staff numbered 500" and "500 staff, 300 of them here"."""
    figure, offered = entry.figure, bag_of(wanted)
    if any(word.kind == "implied" and word.within(offered) for word in entry.own):
        return True
    is_only_named = all(word.kind == "name" for word in wanted)
    named = [w for w in entry.own if w.is_content and w.within(offered) and (w.kind != "name" or is_only_named)]
    is_before_its_noun = any(0 <= word.start - figure.end <= _COUNTED_WITHIN for word in named)
    return is_before_its_noun or bool(named and _EQUALS.search(entry.passage.text, 0, figure.start))
