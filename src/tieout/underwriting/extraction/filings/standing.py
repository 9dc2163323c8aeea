"""When what the filings say gives way: to a deal's own papers, or to later accounts."""

from collections.abc import Collection, Mapping, Sequence

from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.customers import CONTRACT
from tieout.underwriting.extraction.filings.facilities import FACILITY
from tieout.underwriting.extraction.filings.fleets import FLEET
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.statements import Statement

_DEAL_PAPERS = {"financing", "customer", "site", "hardware"}


def is_read_as_a_filing(profile: Profile, profiles: Mapping[str, Profile]) -> bool:
    """Among filings alone, accounts and unplaced papers are exhibits that have lost their cover."""
    subjects = {other.subject for other in profiles.values()}
    is_exhibit = profile.subject in ("accounts", "other") and "filing" in subjects and not subjects & _DEAL_PAPERS
    return profile.subject == "filing" or is_exhibit


def is_taken_from_filings(
    field: str, chosen: Collection[str], statements: Sequence[Statement], profiles: Mapping[str, Profile]
) -> bool:
    """`chosen` are the fields that the filings fill. One loan's terms never fill the gaps in another's."""
    terms = next((terms for terms in (FACILITY, CONTRACT, FLEET) if field in terms), (field,))
    is_deal = any(profile.subject in _DEAL_PAPERS for profile in profiles.values())
    papers = {profiles[s.fact.file].subject for s in statements if s.fact.field in terms} - {"filing"}
    if field_specs()[field].periodic:
        papers &= {"accounts"}
    return any(term in chosen for term in terms) and not (is_deal and papers)


def is_outdated(statement: Statement, face: Sequence[Statement]) -> bool:
    """A result that the latest statements no longer give, such as a loan since repaid, is not the company's now."""
    spec, period = field_specs()[statement.fact.field], statement.period
    anchor = "cash" if spec.balance else "revenue"
    return period is not None and any(
        later.end > period.end if later.end and period.end else later.year > period.year
        for s in face
        if s.fact.field == anchor and (later := s.period)
    )
