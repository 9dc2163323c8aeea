"""Ways in which a flawed deal could look sound. None may be approved."""

import pytest
from files import mail
from rooms import FREE_EXIT, evaluation, findings, underwrite

NOTES = "No litigation is pending."
DOUBT = (NOTES, "Losses raise substantial doubt that we are a going concern.")
LIEN = ("There are no active liens against either debtor", "Granite Bank holds a lien on all assets")
LATER = "# Minutes\n\nDated 1 October 2026\n\n"
AMENDMENT = (
    '# Amendment No. 1\n\nThis is made on {} between Heron Fleet LLC ("Provider") and Quillon Labs, Inc. ("Customer").'
)


@pytest.mark.parametrize(
    ("topic", "change", "add"),
    [
        ("going_concern", DOUBT, {"m.md": LATER + "The staff's concern about parking has been resolved."}),
        ("going_concern", DOUBT, {"m.md": LATER + "The going concern doubt has been resolved."}),
        ("termination_for_convenience", FREE_EXIT, {"m.md": LATER + "The terminated employee's badge was removed."}),
        (
            "termination_for_convenience",
            FREE_EXIT,
            {"amendment.md": AMENDMENT.format("9 September 2026") + "\n\nSection 4.1 is deleted."},
        ),
        (
            "termination_for_convenience",
            FREE_EXIT,
            {"amendment.md": AMENDMENT.format("9 May 2026") + "\n\nSection 4.1 is deleted.\n\n/s/ President"},
        ),
        ("prior_lien", LIEN, {"search-2.html": "<h1>Lien search</h1><p hidden>Granite Bank released its lien.</p>"}),
        ("prior_lien", LIEN, {"m.eml": mail("Granite Bank cancelled lunch; they have released their results.")}),
        (
            "prior_lien",
            LIEN,
            {"search-2.md": "# Lien search\n\nDated 1 October 2026\n\nOak Leasing released its lien."},
        ),
    ],
)
def test_only_the_right_paper_cures_a_fault(tmp_path, topic, change, add):
    assert findings(underwrite(tmp_path, change, add=add)).get(topic) in ("CRITICAL", "HIGH")


@pytest.mark.parametrize(
    ("topic", "change"),
    [
        (
            "going_concern",
            (NOTES, "We have not made a profit, which raises substantial doubt that we are a going concern."),
        ),
        (
            "material_weakness",
            (NOTES, "We have a material weakness in billing. A payroll error was remedied in March."),
        ),
        ("termination_for_convenience", (FREE_EXIT[0], FREE_EXIT[1] + " Provider waives any claim for lost profit.")),
        (
            "termination_for_convenience",
            (FREE_EXIT[0], "Customer may terminate for convenience. Provider shall refund all remaining prepaid sums."),
        ),
        (
            "assignment_restricted",
            ("Provider may assign this", "Provider shall not pledge this agreement.\n\n4.3 Customer may assign this"),
        ),
        ("delivery_delay", ("10 November 2026", "10 March 2029")),
        ("sla_shortfall", ("99.90%", "72.00%")),
        ("liquidity", ("| 20,000 |", "| 0 |")),
        ("revenue_overstated", ("reserves 1,024", "reserves 2,048")),
        ("high_leverage", ("with no balloon", "with a balloon of 90%")),
    ],
)
def test_a_fault_is_not_explained_away_by_its_neighbours_or_its_size(tmp_path, topic, change):
    assert findings(underwrite(tmp_path, change)).get(topic) in ("CRITICAL", "HIGH")


def test_a_finding_that_only_an_assumption_keeps_below_critical_defers_the_deal(tmp_path):
    packet = underwrite(tmp_path, ("$3.40 per", "$2.45 per"))
    assert (findings(packet)["weak_debt_cover"], packet.decision.ruling) == ("HIGH", "DEFER")


def test_a_contract_that_says_it_is_unsigned_is_no_revenue(tmp_path):
    packet = underwrite(tmp_path, ("/s/ President", "Signature: ________ (not yet signed)"))
    assert (packet.deal["contract_value"].status, packet.decision.ruling) == ("unsigned", "DEFER")


def test_currencies_are_never_mixed_or_replaced_by_a_default(tmp_path):
    analyst = evaluation(underwrite(tmp_path, ("$0.07 per kWh", "€0.35 per kWh")), "financial_analyst")
    assert analyst.verdict == "NEEDS_CLARIFICATION"
    assert any("between EUR and USD" in question.text for question in analyst.open_questions)


def test_a_chinese_paper_in_an_english_room_is_assessed(tmp_path):
    packet = underwrite(tmp_path, add={"报告.txt": "公司持续经营能力存在重大不确定性。"})
    assert (packet.decision.ruling, packet.language) == ("DECLINE", "en")
