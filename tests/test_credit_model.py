"""The credit model's arithmetic: a worked case, and what must hold for any."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import CLEAN, evaluation, findings, underwrite

from tieout.underwriting.credit.projection import Contract, Drivers, Loan, Projection

WORKED_CASE = (
    ("$40,000,000", "$43,008,000"),
    ("9.5% fixed", "SOFR plus 6.00%, which is 10.00% all in"),
    ("| Tenor | 42 months |", "| Tenor | 48 months |"),
    ("with no balloon.", "with a balloon of 10%."),
    ("reserves 1,024", "reserves 896"),
    ("$3.40 per", "$3.20 per"),
    ("$121,995,264", "$100,466,688"),
    ("$160 per", "$170 per"),
    ("| 57,000,000 |", "| 61,440,000 |"),
    (" Customer is rated A- by a rating agency.", ""),
)
CASES = {  # Lowest DSCR, LLCR, shortfall, IRR and multiple.
    "base": (1.3520, 1.3129, 0, 25.07, 1.8243),
    "contracted_only": (1.2370, 1.1539, 0, -4.03, 0.9152),
    "merchant_price": (1.3175, 1.2652, 0, 17.03, 1.5297),
    "utilization": (1.3191, 1.2674, 0, 17.42, 1.5463),
    "power_price": (1.3015, 1.2657, 0, 19.69, 1.6530),
    "combined_downside": (1.2439, 1.1862, 0, 5.93, 1.1613),
    "interest": (1.2950, 1.2652, 0, 20.80, 1.7046),
    "capex": (1.3520, 1.3129, 0, 11.40, 1.3641),
    "delay": (0.9834, 1.1793, 4_430_864, 15.76, 1.5595),
    "customer_lost": (0.2564, 0.6573, 21_707_231, -26.04, 0.4853),
    "no_exit_value": (1.3520, 1.3129, 0, 9.18, 1.1839),
}


def test_a_room_with_the_worked_cases_terms_gives_its_every_figure(tmp_path):
    packet = underwrite(tmp_path, *WORKED_CASE)
    credit, months = packet.credit, {month.month: month for month in packet.credit.months}
    for name, expected in CASES.items():
        case = credit.cases[name]
        got = (case.lowest_dscr, case.llcr, case.shortfall, case.irr_pct, case.multiple)
        assert tuple(round(value, digits) for value, digits in zip(got, (4, 4, 0, 2, 4), strict=True)) == expected
    first = months[1]
    assert (round(first.payment, 2), round(credit.reserve), round(credit.equity)) == (
        1_017_554.59,
        3_052_664,
        17_321_489,
    )
    parts = (first.contract_revenue, first.merchant_revenue, first.prepayment_credit, first.fixed_costs)
    assert list(map(round, parts)) == [2_093_056, 248_550, 104_653, 562_287]
    assert [round(months[n].cfads) for n in (1, 13, 48, 49)] == [1_487_338, 1_441_605, 1_375_749, 187_007]
    assert [round(months[n].equity_flow) for n in (1, 48, 60)] == [469_784, -889_942, 11_851_007]
    assert [round(dscr, 4) for dscr in credit.cases["base"].dscr_by_year] == [1.4617, 1.4167, 1.3808, 1.3520]
    assert [round(months[n].balance) for n in (12, 24, 36, 48)] == [34_725_348, 25_575_394, 15_467_321, 4_300_800]
    assert [round(months[n].collateral) for n in (12, 48, 60)] == [36_864_000, 15_552_000, 11_664_000]
    assert (round(credit.break_even_price, 4), round(credit.break_even_utilization_pct, 2)) == (2.5448, 75.26)
    assert (credit.loan_to_cost_pct, round(credit.highest_ltv_pct, 2)) == (70, 94.87)
    assert round(credit.largest_loans["base"]) == round(credit.largest_loan) == 44_728_818
    assert (packet.decision.ruling, findings(packet)) == ("APPROVE_WITH_CONDITIONS", {"customer_concentration": "HIGH"})
    covenants = {covenant.name: covenant.text for covenant in packet.covenants}
    assert "USD 4.43 million unpaid" in covenants["Reserve"]
    assert "USD 21.71 million unpaid" in covenants["Customer support"]
    assert packet.gates[-1].gaps == ()


def test_the_largest_loan_passes_and_a_larger_one_does_not(tmp_path):
    largest = underwrite(tmp_path / "asked", *WORKED_CASE).credit.largest_loan
    for name, loan, is_weak in (("at", int(largest), False), ("over", int(largest * 1.001), True)):
        packet = underwrite(tmp_path / name, *WORKED_CASE, ("$43,008,000", f"${loan:,}"))
        assert ("weak_debt_cover" in findings(packet)) == is_weak


def test_an_assumption_that_decides_a_pass_is_named_and_stops_a_plain_approval(tmp_path):
    packet = underwrite(tmp_path, ("$40,000,000", "$45,000,000"))
    assert packet.credit.cases["base"].lowest_dscr > 1.3
    assert "variable_cost_pct" in [each.name for each in packet.credit.sensitivities if each.is_decisive]
    assert (packet.decision.ruling, findings(packet)) == ("APPROVE_WITH_CONDITIONS", {"customer_concentration": "LOW"})
    assert "**Assumed.** A test passes or fails on what is assumed for" in packet.memo.markdown.read_text("utf-8")


@pytest.mark.parametrize(
    ("price", "severity", "ruling"),
    [("$2.45", "HIGH", "DEFER"), ("$2.22", "CRITICAL", "DEFER"), ("$1.50", "CRITICAL", "DECLINE")],
)
def test_cover_is_critical_only_if_no_assumption_could_save_it(tmp_path, price, severity, ruling):
    packet = underwrite(tmp_path, ("$3.40 per", f"{price} per"))
    assert packet.credit.cases["base"].lowest_dscr < 1
    assert (findings(packet)["weak_debt_cover"], packet.decision.ruling) == (severity, ruling)


def test_managements_case_takes_its_hopes_and_the_underwriters_does_not(tmp_path):
    model = (
        "# Financial model\n\n| Input | Value |\n|---|---|\n| Utilisation | 78% |\n| Spot price per GPU-hour | $4.60 |"
    )
    hopeful, plain = (
        underwrite(tmp_path / n, *WORKED_CASE, add=add) for n, add in (("a", {"model.md": model}), ("b", {}))
    )
    assert hopeful.credit.cases["base"] == plain.credit.cases["base"]
    assert hopeful.credit.cases["management"].lowest_dscr > plain.credit.cases["base"].lowest_dscr


def test_a_cost_that_is_unknown_is_left_out_and_the_deal_cannot_pass(tmp_path):
    in_euros = {name: text.replace("$", "€").replace("US dollars", "euros") for name, text in CLEAN.items()}
    in_euros["colocation-agreement.md"] = in_euros["colocation-agreement.md"].replace("€160 per kW per month, and ", "")
    packet = underwrite(tmp_path, add=in_euros)
    assert packet.credit.unknown == ("colocation_rate_per_kw_month",)
    assert not [s for s in evaluation(packet, "financial_analyst").strengths if "debt service" in s.text]
    assert "At least 1.30x: not established" in packet.memo.markdown.read_text("utf-8")


def test_a_price_with_vat_is_modelled_without_it(tmp_path):
    packet = underwrite(tmp_path, ("Provider commits to", "Prices are inclusive of VAT at 20%. Provider commits to"))
    assert packet.deal["price_per_gpu_hour"].value == 3.4
    assert packet.credit.months[0].contract_revenue == pytest.approx(1024 * 730 * 3.4 / 1.2)


def test_equal_principal_makes_the_first_year_the_weakest(tmp_path):
    credit = underwrite(tmp_path, ("Level payments,", "Equal monthly principal instalments,")).credit
    assert credit.months[0].payment == pytest.approx(40e6 / 42 + 40e6 * 0.095 / 12)
    assert credit.cases["base"].lowest_dscr == credit.cases["base"].dscr_by_year[0]


loans = st.builds(
    Loan,
    amount=st.floats(1e5, 1e10),
    rate=st.sampled_from([0]) | st.floats(0.01, 0.3),
    months=st.integers(1, 120),
    balloon=st.floats(0, 1),
    interest_only_months=st.integers(0, 24),
    has_equal_principal=st.booleans(),
)
FLEET = Drivers(
    gpus=1000, contracts=(Contract(2e6, 800, 36, 5e6),), merchant_price=3, utilization=0.7, price_fall=0.2,
    variable_share=0.08, electricity=1e5, other_fixed_costs=4e5, capex=6e7, hardware_cost=6e7, value_fall=0.25,
    forced_sale=0.8, horizon=60,
)  # fmt: skip


@settings(derandomize=True, max_examples=150, deadline=None)
@given(loans)
def test_payments_and_the_balloon_are_worth_the_loan(loan):
    discounts = [(1 + loan.rate / 12) ** -month for month in range(1, loan.months + 1)]
    paid = sum(payment * discount for (payment, _), discount in zip(loan.schedule, discounts, strict=True))
    left = loan.schedule[-1][1]
    assert left == pytest.approx(loan.amount * loan.balloon, abs=1e-6 * loan.amount)
    assert paid + left * discounts[-1] == pytest.approx(loan.amount)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(loans, st.floats(1e6, 5e7))
def test_the_irr_makes_the_owners_flows_worth_nothing(loan, amount):
    case = Projection(replace(FLEET, loan=replace(loan, amount=amount)))
    if case.irr is not None:
        flows = [month.equity_flow / (1 + case.irr) ** (month.month / 12) for month in case.months]
        assert sum(flows) == pytest.approx(case.equity, abs=1e-6 * max(map(abs, flows)))
