"""Is there enough firm power, at the modelled price?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage, clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.projection import HOURS_A_MONTH
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term

INTERRUPTIBLE = clause("interruptible")
NOT_SECURED = clause("not_secured")
FIRM = clause("firm")
_TOTAL_BASIS, _IT_BASIS, _BACKED_UP = clause("total_basis"), clause("it_basis"), clause("backed_up")
_FLOATING, _HEDGED = clause("floating_power"), clause("power_hedge")
_ALLOCATION = phrase("allocation")
_FIRM_SUPPLY = "Utility to sign a firm supply agreement before {funding}."


def power_budget(case: Case) -> Iterator[Result]:
    contracted, need, servers = case.fact("contracted_power_mw"), fleet.it_load_kw(case), fleet.server_load_kw(case)
    if not contracted or not need:
        yield from case.lacking("contracted_power_mw", "gpu_count", "gpu_model", priority=HIGH)
        return
    have = (Term.of(contracted) * 1000).named("contracted_kw", "kW")
    is_estimated = any(operand.name == "assumed_network_allowance" for operand in need.operands)
    firm_need = servers if is_estimated and servers else need
    overhead, basis = _overhead(case, contracted)
    if overhead:
        need, firm_need = (
            (need * overhead).named("site_load", "kW"),
            (firm_need * overhead).named("firm_site_load", "kW"),
        )
        if not basis:
            text = "Is the contracted power for the IT load alone, or for the whole site with its cooling?"
            yield case.ask(text, HIGH if need.value > have.value else LOW, "power_basis")
    cited = case.cite_each_file(basis)
    short = firm_need.percent_over(have, "shortfall")
    severity, most = case.graded("power_shortfall_pct", short)
    text = "Site to contract {need} in all before {funding}, or only the GPUs that fit are financed."
    remedy = case.remedy(text, need=need)
    if severity:
        text = (
            "The servers alone draw {need}, which is {short} more than the {have} contracted."
            if is_estimated
            else "The fleet draws {need}, which is {short} more than the {have} contracted."
        )
        claim = case.say(text, most, *cited, need=firm_need, short=short, have=have)
        yield case.finding("power_shortfall", severity, claim, remedy, cure="reopens")
    elif need.value > have.value:
        text = "With network and storage the fleet draws {need}, and {have} is contracted."
        yield case.finding("power_shortfall", LOW, case.say(text, *cited, need=need, have=have), remedy)
    else:
        text = "The fleet draws about {need}, within the {have} contracted."
        yield case.strength("power_shortfall", case.say(text, *cited, need=need, have=have))


def _overhead(case: Case, contracted: Fact) -> tuple[Term | None, list[Passage]]:
    """The PUE, if the contracted power must cover cooling too, and the passages that say that it must."""
    read = case.as_read(contracted)
    total = [p for p in case.find(_TOTAL_BASIS) if p.document.file == read.file and p.has(_ALLOCATION)]
    pue = case.term("pue") or case.assumed("pue")
    if total:
        return pue, total
    # Space that is let by the kilowatt is let by the kilowatt of IT load.
    if case.find(_IT_BASIS) or case.fact("colocation_rate_per_kw_month") or contracted.correction:
        return None, []
    note = case.words("the papers do not say whether the power is for IT alone, so it is taken to cover cooling too")
    return pue * Term.given("assumed_total_basis", 1, "assumed", None, note), []


def live_power(case: Case) -> Iterator[Result]:
    live, need = case.term("active_power_mw"), fleet.server_load_kw(case)
    if live and need and need.value > live.value * 1000 and not case.signed("energization_date"):
        text = "The servers draw {need}, only {live} is live, and no contracted date was found for the rest."
        remedy = "{funder} to fund each phase as it is energised."
        yield case.finding("power_shortfall", HIGH, case.say(text, need=need, live=live), remedy)


def firmness(case: Case) -> Iterator[Result]:
    unsecured, interruptible = _about_the_site(case, NOT_SECURED), _about_the_site(case, INTERRUPTIBLE)
    contracted = case.fact("contracted_power_mw")
    if unsecured:
        share = _share_of_need(case, unsecured[0])
        text = (
            "Power for {share} of the fleet's load is not yet secured: {quote}"
            if share
            else "Power is not yet secured: {quote}"
        )
        claim = case.quoting(text, [*unsecured, *interruptible], share=share or "")
        severity = share and case.graded("unsecured_power_pct", share)[0]
        yield case.finding("power_not_firm", severity or HIGH, claim, _FIRM_SUPPLY, cure="reopens")
    elif contracted and contracted.status == "unsigned":
        claim = case.say("The {power} of power rests on an unsigned paper.", power=contracted)
        yield case.finding("power_not_firm", HIGH, claim, _FIRM_SUPPLY)
    elif interruptible:
        yield _curtailment(case, interruptible)
    elif firm := case.find(FIRM):
        yield case.strength("power_not_firm", case.quoting("The supply is firm: {quote}", firm[:1]))


def _about_the_site(case: Case, wording: Clause) -> list[Passage]:
    """Outside the site's own papers, a sentence is about power only in a letter, or if it gives kilowatts or hours."""
    return [
        p
        for p in case.find(wording)
        if p.profile.subject in ("site", "other")
        or p.profile.form == "mail"
        or any(f.kind == "power" or (f.unit == "hours" and wording is INTERRUPTIBLE) for f in p.figures)
    ]


def _share_of_need(case: Case, passage: Passage) -> Term | None:
    """Only where the passage names one amount of power, which can then be no other than the unsecured one."""
    need = None if case.ledger.is_company_only else fleet.server_load_kw(case)
    if not need or sum(figure.kind == "power" for figure in passage.figures) != 1:
        return None
    amount = case.figure_in(passage, "unsecured_power", "power", "kW", "MW")
    return amount and (amount * 1000 if amount.unit == "MW" else amount).at_most(need).percent_of(
        need, "unsecured_share"
    )


def _curtailment(case: Case, found: list[Passage]) -> Result:
    remedy = "Operator to move to a firm tariff, or to except curtailment from its uptime promise."
    spans = (case.figure_in(passage, "curtailed_hours", "duration", "hours") for passage in found)
    hours, promised = max(filter(None, spans), key=lambda term: term.value, default=None), case.term("sla_uptime_pct")
    if hours and promised and not case.find(_BACKED_UP):
        allowed = ((100 - promised) / 100 * HOURS_A_MONTH * 12).named("downtime_allowed", "hours")
        if hours.value > allowed.value:
            text = "The supply may be cut for {hours}, and the uptime promise allows {allowed} in a year: {quote}"
            return case.finding("power_not_firm", HIGH, case.quoting(text, found, hours=hours, allowed=allowed), remedy)
    return case.finding("power_not_firm", MEDIUM, case.quoting("The supply may be interrupted: {quote}", found), remedy)


def modelled_prices(case: Case) -> Iterator[Result]:
    for name in ("power_price_per_kwh", "colocation_rate_per_kw_month"):
        actual, rivals = case.fact(name), case.rivals(name)
        if not actual or not actual.is_firm or not rivals:
            continue
        signed, modelled = Term.of(actual), Term.of(rivals[0], f"modelled_{name}")
        under = (signed - modelled).percent_of(signed, "understated_by")
        severity, most = case.graded("cost_understated_pct", under)
        if severity:
            text = "Management puts the {label} at {modelled}, {under} below the contract's {signed}."
            claim = case.say(text, most, label=case.words.label(name), modelled=modelled, under=under, signed=signed)
            yield case.finding("power_price_exposure", severity, claim, "Operator to remodel at the contract price.")
    if (floating := case.find(_FLOATING)) and not case.find(_HEDGED):
        claim = case.quoting("The power price floats, and no hedge or pass-through was found: {quote}", floating)
        remedy = "Operator to fix the power price, or to pass it through to the customer."
        yield case.finding("power_price_exposure", MEDIUM, claim, remedy, cause="floating_power")


EXPERT = Expert(
    "energy_infrastructure",
    inputs=("gpu_count", "gpu_model", "contracted_power_mw", "power_price_per_kwh"),
    checks=(firmness,),
    deal_checks=(power_budget, live_power, modelled_prices),
    clauses=(INTERRUPTIBLE, NOT_SECURED),
    asks={"twelve months of power bills": "(power|utility|electricity) (bill|invoice)|电费(账单|发票|清单)"},
)
