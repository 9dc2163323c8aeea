"""The fleet's load, cash and debt service in its first year, which several experts need."""

from tieout.underwriting.experts.case import Case, assumed
from tieout.underwriting.terms import Term

HOURS_A_MONTH = 730


def server_load_kw(case: Case) -> Term | None:
    """The servers' maximum draw, without network and storage."""
    count, gpu = case.term("gpu_count"), case.gpu()
    if not count or not gpu:
        return None
    per_system = case.reference("gpus_per_system", gpu.per_system, source="the maker's design")
    quoted = case.term("server_kw") if gpu.per_system == 8 else None
    if quoted and quoted.value > gpu.system_kw / 2:
        return (count / (case.term("gpus_per_server") or per_system) * quoted).named("server_load", "kW")
    return (count / per_system * case.reference("system_kw", gpu.system_kw, "kW", gpu.kw_source)).named(
        "server_load", "kW"
    )


def it_load_kw(case: Case) -> Term | None:
    """The whole fleet's load: as the supplier quotes it, or the servers' with an allowance for network and storage."""
    servers = server_load_kw(case)
    quoted = case.term("it_load_kw")
    if quoted and (not servers or 0.8 < quoted.value / servers.value < 1.4):
        return quoted
    return servers and (servers * assumed("network_allowance")).named("it_load", "kW")


def contracted_gpus(case: Case) -> Term | None:
    """The GPUs under the main contract: as stated, or as its value, price and term imply."""
    if stated := case.term("contract_gpu_count"):
        return stated
    value, price, months = (
        case.term(name) for name in ("contract_value", "price_per_gpu_hour", "contract_term_months")
    )
    return (value / (price * months * HOURS_A_MONTH)).named("contracted_gpus") if value and price and months else None


def contract_revenue(case: Case) -> Term | None:
    """A month of the main signed contract."""
    value, months, price = (
        case.signed("contract_value"),
        case.term("contract_term_months"),
        case.signed("price_per_gpu_hour"),
    )
    if price and (count := case.signed("contract_gpu_count")):
        return (count * price * HOURS_A_MONTH).named("monthly_contract_revenue", price.unit)
    return (value / months).named("monthly_contract_revenue", value.unit) if value and months else None


def merchant_revenue(case: Case, currency: str | None) -> Term | None:
    """A month of the GPUs outside the main contract, at the reference midpoint and the default utilisation."""
    count, sold, gpu = case.term("gpu_count"), contracted_gpus(case), case.gpu()
    if not count or not sold or not gpu or count.value - sold.value < 1:
        return None
    midpoint = case.reference("merchant_price", sum(gpu.price) / 2, gpu.currency) if gpu.currency == currency else None
    price = midpoint or case.term("price_per_gpu_hour")
    if not price:
        return None
    hours = (count - sold) * assumed("merchant_utilization_pct", "%") / 100 * HOURS_A_MONTH
    return (hours * price).named("monthly_merchant_revenue", currency)


def prepayment(case: Case) -> Term | None:
    share, value = case.term("prepayment_pct"), case.signed("contract_value")
    return (
        (value * share / 100).named("prepayment", value.unit) if share and value else case.signed("prepayment_amount")
    )


def fixed_costs(case: Case, currency: str | None) -> Term | None:
    """A month's power, colocation and upkeep. Defaults are in dollars, so another currency must state its own."""

    def price(name: str) -> Term | None:
        stated = case.term(name)
        return stated or (assumed(name, "USD") if currency == "USD" else None)

    load, capex = it_load_kw(case), case.term("total_capex")
    energy, space = price("power_price_per_kwh"), price("colocation_rate_per_kw_month")
    if not load or not capex or not energy or not space:
        return None
    contracted = case.term("contracted_power_mw")
    billed_kw = contracted * 1000 if contracted and contracted.value * 1000 < 2 * load.value else load
    electricity = load * assumed("average_load") * (case.term("pue") or assumed("pue")) * HOURS_A_MONTH * energy
    return (electricity + billed_kw * space + capex * assumed("yearly_upkeep_share") / 12).named(
        "monthly_fixed_costs", currency
    )


def monthly_cash(case: Case, *, with_merchant: bool) -> Term | None:
    """Cash available for debt service in a month of the contract."""
    revenue = contract_revenue(case)
    costs = revenue and fixed_costs(case, revenue.unit)
    if not revenue or not costs:
        return None
    merchant = merchant_revenue(case, revenue.unit) if with_merchant else None
    cash = (revenue + merchant if merchant else revenue) * (1 - assumed("variable_cost_share")) - costs
    advance, months = prepayment(case), case.term("contract_term_months")
    return (cash - advance / months if advance and months else cash).named("monthly_cash", revenue.unit)


def monthly_payment(case: Case) -> Term | None:
    """The level payment that leaves just the balloon at maturity."""
    loan, rate, months = (case.term(name) for name in ("facility_amount", "interest_rate_pct", "tenor_months"))
    if not loan or not rate or not months:
        return None
    monthly_rate = (rate / 1200).named("monthly_rate")
    discount = ((monthly_rate + 1) ** (0 - months)).named("discount_at_maturity")
    balloon = case.term("balloon_pct")
    repaid = loan * (1 - balloon / 100 * discount) if balloon and balloon.value else loan
    return (repaid * monthly_rate / (1 - discount)).named("monthly_payment", loan.unit)


def first_year_dscr(case: Case) -> Term | None:
    cash, payment = monthly_cash(case, with_merchant=True), monthly_payment(case)
    return (cash / payment).named("dscr", "x") if cash and payment else None


def contracted_only_dscr(case: Case) -> Term | None:
    """Cover from the main contract alone in the loan's last year, of which the contract may run for only part."""
    cash, payment = monthly_cash(case, with_merchant=False), monthly_payment(case)
    tenor, term = case.term("tenor_months"), case.term("contract_term_months")
    if not cash or not payment or not tenor or not term:
        return None
    cover = cash / payment
    if tenor.value > term.value:
        cover = cover * ((term - tenor + 12).at_least(0).named("contracted_months_in_last_year") / 12)
    return cover.named("contracted_only_dscr", "x")


def loan_to_cost(case: Case) -> Term | None:
    loan, capex = case.term("facility_amount"), case.term("total_capex")
    return loan.percent_of(capex, "loan_to_cost") if loan and capex else None


def customer_share(case: Case) -> Term | None:
    """The main customer's share of the financed fleet."""
    sold, count = contracted_gpus(case), case.term("gpu_count")
    return sold.at_most(count).percent_of(count, "share_of_fleet") if sold and count else None
