"""One scope for each customer, facility and site, however each filing names it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations

from tieout.underwriting.extraction.companies import first_word
from tieout.underwriting.extraction.filings.customers import CONTRACT
from tieout.underwriting.extraction.filings.facilities import FACILITY
from tieout.underwriting.extraction.statements import Statement

ONE_ROUND = timedelta(days=45)  # Within which a release, its call and its report tell of the same quarter.
_DATED_BY_US = re.compile(r" \(\d{4}-\d\d\)$")
_SAME_RAISING = 100  # Days, since a release dates a facility only to its quarter.


@dataclass(frozen=True)
class Facility:
    scope: str
    terms: Sequence[Statement]

    @property
    def amounts(self) -> set[float]:
        return {float(s.fact.value) for s in self.terms if s.fact.field == "facility_amount"}

    @property
    def raised(self) -> date | None:
        """The day that a filing gives, or else a little before the first release that announces it."""
        told = [s.disclosure for s in self.terms if s.disclosure]
        days = [d.agreed for d in told if d.agreed] or [d.issued - ONE_ROUND for d in told if d.is_news and d.issued]
        return min(days, default=None)

    @property
    def numbers(self) -> set[str]:
        """The year or serial number in its name."""
        return set(re.findall(r"\d[\d.]*", _DATED_BY_US.sub("", self.scope)))

    def is_the_same_as(self, other: "Facility") -> bool:
        if not self.amounts & other.amounts or (self.numbers and other.numbers and self.numbers != other.numbers):
            return False
        if self.raised and other.raised:
            return abs((self.raised - other.raised).days) <= _SAME_RAISING
        return ("notes" in self.scope.lower()) == ("notes" in other.scope.lower())


def facilities_in(statements: Sequence[Statement]) -> list[Facility]:
    by_scope: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        if statement.fact.field in FACILITY and statement.fact.scope:
            by_scope[statement.fact.scope].append(statement)
    return [Facility(scope, terms) for scope, terms in by_scope.items()]


def with_one_scope_each(statements: Sequence[Statement]) -> list[Statement]:
    aliases: dict[str, str] = {}
    best_named = sorted(facilities_in(statements), key=lambda f: (not f.numbers, -len(f.terms)))
    for first, second in combinations(best_named, 2):
        if first.scope not in aliases and first.is_the_same_as(second):
            aliases.setdefault(second.scope, first.scope)
    named = {s.fact.scope for s in statements if s.fact.field == "customer_name"}
    spellings: dict[str, str] = {}

    def scope(field: str, written: str) -> str:
        if field in FACILITY:
            return aliases.get(written, written)
        if field in CONTRACT:
            alike = (name for name in named if name and written in named and first_word(name) == first_word(written))
            return min(sorted(alike), key=len, default=written)
        return spellings.setdefault(
            unicodedata.normalize("NFKD", written).encode("ascii", "ignore").decode().lower(), written
        )

    return [s.changed(scope=scope(s.fact.field, s.fact.scope)) if s.fact.scope else s for s in statements]
