"""Which values really conflict: like is compared with like, and rounding is allowed for."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

from tieout.checking.language.cues import folded
from tieout.evidence.periods import Period
from tieout.underwriting.cues import phrase
from tieout.underwriting.extraction.capitals import LEAD_OF_CAPITALS
from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.extraction.filings.choosing import disputes
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.extraction.tax_basis import differ_by_vat
from tieout.underwriting.packet import Fact
from tieout.underwriting.wording import Words

_ROUNDING = 0.005  # Sums that differ by less are the same sum.
_ROUGHLY = 0.05  # How far "about" stretches.
_OVERSTATED = 1.2
_FURTHEST_APART = (3, 15)  # Times: two sets of accounts, and accounts and a claim.
_MEASURED = phrase("as_measured")
_FIRST_YEAR, _DOWN_PAYMENT = phrase("first_year"), phrase("down_payment")


def same_period(one: Period, other: Period) -> bool:
    if one.end and other.end:
        return one.end == other.end and (one.months == other.months or None in (one.months, other.months))
    return one.year == other.year and (one.months or 12) == (other.months or 12)


def agree(spec: FieldSpec, one: Statement, other: Statement) -> bool:
    """Whether two values are the same once rounding is allowed for."""
    first, second = one.fact, other.fact
    if spec.kind == "name":
        return first.value == second.value
    precision = max(first.precision, second.precision)
    if spec.kind == "date":
        return abs(date.fromisoformat(str(first.value)) - date.fromisoformat(str(second.value))).days < precision
    gap, size = abs(float(first.value) - float(second.value)), abs(float(first.value))
    if spec.exact:
        return gap == 0
    if spec.kind == "money" and differ_by_vat(one, other):
        return True
    if one.approximate or other.approximate:
        return gap <= max(precision, _ROUGHLY * size)
    return gap <= max(min(precision / 2, _ROUGHLY * size), _ROUNDING * size * (spec.kind == "money" and size > 1000))


def rivals_of(
    spec: FieldSpec, ranked: list[Statement], everything: list[Statement], profiles: Mapping[str, Profile]
) -> list[Fact]:
    """Each other document's best value, where that document gives none that agrees with the adopted one."""
    adopted = ranked[0]
    if not spec.weight or (spec.kind == "name" and spec.name != "gpu_model"):
        return []
    accepted = [adopted, *(s for s in everything if s.fact.status == "superseded")]
    agreeing = {s.fact.file for s in ranked if any(agree(spec, known, s) for known in accepted)}
    if spec.kind == "money" and not spec.periodic:
        agreeing |= {s.fact.file for s in ranked if _gives_its_parts(s.fact.file, ranked, adopted)}
    # Digits that differ from the capital numerals beside them are a conflict within one sentence.
    rivals = {
        s.fact.file: s.fact
        for s in ranked
        if s.quotes == adopted.quotes and round(adopted.score - s.score, 6) == LEAD_OF_CAPITALS
    }
    for statement in ranked:
        profile = profiles[statement.fact.file]
        is_clear = statement.score >= (HINTED if profile.subject in spec.home and not profile.is_unplaced else NAMED)
        is_comparable = statement.fact.unit == adopted.fact.unit and _is_same_measure(
            spec, adopted, statement, profiles
        )
        is_in_passing = spec.kind == "name" and profile.form == "mail"  # Mail names other fleets.
        is_open = statement.fact.file not in agreeing and statement.fact.status != "unsigned"
        if is_clear and is_comparable and is_open and not is_in_passing:
            rivals.setdefault(statement.fact.file, statement.fact)
    return list(rivals.values())


def _gives_its_parts(file: str, statements: Sequence[Statement], whole: Statement) -> bool:
    """As a paper does that gives each investor's share of a round."""
    parts = {float(s.fact.value) for s in statements if s.fact.file == file}
    return math.isclose(sum(parts), float(whole.fact.value), rel_tol=_ROUNDING)


def _is_same_measure(spec: FieldSpec, adopted: Statement, other: Statement, profiles: Mapping[str, Profile]) -> bool:
    """Filings give a result for many periods and parts, so only the same line for the same period can dispute one."""
    if spec.name == "equity_committed" and _DOWN_PAYMENT.search(other.quotes[0].quote):
        return False  # It is only that part of the equity which goes on the hardware.
    if spec.name == "pue" and _MEASURED.search(folded(other.quotes[0].quote)):
        return False  # What a site achieves is not what it bills.
    if spec.first_full_year:
        return _FIRST_YEAR.search(folded(other.quotes[0].quote)) is not None
    if spec.periodic and not spec.undated_claims and _is_another_companys(adopted, other, profiles):
        return False
    if profiles[other.fact.file].subject == "filing":
        return spec.periodic and other.score >= LABELLED and round(other.score - adopted.score, 2) == 0
    return profiles[adopted.fact.file].subject != "filing" or not spec.periodic or other.period is not None


def _is_another_companys(one: Statement, other: Statement, profiles: Mapping[str, Profile]) -> bool:
    """Results so far apart are a parent's and its subsidiary's. A sales paper may overstate by more than accounts."""
    small, large = sorted(abs(float(s.fact.value)) for s in (one, other))
    is_claimed = any(profiles[s.fact.file].is_sales_paper for s in (one, other))
    return large > _FURTHEST_APART[is_claimed] * small and not (is_claimed and field_specs()[one.fact.field].signed)


def in_an_earlier_period(
    spec: FieldSpec, statements: Sequence[Statement], profiles: Mapping[str, Profile]
) -> tuple[Fact, ...]:
    """The accounts' result and a deck's for one period, if they differ, though a later period's result is adopted."""
    clear = sorted(
        (s for s in statements if spec.periodic and spec.weight and s.score >= NAMED), key=lambda s: -s.score
    )
    for claim in (s for s in clear if profiles[s.fact.file].form == "deck"):
        alike = [s for s in clear if s.period and claim.period and same_period(s.period, claim.period)]
        audited = [s for s in alike if profiles[s.fact.file].form == "accounts" and s.fact.unit == claim.fact.unit]
        told = [s for s in alike if s.fact.file == claim.fact.file]
        is_ours = audited and audited[0].score >= LABELLED and not _is_another_companys(audited[0], claim, profiles)
        if is_ours and not any(agree(spec, a, b) for a in audited for b in told):
            return audited[0].fact, claim.fact
    return ()


def rivals_in_filings(spec: FieldSpec, ranked: list[Statement], claims: list[Statement]) -> list[Fact]:
    """The first value of each document that has none in agreement with the one adopted from the filings."""
    adopted = ranked[0]
    alike = [s for s in ranked if disputes(adopted, s)]
    dated = (s for s in claims if s.period and adopted.period and same_period(s.period, adopted.period))
    # A deck gives a debt's principal where the accounts give its carrying amount.
    alike += (s for s in dated if not math.isclose(float(s.fact.value), float(adopted.fact.value), rel_tol=_ROUGHLY))
    if spec.undated_claims:  # It may be of a later day, so only a much larger one disputes the filing.
        alike += (s for s in claims if not s.period and float(s.fact.value) > _OVERSTATED * float(adopted.fact.value))
    agreeing = {s.fact.file for s in (*ranked, *alike) if agree(spec, adopted, s)}
    rivals = (s.fact for s in reversed(alike) if s.fact.unit == adopted.fact.unit and s.fact.file not in agreeing)
    return list({fact.file: fact for fact in rivals}.values())


def resolution(values: Sequence[Fact], profiles: Mapping[str, Profile], words: Words) -> str:
    adopted, rival = (profiles[fact.file] for fact in values[:2])
    if values[0].evidence == values[1].evidence:
        return words("The sum is written in words and in digits, which differ. The words are adopted.")
    if adopted.authority > rival.authority:
        text = "The value in {adopted} is adopted, as it has more authority than {rival}."
        return words(text, adopted=words(adopted.description), rival=words(rival.description))
    if adopted.dated and rival.dated and adopted.dated > rival.dated:
        return words("The documents have equal authority, so the later one was adopted.")
    text = "Neither document outranks the other. Adopted from {adopted}, which states it more directly."
    return words(text, adopted=words(adopted.description))
