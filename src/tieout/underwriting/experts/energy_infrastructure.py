"""Is there enough firm power, at the modelled price?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage
from tieout.underwriting.cues import Cues
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM, Case, Expert, Result, finding, graded, strength
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import lower_first, say

_POWER = "(power|capacity|supply|load|mw|kw|connection|interconnection|service|electricity)"
INTERRUPTIBLE = Clause(
    "interrupt curtail non-firm shed response",
    Cues(
        "(?<!non.)interruptible",
        "non firm",
        "(may|right to|entitled to) ~ (curtail|interrupt|shed) ~ (power|load|supply|service|deliver*|capacity|hours)",
        "subject to curtailment",
        "curtail* ~ up to",
    ),
    home=("site",),
    unless=Cues(
        "other (occupant|tenant|customer)s|emergency(?!.*hours)|exceeds|non payment|fails to pay|maintenance|force majeure"
    ),
    is_term=True,
)
NOT_SECURED = Clause(
    "queue study permit pending subject binding efforts application commitment reserv guarantee",
    Cues(
        f"{_POWER} ~ ~ (subject to|conditional (on|upon)|contingent (on|upon)|depends? on|pending|awaiting) ~ ~ (study|permit|approval|upgrade|interconnection|substation|consent)",
        "(interconnection|connection|grid|in the|in their|in its) queue",
        "only (if|when|once) ~ ~ (utility|network operator|grid|substation|transformer|permit)",
        "not (a|an) (connection |binding |firm )?(offer|commitment|reservation) & capacity|power|connection|supply",
        "reserves no (capacity|power)",
        "no (undertaking|assurance|guarantee|promise) ~ ~ (available|energi[sz]*)",
        "queue position",
        "reasonable (efforts|endeavours) to (provide|deliver|supply|obtain|achieve|make available) ~ (mw|power|capacity)",
        f"(not|no) ~ (commitment|guarantee|reservation|offer|obligation) (of|to (provide|supply|deliver|serve|reserve)) ~ {_POWER}",
        f"(no {_POWER} (is|has been)|{_POWER} (is|has) not (yet )?(been )?) ?(reserved|secured|contracted|committed|approved)",
    ),
    home=("site",),
    unless=Cues("option|expansion|beyond|additional|first refusal|not (subject|conditional|contingent)|not required"),
    literal=True,
)
FIRM = Clause(
    "firm interrupt",
    Cues("firm (tariff|supply|power|basis|service|capacity|connection)", "(is|are) firm", "(not|non) interruptible"),
    home=("site",),
    only_home=True,
    unless=Cues("(non|not) firm"),
    literal=True,
)
TOTAL_BASIS = Clause(
    "total including inclusive",
    Cues(
        "total (site|facility|utility) (power|load|capacity)",
        "(including|inclusive of|includes|covers|together with) ~ ~ (cooling|mechanical)",
        "measured at the (utility |incoming |site |building )*meter",
    ),
    home=("site",),
    only_home=True,
    unless=Cues(
        "means & pue|effectiveness", "ratio|divided|fee|charge|price|rate|rent|(it|critical) (load|power|capacity) of"
    ),
    is_term=True,
)
_ALLOCATION = Cues("allocation|capacity|[km]w|demand|power")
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
        yield finding("power_shortfall", severity, claim, _MORE_POWER, cure="reopens")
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
    def about_the_site(clause: Clause) -> list[Passage]:
        return [
            p
            for p in case.find(clause)
            if p.profile.subject in ("site", "other", "filing", "accounts") or p.profile.form == "mail"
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
                text = f"Management puts the {lower_first(field_specs()[name].label)} at {{modelled}}, {{under}} below the contract's {{actual}}."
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
