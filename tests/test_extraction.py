"""The extraction agent, and each of its phases changing the result."""

from io import BytesIO

import pytest
from files import mail, pdf
from pptx import Presentation
from pptx.util import Inches
from rooms import CLEAN, findings, steps, underwrite

AMENDMENT = """\
# Amendment No. 1

This amendment is made on 9 September 2026 between Heron Fleet LLC ("Provider") and Quillon Labs, Inc. ("Customer").

1. For the figure "$3.40" there is substituted "$3.30".
"""


def values(packet):
    return {field: fact.value for field, fact in packet.deal.items()}


def first_reading(packet):
    return {
        field: fact["value"] for field, fact in steps(packet, "extraction", "adopt")[0].output["ledger"]["deal"].items()
    }


def test_each_field_is_adopted_in_the_contracts_units_with_its_quote(tmp_path):
    packet = underwrite(tmp_path)
    expected = {
        "operator_name": "Heron Compute, Inc.",
        "borrower_entity": "Heron Fleet LLC",
        "customer_name": "Quillon Labs, Inc.",
        "gpu_model": "B200",
        "gpu_count": 1024,
        "total_capex": 57_000_000,
        "delivery_date": "2026-11-10",
        "contracted_power_mw": 2.1,
        "contract_term_months": 48,
        "price_per_gpu_hour": 3.4,
        "interest_rate_pct": 9.5,
        "balloon_pct": 0,
        "revenue": 30_000_000,
        "interest_expense": 1_500_000,
        "total_debt": 12_000_000,
    }
    assert {field: values(packet).get(field) for field in expected} == expected
    assert not {"spread_bps", "pre_money_valuation", "active_power_mw"} & set(packet.deal)
    quotes = {quote.id: quote for quote in packet.evidence}
    revenue = quotes[packet.deal["revenue"].evidence[0]]
    assert (revenue.file, revenue.quote) == ("audited-accounts.md", "Revenue\t30,000\t18,000")
    assert revenue.context == "column “2025”; (in thousands of dollars)"
    assert [fact.value for fact in packet.facts if fact.field == "net_income"] == [2_400_000, -300_000]


def test_authority_settles_a_conflict_and_rounding_or_another_year_is_none(tmp_path):
    deck = "# Lender deck\n\nWe have 3 MW contracted.\n\nA $122M contract value.\n\nRevenue was $18M in 2024."
    packet = underwrite(tmp_path, add={"deck.md": deck})
    [conflict] = packet.conflicts
    assert (conflict.field, [fact.value for fact in conflict.values]) == ("contracted_power_mw", [2.1, 3])
    assert "more authority" in conflict.resolution


def test_a_signed_amendment_supersedes_and_a_draft_does_not(tmp_path):
    signed = underwrite(tmp_path / "signed", add={"amendment.md": AMENDMENT + "\n/s/ President"})
    prices = {fact.value: fact.status for fact in signed.facts if fact.field == "price_per_gpu_hour"}
    assert (prices, signed.conflicts) == ({3.4: "superseded", 3.3: "signed"}, ())
    assert values(underwrite(tmp_path / "draft", add={"amendment-draft.md": AMENDMENT}))["price_per_gpu_hour"] == 3.4


def test_the_main_contract_is_the_largest_signed_one(tmp_path):
    def paper(title, name, value):
        parties = f'This is made between Heron Fleet LLC ("Provider") and {name} ("Customer").'
        return f"# {title}\n\n{parties}\n\nThe contract value is {value}, at $9.00 per GPU-hour."

    others = {
        "order.md": paper("Order form", "Small Shop LLC", "$2,000,000"),
        "letter.md": paper("Letter of intent", "Huge Hopes LLC", "$900,000,000"),
    }
    packet = underwrite(tmp_path, add=others)
    assert (values(packet)["contract_value"], packet.deal["contract_value"].scope) == (
        121_995_264,
        "Quillon Labs, Inc.",
    )
    assert packet.conflicts == ()


def test_the_latest_quarter_beats_the_longer_span_that_ends_with_it(tmp_path):
    interim = (
        "# Interim financial statements\n\n"
        "| $'000 | Six months ended 30 June 2026 | Three months ended 30 June 2026 |\n| Revenue | 19,000 | 10,000 |"
    )
    revenue = underwrite(tmp_path, add={"interim.md": interim}).deal["revenue"]
    assert (revenue.value, revenue.as_of) == (10_000_000, "2026-06-30")


def test_hidden_text_and_worked_examples_state_no_fact(tmp_path):
    page = "<h1>Term sheet</h1><p style='display:none'>The term loan of $1,000,000 has a balloon of 50%.</p>"
    example = ("/s/ President", "For example, if uptime were 97%, a credit would be due.\n\n/s/ President")
    packet = underwrite(tmp_path, example, add={"terms-2.html": page})
    assert {f.value for f in packet.facts if f.field in ("balloon_pct", "sla_uptime_pct")} == {0, 99.5}


def test_an_attachment_is_cited_by_its_path_and_page(tmp_path):
    letter = pdf("Equity commitment letter", "We irrevocably commit an equity contribution of $18,500,000.")
    packet = underwrite(
        tmp_path, ("| Equity commitment | $18,000,000 |\n", ""), add={"m.eml": mail("See.", ("e.pdf", letter))}
    )
    quote = next(quote for quote in packet.evidence if quote.id in packet.deal["equity_committed"].evidence)
    assert (quote.file, quote.page) == ("m.eml/e.pdf", 1)


def test_the_reread_finds_what_the_first_reading_passed_over(tmp_path):
    note = "# Minutes\n\nThe board heard that the warranty runs for 60 months."
    packet = underwrite(tmp_path, ("The warranty runs for 48 months. ", ""), add={"minutes.md": note})
    assert "warranty_months" not in first_reading(packet)
    assert values(packet)["warranty_months"] == 60


def test_reflection_puts_an_implausible_field_first_and_never_adopts_it(tmp_path):
    packet = underwrite(
        tmp_path, ("| Interest rate | 9.5% fixed |", "| Interest rate | 95% |"), without=["hardware-quote.md"]
    )
    assert "interest_rate_pct is implausible" in steps(packet, "extraction", "reflect")[0].output["gaps"]
    assert steps(packet, "extraction", "re-read")[0].input["fields"][:2] == ["interest_rate_pct", "total_capex"]
    assert "interest_rate_pct" not in packet.deal


def test_below_its_gate_it_goes_round_until_nothing_is_left_to_try_and_says_so(tmp_path):
    packet = underwrite(tmp_path, without=["hardware-quote.md", "colocation-agreement.md", "audited-accounts.md"])
    rounds = [step.input["fields"] for step in steps(packet, "extraction", "re-read")]
    assert len(rounds) > 1
    assert all(len(fields) <= 5 for fields in rounds)
    assert sorted(field for fields in rounds for field in fields) == sorted(packet.not_found)
    assert not next(gate for gate in packet.gates if gate.agent == "extraction").passed
    assert "| Extraction |" in packet.memo.markdown.read_text("utf-8")


@pytest.mark.parametrize(
    ("field", "change", "add", "before", "after"),
    [
        (
            "total_capex",
            ("| Total | | 57,000,000 |", "| Total | | 570,000 |"),
            "Total capex is $57,000,000.",
            570_000,
            57_000_000,
        ),
        ("gpu_model", ("1,024 B200 GPUs", "1,024 H100 GPUs"), "We buy B200 systems.", "H100", "B200"),
        (
            "operator_name",
            ("# Heron Compute, Inc. audited", "# Ledger Partners Ltd audited"),
            "Heron Compute, Inc. runs the fleet.",
            "Ledger Partners Ltd",
            "Heron Compute, Inc.",
        ),
    ],
)
def test_the_cross_check_overturns_a_value_that_the_room_does_not_bear_out(tmp_path, field, change, add, before, after):
    packet = underwrite(tmp_path, change, add={"deck.md": f"# Lender deck\n\n{add}"})
    assert (first_reading(packet)[field], values(packet)[field]) == (before, after)


def test_a_column_headed_line_may_hold_amounts(tmp_path):
    packet = underwrite(tmp_path, ("| Qty | Amount |", "| Qty | Line |"), ("57,000,000", "57000000"))
    assert packet.deal["total_capex"].value == 57_000_000


def test_a_span_in_a_label_is_not_its_unit(tmp_path):
    packet = underwrite(tmp_path, ("Debt, current", "Debt due within twelve months"))
    assert packet.deal["debt_current"].value == 3_000_000


def test_a_term_sheet_may_be_typed_with_dotted_leaders(tmp_path):
    terms = (
        "Term sheet\n\nFacility amount ...... $40,000,000\n"
        "Tenor ................ Five years from the close (15 January 2027)\n"
        "Maturity ............. 15 January 2032\n"
    )
    deal = underwrite(tmp_path, add={"terms.txt": terms}, without=["term-sheet.md"]).deal
    assert (deal["tenor_months"].value, deal["maturity_date"].value) == (60, "2032-01-15")


def test_a_number_in_words_and_digits_stands_next_to_its_label(tmp_path):
    packet = underwrite(tmp_path, ("| 42 months |", "| Forty-two (42) months from first drawdown |"))
    assert packet.deal["tenor_months"].value == 42


def test_a_slides_headline_figure_is_read_with_the_caption_below_it(tmp_path):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "A strong year"
    for place, text in enumerate(("$41m", "revenue 2025", "$20m", "cash at 31 December 2025"), 2):
        slide.shapes.add_textbox(Inches(1), Inches(place), Inches(4), Inches(0.5)).text = text
    deck.save(saved := BytesIO())
    (conflict,) = underwrite(tmp_path, add={"deck.pptx": saved.getvalue()}).conflicts
    assert [fact.value for fact in conflict.values] == [30_000_000, 41_000_000]


def test_a_framework_agreement_is_not_the_largest_signed_contract(tmp_path):
    framework = (
        '# GPU Framework Agreement\n\nMade between Heron Fleet LLC ("Provider") and Avocet AI GmbH ("Customer").\n\n'
        "The indicative volume has a total contract value of $300,000,000 at $3.90 per GPU-hour.\n\n"
        "Customer is not obliged to place any order.\n\n/s/ Director\n"
    )
    packet = underwrite(tmp_path, add={"framework-agreement.md": framework})
    assert values(packet)["customer_name"] == "Quillon Labs, Inc."
    assert {fact.status for fact in packet.facts if fact.scope == "Avocet AI GmbH"} == {"unsigned"}


@pytest.mark.parametrize(("month", "disputed"), [("October", []), ("January", ["facility_amount"])])
def test_an_executed_loan_replaces_only_an_earlier_term_sheet(tmp_path, month, disputed):
    loan = (
        f"# Credit Agreement\n\nDated 5 {month} 2026\n\nThe Lender lends to the Borrower on the terms below.\n\n"
        "Facility amount: $38,000,000\n\n/s/ Lender\n"
    )
    packet = underwrite(tmp_path, add={"credit-agreement.md": loan})
    assert values(packet)["facility_amount"] == 38_000_000
    assert [conflict.field for conflict in packet.conflicts] == disputed


def test_a_draft_term_sheet_gives_way_to_the_one_that_replaces_it(tmp_path):
    draft = CLEAN["term-sheet.md"].replace("1 September", "3 August").replace("$40,000,000", "$44,000,000")
    final = ("Dated 1 September 2026", "Dated 1 September 2026. It replaces every earlier draft.")
    packet = underwrite(tmp_path, final, add={"term-sheet-draft.md": draft})
    assert (values(packet)["facility_amount"], packet.deal["facility_amount"].status) == (40_000_000, "proposed")
    assert not packet.conflicts


def test_results_whose_scale_note_is_not_understood_are_left_out(tmp_path):
    packet = underwrite(tmp_path, ("(in thousands of dollars)", "(en milliers)"))
    assert not {"revenue", "cash", "total_debt"} & set(packet.deal)


def test_a_day_without_its_year_in_a_dated_deck_can_conflict(tmp_path):
    deck = "# Lender deck\n\n8 September 2026\n\nThe servers arrive on October 5."
    [conflict] = underwrite(tmp_path, add={"deck.md": deck}).conflicts
    assert [fact.value for fact in conflict.values] == ["2026-11-10", "2026-10-05"]


def test_a_share_of_hours_billed_is_no_uptime(tmp_path):
    record = (
        "Month,Availability delivered (%),Hours billed of hours available (%)\n2026-05,99.95,71\n2026-06,99.97,73\n"
    )
    assert "sla_shortfall" not in findings(underwrite(tmp_path, add={"uptime.csv": record}))
