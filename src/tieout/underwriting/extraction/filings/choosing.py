"""Which of the facilities, contracts and sites in a company's filings stands for it in the deal, and at what value."""

import re
from collections.abc import Sequence
from datetime import date

from tieout.underwriting.extraction.companies import first_word
from tieout.underwriting.extraction.filings.customers import CONTRACT
from tieout.underwriting.extraction.filings.facilities import FACILITY
from tieout.underwriting.extraction.filings.fleets import FLEET, FLEET_SIZES, NEW_FOR
from tieout.underwriting.extraction.filings.scopes import ONE_ROUND, facilities_in
from tieout.underwriting.extraction.filings.sites import DESIGN, POWER
from tieout.underwriting.extraction.ranker import LABELLED
from tieout.underwriting.extraction.statements import Disclosure, Statement
from tieout.underwriting.packet import Fact

_MINOR = 0.15  # Of revenue, or of the year's largest facility: too small to stand for the company.
_GROWING = ("facility_amount", "contract_value")  # A filing gives the whole beside its tranches and additions.
_MOVING = (*POWER, "forecast_revenue", "facility_drawn", "operator_name", "customer_name", "borrower_entity")
_GUIDANCE_DAYS = 280  # Older guidance is for a year that later filings report on.
_COST_OF_A_GPU = 30_000  # Only to rank a fleet that is counted against one that is priced.
_RECORD = 3  # The least authority that can dispute a filing: a call is spoken, and rounds.
_SAME_WORDING = 0.6  # The share of their words that two sentences have in common.


def chosen_values(disclosed: Sequence[Statement], face: Sequence[Statement]) -> dict[str, list[Statement]]:
    """`disclosed` tell of facilities, contracts and sites; `face` are the results on the face of the statements."""
    revenue = max((float(s.fact.value) for s in face if s.fact.field == "revenue"), default=0)
    fields = {statement.fact.field for statement in disclosed}
    return {field: ranked for field in fields if (ranked := _contenders(field, disclosed, revenue))}


def _contenders(field: str, statements: Sequence[Statement], revenue: float) -> list[Statement]:
    """The field's values for the facility, contract or site that is chosen, or for the company; the best first."""
    own = [s for s in statements if s.fact.field == field]
    scope = None
    if field in FACILITY:
        scope = _latest_facility(statements)
    elif field in CONTRACT:
        values = [s.fact for s in statements if s.fact.field == "contract_value"]
        filers = {first_word(s.fact.value) for s in statements if s.fact.field == "operator_name"}
        values = [f for f in values if float(f.value) >= _MINOR * revenue and first_word(f.scope) not in filers]
        scope = max(values, key=lambda fact: (fact.status == "signed", float(fact.value))).scope if values else None
    elif field in FLEET:
        now = max(map(_issued, statements))
        sizes = [s.fact for s in statements if s.fact.field in FLEET_SIZES and now - _issued(s) <= NEW_FOR]
        scope = max(sizes, key=_rough_cost).scope if sizes else None
    elif field == "forecast_revenue":
        own = [s for s in own if (max(map(_issued, statements)) - _issued(s)).days <= _GUIDANCE_DAYS]
    elif field in DESIGN and own:
        latest = [s for s in own if _issued(s) == max(map(_issued, own))]
        if len({s.fact.value for s in latest}) > 1:
            return []  # Sites differ, and nothing says which is meant.
        scope = latest[0].fact.scope
    elif field in POWER and len(sites := {s.fact.scope for s in statements if s.fact.field in POWER}) == 1:
        [scope] = sites  # A company with one site.
    return _best_first([s for s in own if s.fact.scope == scope])


def _rough_cost(size: Fact) -> float:
    return float(size.value) * (_COST_OF_A_GPU if size.field == "gpu_count" else 1)


def disputes(adopted: Statement, other: Statement) -> bool:
    """Whether two filings that differ speak of the same thing at the same time, and neither tells of a change."""
    first, second = _disclosure(adopted), _disclosure(other)
    field = adopted.fact.field
    if (
        field in _MOVING
        or first.revises
        or second.revises
        or min(adopted.fact.authority, other.fact.authority) < _RECORD
    ):
        return False
    if field in ("interest_rate_pct", "maturity_date"):
        return adopted.period == other.period  # A floating rate has the day on which it stood.
    return (
        adopted.period == other.period
        and (bool(adopted.period) or field in (*FACILITY, *CONTRACT, *DESIGN))
        and _is_reworded(adopted, other)
    )


def _is_reworded(one: Statement, other: Statement) -> bool:
    first, second = (set(re.findall(r"[a-z]{3,}", s.quotes[0].quote.lower())) for s in (one, other))
    return len(first & second) >= _SAME_WORDING * len(first | second)


def _best_first(statements: list[Statement]) -> list[Statement]:
    """These figures move, so the latest round of filings comes before authority."""
    latest = max(map(_issued, statements), default=date.min)

    def rank(statement: Statement) -> tuple[object, ...]:
        fact, period = statement.fact, statement.period
        size = float(fact.value) if fact.field in _GROWING else 0
        # A contract is told of piece by piece, and a later filing may give only the last piece.
        whole = (
            (fact.status == "signed", float(f"{size:.2g}"), -fact.precision) if fact.field == "contract_value" else ()
        )
        dated = (period.year, period.end or date.min, -(period.months or 12)) if period else (0,)
        is_recent = latest - _issued(statement) <= ONE_ROUND
        when = latest if is_recent else _issued(statement)
        standing = (statement.score >= LABELLED, not str(fact.value).isupper()) if fact.field == "operator_name" else ()
        return standing, whole, when, fact.authority, dated, _issued(statement), size, statement.score, -fact.precision

    return sorted(statements, key=rank, reverse=True)


def _latest_facility(statements: Sequence[Statement]) -> str | None:
    options = [
        (facility.raised, max(facility.amounts), facility.scope)
        for facility in facilities_in(statements)
        if facility.raised and facility.amounts and all(s.fact.status != "superseded" for s in facility.terms)
    ]
    for raised, amount, scope in sorted(options, reverse=True):
        if amount >= _MINOR * max(size for day, size, _ in options if (raised - day).days <= 365):
            return scope
    return None


def _disclosure(statement: Statement) -> Disclosure:
    return statement.disclosure or Disclosure(issued=None)


def _issued(statement: Statement) -> date:
    return _disclosure(statement).issued or date.min
