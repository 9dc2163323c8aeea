"""The financial analyst's checks on the credit model: debt cover for a lender, and the return for an investor."""

from collections.abc import Iterator

from tieout.evidence.claims import Claim
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.credit.labels import input_label
from tieout.underwriting.credit.loan_terms import base_rate_name, interest_rate
from tieout.underwriting.credit.stake import Stake
from tieout.underwriting.experts.case import CRITICAL, HIGH, MEDIUM, Case, Result
from tieout.underwriting.experts.sizing import smaller_loan
from tieout.underwriting.packet import Severity
from tieout.underwriting.terms import Term

UNCOMPUTED = "dscr"
_TOPIC = "weak_debt_cover"
_UNEXPLAINED_COVER = 0.85
_LOWER_PRICE = "{funder} to agree a lower price, staged funding or preferred shares."


def debt_cover(case: Case) -> Iterator[Result]:
    if case.role == "equity" and not case.fact("facility_amount"):
        return
    if not (credit := case.credit):
        yield _uncomputed(case)
        Appraisal.of(case)  # It raises whatever stopped the first try.
    dscr = credit and credit.dscr()
    if not credit or not dscr:
        yield from _why_not(case, credit)
        yield from _by_management(case)
        return
    severity, least = _graded(case, dscr)
    text = "Recomputed cash covers debt service {dscr} in its weakest year (year {year}), against a minimum of {least}."
    year = credit.modelled("weakest_year", credit.weakest_year(), "")
    claim = case.say(text, *credit.inputs.terms.values(), _managements_dscr(case), dscr=dscr, year=year, least=least)
    if severity:
        yield _weak(case, credit, severity, claim)
    elif not credit.inputs.unknown:
        yield case.strength(_TOPIC, claim)
    if not severity:
        yield from _by_management(case)
        if (stated := _managements_dscr(case)) and stated.value < _UNEXPLAINED_COVER * dscr.value:
            text = "Management's cover is well below the recomputed one. Which taxes, costs or ramp does its model add?"
            yield case.ask(text, MEDIUM, "forecast_dscr")
    yield from _stresses(case, credit, is_weak=bool(severity))
    yield from _open_inputs(case, credit)
    yield from _orders_left_out(case, credit)


def _orders_left_out(case: Case, credit: Appraisal) -> Iterator[Result]:
    """One paper may hold several customers' orders, and the model takes only one from it."""
    by_file: dict[str, set[float]] = {}
    for fact in case.stated("contract_gpu_count"):
        if fact.is_firm and not fact.correction and case.ledger.profiles[fact.file].form == "agreement":
            by_file.setdefault(fact.file, set()).add(float(fact.value))
    modelled = sum(contract.gpus for contract in credit.drivers.contracts)
    if any(len(counts) > 1 and modelled < sum(counts) <= credit.drivers.gpus for counts in by_file.values()):
        text = (
            "The signed papers reserve more GPUs than the cash flow counts, so cover may be understated. "
            "Please list each signed order, with its GPUs, price and term."
        )
        yield case.ask(text, HIGH, "signed_orders")


def _graded(case: Case, dscr: Term) -> tuple[Severity | None, Term]:
    severity, least = case.graded("dscr", dscr)
    covenant = case.term("dscr_covenant")
    if covenant and dscr.value < covenant.value and severity in (None, MEDIUM):
        return HIGH, covenant.in_unit("x")
    return severity, least


def _weak(case: Case, credit: Appraisal, severity: Severity, claim: Claim) -> Result:
    """To be critical it must fail on the kindest assumptions, and to be past cure, on management's too."""
    limits, best = case.settings.limits, credit.at_best.base.lowest_dscr or 0
    holds_anyway = case.settings.scales["dscr"].reached_by(best) is CRITICAL
    kindest = max(best, credit.management.base.lowest_dscr or 0, (_managements_dscr(case) or Term(0, "0")).value)
    kept, cause = 1 - limits["curable_cut_pct"] / 100, _cause(case, credit)
    is_past_cure = kindest < limits["curable_dscr"] * kept
    # A loan that passes once it is shortened and trimmed leaves no number unknown.
    asked, shortened = credit.inputs.terms["facility_amount"].value, credit.largest_within_the_contract or 0
    is_resizable = cause != _TOPIC and shortened >= kept * asked
    return case.finding(
        _TOPIC,
        severity,
        claim,
        smaller_loan(case, credit),
        cause=cause,
        cure="condition" if is_resizable else "impossible" if is_past_cure else "reopens",
        holds_anyway=holds_anyway,
    )


def _cause(case: Case, credit: Appraisal, name: str = "base") -> str:
    """Cover that is weak only once the contract has ended is the mismatch of terms over again."""
    if name not in credit.cases:
        return _TOPIC
    contracts, bar = credit.drivers.contracts, credit.tests[name][1]
    years = credit.cases[name].dscr_by_year[: contracts[0].months // 12] if contracts else []
    is_tail = years and all(dscr is None or dscr >= bar for dscr in years)
    return "tenor_mismatch" if is_tail and contracts[0].months < len(credit.base.loan_months) else _TOPIC


def _stresses(case: Case, credit: Appraisal, *, is_weak: bool) -> Iterator[Result]:
    """Where the base case is weak already, only the contracted case says something new."""
    tests = {
        "contracted_only": (
            "contracted_only_dscr",
            credit.dscr("contracted_only"),
            "Signed contracts alone cover debt service {value} in the weakest year, against a minimum of {least}.",
        ),
        "combined_downside": (
            "downside_dscr",
            credit.dscr("combined_downside"),
            "With lower prices, lower utilisation and dearer power, cover is {value}, against a minimum of {least}.",
        ),
        "llcr": ("llcr", credit.llcr, "Cash over the loan's life covers it {value}, against a minimum of {least}."),
    }
    for name, (scale, value, text) in list(tests.items())[: 1 if is_weak else None]:
        assert value
        severity, least = case.graded(scale, value)
        if severity:
            if name == "contracted_only" and value.value <= 0:
                text = "Signed contracts alone leave no cash for debt service in the weakest year."
            claim = case.say(text, *credit.inputs.terms.values(), value=value, least=least)
            cause = _cause(case, credit, name)
            yield case.finding(_TOPIC, severity, claim, smaller_loan(case, credit), cause=cause)
            return


def _managements_dscr(case: Case) -> Term | None:
    lowest = min(case.stated("forecast_dscr"), key=lambda fact: float(fact.value), default=None)
    return Term.of(lowest) if lowest else None


def _by_management(case: Case) -> Iterator[Result]:
    """The model leaves out tax and much else, so management's own figure can be the lower."""
    if (stated := _managements_dscr(case)) and (grade := _graded(case, stated))[0]:
        text = "Management's own forecast covers debt service only {stated}, against a minimum of {least}."
        remedy = "{funder} to size the loan to the policy cover, with surplus cash repaying debt."
        claim = case.say(text, stated=stated, least=grade[1])
        yield case.finding(_TOPIC, HIGH if grade[0] is CRITICAL else grade[0], claim, remedy)


def _why_not(case: Case, credit: Appraisal | None) -> Iterator[Result]:
    yield from case.lacking("facility_amount", "tenor_months", "contract_value", priority=HIGH)
    if not interest_rate(case) and (base := base_rate_name(case)):
        text = "The loan's rate is given only as a margin. Please state the {base} rate that is assumed, with its date."
        yield case.ask(text, HIGH, "interest_rate_pct", base=base)
    else:
        yield from case.lacking("interest_rate_pct", priority=HIGH)
    highest, safe = credit and credit.highest_base_rate, case.limit("safe_base_rate_pct", "%")
    if credit and highest and highest >= safe.value:
        text = "The loan passes every test of cover at any base rate up to {highest}."
        rate = credit.modelled("highest_base_rate", highest, "%")
        yield case.strength(_TOPIC, case.say(text, safe, *credit.inputs.terms.values(), highest=rate))
        yield from _open_inputs(case, credit)
    else:
        yield _uncomputed(case)


def _uncomputed(case: Case) -> Result:
    text = "Debt cover could not be computed. Please provide the financial model, with its formulas."
    return case.ask(text, HIGH, UNCOMPUTED)


def _open_inputs(case: Case, credit: Appraisal) -> Iterator[Result]:
    """An input that is unknown, or is assumed and decides a test, is never left unnoticed."""
    if unknown := [input_label(case.words, name) for name in credit.inputs.unknown]:
        text = "Please provide what the cash flow lacks, and so leaves out: {inputs}."
        yield case.ask(text, HIGH, "unknown inputs", inputs=case.words.listed(unknown))
    if decisive := [input_label(case.words, s.name) for s in credit.sensitivities if s.is_decisive]:
        text = "The result turns on inputs that had to be assumed. Please provide evidence for: {inputs}."
        yield case.ask(text, HIGH, "decisive assumptions", inputs=case.words.listed(decisive))


def equity_return(case: Case) -> Iterator[Result]:
    if case.role != "equity":
        return
    credit, stake = case.credit, Stake.of(case, case.credit)
    if stake:
        irr, downside, inputs = stake.irr("base"), credit and stake.multiple("combined_downside"), []
    elif (
        credit
        and credit.base.multiple is not None
        and (least := credit.cases["combined_downside"].multiple) is not None
    ):
        irr = credit.modelled("fleet_irr", 100 * (-1 if credit.base.irr is None else credit.base.irr), "%")
        downside, inputs = credit.modelled("downside_fleet_multiple", least, "x"), list(credit.inputs.terms.values())
    else:
        irr = None
    if not irr:
        text = "No return was computed. Please provide the plan's exit value and the basis for it."
        yield case.ask(text, HIGH, "exit")
        return
    severity, bar = case.graded("equity_irr_pct", irr)
    claim = case.say("The base case returns {irr} a year, against a minimum of {bar}.", *inputs, irr=irr, bar=bar)
    yield case.judged("return_shortfall", severity, claim, _LOWER_PRICE)
    if downside and (grade := case.graded("downside_multiple", downside))[0]:
        text = "The combined downside returns {downside} the money, against a minimum of {bar}."
        claim = case.say(text, *inputs, downside=downside, bar=grade[1])
        yield case.finding("return_shortfall", grade[0], claim, _LOWER_PRICE)
    if credit and not credit.drivers.loan:
        yield from _open_inputs(case, credit)
