"""Can this building cool and protect this fleet?"""

import re
from collections.abc import Iterator

from tieout.underwriting.clauses import Passage, clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.terms import Term

LIQUID = clause("liquid")
AIR_ONLY = clause("air_only")
NO_SPARE = clause("no_spare")
_ONLY_PLANNED = phrase("only_planned")
SPARE = clause("spare")
_RETROFIT, _TIER, _DUTY = clause("retrofit"), clause("tier"), phrase("duty")
_TIERS = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_NO_BACKUP_POWER = phrase("no_backup_power")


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
        retrofit = [p for p in case.find(_RETROFIT) if p.profile.status == "signed"]
        claim = case.quoting(
            "The {model} systems need liquid cooling, which the hall does not have: {quote}",
            lacking,
            *case.cite_each_file([*quoted_as_liquid, *retrofit]),
            model=model,
        )
        remedy = "Site to commission a liquid loop before {funding}."
        yield case.finding("cooling_mismatch", HIGH if retrofit else CRITICAL, claim, remedy, cure="reopens")
    elif provided:
        yield case.strength(
            "cooling_mismatch",
            case.quoting("The hall has the liquid cooling that the fleet needs: {quote}", provided[:1]),
        )
    else:
        yield case.ask(
            "The fleet needs liquid cooling. Please provide the hall's cooling specification.", HIGH, "cooling"
        )


def rack_load(case: Case) -> Iterator[Result]:
    planned, most, gpu = case.term("rack_density_kw"), case.term("rack_limit_kw"), case.gpu()
    if not planned and gpu and gpu.liquid_only:
        planned = case.reference(gpu, "rack_kw", gpu.system_kw, "kW", gpu.kw_source)
    remedy = "Operator to spread the fleet over more racks, or the site to add rear-door coolers."
    if planned and most:
        severity, bar = case.graded("rack_over_limit_pct", over := planned.percent_over(most, "over_limit"))
        yield case.judged(
            "cooling_mismatch",
            severity,
            case.say(
                "Racks are planned at {planned}, and the hall allows {most}.", over, bar, planned=planned, most=most
            ),
            remedy,
        )
    elif (
        planned
        and not case.find(LIQUID)
        and (air := case.find(AIR_ONLY))
        and (grade := case.graded("air_cooled_rack_kw", planned))[0]
    ):
        claim = case.quoting(
            "Racks are planned at {planned}, above the {most} that plain air cools: {quote}",
            air,
            planned=planned,
            most=grade[1],
        )
        yield case.finding("cooling_mismatch", grade[0], claim, remedy)
    else:
        yield from case.lacking("rack_density_kw", priority=LOW)


def modelled_pue(case: Case) -> Iterator[Result]:
    actual = case.signed("pue")
    if not actual:
        yield from case.lacking("pue", priority=LOW)
        claimed, least, air = case.term("pue"), case.limit("lowest_air_pue"), case.find(AIR_ONLY)
        if (
            claimed
            and air
            and claimed.value < least.value
            and case.stated("pue") == case.stated("pue", "model", "deck")
        ):
            text = "A PUE of {claimed} is claimed for an air-cooled hall, below the {least} that needs records."
            claim = case.say(text, *case.cite_each_file(air), claimed=claimed, least=least)
            yield case.finding("pue_optimistic", LOW, claim, "Operator to remodel on meter data.")
        return
    for fact in case.stated("pue", "model")[:1]:
        modelled = Term.of(fact, "modelled_pue")
        if severity := case.graded("pue_understated", actual - modelled - 1e-9)[0]:
            claim = case.say(
                "The model assumes a PUE of {modelled}; the site bills at {actual}.", modelled=modelled, actual=actual
            )
            yield case.finding("pue_optimistic", severity, claim, "Operator to remodel on the contracted PUE.")


def redundancy(case: Case) -> Iterator[Result]:
    gaps = [
        p
        for p in case.find(NO_SPARE)
        if p.profile.subject in ("site", "security", "uptime", "other")
        or p.profile.form == "mail"
        or (p.profile.subject == "filing" and case.ledger.is_company_only and p.has(_NO_BACKUP_POWER))
    ]
    promised = case.term("sla_uptime_pct")
    if gaps:
        is_strict = promised and promised.value >= case.settings.limits["strict_uptime_pct"]
        claim = case.quoting("The site lacks a spare or a backup: {quote}", gaps, promised if is_strict else None)
        yield case.finding(
            "redundancy_gap",
            HIGH if is_strict else MEDIUM,
            claim,
            "Site to add the spare, or the operator to lower its uptime promise.",
        )
    elif spares := case.find(SPARE):
        yield case.strength("redundancy_gap", case.quoting("The site has spare plant: {quote}", spares[:1]))
    elif not case.ledger.is_company_only:
        yield case.ask(
            "Please provide the site's electrical diagram, showing backup power and cooling.", MEDIUM, "redundancy"
        )


def tier(case: Case) -> Iterator[Result]:
    passages = case.find(_TIER)
    required = [p for p in passages if p.profile.subject in ("customer", "financing") and p.has(_DUTY)]
    built = [p for p in passages if p.profile.subject == "site"]
    if required and built and max(map(_tier_in, built)) < min(map(_tier_in, required)):
        text = "The site is of a lower tier than the contract requires: {quote}"
        claim = case.quoting(text, built, *case.cite_each_file(required))
        remedy = "Site to reach the tier, on an engineer's report, or the requirement to be waived."
        yield case.finding("redundancy_gap", HIGH, claim, remedy, cause="tier")


def _tier_in(passage: Passage) -> int:
    numerals = (re.split(r"\W+", found[0])[-1] for found in _TIER.cues.finditer(passage.text))
    return min(_TIERS.get(numeral.rstrip("s")) or int(numeral[0]) for numeral in numerals)


EXPERT = Expert(
    "datacenter_engineer",
    inputs=("gpu_model", "rack_density_kw", "rack_limit_kw", "pue"),
    checks=(redundancy,),
    deal_checks=(cooling_type, rack_load, modelled_pue, tier),
    clauses=(LIQUID, AIR_ONLY, NO_SPARE),
    asks={
        "the site's commissioning report": "commissioning|site (report|survey|inspection)|验收报告|踏勘|现场(核查|勘察)"
    },
)
