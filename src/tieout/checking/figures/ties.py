"""Tying one figure of a claim to the sources: as stated there, or recomputed from what is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from tieout.checking.figures.agreement import agreement, has_the_size, is_comparable, is_told_alike, recomputes
from tieout.checking.figures.amounts import Agreement
from tieout.checking.figures.derivations import TOGETHER, Derivation, derivations
from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import Fit
from tieout.checking.figures.lookup import Lookup, in_period, is_beaten, leading
from tieout.checking.figures.operands import before_and_after
from tieout.checking.figures.phrasing import as_claimed, described, named, period, worked
from tieout.checking.figures.timing import is_dated
from tieout.checking.language.assertions import Assertion
from tieout.checking.language.signs import sign_in
from tieout.checking.language.words import DIRECTIONS, written
from tieout.checking.prose.alignment import Worded
from tieout.checking.prose.conflicts import conflict_over_a_figure

_CLEAR_LEAD = 1.5  # A figure must fit better by this much before it can contradict one that has the claim's value.
_MOST_VALUES = 2  # A figure may be given both exactly and rounded.
_MOVES = {1: "rose", -1: "fell", 0: "did not move"}


@dataclass(frozen=True, slots=True)
class Tie:
    # "unworded": the figure stands in a sentence that may or may not mean what the claim says.
    outcome: Literal["matches", "differs", "unworded", "unsettled"]
    reason: str
    entries: tuple[Entry, ...] = ()
    formula: str | None = None
    says: str | None = None


def tie(lookup: Lookup, assertion: Assertion) -> Tie:
    tying = _Tying(lookup, assertion)
    return tying.stated() or tying.recomputed() or tying.contradicted() or tying.unsettled()


class _Tying:
    def __init__(self, lookup: Lookup, assertion: Assertion) -> None:
        self.lookup, self.assertion, self.text = lookup, assertion, lookup.text
        self.claimed = self.text[assertion.figure.start : assertion.figure.end]
        comparable = (fit for fit in lookup.fits(assertion.words) if is_comparable(fit.entry, assertion))
        self.agreements: dict[Fit, Agreement] = {fit: agreement(self.text, assertion, fit.entry) for fit in comparable}
        told_alike = (fit for fit in self.agreements if is_told_alike(lookup.inquiry.sentence, assertion, fit.entry))
        self.current = in_period(told_alike, assertion.when)
        self.best = leading(self.current)
        self.with_the_value = [fit for fit, found in self.agreements.items() if found == "same"]

    @cached_property
    def computed(self) -> list[tuple[Derivation, Agreement]]:
        return [(d, recomputes(self.text, self.assertion, d)) for d in derivations(self.lookup, self.assertion)]

    def stated(self) -> Tie | None:
        rivals = [fit for fit in self.current if self.agreements[fit] == "differs"]
        agreeing = [fit for fit in self.current if fit.holds and fit in self.with_the_value]
        agreeing = [fit for fit in agreeing if not any(is_beaten(fit, rival) for rival in rivals)]
        doubts = {fit: self._conflict(fit.entry) for fit in agreeing}
        if not (sound := [fit for fit in agreeing if not doubts[fit]]):
            return next((Tie("unsettled", doubt, (fit.entry,)) for fit, doubt in doubts.items() if doubt), None)
        entry = sound[0].entry
        found = Tie("matches", f"{described(entry)}.", (entry,))
        dissent = (f.entry for f in self.best if f in rivals and f.is_exact and sound[0].is_exact)
        if other := next((e for e in dissent if e.passage.source is not entry.passage.source), None):
            aside = f"But {other.passage.source.document.file} gives {other.written}."
            found = Tie("matches", f"{found.reason} {aside}", (entry, other))
        moves = self.assertion.direction and self.assertion.role == "level" and not self.assertion.is_base
        return self._with_its_move(found, sound) if moves else found

    def _conflict(self, entry: Entry) -> str | None:
        if entry.is_cell:
            return None
        words = self.lookup.inquiry.words_for(entry.passage.source, self.assertion.words)
        conflict = conflict_over_a_figure(Worded(self.text, words), Worded(entry.passage.text, entry.frame))
        return f"The source has {entry.written}. {conflict.reason}" if conflict else None

    def _with_its_move(self, found: Tie, agreeing: list[Fit]) -> Tie:
        """In "rose to $5 million", the rise needs support as much as the amount does."""
        assertion, entry, sign = self.assertion, found.entries[0], sign_in(self.text, self.assertion)
        if assertion.previous:  # That figure is tied in its own right.
            if sign < 0 or (abs(assertion.figure.value) - abs(assertion.previous.value)) * assertion.direction >= 0:
                return found
            reason = f"Its own figures show that it {_MOVES[-assertion.direction]}."
            return Tie("differs", reason, (entry,), says=described(entry))
        if any(_directions(fit.entry) == {assertion.direction} for fit in agreeing):
            return found
        for then, now in before_and_after(self.lookup, assertion, assertion.figure):
            if now in self.with_the_value and (now.entry.is_cell or then.entry.passage == now.entry.passage):
                change = Derivation("b - a", (then, now))
                move = ((change.value > 0) - (change.value < 0)) * (-1 if change.are_losses and sign > 0 else 1)
                if move == assertion.direction:
                    return replace(found, entries=(*found.entries, then.entry))
                says = f"{described(now.entry)}, against {then.entry.written} {period(then.entry)}".rstrip()
                return Tie("differs", f"It {_MOVES[move]}: {says}.", (now.entry, then.entry), says=says)
        if entry.direction == -assertion.direction:
            return Tie(
                "differs", f"The source says that it {_MOVES[entry.direction]}.", (entry,), says=entry.passage.text
            )
        return Tie(
            "unworded", f"{found.reason} Nothing was found to show that it {_MOVES[assertion.direction]}.", (entry,)
        )

    def recomputed(self) -> Tie | None:
        if not (proof := next((d for d, found in self.computed if d.leads and found == "same"), None)):
            return None
        formula = worked(proof, self.assertion.figure)
        return Tie("matches", f"Recomputed: {formula}.", tuple(fit.entry for fit in proof.operands), formula)

    def contradicted(self) -> Tie | None:
        """It takes a figure that is surely the one meant, and no near rival that has the claim's value."""
        if {self.agreements[fit] for fit in self.best} | {found for _, found in self.computed} != {"differs"}:
            return None
        claimed = as_claimed(self.text, self.assertion)
        stated, proof = self._surely_stated(), self._surely_computed()
        if stated and (not proof or stated.entry.is_cell or self.assertion.role == "level"):
            says = described(stated.entry)
            beside = (
                f.entry
                for f in self.with_the_value
                if f.holds or f.entry.passage.shares_a_table_with(stated.entry.passage)
            )
            aside = next((f" {self.claimed} is {named(entry)}." for entry in beside), "")
            found, fit = (
                Tie("differs", f"{says}, where the claim has {claimed}.{aside}", (stated.entry,), says=says),
                stated,
            )
        elif proof:
            formula, entries = worked(proof, self.assertion.figure), tuple(fit.entry for fit in proof.operands)
            found = Tie("differs", f"Recomputed: {formula}, where the claim has {claimed}.", entries, formula, formula)
            fit = proof.operands[0]
        else:
            return None
        return (
            None if any(_may_be_meant(other, fit) for other in self.with_the_value if other in self.current) else found
        )

    def _surely_stated(self) -> Fit | None:
        if self.assertion.role == "level" and TOGETHER.search(self.text):
            return None
        for fit in self.best:  # The claim's very number, of the same thing, but with the other sign.
            if fit.is_named and not fit.missing and has_the_size(self.text, self.assertion.figure, fit.entry) == "same":
                return fit
        # A figure with no period cannot contradict a claim that has one.
        dated = (fit for fit in self.best if is_dated(fit.entry.when) or not is_dated(self.assertion.when))
        exact = [fit for fit in dated if fit.is_exact]
        return exact[0] if exact and not _is_ambiguous([fit.entry for fit in exact]) else None

    def _surely_computed(self) -> Derivation | None:
        leaders = [derivation for derivation, _ in self.computed if derivation.leads]
        results = {round(d.value, 2) for d in leaders if all(fit.entry.is_cell for fit in d.operands)}
        exact = (derivation for derivation in leaders if all(fit.is_exact for fit in derivation.operands))
        return next(exact, None) if len(results) == 1 or len(self.computed) == 1 else None

    def unsettled(self) -> Tie:
        near = next((fit for fit in self.with_the_value if fit in self.current and fit.score > 0), None)
        if near:
            lacks = written(self.text, near.missing)
            why = f"nothing there supports {lacks}" if lacks else "it may be a figure of something else"
            is_open = not (near.entry.is_cell or self.best or any(w.kind in ("name", "metric") for w in near.missing))
            return Tie(
                "unworded" if is_open else "unsettled",
                f"The source has {near.entry.written}, but {why}.",
                (near.entry,),
            )
        if held := next((fit.entry for fit in self.with_the_value if fit.holds), None):
            if not is_told_alike(self.lookup.inquiry.sentence, self.assertion, held):
                return Tie(
                    "unsettled", f"The source gives {held.written} as a {held.told_as}, unlike the claim.", (held,)
                )
            reason = (
                f"The source has {held.written} {period(held) or 'with no date'}, which may not be the claim's period."
            )
            return Tie("unsettled", reason, (held,))
        if self.best and self.best[0].is_named:
            entry = self.best[0].entry
            return Tie("unsettled", f"{self.claimed} was not confirmed. {described(entry)}.", (entry,))
        return Tie("unsettled", f"No figure was found for {self.claimed}.")


def _is_ambiguous(entries: list[Entry]) -> bool:
    """Whether one document has many values under the same label, so that the label cannot be all that they are of."""
    values = {entry.figure.value for entry in entries if entry.passage.source is entries[0].passage.source}
    return len(values) > _MOST_VALUES


def _directions(entry: Entry) -> set[int]:
    said = {DIRECTIONS[word.kind] for word in entry.frame if word.kind in DIRECTIONS and not entry.is_cell}
    return {entry.direction} if entry.direction else said


def _may_be_meant(other: Fit, best: Fit) -> bool:
    """Whether a figure that has the claim's value may be the one meant, though it fits less well than the best."""
    is_elsewhere = (
        other.is_named and not other.missing and not other.entry.passage.shares_a_table_with(best.entry.passage)
    )
    return is_elsewhere or other.score > best.score - _CLEAR_LEAD
