"""Is there enough firm power, at the modelled price?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage, clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Expert, Result, finding, graded, strength
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import lower_first, say

INTERRUPTIBLE = clause("interruptible")
NOT_SECURED = clause("not_secured")
FIRM = clause("firm")
TOTAL_BASIS = clause("total_basis")
_ALLOCATION = phrase("allocation")
_MORE_POWER = "Site to contract the missing power, or the lender to finance only the GPUs that fit."


def power_budget(case: Case) -> Iterator[Result]:
    contracted, need, servers = (
        case.fact("contracted_power_mw"),
        economics.it_load_kw(case),
        economics.server_load_kw(case),
    )
    if not contracted or not need:
        yield from case.lacking("contracted_power_mw", "gpu_count", "gpu_model", priority=HIGH)
        return
    have = (Term.of(contracted) * 1000).named("contracted_kw", "kW")
    is_estimated = any(operand.name == "assumed_network_allowance" for operand in need.operands)
    firm_need = servers if is_estimated and servers else need
    basis = [p for p in case.find(TOTAL_BASIS) if p.document.file == contracted.file and p.has(_ALLOCATION)]
    if basis and (pue := case.term("pue")):
        need, firm_need = (need * pue).named("site_load", "kW"), (firm_need * pue).named("server_site_load", "kW")
    cited = case.cite_each_file(basis)
    short = firm_need.percent_over(have, "shortfall")
    what = "The servers alone draw" if is_estimated else "The fleet draws"
    if severity := graded("power_shortfall_pct", short)[0]:
        claim = say(
            what + " {need}, which is {short} more than the {have} contracted.",
            *cited,
            need=firm_need,
            short=short,
            have=have,
        )
        rest = ", plus network and storage," if is_estimated else ""
        remedy = f"Site to contract {firm_need}{rest} before the draw, or only the GPUs that fit are financed."
        yield finding("power_shortfall", severity, claim, remedy, cure="reopens")
    elif need.value > have.value:
        yield finding(
            "power_shortfall",
            LOW,
            say(
                "With network and storage the fleet draws {need}, and {have} is contracted.",
                *cited,
                need=need,
                have=have,
            ),
            _MORE_POWER,
        )
    else:
        yield strength(
            "power_shortfall",
            say("The fleet draws about {need}, within the {have} contracted.", *cited, need=need, have=have),
        )


def live_power(case: Case) -> Iterator[Result]:
    live, need = case.term("active_power_mw"), economics.server_load_kw(case)
    if live and need and need.value > live.value * 1000 and not case.signed("energization_date"):
        claim = say(
            "The servers draw {need}, only {live} is live, and no contracted date was found for the rest.",
            need=need,
            live=live,
        )
        yield finding("power_shortfall", HIGH, claim, "Lender to fund each phase as it is energised.")


def firmness(case: Case) -> Iterator[Result]:
    def about_the_site(wording: Clause) -> list[Passage]:
        """Outside the site's own papers, a sentence is about power only if it gives kilowatts, or is in a letter."""
        return [
            p
            for p in case.find(wording)
            if p.profile.subject in ("site", "other")
            or p.profile.form == "mail"
            or any(f.kind == "power" for f in p.figures)
        ]

    unsecured, interruptible = about_the_site(NOT_SECURED), about_the_site(INTERRUPTIBLE)
    contracted = case.fact("contracted_power_mw")
    remedy = "Utility to sign a firm supply agreement before funding."
    if unsecured:
        yield finding(
            "power_not_firm",
            HIGH,
            case.quoting("Power is not yet secured: {quote}", [*unsecured, *interruptible]),
            remedy,
        )
    elif contracted and contracted.status == "unsigned":
        yield finding(
            "power_not_firm", HIGH, say("The {power} of power rests on an unsigned paper.", power=contracted), remedy
        )
    elif interruptible:
        yield finding(
            "power_not_firm",
            MEDIUM,
            case.quoting("The supply may be interrupted: {quote}", interruptible),
            "Operator to move to a firm tariff, or to except curtailment from its uptime promise.",
        )
    elif firm := case.find(FIRM):
        yield strength("power_not_firm", case.quoting("The supply is firm: {quote}", firm[:1]))


def modelled_prices(case: Case) -> Iterator[Result]:
    for name in ("power_price_per_kwh", "colocation_rate_per_kw_month"):
        actual = case.signed(name)
        for rival in case.rivals(name)[:1]:
            modelled = Term.of(rival, f"modelled_{name}")
            if actual and (
                severity := graded(
                    "cost_understated_pct", under := (actual - modelled).percent_of(actual, "understated_by")
                )[0]
            ):
                text = (
                    f"Management puts the {lower_first(field_specs()[name].label)} "
                    f"at {{modelled}}, {{under}} below the contract's {{actual}}."
                )
                yield finding(
                    "power_price_exposure",
                    severity,
                    say(text, modelled=modelled, under=under, actual=actual),
                    "Operator to remodel at the contract price.",
                )


EXPERT = Expert(
    "energy_infrastructure",
    inputs=("gpu_count", "gpu_model", "contracted_power_mw", "power_price_per_kwh"),
    checks=(power_budget, live_power, firmness, modelled_prices),
    clauses=(INTERRUPTIBLE, NOT_SECURED),
    asks={"twelve months of power bills": "(power|utility|electricity) (bill|invoice)"},
)
