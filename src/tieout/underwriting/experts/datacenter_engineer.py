"""Can this building cool and protect this fleet?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import (
    CRITICAL,
    HIGH,
    LOW,
    MEDIUM,
    Case,
    Expert,
    Result,
    ask,
    finding,
    graded,
    judged,
    strength,
)
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say

LIQUID = clause("liquid")
AIR_ONLY = clause("air_only")
NO_SPARE = clause("no_spare")
_ONLY_PLANNED = phrase("only_planned")
SPARE = clause("spare")


def cooling_type(case: Case) -> Iterator[Result]:
    model, gpu = case.fact("gpu_model"), case.gpu()
    liquid = case.find(LIQUID)
    quoted_as_liquid = [p for p in liquid if p.profile.subject == "hardware"]
    if not model or not (quoted_as_liquid or (gpu and gpu.liquid_only)):
        return
    provided = [p for p in liquid if p.profile.subject == "site"]
    lacking = [
        p
        for p in (*case.find(LIQUID, "denied"), *case.find(AIR_ONLY))
        if p.profile.subject == "site" or p.profile.form == "mail"
    ]
    # A hall with a liquid loop still has air for the rest, and its papers may say so.
    firm = [p for p in provided if not p.has(_ONLY_PLANNED)]
    if (
        lacking
        and (not firm or any(p.stance == "denied" for p in lacking))
        and not any(p.profile.form == "amendment" for p in firm)
    ):
        claim = case.quoting(
            "The {model} systems need liquid cooling, which the hall does not have: {quote}",
            lacking,
            *case.cite_each_file(quoted_as_liquid),
            model=model,
        )
        yield finding(
            "cooling_mismatch", CRITICAL, claim, "Site to commission a liquid loop before the draw.", cure="reopens"
        )
    elif provided:
        yield strength(
            "cooling_mismatch",
            case.quoting("The hall has the liquid cooling that the fleet needs: {quote}", provided[:1]),
        )
    else:
        yield ask("The fleet needs liquid cooling. Please provide the hall's cooling specification.", HIGH, "cooling")


def rack_load(case: Case) -> Iterator[Result]:
    planned, most, gpu = case.term("rack_density_kw"), case.term("rack_limit_kw"), case.gpu()
    if not planned and gpu and gpu.liquid_only:
        planned = case.reference("rack_kw", gpu.system_kw, "kW", gpu.kw_source)
    remedy = "Operator to spread the fleet over more racks, or the site to add rear-door coolers."
    if planned and most:
        severity, _ = graded("rack_over_limit_pct", planned.percent_over(most, "over_limit"))
        yield judged(
            "cooling_mismatch",
            severity,
            say("Racks are planned at {planned}, and the hall allows {most}.", planned=planned, most=most),
            remedy,
        )
    elif (
        planned
        and not case.find(LIQUID)
        and (air := case.find(AIR_ONLY))
        and (grade := graded("air_cooled_rack_kw", planned))[0]
    ):
        claim = case.quoting(
            "Racks are planned at {planned}, above the {most} that plain air cools: {quote}",
            air,
            planned=planned,
            most=grade[1],
        )
        yield finding("cooling_mismatch", grade[0], claim, remedy)
    else:
        yield from case.lacking("rack_density_kw", priority=LOW)


def modelled_pue(case: Case) -> Iterator[Result]:
    actual = case.signed("pue")
    if not actual:
        yield from case.lacking("pue", priority=LOW)
        return
    for fact in case.stated("pue", "model")[:1]:
        modelled = Term.of(fact, "modelled_pue")
        if severity := graded("pue_understated", actual - modelled - 1e-9)[0]:
            claim = say(
                "The model assumes a PUE of {modelled}; the site bills at {actual}.", modelled=modelled, actual=actual
            )
            yield finding("pue_optimistic", severity, claim, "Operator to remodel on the contracted PUE.")


def redundancy(case: Case) -> Iterator[Result]:
    gaps = [
        p
        for p in case.find(NO_SPARE)
        if p.profile.subject in ("site", "security", "uptime", "other") or p.profile.form == "mail"
    ]
    promised = case.term("sla_uptime_pct")
    if gaps:
        is_strict = promised and promised.value >= 99.9
        claim = case.quoting("The site lacks a spare or a backup: {quote}", gaps, promised if is_strict else None)
        yield finding(
            "redundancy_gap",
            HIGH if is_strict else MEDIUM,
            claim,
            "Site to add the spare, or the operator to lower its uptime promise.",
        )
    elif spares := case.find(SPARE):
        yield strength("redundancy_gap", case.quoting("The site has spare plant: {quote}", spares[:1]))
    elif not case.ledger.is_company_only:
        yield ask(
            "Please provide the site's electrical diagram, showing backup power and cooling.", MEDIUM, "redundancy"
        )


EXPERT = Expert(
    "datacenter_engineer",
    inputs=("gpu_model", "rack_density_kw", "rack_limit_kw", "pue"),
    checks=(cooling_type, rack_load, modelled_pue, redundancy),
    clauses=(LIQUID, AIR_ONLY, NO_SPARE),
    asks={"the site's commissioning report": "commissioning|site (report|survey|inspection)"},
)
