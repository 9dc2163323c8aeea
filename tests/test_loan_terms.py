"""What the committee prescribes, and when it declines to approve on figures that it does not have."""

import re

import pytest
from rooms import CLEAN, evaluation, findings, underwrite
from test_analyst import memo, questions, written

import tieout

TOO_LARGE = ("$40,000,000", "$50,000,000")


def test_weak_cover_and_high_leverage_share_one_loan_size_that_passes(tmp_path):
    changes = (("9.5% fixed", "12% fixed"), ("Customer is rated A- by a rating agency.", ""))
    packet = underwrite(tmp_path / "asked", TOO_LARGE, *changes)
    [condition] = [text for text in packet.decision.conditions if "cut the loan" in text]
    assert {"debt cover", "leverage"} <= set(re.split(" and |:", condition.lower()))
    size = float(re.search(r"USD ([\d.]+) million", condition)[1]) * 1e6
    assert packet.credit.largest_loan - 1e5 < size <= packet.credit.largest_loan
    cut = underwrite(tmp_path / "cut", (TOO_LARGE[0], f"${size:,.0f}"), *changes)
    assert not {"weak_debt_cover", "high_leverage"} & set(findings(cut))
    assert packet.gates[-1].gaps == ()


def test_a_loan_that_need_only_be_shorter_is_not_cut(tmp_path):
    packet = underwrite(tmp_path, ("$40,000,000", "$30,000,000"), ("42 months", "72 months"))
    assert findings(packet)["weak_debt_cover"] == "HIGH"
    assert not [text for text in packet.decision.conditions if "cut the loan" in text]
    assert sum("repaid within the contract's 48 months" in text for text in packet.decision.conditions) == 1


def test_a_bullet_loan_is_no_larger_than_the_hardware_would_fetch(tmp_path):
    credit = underwrite(tmp_path, ("with no balloon", "with a balloon of 100%")).credit
    assert credit.largest_loan == pytest.approx(credit.months[41].collateral)


@pytest.mark.parametrize(("margin", "ruling"), [("2%", "APPROVE_WITH_CONDITIONS"), ("15%", "DEFER")])
def test_without_a_base_rate_a_loan_must_pass_at_any_likely_one(tmp_path, margin, ruling):
    packet = underwrite(tmp_path, ("9.5% fixed", f"SOFR plus {margin}"))
    assert (packet.decision.ruling, packet.gates[-1].gaps) == (ruling, ())
    assert ("at any base rate up to" in memo(packet)) == (ruling != "DEFER")


def test_a_loan_in_another_currency_needs_a_rate_and_a_hedge(tmp_path):
    terms = {"term-sheet.md": CLEAN["term-sheet.md"].replace("$", "€")}
    assert "Debt cover could not be computed" in underwrite(tmp_path / "no rate", add=terms).decision.basis
    rate = written(tmp_path, "[exchange_rates]\nEUR = { usd = 1.0, as_of = 2026-09-01 }")
    assert findings(underwrite(tmp_path / "open", add=terms, settings=rate))["currency_mismatch"] == "MEDIUM"
    terms["term-sheet.md"] += "| Hedging | A currency swap to maturity |\n"
    assert underwrite(tmp_path / "hedged", add=terms, settings=rate).decision.ruling == "APPROVE"


@pytest.mark.parametrize(
    ("change", "asked"),
    [
        (("1 January 2027", "1 January 2026"), "How many months of it will remain"),
        (("| Purpose |", "| Structure | Sale and leaseback |\n| Purpose |"), "its age and an appraisal"),
    ],
)
def test_a_fleet_that_is_not_new_is_asked_about(tmp_path, change, asked):
    packet = underwrite(tmp_path, change)
    assert (asked in questions(packet), packet.decision.ruling != "APPROVE") == (True, True)


def test_a_gpu_with_no_reference_draws_the_power_contracted(tmp_path):
    files = {name: text.replace("B200", "MI325X") for name, text in CLEAN.items()}
    inputs = {operand.name for operand in underwrite(tmp_path, add=files).credit.inputs}
    assert ("contracted_power_mw" in inputs, "system_kw" in inputs) == (True, False)


def test_the_memo_quotes_the_security_and_sizes_the_customers_support(tmp_path):
    security = ("| Purpose |", "| Security | A first lien on the GPUs and the contract |\n| Purpose |")
    packet = underwrite(tmp_path, security, ("Customer is rated A- by a rating agency.", ""))
    assert "A first lien on the GPUs" in memo(packet).partition("Security and support")[2].partition("###")[0]
    [concern] = evaluation(packet, "commercial_analyst").concerns
    needed = packet.credit.cases["customer_lost"].shortfall - packet.credit.reserve
    assert f"letter of credit for USD {needed / 1e6:.2f} million" in concern.mitigation


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("overrides", '[[correct]]\nfield = "interest_rate_pct"\nvalue = "SOFR + 4.25%"\nreason = "x"', "says '+'"),
        ("overrides", '[[correct]]\nfield = "gpu_count"\nvalue = "192 servers"\nreason = "x"', "says 'servers'"),
        ("settings", "[defaults]\nforced_sale_pct = 0.8", "Write 80 for 80%"),
        ("settings", "[exchange_rates]\nCNY = { usd = 7.1, as_of = 2026-09-01 }", "one US dollar 0.141 CNY"),
    ],
)
def test_a_slip_of_unit_is_refused(tmp_path, option, text, message):
    with pytest.raises(tieout.TieoutError, match=re.escape(message)):
        underwrite(tmp_path, **{option: written(tmp_path, text)})


@pytest.mark.parametrize(
    ("field", "value", "caution"),
    [("contracted_power_mw", "2100", "in the right unit"), ("maturity_date", "2031-01-01", "uses the tenor")],
)
def test_a_doubtful_correction_is_flagged_on_the_first_page(tmp_path, field, value, caution):
    overrides = written(tmp_path, f'[[correct]]\nfield = "{field}"\nvalue = {value}\nreason = "x"')
    assert caution in memo(underwrite(tmp_path, overrides=overrides)).partition("## Risks")[0]


def test_a_waived_overstatement_no_longer_counts_as_a_conflict(tmp_path):
    deck = {"deck.md": "# Deck\n\nRevenue was $36M in FY2025."}
    waiver = written(tmp_path, '[[waive]]\ntopic = "revenue_overstated"\nreason = "Bridged"')
    packet = underwrite(tmp_path, ("2,100 kW", "1,200 kW"), add=deck, overrides=waiver)
    assert (packet.decision.ruling, len(packet.conflicts)) == ("DEFER", 1)
    assert not [text for text in packet.decision.conditions if "reconcile" in text]
