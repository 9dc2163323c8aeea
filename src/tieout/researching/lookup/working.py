"""The figure that a document states or, failing that, one that is worked out from those that it does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import Fit
from tieout.checking.figures.operands import go_together
from tieout.checking.figures.timing import earlier, month_of_entry
from tieout.checking.formulas import FormulaError, evaluate
from tieout.researching.lookup.choosing import Choice, choose
from tieout.researching.lookup.finder import Finder
from tieout.researching.lookup.kinds import value_of
from tieout.researching.lookup.wanted import Asked, Recipe, Wanted

NAMES = "abc"


@dataclass(frozen=True)
class Working:
    formula: str  # Over a, b and c, in the order of `entries`. For a figure that is stated, just "a".
    entries: tuple[Entry, ...]
    unit: str | None = None  # None keeps the unit of the entries.
    parts: tuple[Wanted, ...] = ()  # What each entry was found by, where that is not the question's own words.

    @property
    def value(self) -> float:
        return evaluate(self.formula, dict(zip(NAMES, map(value_of, self.entries), strict=False)))

    @property
    def has_a_value(self) -> bool:
        try:
            return self.value is not None
        except FormulaError:
            return False


def work_out(finder: Finder, asked: Asked) -> Working | Choice:
    """Where there is no answer, the choice says what came nearest."""
    lookup = finder.lookup(asked.sentence)

    def fit_of(wanted: Wanted) -> Fit | None:
        return choose(finder, lookup, wanted).fit

    def by_recipe(recipe: Recipe) -> Iterator[Working]:
        fits = [fit for part in recipe.parts if (fit := fit_of(part))]
        is_one_table = all(fit.entry.passage.shares_a_table_with(fits[0].entry.passage) for fit in fits)
        # Lines from different tables may overlap, as short-term debt may hold the current part of long-term debt.
        may_overlap = (
            "+" in recipe.formula and not is_one_table and (len(fits) > 2 or not all(fit.is_exact for fit in fits))
        )
        if len(fits) == len(recipe.parts) and go_together(fits) and not may_overlap:
            yield Working(recipe.formula, tuple(fit.entry for fit in fits), recipe.unit, recipe.parts)

    def by_change() -> Iterator[Working]:
        wanted = asked.wanted
        for kind in ("money", "per share", "count") if wanted.role == "change" else ():
            level = replace(wanted, role="level", kind=kind)
            if now := fit_of(level):
                since = (
                    wanted.since
                    if wanted.since and wanted.since.is_dated
                    else earlier(wanted.when or now.entry.when, wanted.since.back if wanted.since else 12)
                )
                beside = choose(finder, lookup, replace(level, when=since), like=now.entry).fit
                if beside:
                    yield from _change(beside.entry, now.entry, asked)
                return

    stated = choose(finder, lookup, asked.wanted)
    computed = next(
        (w for w in (*(w for r in asked.recipes for w in by_recipe(r)), *by_change()) if w.has_a_value), None
    )
    is_spelt_out = any(recipe.is_spelt_out for recipe in asked.recipes)
    if not stated.fit:
        return computed or stated
    entry = stated.fit.entry
    if (
        stated.fit.is_exact
        and " and " in entry.figure.label
        and any("+" in r.formula for r in asked.recipes if r.is_spelt_out)
    ):
        return Working("a", (entry,))  # The row is the sum.
    if computed:
        agrees = abs(computed.value - value_of(entry)) <= entry.figure.precision / 2
        if (
            asked.wants_it_worked_out
            or (not agrees and (is_spelt_out or not stated.fit.is_exact))
            or (agrees and entry.figure.precision >= 1 and computed.unit)
        ):
            return computed
    elif any(recipe.is_spelt_out and recipe.unit is None for recipe in asked.recipes):
        return Choice()
    return Working("a", (entry,))


def _change(then: Entry, now: Entry, asked: Asked) -> Iterator[Working]:
    years = ((month_of_entry(now) or 0) - (month_of_entry(then) or 0)) // 12
    if asked.wanted.kind != "percent":
        yield Working("b - a", (then, now))
    elif value_of(then) * value_of(now) > 0:  # A move from loss to profit has no rate.
        is_compound = years > 1 and (
            "CAGR" in asked.sentence.text or "compound" in asked.sentence.text or "复合" in asked.sentence.text
        )
        yield Working(f"((b / a) ** (1 / {years}) - 1) * 100" if is_compound else "(b / a - 1) * 100", (then, now), "%")
