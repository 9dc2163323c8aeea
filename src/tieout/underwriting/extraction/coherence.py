"""Values that cannot be right beside the others that were read."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tieout.evidence.units import CURRENCY_SIZES
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement

Values = Mapping[str, Sequence[float]]

_LEAST_RESULTS, _SMALLEST_COMPANY = 4, 250_000  # If so many results are all under this, a scale note went unread.
_SHORTEST_SITE_TERM = 24  # Months. Beside a longer span, a shorter one is a notice or a renewal.
_LOAN_TERMS = {"interest_rate_pct", "spread_bps", "tenor_months"}
_SCALE_POWERS = (-6, -4, -3, 3, 4, 6)
_BORNE_OUT = 0.99  # The top of a band of scores.


def made_coherent(statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    """Set aside what is impossible. Of a paper's loose matches, prefer one that another paper states too."""
    read = [s for s in statements if _is_tested(s, profiles[s.fact.file])]
    by_file: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for fact in (statement.fact for statement in read if not isinstance(statement.fact.value, str)):
        by_file[fact.file][fact.field].append(abs(float(fact.value)))
    changed = {}
    for statement in read:
        values = by_file[statement.fact.file]
        if _is_another_term(statement, values) or _is_taken(statement, read) or _lacks_its_scale(statement, values):
            changed[id(statement)] = statement.changed(status="implausible")
        elif profiles[statement.fact.file].form != "amendment" and _is_borne_out(statement, read):
            changed[id(statement)] = statement.model_copy(update={"score": HINTED + _BORNE_OUT})
    for statement in statements:
        if _is_a_slip_of_scale(statement, statements, profiles) or _is_the_loan(statement, statements):
            changed[id(statement)] = statement.changed(status="implausible")
    return [changed.get(id(statement), statement) for statement in statements]


def _is_a_slip_of_scale(statement: Statement, others: Sequence[Statement], profiles: Mapping[str, Profile]) -> bool:
    """A model's sum that is another paper's but for a power of ten was read under the wrong note."""
    fact = statement.fact
    if profiles[fact.file].form != "model" or field_specs()[fact.field].kind != "money" or not fact.value:
        return False
    rivals = (o.fact for o in others if o.fact.field == fact.field and profiles[o.fact.file].form != "model")
    ratios = (float(rival.value) / float(fact.value) for rival in rivals if rival.status != "implausible")
    return any(math.isclose(ratio, 10.0**power) for ratio in ratios for power in _SCALE_POWERS)


def _is_the_loan(statement: Statement, others: Sequence[Statement]) -> bool:
    """A lender's "commitment" is not the sponsor's."""
    fact = statement.fact
    return (fact.field, statement.score < NAMED) == ("equity_committed", True) and any(
        (o.fact.field, o.fact.evidence, o.fact.value) == ("facility_amount", fact.evidence, fact.value)
        and o.score >= LABELLED
        for o in others
    )


def _is_tested(statement: Statement, profile: Profile) -> bool:
    """Filings and Chinese papers have guards of their own."""
    is_a_value = statement.fact.status != "implausible" and field_specs()[statement.fact.field].kind != "name"
    return is_a_value and profile.subject != "filing" and not profile.in_chinese


def _is_another_term(statement: Statement, values: Values) -> bool:
    if isinstance(statement.fact.value, str):
        return False
    field, value = statement.fact.field, float(statement.fact.value)
    greater = [other for other in values.get(field, ()) if other > value]
    if field == "rack_density_kw":
        return value in values.get("server_kw", ()) and statement.score < LABELLED + 0.5
    if field == "interest_rate_pct":
        spreads = [spread / 100 for spread in values.get("spread_bps", ())]
        is_base = any(math.isclose(value + spread, total) for spread in spreads for total in greater)
        return is_base or any(math.isclose(value, spread) for spread in spreads)
    if field in ("facility_amount", "equity_committed") and _is_a_round(values):
        is_one_investors = statement.score < LABELLED and value < max(values["investment_amount"])
        return is_one_investors or (field == "facility_amount" and value in values["investment_amount"])
    if field == "site_lease_months":
        return value < _SHORTEST_SITE_TERM and bool(greater) and statement.score < NAMED
    if field == "contract_value":  # A month's or a year's fees, beside those of the whole term.
        periods = [term / span for term in values.get("contract_term_months", ()) for span in (1, 3, 12)]
        return any(math.isclose(value * count, total, rel_tol=1e-4) for count in periods for total in greater)
    return False


def _is_a_round(values: Values) -> bool:
    return "investment_amount" in values and "pre_money_valuation" in values and not _LOAN_TERMS & set(values)


def _is_taken(statement: Statement, others: Sequence[Statement]) -> bool:
    """Whether it is a guess at a figure that is plainly another field's."""
    fact = statement.fact
    return statement.score < HINTED and any(
        (other.fact.evidence, other.fact.value) == (fact.evidence, fact.value)
        and other.fact.field != fact.field
        and other.score >= NAMED
        for other in others
    )


def _lacks_its_scale(statement: Statement, values: Values) -> bool:
    specs = field_specs()
    sums = {name: max(found) for name, found in values.items() if specs[name].periodic and specs[name].kind == "money"}
    smallest = _SMALLEST_COMPANY * CURRENCY_SIZES.get(statement.fact.unit or "", 1)
    return statement.fact.field in sums and len(sums) >= _LEAST_RESULTS and max(sums.values()) < smallest


def _is_borne_out(statement: Statement, others: Sequence[Statement]) -> bool:
    fact = statement.fact
    return (
        HINTED <= statement.score < NAMED
        and not isinstance(fact.value, str)
        and not field_specs()[fact.field].periodic
        and any(
            (other.fact.field, other.fact.value) == (fact.field, fact.value)
            and other.fact.file != fact.file
            and other.score >= NAMED
            for other in others
        )
    )
