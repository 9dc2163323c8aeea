"""Tying one figure of a claim to the sources: as stated there, or recomputed from what is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tieout.checking.amounts import Agreement, bound_of, compare, in_units_of
from tieout.checking.assertions import Assertion
from tieout.checking.conflicts import Worded, aligned, swapped
from tieout.checking.derivations import Derivation, before_and_after, derivations, is_combined
from tieout.checking.entries import Entry
from tieout.checking.fit import Fit
from tieout.checking.lookup import Lookup, in_period, leading, unbeaten
from tieout.checking.phrasing import amount, described, period
from tieout.checking.signs import sign_in
from tieout.checking.timing import is_dated, last_month, length_of, month_of_entry
from tieout.checking.words import DIRECTIONS, written
from tieout.evidence.numbers import Figure

_FUTURE = re.compile(r"\b(?:will|model\w*|case|plan)\b|将|测算")
_DEAREST_SHARE = 1e6
_CLEAR_LEAD = 1.5  # A figure must fit better by this much before it can contradict one that has the claim's value.


@dataclass(frozen=True, slots=True)
class Tie:
    # "unworded": the figure stands in a sentence that may or may not mean what the claim says.
    outcome: Literal["matches", "differs", "unworded", "unsettled"]
    reason: str
    entries: tuple[Entry, ...] = ()
    formula: str | None = None
    says: str | None = None


def tie(lookup: Lookup, assertion: Assertion) -> Tie:
    fits = lookup.fits(assertion.words)
    comparable = [fit for fit in fits if _is_comparable(fit.entry, assertion)]
    current = in_period(comparable, assertion.when, lambda entry: _is_told_alike(lookup, assertion, entry))
    best = leading(current)
    alike = [fit for fit in comparable if _agreement(lookup, assertion, fit.entry) == "same"]
    rivals = [fit for fit in current if fit not in alike and _agreement(lookup, assertion, fit.entry) == "differs"]
    if agreeing := [fit for fit in alike if fit in current and unbeaten(fit, rivals)]:
        return _misplaced(lookup, assertion, agreeing) or _with_direction(lookup, assertion, agreeing, best)
    computed = derivations(lookup, assertion)
    if proof := next((d for d in computed if d.leads and _recomputes(lookup, assertion, d) == "same"), None):
        formula = _worked(assertion, proof)
        return Tie("matches", f"Recomputed: {formula}.", tuple(fit.entry for fit in proof.operands), formula)
    return _mismatch(lookup, assertion, best, computed, alike, current) or _unsettled(
        lookup, assertion, best, alike, current
    )


def _is_comparable(entry: Entry, assertion: Assertion) -> bool:
    if entry.role != assertion.role or not in_units_of(entry.figure, assertion.figure):
        return False
    if entry.is_per_share and abs(assertion.figure.value) > _DEAREST_SHARE:
        return False
    if entry.role == "level":
        return True
    if (entry.figure.unit == "%") != (assertion.figure.unit == "%"):  # Per cent are not percentage points.
        return False
    calendar = entry.passage.source.calendar
    spans = (
        (last_month(when, calendar) or 0) - (last_month(since, calendar) or 0) if is_dated(since) and is_dated(when) else since.back or 12 if since else 12
        for when, since in ((assertion.when or entry.when, assertion.since), (entry.when, entry.since))
    )  # fmt: skip
    return len(set(spans)) == 1 and (entry.direction != 0 or not entry.is_cell)


def _is_told_alike(lookup: Lookup, assertion: Assertion, entry: Entry) -> bool:
    """A forecast supports only a forecast, a possibility only a possibility, and a denial only a denial."""
    told = {word.kind for word in lookup.words if assertion.clause[0] <= word.start < assertion.clause[1]}
    denies = any(word.kind == "negation" for word in assertion.words)
    if denies != bool(entry.doubt and entry.doubt.kind == "negation"):
        return False
    if entry.is_forecast or (entry.doubt and entry.doubt.kind == "hedge"):
        return bool(told & {"forecast", "hedge"}) or (
            entry.is_forecast and bool(_FUTURE.search(lookup.text)) and entry.doubt is None
        )
    return "forecast" not in told or not entry.is_cell or _is_future(entry)


def _is_future(entry: Entry) -> bool:
    latest = last_month(None, entry.passage.source.calendar)
    return latest is None or (month_of_entry(entry) or latest + 1) > latest


def _agreement(lookup: Lookup, assertion: Assertion, entry: Entry) -> Agreement:
    claimed, factor = assertion.figure, in_units_of(entry.figure, assertion.figure) or 1
    bound = bound_of(lookup.text, claimed)
    source_bound = 0 if entry.is_cell else bound_of(entry.passage.block.text, entry.figure)
    rounding = entry.figure.precision * factor
    found = compare(
        entry.figure.value * factor, rounding / 2 if rounding > claimed.precision else 0, lookup.text, claimed
    )
    if found == "differs" and _lacks_its_scale(entry, claimed):
        return "unclear"
    if found == "same" and source_bound * bound < 0:
        return "differs"
    if assertion.role == "change":
        if _claimed_direction(assertion) and not entry.direction:
            return "unclear"
        is_opposed = _claimed_direction(assertion) * entry.direction < 0
    else:
        sign = sign_in(lookup.text, assertion)
        is_opposed = sign * entry.sign < 0 or (
            claimed.value < 0 < entry.figure.value and entry.sign == 0 and entry.figure.kind != "money"
        )
    return "differs" if is_opposed and claimed.value else found


def _lacks_its_scale(entry: Entry, claimed: Figure) -> bool:
    """A table whose "in millions" was not found cannot show that a claim's scale is wrong."""
    return (
        entry.is_cell
        and entry.figure.scale == 1
        and abs(claimed.value) > 300 * abs(entry.figure.value)
        and not entry.passage.block.scale_note
    )


def _claimed_direction(assertion: Assertion) -> int:
    return -1 if assertion.figure.value < 0 else assertion.direction


def _recomputes(lookup: Lookup, assertion: Assertion, derivation: Derivation) -> Agreement:
    value, claimed = derivation.value(), assertion.figure
    sign = sign_in(lookup.text, assertion)
    are_losses = all(fit.entry.sign < 0 for fit in derivation.operands)
    if derivation.is_change:
        # A loss that widens is a profit that falls.
        wanted = _claimed_direction(assertion) * (-1 if are_losses and sign > 0 else 1)
        is_opposed = (wanted * value < 0 and not (are_losses and sign == 0)) or (
            sign < 0 and all(fit.entry.sign > 0 for fit in derivation.operands)
        )
    else:
        is_opposed = (value < 0 or (are_losses and "+" in derivation.formula)) != (sign < 0) and (
            value < 0 or sign * derivation.operands[0].entry.sign < 0
        )
    found = compare(value, derivation.uncertainty, lookup.text, claimed)
    if (
        found == "differs"
        and "/" not in derivation.formula
        and any(_lacks_its_scale(f.entry, claimed) for f in derivation.operands)
    ):
        return "unclear"
    return "differs" if is_opposed else found


def _worked(assertion: Assertion, derivation: Derivation) -> str:
    scale = 1 if "/" in derivation.formula else min(fit.entry.figure.scale for fit in derivation.operands)
    return f"{derivation.shown} = {amount(derivation.value(), assertion.figure, scale)}"


def _misplaced(lookup: Lookup, assertion: Assertion, agreeing: list[Fit]) -> Tie | None:
    """The right figure, in a sentence whose parties the claim has changed round."""
    claim = Worded(lookup.text, assertion.words)
    conflicts = []
    for entry in (fit.entry for fit in agreeing):
        source = Worded(entry.passage.text, entry.frame)
        conflicts.append(None if entry.is_cell else swapped(claim, source, aligned(claim, source)))
    return Tie("unsettled", conflicts[0].reason, (agreeing[0].entry,)) if conflicts[0] and all(conflicts) else None


def _with_direction(lookup: Lookup, assertion: Assertion, agreeing: list[Fit], best: list[Fit]) -> Tie:
    """In "rose to $5 million", the rise needs support as much as the amount does."""
    entry = agreeing[0].entry
    found = Tie("matches", f"{described(entry)}.", (entry,))
    other = next(
        (
            f.entry
            for f in best
            if f.is_exact
            and f.entry.passage.source is not entry.passage.source
            and _agreement(lookup, assertion, f.entry) == "differs"
        ),
        None,
    )
    if other and agreeing[0].is_exact:
        found = Tie(
            "matches", f"{found.reason} But {other.passage.source.document.file} gives {other.written}.", (entry, other)
        )
    if assertion.role == "change" or not assertion.direction or assertion.is_base:
        return found
    if assertion.previous:  # That figure is tied in its own right.
        move = abs(assertion.figure.value) - abs(assertion.previous.value)
        if move * assertion.direction >= 0 or sign_in(lookup.text, assertion) < 0:
            return found
        return Tie(
            "differs", f"Its own figures show a {'rise' if move > 0 else 'fall'}.", (entry,), says=described(entry)
        )
    if any(_directions(fit.entry) == {assertion.direction} for fit in agreeing):
        return found
    for then, now in before_and_after(lookup, assertion, assertion.figure):
        if _agreement(lookup, assertion, now.entry) == "same" and (
            now.entry.is_cell or then.entry.passage == now.entry.passage
        ):
            move = Derivation("b - a", (then, now)).value()
            move *= -1 if then.entry.sign == now.entry.sign < 0 < sign_in(lookup.text, assertion) else 1
            if move * assertion.direction > 0:
                return replace(found, entries=(*found.entries, then.entry))
            says = f"{described(now.entry)}, against {then.entry.written} {period(then.entry)}".rstrip()
            return Tie(
                "differs",
                f"It {'rose' if move > 0 else 'fell' if move else 'did not move'}: {says}.",
                (now.entry, then.entry),
                says=says,
            )
    if entry.direction == -assertion.direction:
        return Tie("differs", "The source has it moving the other way.", (entry,), says=entry.passage.text)
    return Tie(
        "unworded",
        f"{found.reason} Nothing was found to show that it {'rose' if assertion.direction > 0 else 'fell'}.",
        (entry,),
    )


def _directions(entry: Entry) -> set[int]:
    said = {DIRECTIONS[word.kind] for word in entry.frame if word.kind in DIRECTIONS and not entry.is_cell}
    return {entry.direction} if entry.direction else said


def _mismatch(
    lookup: Lookup,
    assertion: Assertion,
    best: list[Fit],
    computed: list[Derivation],
    alike: list[Fit],
    current: list[Fit],
) -> Tie | None:
    """A contradiction needs a figure that is surely the one meant, and no near rival that has the claim's value."""
    verdicts = {_agreement(lookup, assertion, fit.entry) for fit in best} | {
        _recomputes(lookup, assertion, d) for d in computed
    }
    exact = next((fit for fit in best if _is_turned(lookup, assertion, fit)), None)
    exact = exact or next((fit for fit in best if fit.is_exact and _is_surely_then(assertion, fit.entry)), None)
    results = {
        _worked(assertion, d).rpartition("=")[2]
        for d in computed
        if d.leads and all(f.entry.is_cell for f in d.operands)
    }
    is_sure = len(results) == 1 or len(computed) == 1
    proof = next((d for d in computed if is_sure and d.leads and all(fit.is_exact for fit in d.operands)), None)
    score = exact.score if exact else proof.operands[0].score if proof else None
    if score is None or verdicts != {"differs"}:
        return None
    if any(
        fit in current
        and (fit.score > score - _CLEAR_LEAD or (fit.named and not fit.missing and not _is_beside(fit, exact)))
        for fit in alike
    ):
        return None
    if exact and not proof and is_combined(lookup.text):
        return None
    claimed = lookup.text[assertion.figure.start : assertion.figure.end]
    if (
        exact
        and not (proof and is_combined(lookup.text))
        and not (proof and assertion.role == "change" and not exact.entry.is_cell)
    ):
        says = described(exact.entry)
        same = next(
            (
                fit.entry
                for fit in alike
                if fit.holds or fit.entry.passage.block.table == exact.entry.passage.block.table is not None
            ),
            None,
        )
        aside = f" {claimed} is {described(same, value=False)}." if same else ""
        return Tie(
            "differs",
            f"{says}, where the claim has {_as_claimed(lookup, assertion)}.{aside}",
            (exact.entry,),
            says=says,
        )
    assert proof
    formula = _worked(assertion, proof)
    entries = tuple(fit.entry for fit in proof.operands)
    return Tie(
        "differs",
        f"Recomputed: {formula}, where the claim has {_as_claimed(lookup, assertion)}.",
        entries,
        formula,
        formula,
    )


def _is_turned(lookup: Lookup, assertion: Assertion, fit: Fit) -> bool:
    """The claim's very number, of the same thing, but with the other sign."""
    value = fit.entry.figure.value * (in_units_of(fit.entry.figure, assertion.figure) or 1)
    return not fit.missing and fit.named > 0 and compare(value, 0, lookup.text, assertion.figure) == "same"


def _is_beside(fit: Fit, other: Fit | None) -> bool:
    return other is not None and fit.entry.passage.block.table == other.entry.passage.block.table is not None


def _is_surely_then(assertion: Assertion, entry: Entry) -> bool:
    """A figure with no period cannot contradict a claim that has one, nor a quarter's a claim about some span."""
    return (
        is_dated(entry.when) or not is_dated(assertion.when)
        if not entry.is_cell or not length_of(assertion.when)
        else is_dated(entry.when)
    )


def _as_claimed(lookup: Lookup, assertion: Assertion) -> str:
    claimed = lookup.text[assertion.figure.start : assertion.figure.end]
    if assertion.role == "change" and assertion.direction:
        return f"a {'rise' if assertion.direction > 0 else 'fall'} of {claimed}"
    return f"a negative {claimed}" if sign_in(lookup.text, assertion) < 0 < assertion.figure.value else claimed


def _unsettled(lookup: Lookup, assertion: Assertion, best: Sequence[Fit], alike: list[Fit], current: list[Fit]) -> Tie:
    claimed = lookup.text[assertion.figure.start : assertion.figure.end]
    near = next((fit for fit in alike if fit in current), None)
    if near and near.score > 0:
        entry, lacks = near.entry, written(lookup.text, near.missing)
        why = f"nothing there supports {lacks}" if lacks else "it may be a figure of something else"
        is_open = not entry.is_cell and not best and not any(word.kind in ("name", "metric") for word in near.missing)
        return Tie("unworded" if is_open else "unsettled", f"The source has {entry.written}, but {why}.", (entry,))
    if held := next((fit.entry for fit in alike if fit.holds), None):
        if held.doubt or held.is_forecast:
            told = (
                "a forecast"
                if held.is_forecast
                else "a denial"
                if held.doubt and held.doubt.kind == "negation"
                else "a possibility"
            )
            if not _is_told_alike(lookup, assertion, held):
                return Tie("unsettled", f"The source gives {held.written} only as {told}.", (held,))
        return Tie(
            "unsettled",
            f"The source has {held.written} {period(held) or 'with no date'}, which is not shown to be the claim's period.",
            (held,),
        )
    if best and best[0].named:
        return Tie("unsettled", f"{claimed} was not confirmed. {described(best[0].entry)}.", (best[0].entry,))
    return Tie("unsettled", f"No figure was found for {claimed}.")
