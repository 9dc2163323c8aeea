"""The memo's account of the deal and the company: terms, sources and uses, results, and other contracts."""

import re
from collections.abc import Iterator, Sequence

from tieout.evidence.report import Entry, Grid, Part, Section
from tieout.underwriting.clauses import clause
from tieout.underwriting.credit.fleet import net_of_vat
from tieout.underwriting.experts.case import Case
from tieout.underwriting.experts.funding import sources_and_uses, total
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.memo.parts import grid
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Incomputable
from tieout.underwriting.wording import upper_first

_RESULTS = ("revenue", "ebitda", "operating_income", "net_income", "interest_expense", "operating_cash_flow")
_BALANCES = ("cash", "short_term_investments", "undrawn_credit", "total_debt", "debt_current", "backlog")
_GROUPS = {
    "Financing": (
        "borrower_entity", "facility_amount", "facility_drawn", "interest_rate_pct", "spread_bps", "tenor_months",
        "maturity_date", "balloon_pct", "dscr_covenant", "investment_amount", "pre_money_valuation", "equity_committed",
    ),
    "Main contract": (
        "customer_name", "contract_value", "contract_gpu_count", "price_per_gpu_hour", "contract_term_months",
        "service_start_date", "prepayment_pct", "sla_uptime_pct",
    ),
    "Fleet, site and power": (
        "gpu_model", "gpu_count", "total_capex", "warranty_months", "delivery_date", "contracted_power_mw",
        "active_power_mw", "energization_date", "site_lease_months", "pue", "rack_density_kw", "power_price_per_kwh",
        "colocation_rate_per_kw_month",
    ),
    "The company and its plan": (
        "operator_name", *_RESULTS, *_BALANCES, "top_customer_revenue_pct", "gpu_useful_life_years", "forecast_revenue",
        "utilization_pct",
    ),
}  # fmt: skip
_TAXED = ("total_capex", "contract_value", "price_per_gpu_hour", "power_price_per_kwh", "colocation_rate_per_kw_month")
_SUPPORT = {"Security": clause("security_package"), "Guarantee": clause("guarantee"), "Owners": clause("ownership")}
_MOST_SCOPES, _MOST_PERIODS = 12, 4


def terms(case: Case) -> Section:
    words, parts = case.words, list[Part]()
    for group, names in _GROUPS.items():
        if rows := [
            (words(field_specs()[f.field].label), _value(case, f), _basis(case, f)) for f in _facts(case, names)
        ]:
            parts.append(grid(words, ("Term", "Adopted value", "Basis"), rows, words(group)))
    found = ((label, passage) for label, wording in _SUPPORT.items() for passage in case.find(wording)[:1])
    if support := [(words(label), case.quoting("{quote}", [passage])) for label, passage in found]:
        parts.insert(1, grid(words, ("Term", "As worded"), support, words("Security and support")))
    if others := list(_other_scopes(case))[:_MOST_SCOPES]:
        parts.append(grid(words, ("Name", "Terms"), others, words("Other contracts, facilities and sites")))
    return Section(title=words("Terms"), parts=tuple(parts))


def funding(case: Case) -> Section:
    words, (sources, uses) = case.words, sources_and_uses(case)
    rows: list[tuple[Entry, Entry]] = []
    try:
        for side, label, name in ((sources, "Committed sources", "committed_sources"), (uses, "Uses", "uses")):
            if sources and uses and not case.ledger.is_company_only:
                rows += ((words(line), case.say("{term}", term=term)) for line, term in side.items())
                rows.append((words(label), case.say("{term}", term=total(side, name))))
    except Incomputable:  # The financial analyst has asked for the exchange rate.
        rows = []
    return Section(
        title=words("Sources and uses"), parts=(grid(words, ("", "Amount"), rows, is_numeric=True),) if rows else ()
    )


def trend(case: Case) -> Section:
    """Each result beside the others of its own row, which are like it in all but their period."""
    tables = (_over_periods(case, _facts(case, names)) for names in (_RESULTS, _BALANCES))
    return Section(title=case.words("Results over time"), parts=tuple(filter(None, tables)))


def _over_periods(case: Case, adopted: Sequence[Fact]) -> Grid | None:
    def row_of(fact: Fact) -> list[tuple[str, int]]:
        return [(quote.file, quote.block) for quote in map(case.ledger.evidence.__getitem__, fact.evidence)]

    def column(fact: Fact) -> str:
        """By year alone, if one of them gives no more than that."""
        is_by_year = any(str(each.period).isdigit() for each in adopted)
        return (
            (fact.as_of or str(fact.period))[:4]
            if is_by_year and fact.months in (None, 12)
            else case.words.period(fact)
        )

    rows = {
        fact.field: {
            column(other): other
            for other in reversed([fact, *case.stated(fact.field)])
            if other.period and row_of(other) == row_of(fact) and other.months == fact.months
        }
        for fact in adopted
    }
    dated = {period: fact.as_of or period for row in rows.values() if len(row) > 1 for period, fact in row.items()}
    periods = sorted(dated, key=dated.__getitem__, reverse=True)[:_MOST_PERIODS]
    lines = [
        (case.words(field_specs()[name].label), *(_value(case, row[p]) if p in row else "" for p in periods))
        for name, row in rows.items()
        if len(row) > 1
    ]
    return Grid(columns=("", *periods), rows=tuple(lines), is_numeric=True) if lines else None


def _other_scopes(case: Case) -> Iterator[tuple[str, Entry]]:
    adopted, scopes = {fact.scope for fact in case.ledger.deal.values()}, dict[str, dict[str, Fact]]()
    for fact in sorted(case.ledger.facts, key=lambda fact: (-fact.authority, fact.status != "signed")):
        is_term = field_specs()[fact.field].kind != "name" and fact.status not in ("superseded", "implausible")
        if (
            fact.scope
            and fact.scope not in adopted
            and is_term
            and any(fact.field in names for names in _GROUPS.values())
        ):
            scopes.setdefault(fact.scope, {}).setdefault(fact.field, fact)
    for scope, facts in scopes.items():
        said = (case.words("{label} {fact}", label=case.words.label(name), fact=fact) for name, fact in facts.items())
        is_unsigned = any(fact.status == "unsigned" for fact in facts.values())
        text = "{said} (not signed)" if is_unsigned else "{said}"
        yield scope, case.say(text, *facts.values(), said=case.words.clauses(*said), kind="calculation")


def _facts(case: Case, names: Sequence[str]) -> list[Fact]:
    theirs = "investment_amount" if case.role == "debt-senior" else None
    return [fact for name in names if name != theirs and (fact := case.fact(name))]


def _value(case: Case, fact: Fact) -> Entry:
    return case.say("{fact}", fact=fact)


def _basis(case: Case, fact: Fact) -> str:
    words = case.words
    return words.clauses(
        upper_first(re.sub(r"^(?:an?|the) ", "", words(case.ledger.paper_of(fact)))),
        fact.scope if case.ledger.is_company_only else None,
        words.period(fact),
        words("with VAT") if fact.field in _TAXED and net_of_vat(case, fact).value < case.term_of(fact).value else None,
        words("disputed") if case.rivals(fact.field) else None,
        words("read by a model") if fact.proposed_by == "model" else None,
    )
