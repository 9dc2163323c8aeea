"""Whether a figure that is of the right thing has the claim's value, sign and direction."""

import re
from math import isclose

from tieout.checking.figures.amounts import Agreement, bound_of, compare, in_units_of, is_a_limit
from tieout.checking.figures.derivations import Derivation
from tieout.checking.figures.entries import Entry
from tieout.checking.figures.timing import is_dated, last_month, month_of_entry
from tieout.checking.language.assertions import Assertion, Sentence
from tieout.checking.language.signs import sign_in
from tieout.evidence.fiscal import Calendar, When
from tieout.evidence.numbers import Figure

_OF_A_MODEL = re.compile(r"\b(?:will|model\w*|case|plan)\b|将|测算")
_DEAREST_SHARE = 1e6
_SCALE_SLIP = 300  # A claim this many times the source has a scale that the source lacks.


def is_comparable(entry: Entry, assertion: Assertion) -> bool:
    """Whether they are the same kind of figure: both levels, or both changes over the same stretch."""
    if entry.role != assertion.role or not in_units_of(entry.figure, assertion.figure):
        return False
    if entry.role == "level":
        return not entry.is_per_share or abs(assertion.figure.value) < _DEAREST_SHARE
    if (entry.figure.unit == "%") != (assertion.figure.unit == "%"):  # Per cent are not percentage points.
        return False
    calendar = entry.passage.source.calendar
    claimed = _months_between(assertion.since, assertion.when or entry.when, calendar)
    return claimed == _months_between(entry.since, entry.when, calendar) and bool(entry.direction or not entry.is_cell)


def _months_between(since: When | None, when: When | None, calendar: Calendar) -> int:
    if is_dated(since) and is_dated(when):
        return (last_month(when, calendar) or 0) - (last_month(since, calendar) or 0)
    return (since and since.back) or 12


def is_told_alike(sentence: Sentence, assertion: Assertion, entry: Entry) -> bool:
    """A forecast supports only a forecast, a possibility only a possibility, and a denial only a denial."""
    told = {word.kind for word in sentence.words_between(*assertion.clause)}
    if any(word.kind == "negation" for word in assertion.words) != (entry.told_as == "denial"):
        return False
    if entry.told_as in ("forecast", "possibility"):
        return bool(told & {"forecast", "hedge"} or (entry.is_cell and _OF_A_MODEL.search(sentence.text)))
    latest = last_month(None, entry.passage.source.calendar)
    is_a_result = entry.is_cell and latest and (month_of_entry(entry) or latest + 1) <= latest
    return not ("forecast" in told and is_a_result)


def has_the_size(text: str, claimed: Figure, entry: Entry) -> Agreement:
    factor = in_units_of(entry.figure, claimed) or 1
    rounding = entry.figure.precision * factor
    found = compare(entry.figure.value * factor, rounding / 2 if rounding > claimed.precision else 0, text, claimed)
    if found == "same" and bound_of(text, claimed) and not bound_of(entry.passage.text, entry.figure):
        is_the_bound = isclose(abs(entry.figure.value * factor), abs(claimed.value))  # 500 is not more than 500.
        return "unclear" if is_the_bound or is_a_limit(entry.passage.text, entry.figure) else found
    return "unclear" if found == "differs" and _lacks_its_scale(entry, claimed) else found


def agreement(text: str, assertion: Assertion, entry: Entry) -> Agreement:
    claimed = assertion.figure
    if assertion.role == "change":
        if _direction(assertion) and not entry.direction:
            return "unclear"
        is_opposed = _direction(assertion) * entry.direction < 0
    else:
        # A writer may show a cost as negative, as a table may. No other figure changes its sign that way.
        has_stray_minus = claimed.value < 0 < entry.figure.value and entry.figure.kind != "money"
        is_opposed = sign_in(text, assertion) * entry.sign < 0 or (has_stray_minus and not entry.sign)
    is_opposed = is_opposed or bound_of(text, claimed) * bound_of(entry.passage.text, entry.figure) < 0
    return "differs" if is_opposed and claimed.value else has_the_size(text, claimed, entry)


def recomputes(text: str, assertion: Assertion, derivation: Derivation) -> Agreement:
    value, sign = derivation.value, sign_in(text, assertion)
    entries = [fit.entry for fit in derivation.operands]
    if derivation.is_change and derivation.are_losses:  # A loss that widens is a profit that falls.
        is_opposed = _direction(assertion) * -sign * value < 0
    elif derivation.is_change:
        is_opposed = _direction(assertion) * value < 0 or (sign < 0 and all(entry.sign > 0 for entry in entries))
    else:
        is_opposed = sign >= 0 if value < 0 else sign * entries[0].sign < 0 and "-" not in derivation.formula
    found = compare(value, derivation.uncertainty, text, assertion.figure)
    lacks_scale = "/" not in derivation.formula and any(_lacks_its_scale(entry, assertion.figure) for entry in entries)
    return "unclear" if found == "differs" and lacks_scale else "differs" if is_opposed else found


def _direction(assertion: Assertion) -> int:
    return -1 if assertion.figure.value < 0 else assertion.direction


def _lacks_its_scale(entry: Entry, claimed: Figure) -> bool:
    """A table whose "in millions" was not found cannot show that a claim's scale is wrong."""
    is_unscaled = entry.is_cell and entry.figure.scale == 1 and not entry.passage.block.scale_note
    return is_unscaled and abs(claimed.value) > _SCALE_SLIP * abs(entry.figure.value)
