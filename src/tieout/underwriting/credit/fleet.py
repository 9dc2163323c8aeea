"""The fleet's load, its contracts and its sums without VAT, which the credit model and several experts need."""

from dataclasses import dataclass

from tieout.checking.language.cues import folded
from tieout.underwriting.clauses import clause
from tieout.underwriting.credit.projection import HOURS_A_MONTH
from tieout.underwriting.cues import phrase
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.extraction.contracts import CONTRACT_FIELDS
from tieout.underwriting.packet import Fact
from tieout.underwriting.terms import Term

_VAT = clause("vat")
_WITH_VAT, _WITHOUT_VAT = phrase("with_vat"), phrase("without_vat")
_GOODS = ("total_capex", "power_price_per_kwh")
_VAT_RATES_PCT = (3, 27)
_QUOTED_LOAD = (0.8, 1.4)  # Of the servers' own. Any other figure is of something else.


@dataclass(frozen=True)
class Order:
    revenue: Term  # Each month, without VAT.
    gpus: Term
    months: Term


def server_load_kw(room: Dossier) -> Term | None:
    """The servers' maximum draw, without network and storage."""
    count, gpu = room.term("gpu_count"), room.gpu()
    if not count or not gpu:
        return None
    per_system = room.reference(gpu, "gpus_per_system", gpu.per_system, source="the maker's design")
    quoted = room.term("server_kw") if gpu.per_system == 8 else None
    if quoted and quoted.value > gpu.system_kw / 2:
        return (count / (room.term("gpus_per_server") or per_system) * quoted).named("server_load", "kW")
    system = room.reference(gpu, "system_kw", gpu.system_kw, "kW", gpu.kw_source)
    return (count / per_system * system).named("server_load", "kW")


def it_load_kw(room: Dossier) -> Term | None:
    """The whole fleet's load: as the supplier quotes it, or the servers' with an allowance for network and storage."""
    servers, quoted = server_load_kw(room), room.term("it_load_kw")
    if quoted and (not servers or _QUOTED_LOAD[0] < quoted.value / servers.value < _QUOTED_LOAD[1]):
        return quoted
    return servers and (servers * room.assumed("network_allowance")).named("it_load", "kW")


def net_of_vat(room: Dossier, fact: Fact, name: str | None = None) -> Term:
    """A sum is taken to include VAT if its own words say so or, where they are silent, if its document's do."""
    term = room.term_of(fact, name)
    read = room.as_read(fact)
    if _WITHOUT_VAT.search(own := folded(room.quote_of(read))):
        return term
    notes = [passage for passage in room.find(_VAT, None) if passage.document.file == read.file]
    if not _WITH_VAT.search(own) and not any(p.has(_WITH_VAT) for p in notes):
        return term
    is_goods = fact.field in _GOODS
    stated = [
        Term.quoted(f"{term.formula}_vat_pct", figure.value, "%", (room.cite(passage).id,))
        for passage in notes
        for figure in passage.figures
        if figure.unit == "%" and _VAT_RATES_PCT[0] <= figure.value <= _VAT_RATES_PCT[1]
        if _WITH_VAT.search(near := passage.text[max(0, figure.start - passage.span[0] - 14) :][:28])
        or _VAT.cues.search(near)
    ]
    rate = (max if is_goods else min)(stated, key=lambda rate: rate.value, default=None)
    if not rate and fact.unit == "CNY":
        rate = room.assumed("goods_vat_pct" if is_goods else "services_vat_pct", "%")
    return (term / (rate / 100 + 1)).named(f"{term.formula}_net", term.unit) if rate else term


def orders(room: Dossier, *, hopefully: bool = False) -> list[Order]:
    """The main contract, and then each other that the rest of the fleet can serve. Only hope counts unsigned ones."""
    main = {name: fact for name in CONTRACT_FIELDS if (fact := room.fact(name))}
    others: dict[str, dict[str, Fact]] = {}
    ours = {None, *(fact.scope for fact in main.values())}
    for name in CONTRACT_FIELDS:
        for fact in sorted(room.stated(name), key=lambda fact: -fact.authority):
            if fact.scope and fact.scope not in ours and room.ledger.profiles[fact.file].subject == "customer":
                others.setdefault(fact.scope, {}).setdefault(name, fact)
    found = list(filter(None, [_order(room, main, "", hopefully)]))
    fleet = room.term("gpu_count")
    for number, facts in enumerate(others.values() if found else (), 2):
        order = _order(room, facts, f"_{number}", hopefully)
        if order and fleet and sum(each.gpus.value for each in (*found, order)) <= fleet.value * 1.001:
            found.append(order)
    return found


def contracted_gpus(room: Dossier) -> Term | None:
    """The GPUs under the main contract: as stated, or as its value, price and term imply."""
    count, price, months, value = map(room.term, CONTRACT_FIELDS)
    return _gpus(count, price, months, value, "")


def customer_share(room: Dossier) -> Term | None:
    """The main customer's share of the financed fleet."""
    sold, count = contracted_gpus(room), room.term("gpu_count")
    return sold.at_most(count).percent_of(count, "share_of_fleet") if sold and count else None


def prepayment(room: Dossier, *, net: bool = False) -> Term | None:
    share, value, amount = room.term("prepayment_pct"), room.fact("contract_value"), room.fact("prepayment_amount")
    fact = value if share and value else amount
    if not fact or not fact.is_firm:
        return None
    term = net_of_vat(room, fact) if net else room.term_of(fact)
    return (term * share / 100).named("prepayment", term.unit) if share and value else term


def loan_to_cost(room: Dossier) -> Term | None:
    loan, capex = room.term("facility_amount"), room.term("total_capex")
    return loan.percent_of(capex, "loan_to_cost") if loan and capex else None


def _gpus(count: Term | None, price: Term | None, months: Term | None, value: Term | None, suffix: str) -> Term | None:
    if count or not (value and price and months):
        return count
    return (value / (price * months * HOURS_A_MONTH)).named(f"contracted_gpus{suffix}")


def _order(room: Dossier, facts: dict[str, Fact], suffix: str, hopefully: bool) -> Order | None:
    def term(name: str) -> Term | None:
        if not (fact := facts.get(name)):
            return None
        is_money = name in ("price_per_gpu_hour", "contract_value")
        return net_of_vat(room, fact, name + suffix) if is_money else Term.of(fact, name + suffix)

    count, price, months, value = map(term, CONTRACT_FIELDS)
    by_hour = count * price * HOURS_A_MONTH if count and price else None
    if not months and value and by_hour:
        months = (value / by_hour).named(f"contract_term_months{suffix}", "months")
    by_value = value / months if value and months else None
    # A ramp or a shorter month makes the committed value the smaller, and that is what the customer owes.
    tolerance = 1 - room.settings.limits["contract_value_tolerance_pct"] / 100
    is_less = by_value and by_hour and by_value.value < by_hour.value * tolerance and not hopefully
    revenue = by_value if is_less else by_hour or by_value
    # A contract that names no number of GPUs is taken to fill the fleet, so that no hour is sold twice.
    gpus = _gpus(count, price, months, value, suffix) or (None if suffix else room.term("gpu_count"))
    is_signed = any(facts[name].is_firm for name in ("contract_value", "price_per_gpu_hour") if name in facts)
    if not revenue or not gpus or not months or not (is_signed or hopefully):
        return None
    return Order(revenue.named(f"monthly_contract_revenue{suffix}", revenue.currency), gpus, months)
