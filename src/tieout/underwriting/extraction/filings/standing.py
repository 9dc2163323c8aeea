"""When what the filings say gives way: to a deal's own papers, or to later accounts."""

from collections.abc import Mapping, Sequence

from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.customers import CONTRACT
from tieout.underwriting.extraction.filings.face import ON_THE_FACE
from tieout.underwriting.extraction.filings.facilities import FACILITY
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.statements import Statement

_DEAL_PAPERS = {"financing", "customer", "site", "hardware"}


def is_disclosed(field: str, disclosed: Sequence[Statement]) -> bool:
    """Whether the filings speak to the field, or to the facility or contract that it is a term of."""
    return any(statement.fact.field in _with_its_terms(field) for statement in disclosed)


def is_settled_by_the_deal(field: str, statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> bool:
    """The loan asked for is not one that the company already has, so its gaps are not filled from those."""
    is_deal = any(profile.subject in _DEAL_PAPERS for profile in profiles.values())
    if field_specs()[field].periodic or not is_deal:
        return False
    return any(s.fact.field in _with_its_terms(field) and profiles[s.fact.file].subject != "filing" for s in statements)


def is_outdated(statement: Statement, statements: Sequence[Statement]) -> bool:
    """A result that the latest statements no longer give, such as a loan since repaid, is not the company's now."""
    spec, period = field_specs()[statement.fact.field], statement.period
    anchor = "cash" if spec.balance else "revenue"
    return period is not None and any(
        later.end > period.end if later.end and period.end else later.year > period.year
        for s in statements
        if s.score >= ON_THE_FACE and s.fact.field == anchor and (later := s.period)
    )


def _with_its_terms(field: str) -> tuple[str, ...]:
    return next((terms for terms in (FACILITY, CONTRACT) if field in terms), (field,))
