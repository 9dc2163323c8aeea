"""The key figures that a memo leads with: cover for a lender, returns for an investor, ratios for a company."""

from collections.abc import Callable, Iterator

from tieout.evidence.report import Entry, Grid, Section
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.labels import case_label
from tieout.underwriting.credit.leverage import loan_to_cost_scale
from tieout.underwriting.credit.loan_terms import interest_rate
from tieout.underwriting.credit.stake import Stake
from tieout.underwriting.experts.case import Case
from tieout.underwriting.experts.company import debt_to_ebitda, interest_cover, months_of_cash
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.settings import Scale
from tieout.underwriting.terms import Incomputable, Term

Row = tuple[Entry, Entry, Entry]
_RETURN_CASES = ("combined_downside", "base", "upside")


def key_figures(case: Case) -> Section:
    rows = _company if case.ledger.is_company_only else _returns if case.role == "equity" else _credit
    grid = Grid(columns=tuple(map(case.words, ("Figure", "Value", "Policy"))), rows=tuple(rows(case)))
    return Section(title=case.words("Key figures"), parts=(grid,), first_page=True)


def _company(case: Case) -> Iterator[Row]:
    yield from (_stated(case, name) for name in ("revenue", "ebitda", "cash", "total_debt", "debt_current"))
    yield _tested(case, "Debt over annualised EBITDA", lambda: debt_to_ebitda(case), "debt_to_ebitda")
    yield _tested(case, "EBITDA over interest", lambda: interest_cover(case), "interest_cover")
    yield from _runway(case)


def _credit(case: Case) -> Iterator[Row]:
    credit = case.credit
    yield _stated(case, "facility_amount")
    yield case.words("Interest rate"), _value(case, interest_rate(case), "Not found"), ""
    yield _stated(case, "tenor_months")
    yield _tested(case, "Loan-to-cost", lambda: fleet.loan_to_cost(case), loan_to_cost_scale(case)[0])
    if not credit or not credit.drivers.loan:
        yield case.words("Lowest DSCR"), case.words("Could not be computed"), ""
        if credit and (highest := credit.highest_base_rate):
            rate = credit.modelled("highest_base_rate", highest, "%")
            yield case.words("Highest base rate at which cover passes"), _value(case, rate, modelled=True), ""
        return
    yield _tested(case, "Lowest DSCR", credit.dscr, "dscr", modelled=True)
    yield _tested(
        case,
        "Lowest DSCR, signed contracts only",
        lambda: credit.dscr("contracted_only"),
        "contracted_only_dscr",
        modelled=True,
    )
    yield _tested(case, "LLCR", lambda: credit.llcr, "llcr", modelled=True)
    yield case.words("Highest loan-to-value"), _value(case, credit.highest_ltv, modelled=True), ""
    size, within = min(credit.largest_loans.values()), credit.largest_within_the_contract
    largest = credit.loan_of("largest_loan", size) if size else None
    yield (
        case.words("Largest loan that passes every test"),
        _value(case, largest, "None, at this tenor", modelled=True),
        "",
    )
    if within and within > size:
        shorter = credit.loan_of("largest_loan_within_the_contract", within)
        yield case.words("The same, if repaid within the contract"), _value(case, shorter, modelled=True), ""


def _returns(case: Case) -> Iterator[Row]:
    words, asked, credit = case.words, case.amount_asked(), case.credit
    stake = Stake.of(case, credit)
    yield words("Investment"), _value(case, Term.of(asked) if asked else None, "Not found"), ""
    yield _stated(case, "pre_money_valuation")
    yield words("Ownership"), _value(case, _computed(lambda: stake.ownership if stake else None)), ""
    for name in _RETURN_CASES:
        label = case_label(words, name, case.settings.stresses)
        if stake and (credit or name == "base") and (irr := _computed(lambda: stake.irr(name))):  # noqa: B023
            multiple = stake.multiple(name)
            assert multiple
            figures = case.say("IRR {irr}, multiple {multiple}", irr=irr, multiple=multiple)
            yield label, figures, _against(case, irr, "equity_irr_pct") if name == "base" else ""
    if stake and not _computed(lambda: stake.irr("base")):
        needed = case.say("{multiple} over an assumed {years}", multiple=stake.multiple_needed, years=stake.years)
        yield words("Multiple needed"), needed, case.say("IRR of {irr}", irr=case.bar("equity_irr_pct", "%"))
        yield words("Exit value needed, over EBITDA"), _value(case, _computed(lambda: stake.exit_multiple_needed)), ""
    if credit and credit.base.irr is not None:
        label = "The fleet's IRR, which is not the stake's" if stake else "The fleet's IRR"
        yield words(label), _value(case, credit.modelled("fleet_irr", 100 * credit.base.irr, "%"), modelled=True), ""
    if credit and (worst := credit.cases["combined_downside"].irr) is not None:
        downside = credit.modelled("downside_fleet_irr", 100 * worst, "%")
        yield words("The fleet's IRR in the combined downside"), _value(case, downside, modelled=True), ""
    yield words("Debt ranking ahead"), _value(case, case.term("total_debt"), "Not found"), ""
    yield from _runway(case)


def _runway(case: Case) -> Iterator[Row]:
    if _computed(lambda: months_of_cash(case)):
        yield _tested(case, "Months of cash", lambda: months_of_cash(case), "months_of_cash")


def _value(case: Case, term: Term | None, lacking: str = "Could not be computed", *, modelled: bool = False) -> Entry:
    if term is None:
        return case.words(lacking)
    if modelled and case.credit and case.credit.inputs.unknown:
        return case.say("{term}, with some inputs left out", term=term)
    if any(operand.basis == "analyst" for operand in term.operands):
        return case.say("{term}, on the analyst's correction", term=term)
    return case.say("{term}, on partly assumed inputs" if modelled or term.is_assumed else "{term}", term=term)


def _stated(case: Case, name: str) -> Row:
    fact, label = case.fact(name), case.words(field_specs()[name].label)
    if fact and fact.period:
        label = case.words("{label} ({period})", label=label, period=case.words.period(fact))
    return label, _value(case, Term.of(fact) if fact else None, "Not found"), ""


def _tested(
    case: Case, label: str, measure: Callable[[], Term | None], scale: Scale | str, *, modelled: bool = False
) -> Row:
    term = _computed(measure)
    is_open = modelled and case.credit and case.credit.inputs.unknown
    return (
        case.words(label),
        _value(case, term, modelled=modelled),
        _against(case, term, scale, bool(is_open)) if term else "",
    )


def _against(case: Case, term: Term, scale: Scale | str, is_open: bool = False) -> Entry:
    """A figure that leaves costs out can fail, but cannot pass."""
    scale = case.settings.scales[scale] if isinstance(scale, str) else scale
    outcome = "fails" if scale.reached_by(term.value) else "not established" if is_open else "passes"
    text = "At most {bar}: {outcome}" if scale.above else "At least {bar}: {outcome}"
    return case.say(text, bar=Term.given("limit", scale.bar, "policy", term.unit), outcome=case.words(outcome))


def _computed(compute: Callable[[], Term | None]) -> Term | None:
    """The experts have already asked about any inputs that do not combine."""
    try:
        return compute()
    except Incomputable:
        return None
