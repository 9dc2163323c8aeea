"""What one paper of a room means only beside another: rates, dates, special conditions and parts of a whole."""

import pytest
from files import Page, drawn, read_one, row_figures, workbook
from rooms import CLEAN, FREE_EXIT, evaluation, findings, underwrite
from test_analyst import IN_EUROS, memo, written
from test_graded_findings import HALF_SOLD

from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import figures_in

SIGNED = "/s/ President"
HELD = "We hold a SOC 2 Type II report."


def conflicts(packet):
    return [conflict.field for conflict in packet.conflicts]


@pytest.mark.parametrize("rate", ["EUR/USD 1.60", "USD/EUR 1.60", "USD/EUR 0.625", "EUR 1 = USD 1.60"])
def test_the_rooms_own_exchange_rate_serves_whichever_way_it_is_written(tmp_path, rate):
    packet = underwrite(tmp_path, add=IN_EUROS | {"note.md": f"# Note\n\nThe plan uses {rate}."})
    [concern] = evaluation(packet, "gpu_engineer").concerns
    assert "EUR 28,125 to EUR 43,750" in concern.text
    assert ("Rate from the room" in memo(packet), packet.gates[-1].gaps) == (True, ())


def test_the_firms_rate_comes_before_the_rooms(tmp_path):
    settings = written(tmp_path, "[exchange_rates]\nEUR = { usd = 1.0, as_of = 2026-09-01 }")
    packet = underwrite(tmp_path, add=IN_EUROS | {"note.md": "# Note\n\nEUR/USD 1.60"}, settings=settings)
    assert ("capex_outlier" in findings(packet), "Rate from the room" in memo(packet)) == (False, False)


@pytest.mark.parametrize(("until", "is_raised"), [("30 June 2026", True), ("30 June 2027", False)])
def test_a_certificate_that_ran_out_before_the_other_papers_is_not_held(tmp_path, until, is_raised):
    packet = underwrite(tmp_path, (HELD, f"SOC 2 Type II report\n\nValid until {until}"))
    assert ("certification_gap" in findings(packet)) == is_raised


def test_a_mail_that_only_names_a_certificate_shows_nothing(tmp_path):
    mail = {"note.eml": "From: a@example.com\nSubject: Call\n\nLet us talk about SOC 2 Type II on Monday.\n"}
    opinion = evaluation(underwrite(tmp_path, add=mail, without=["security-questionnaire.md"]), "security_compliance")
    assert (opinion.strengths, opinion.concerns) == ((), ())


@pytest.mark.parametrize(
    "condition",
    [
        "4.1 This clause does not apply.",
        "Notwithstanding clause 4, Customer has no right to terminate for convenience.",
    ],
)
def test_a_special_condition_overrides_the_general_one(tmp_path, condition):
    packet = underwrite(tmp_path, FREE_EXIT, (SIGNED, f"## Special conditions\n\n{condition}\n\n{SIGNED}"))
    assert "termination_for_convenience" not in findings(packet)


def test_a_fee_that_is_given_up_covers_nothing(tmp_path):
    right = f"{FREE_EXIT[1].replace(', with no fee', '')} Provider shall not claim any of all the remaining fees."
    assert findings(underwrite(tmp_path, (FREE_EXIT[0], right)))["termination_for_convenience"] == "CRITICAL"


def test_a_small_customers_consent_does_not_free_the_main_contract(tmp_path):
    other = (
        CLEAN["customer-agreement.md"].replace("Quillon Labs", "Tern Robotics").replace("$121,995,264", "$9,000,000")
    )
    bar = (
        "Provider may assign this agreement to its lenders as security.",
        "Provider shall not pledge this agreement.",
    )
    assert findings(underwrite(tmp_path, bar, add={"tern-agreement.md": other}))["assignment_restricted"] == "HIGH"


def test_a_contract_that_was_not_understood_defers_and_does_not_decline(tmp_path):
    unpriced = (" at $3.40 per GPU-hour, for a total contract value of $121,995,264", "")
    packet = underwrite(tmp_path, unpriced)
    assert (packet.decision.ruling, packet.credit, "weak_debt_cover" in findings(packet)) == ("DEFER", None, False)


def test_an_amended_value_retires_the_count_that_it_no_longer_fits(tmp_path):
    change = (
        "# Change Order\n\nBetween Heron Fleet LLC and Quillon Labs, Inc., on 9 September 2026.\n\n"
        "| Term | Was | Is now |\n|---|---|---|\n| Total commitment | $60,997,632 | $91,496,448 |\n\ne-signed"
    )
    packet = underwrite(tmp_path, *HALF_SOLD, add={"change-order.md": change})
    assert (packet.deal["contract_value"].value, "contract_gpu_count" in packet.deal) == (91_496_448, False)
    assert "75% of the financed fleet" in memo(packet)


@pytest.mark.parametrize(("revenue", "is_raised"), [("30,000,000", True), ("26,000,000", False)])
def test_a_level_forecast_lets_no_price_fall(tmp_path, revenue, is_raised):
    rows = f"| | Year 1 | Year 2 | Year 3 |\n|---|---|---|---|\n| Total revenue | 30,000,000 | {revenue} | {revenue} |"
    packet = underwrite(tmp_path, *HALF_SOLD, add={"model.md": f"# Financial model\n\nUtilisation is 75%.\n\n{rows}"})
    assert ("price_above_market" in findings(packet)) == is_raised


@pytest.mark.parametrize(
    ("claim", "fields"),
    [
        ("We will sell 512 GPUs by the hour.", []),
        ("The fleet is of B200s. Our sister company holds 2,048 H100s.", []),
        ("We will buy 2,048 GPUs.", ["gpu_count"]),
    ],
)
def test_a_part_of_the_fleet_or_another_fleet_is_no_conflict(tmp_path, claim, fields):
    assert conflicts(underwrite(tmp_path, *HALF_SOLD, add={"deck.md": f"# Deck\n\n{claim}"})) == fields


def test_a_parents_accounts_do_not_dispute_its_subsidiarys(tmp_path):
    parent = CLEAN["audited-accounts.md"].replace("Heron Compute", "Egret Textiles").replace("30,000", "900,000")
    assert "revenue" not in conflicts(underwrite(tmp_path, add={"parent-accounts.md": parent}))


def test_tiles_side_by_side_on_a_page_take_the_captions_below(tmp_path):
    page = Page().text(50, 60, "Heron at a glance").row(100, "2.6 MW", "1,024", "$122M")
    page.row(113, "Contracted power", "GPUs", "Signed")
    assert conflicts(underwrite(tmp_path, add={"deck.pdf": drawn(page)})) == ["contracted_power_mw"]


def test_a_small_sum_with_decimals_is_scaled_like_its_neighbours():
    rows = [("", "2025", "2024"), *((name, "1,200.50", "1,100.25") for name in ("Revenue", "Costs", "Wages"))]
    page = Page().text(50, 80, "(in thousands)").rows(100, *rows, ("Interest", "468.20", "401.60"))
    assert row_figures(read_one("a.pdf", drawn(page)), "Interest")[0].value == 468_200


def test_a_sheets_scale_does_not_reach_the_inputs_above_it():
    rows = [["Loan", 84_000_000], ["Rate", 0.1], ["$000s", 2027, 2028], ["Revenue", 40_871, 40_871]]
    document = read_one("a.xlsx", workbook(rows))
    assert [row_figures(document, label)[0].value for label in ("Loan", "Revenue")] == [84e6, 40_871_000]


def test_a_round_sum_in_millions_is_not_scaled_again():
    text = "All amounts are in thousands of dollars.\n\nWe received $2,900,000 and paid $1,250."
    document = read_one("a.md", text.encode())
    assert [figure.value for figure in figures_of(document, document.blocks[-1])] == [2.9e6, 1.25e6]


@pytest.mark.parametrize(
    ("text", "stated"),
    [("2026.10.09", "2026-10-09"), ("2026. 10. 09.", "2026-10-09"), ("EURm 116.2", 116.2e6), ("Cdn.$84M", 84e6)],
)
def test_other_spellings_of_dates_and_sums(text, stated):
    assert [figure.stated for figure in figures_in(text)] == [stated]


def test_an_equity_memo_gives_the_economics_of_one_gpu(tmp_path):
    table = memo(underwrite(tmp_path, role="equity")).partition("For each GPU")[2]
    assert "| Capex, without VAT | USD 55,664 |" in table


def test_accounts_are_in_the_currency_that_they_declare():
    text = "Amounts are expressed in U.S. dollars.\n\nThe loan is for C$90 million, with C$40 million drawn at C$1 par."
    assert read_one("a.md", text.encode()).conventions.currency == "USD"


def test_an_amendments_row_of_old_and_new_gives_the_new(tmp_path):
    change = (
        "# Amendment\n\nBetween Heron Fleet LLC and Quillon Labs, Inc., on 9 September 2026.\n\n"
        f"| Term | SOW 1 | Revised |\n|---|---|---|\n| Rate per GPU per hour | $3.40 | $3.25 |\n\n{SIGNED}"
    )
    packet = underwrite(tmp_path, add={"amendment.md": change})
    assert (packet.deal["price_per_gpu_hour"].value, conflicts(packet)) == (3.25, [])


def test_a_measured_pue_does_not_dispute_the_billed_one(tmp_path):
    assert conflicts(underwrite(tmp_path, add={"site-report.md": "# Site report\n\nMeasured PUE was 1.19."})) == []


def test_an_advisers_briefing_is_not_a_contract(tmp_path):
    pack = "# Credit briefing\n\nThe customer contract is signed. The order is priced at $3.90 per GPU-hour."
    packet = underwrite(tmp_path, add={"briefing pack.md": pack})
    assert max(fact.authority for fact in packet.facts if fact.file == "briefing pack.md") == 1


def test_a_duty_that_outlasts_the_contract_is_not_its_term(tmp_path):
    term = "The committed term is forty-eight (48) months."
    worded = "The duration is 48 months. Each party keeps its secrets during the contract and for three years more."
    packet = underwrite(tmp_path, (term, worded))
    assert [fact.value for fact in packet.facts if fact.field == "contract_term_months"] == [48]


def test_a_consent_given_in_advance_frees_the_contract(tmp_path):
    worded = "Neither party may assign the contract. Customer accepts that Provider pledge it to its financiers."
    packet = underwrite(tmp_path, ("Provider may assign this agreement to its lenders as security.", worded))
    assert "assignment_restricted" not in findings(packet)


def test_a_decks_customer_is_not_the_operator(tmp_path):
    packet = underwrite(tmp_path, add={"deck.md": "# the deal\n\nAnchor customer: Quillon Labs, Inc."})
    assert "Quillon Labs, Inc." not in [fact.value for fact in packet.facts if fact.field == "operator_name"]


def test_cents_are_of_the_euro_where_its_sign_follows_the_sums():
    document = read_one("a.md", "The fee is 128,00 € a month.\n\nPower costs 7,1 c/kWh.".encode())
    assert [figure.unit for figure in figures_of(document, document.blocks[-1])] == ["EUR"]


@pytest.mark.parametrize(
    ("further", "is_asked"), [("\n\n1.4 Tern Robotics reserves 256 B200 GPUs.", True), ("", False)]
)
def test_orders_that_the_cash_flow_leaves_out_are_asked_about(tmp_path, further, is_asked):
    packet = underwrite(tmp_path, *HALF_SOLD, ("uptime of 99.5%.", f"uptime of 99.5%.{further}"))
    assert ("signed_orders" in [question.subject for question in packet.questions]) == is_asked


def test_a_right_to_charge_interest_is_no_right_to_pledge(tmp_path):
    worded = "Provider shall not pledge this agreement. Provider may charge interest at the central bank rate."
    packet = underwrite(tmp_path, ("Provider may assign this agreement to its lenders as security.", worded))
    assert findings(packet)["assignment_restricted"] == "HIGH"


@pytest.mark.parametrize("is_in_the_accounts", [True, False])
def test_only_the_accounts_vouch_for_their_controls(tmp_path, is_in_the_accounts):
    mail = {"note.eml": "From: a@example.com\nSubject: Call\n\nThere is no material weakness.\n"}
    packet = underwrite(tmp_path, add=mail, without=[] if is_in_the_accounts else ["audited-accounts.md"])
    topics = [strength.topic for strength in evaluation(packet, "financial_analyst").strengths]
    assert ("material_weakness" in topics) == is_in_the_accounts


@pytest.mark.parametrize(("denial", "is_credited"), [("No litigation", True), ("No other litigation", False)])
def test_no_other_dispute_is_not_no_dispute(tmp_path, denial, is_credited):
    opinion = evaluation(underwrite(tmp_path, ("No litigation", denial)), "legal_analyst")
    assert ("litigation" in [strength.topic for strength in opinion.strengths]) == is_credited
