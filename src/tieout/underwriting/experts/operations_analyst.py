"""Will it go live on time and stay up?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import clause
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, LOW, MEDIUM, Case, Expert, Result
from tieout.underwriting.experts.uptime import site_promise, uptime
from tieout.underwriting.terms import Term

SLIP = clause("slip")
ONE_SUPPLIER = clause("one_supplier")
NO_FIRM_DATE = clause("no_firm_date")
_NOTICES = ("mail", "record", "amendment")
_FAILING, _CHIP_MAKER = clause("failing_supplier"), phrase("one_chip_maker")
_REFUSES_A_DATE = phrase("refuses_a_date")
_MOVE_THE_START = "Customer to move the start date by amendment; sponsor to fund a delay reserve."


def _latest(case: Case, name: str) -> Term | None:
    """The adopted date or, where a later notice puts it back, that one: with doubt, the cautious value is modelled."""
    adopted = case.fact(name)
    if not adopted or adopted.correction:
        return case.term(name)
    notices = [
        fact
        for fact in case.stated(name)
        if (fact.as_of or "") >= (adopted.as_of or "") and case.ledger.profiles[fact.file].form in _NOTICES
    ]
    return Term.of(max([adopted, *notices], key=lambda fact: str(fact.value)))


def schedule(case: Case) -> Iterator[Result]:
    delivery, power = _latest(case, "delivery_date"), _latest(case, "energization_date")
    last, start = (
        max(filter(None, (delivery, power)), key=lambda t: t.value, default=None),
        case.term("service_start_date"),
    )
    yield from case.lacking("delivery_date", "energization_date")
    if last and start:
        what = case.words("hardware arrives") if last is delivery else case.words("power comes on")
        yield _against_the_start(case, what, last, start)
    if delivery and power:
        wait = (power - delivery).named("days_waiting", "days")
        severity, most = case.graded("days_waiting_for_power", wait)
        if severity:
            text = "Hardware arrives on {delivery} and waits {wait} for power."
            remedy = "Operator to pay, and {funder} to fund, on acceptance."
            yield case.finding("delivery_delay", severity, case.say(text, most, delivery=delivery, wait=wait), remedy)


def _against_the_start(case: Case, what: str, last: Term, start: Term) -> Result:
    cancellation = case.term("cancellation_date")
    if cancellation and last.value > cancellation.value > start.value:
        text = "{what} on {last}, and service is promised from {start}; the customer may cancel from {cancellation}."
        claim = case.say(text, what=what, last=last, start=start, cancellation=cancellation)
        return case.finding("delivery_delay", CRITICAL, claim, _MOVE_THE_START, cure="reopens")
    ready = (last + case.assumed("installation_days", "days")).named("ready_date", "date")
    late = (ready - start).named("days_late", "days")
    if late.value <= 0:
        text = "{what} on {last}, and service is promised from {start}."
        return case.strength("delivery_delay", case.say(text, what=what, last=last, start=start))
    severity, most = case.graded("days_late", late)
    text = "{what} on {last}, and service is promised from {start}: {late} late, with installation."
    claim = case.say(text, most, what=what, last=last, start=start, late=late)
    return case.finding(
        "delivery_delay", severity if severity and last.value > start.value else LOW, claim, _MOVE_THE_START
    )


def notified_slips(case: Case) -> Iterator[Result]:
    if slips := [p for p in case.find(SLIP) if p.profile.status != "signed"]:
        yield case.finding(
            "delivery_delay",
            MEDIUM,
            case.quoting("A delay has been notified: {quote}", slips),
            "{funder} to fund on acceptance.",
        )


def suppliers(case: Case) -> Iterator[Result]:
    reliance, undated, failing = case.find(ONE_SUPPLIER), case.find(NO_FIRM_DATE), case.find(_FAILING)
    remedy = "Operator to qualify a second source, and to obtain a refund guarantee."
    if failing:
        claim = case.quoting("A supplier is failing: {quote}", [*failing, *reliance])
        yield case.finding("supplier_concentration", HIGH, claim, remedy)
    elif reliance:
        # Nearly every fleet has one chip maker.
        only_the_maker = all(p.has(_CHIP_MAKER) for p in reliance) and not undated and not case.ledger.is_company_only
        claim = case.quoting("Supply rests on few sources: {quote}", [*reliance, *undated])
        yield case.finding("supplier_concentration", LOW if only_the_maker else MEDIUM, claim, remedy)
    elif undated:
        undated.sort(key=lambda passage: not passage.has(_REFUSES_A_DATE))
        claim = case.quoting("The supplier gives no firm date: {quote}", undated)
        is_refused = any(passage.has(_REFUSES_A_DATE) for passage in undated)
        yield case.finding("supplier_concentration", MEDIUM if is_refused else LOW, claim, remedy)


EXPERT = Expert(
    "operations_analyst",
    inputs=("delivery_date", "energization_date", "service_start_date", "sla_uptime_pct"),
    checks=(notified_slips, uptime, suppliers),
    deal_checks=(schedule, site_promise),
    clauses=(SLIP, ONE_SUPPLIER, NO_FIRM_DATE),
    asks={"confirmed purchase orders": "purchase order|order (confirmation|acknowledge?ment)|采购(合同|订单)"},
)
