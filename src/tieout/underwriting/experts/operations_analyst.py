"""Will it go live on time and stay up?"""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.checking.mentions import mentions_in
from tieout.evidence.quotes import Evidence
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
    assumed,
    finding,
    graded,
    strength,
)
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import say

SLIP = clause("slip")
ONE_SUPPLIER = clause("one_supplier")
NO_FIRM_DATE = clause("no_firm_date")
_MEASURED = phrase("measured")
_PROMISED = phrase("promised")
_LOWEST_UPTIME_PCT = 25  # A smaller number under such a header is a count or a share of something else.
_MOVE_THE_START = "Customer to move the start date by amendment; sponsor to fund a delay reserve."


def _latest(case: Case, name: str) -> Term | None:
    """The adopted date or, where a later notice puts it back, that one: with doubt, the cautious value is modelled."""
    adopted = case.fact(name)
    if not adopted:
        return None
    notices = [
        fact
        for fact in case.stated(name)
        if (fact.as_of or "") >= (adopted.as_of or "") and case.ledger.profiles[fact.file].form not in ("deck", "model")
    ]
    return Term.of(max([adopted, *notices], key=lambda fact: str(fact.value)))


def schedule(case: Case) -> Iterator[Result]:
    delivery, power, start = (
        _latest(case, "delivery_date"),
        _latest(case, "energization_date"),
        case.term("service_start_date"),
    )
    last = max(filter(None, (delivery, power)), key=lambda term: term.value, default=None)
    yield from case.lacking("delivery_date", "energization_date")
    if last and start:
        what = "Hardware arrives" if last is delivery else "Power comes on"
        ready = (last + assumed("installation_days", "days")).named("ready_date", "date")
        text = f"{what} on {{last}}, and service is promised from {{start}}"
        cancellation = case.term("cancellation_date")
        if cancellation and last.value > cancellation.value > start.value:
            claim = say(
                text + "; the customer may cancel from {cancellation}.",
                last=last,
                start=start,
                cancellation=cancellation,
            )
            yield finding("delivery_delay", CRITICAL, claim, _MOVE_THE_START, cure="reopens")
        elif ready.value > start.value:
            late = (ready - start).named("days_late", "days")
            severity = graded("days_late", late)[0] if last.value > start.value else LOW
            yield finding(
                "delivery_delay",
                severity or LOW,
                say(text + ": {late} late, with installation.", last=last, start=start, late=late),
                _MOVE_THE_START,
            )
        else:
            yield strength("delivery_delay", say(text + ".", last=last, start=start))
    if (
        delivery
        and power
        and (severity := graded("days_waiting_for_power", wait := (power - delivery).named("days_waiting", "days"))[0])
    ):
        claim = say("Hardware arrives on {delivery} and waits {wait} for power.", delivery=delivery, wait=wait)
        yield finding("delivery_delay", severity, claim, "Operator to pay, and the lender to fund, on acceptance.")


def notified_slips(case: Case) -> Iterator[Result]:
    if slips := [p for p in case.find(SLIP) if p.profile.status != "signed"]:
        yield finding(
            "delivery_delay",
            MEDIUM,
            case.quoting("A delay has been notified: {quote}", slips),
            "Lender to fund on acceptance.",
        )


def uptime(case: Case) -> Iterator[Result]:
    record = _uptime_record(case)
    promised = case.term("sla_uptime_pct")
    if not promised or not record:
        yield from case.lacking("sla_uptime_pct", priority=LOW)
        if not record:
            yield ask("Please provide twelve months of uptime records, with the credits paid.", MEDIUM, "uptime_record")
        return
    value, quote = min(record, key=lambda entry: entry[0])
    worst = Term.quoted("lowest_uptime", value, "%", (case.cite(quote).id,))
    misses = [case.cite(quote) for value, quote in record if value < promised.value]
    count = Term.quoted("periods_below_promise", len(misses), None, tuple(quote.id for quote in misses[:12]))
    if severity := graded("months_below_sla", count)[0]:
        is_far_below = 100 - worst.value > 2 * (100 - promised.value)
        claim = say(
            "Uptime was below the promised {promised} in {count} of the periods on record, and fell to {worst}.",
            promised=promised,
            count=count,
            worst=worst,
        )
        yield finding(
            "sla_shortfall",
            HIGH if is_far_below else severity,
            claim,
            "Operator to fund spares, and to put service credits in the model.",
        )
    else:
        yield strength(
            "sla_shortfall",
            say(
                "The lowest uptime on record is {worst}, against a promise of {promised}.",
                worst=worst,
                promised=promised,
            ),
        )


def _uptime_record(case: Case) -> list[tuple[float, Evidence]]:
    mentions = case.collection.view(mentions_in)
    return [
        (value, mention.evidence())
        for file, profile in case.ledger.profiles.items()
        if profile.subject == "uptime" or (profile.form == "record" and profile.subject != "site")
        for mention in mentions[file]
        if (figure := mention.figure).kind in ("percent", "number")
        and _LOWEST_UPTIME_PCT
        <= (value := figure.value * 100 if figure.value <= 1 and figure.alone else figure.value)
        <= 100
        and _is_measured(
            folded(figure.column)
            if figure.alone and _MEASURED.search(folded(figure.column))
            else mention.phrase
            if figure.kind == "percent"
            else ""
        )
    ]


def _is_measured(words: str) -> bool:
    is_uptime = re.search(r"uptime|availab|achieved|delivered %", words)
    return bool(is_uptime) and not _PROMISED.search(words)


def suppliers(case: Case) -> Iterator[Result]:
    reliance, undated = case.find(ONE_SUPPLIER), case.find(NO_FIRM_DATE)
    if reliance or undated:
        text = "Supply rests on few sources" if reliance else "The supplier gives no firm date"
        claim = case.quoting(text + ": {quote}", [*reliance, *undated])
        yield finding(
            "supplier_concentration",
            MEDIUM if reliance else LOW,
            claim,
            "Operator to qualify a second source, and to obtain a refund guarantee.",
        )


EXPERT = Expert(
    "operations_analyst",
    inputs=("delivery_date", "energization_date", "service_start_date", "sla_uptime_pct"),
    checks=(schedule, notified_slips, uptime, suppliers),
    clauses=(SLIP, ONE_SUPPLIER, NO_FIRM_DATE),
    asks={"confirmed purchase orders": "purchase order|order (confirmation|acknowledge?ment)"},
)
