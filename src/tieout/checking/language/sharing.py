"""What the figures of one sentence leave to each other: "up 5% to $10 million" names its subject and period once."""

import re
from dataclasses import replace

from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.words import DIRECTIONS, Word
from tieout.evidence.fiscal import When, completed

_PART_OF = re.compile(r"(?:of which|including|其中)\D{0,14}$")


def completed_by_neighbours(sentence: Sentence, found: list[Assertion], lead: Assertion | None) -> list[Assertion]:
    """`found` are the assertions of one clause, and `lead` the first of an earlier one."""
    named: list[Assertion] = []
    for assertion in found:
        earlier = named[-1] if named else lead
        borrowed = _from_earlier(sentence, assertion, earlier) if earlier else _from_later(assertion, found)
        named.append(replace(assertion, words=(*borrowed, *assertion.words)))
    return _with_comparison(_with_periods(sentence, named, lead))


def _from_earlier(sentence: Sentence, assertion: Assertion, earlier: Assertion) -> list[Word]:
    own = {word.kind for word in assertion.subject}
    is_part = _PART_OF.search(sentence.text, max(0, assertion.figure.start - 24), assertion.figure.start)
    if (not own or assertion.is_base) and not is_part:
        replaced = (*DIRECTIONS, "change", *(("loss", "gain") if own & {"loss", "gain"} else ()))
        return [word for word in earlier.words if word.kind not in replaced]
    # In "revenue was $5 million in Europe and $3 million in Asia", only the line item is shared.
    shared = (word for word in earlier.words if word.kind in ("metric", "implied") and "metric" not in own)
    return [word._replace(kind="implied") for word in shared]


def _from_later(assertion: Assertion, found: list[Assertion]) -> list[Word]:
    """As in "$5 million and $3 million of debt"."""
    later = next((other for other in found if any(word.kind == "metric" for word in other.words)), None)
    if later is None or any(word.kind != "name" for word in assertion.subject):
        return []
    return [word for word in later.words if word.start > later.figure.start]


def _with_periods(sentence: Sentence, found: list[Assertion], lead: Assertion | None) -> list[Assertion]:
    stated = [a.when for a in found if a.when and not a.is_base and (a.when.is_dated or not a.when.back)]
    opening = [when for when in sentence.whens_between(0, found[0].clause[0]) if when.is_dated]
    main = next(iter(stated), None) or (lead and lead.when) or next(iter(opening), None)
    base = next((assertion.when for assertion in found if assertion.is_base and assertion.when), None)
    result = []
    for assertion in found:
        when = assertion.when or (When(back=12) if assertion.is_base else None)
        if when and main and not when.is_dated:
            when = completed(when, main if when.back else When(year=main.year))
        elif when and main and assertion.is_base and not when.day:
            when = completed(when, main.length)
        elif when and when.is_dated and not assertion.is_base:
            main = when
        since = assertion.since or (None if assertion.is_base else base)
        result.append(replace(assertion, when=when or main, since=since))
    return result


def _with_comparison(found: list[Assertion]) -> list[Assertion]:
    """In "$7 million, up from $5 million", it is the first figure that is said to have risen."""
    base = next((assertion for assertion in found if assertion.is_base), None)
    if base is None:
        return found
    levels = [a for a in found if a.role == "level" and not a.is_base and a.figure.kind == base.figure.kind]
    main = min(levels, key=lambda a: abs(a.figure.start - base.figure.start), default=None)
    return [
        replace(a, previous=base.figure, direction=a.direction or base.direction) if a is main else a for a in found
    ]
