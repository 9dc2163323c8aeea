"""The committee and the questions agent, and each of their phases changing the result."""

import pytest
from files import mail
from rooms import FREE_EXIT, evaluation, findings, steps, underwrite

from tieout.underwriting import questions
from tieout.underwriting.committee import agent, sitting

NOTES = "No litigation is pending."
DELETION = """\
# Amendment No. 1

This amendment is made on 9 September 2026 between Heron Fleet LLC ("Provider") and Quillon Labs, Inc. ("Customer").

Section 4.1 is deleted.
"""
NO_POWER = ("2,100 kW", "1,200 kW")
NO_EQUITY = ("$18,000,000", "$1,000,000"), ("$40,000,000", "$30,000,000")
LONG_LIFE, LOW_CASH, HOT_RACKS = ("five years", "eight years"), ("| 20,000 |", "| 2,000 |"), ("70 kW", "40 kW")
SIX_FAULTS = [
    LONG_LIFE,
    LOW_CASH,
    HOT_RACKS,
    ("a term of 60 months", "a term of 36 months"),
    ("2,100 kW", "1,700 kW"),
    ("identified no material weakness", "identified a material weakness"),
]


def outcomes(packet, kind):
    return [exchange.outcome for exchange in packet.debate if exchange.kind == kind]


@pytest.mark.parametrize(
    ("changes", "ruling"),
    [
        ([LONG_LIFE], "APPROVE_WITH_CONDITIONS"),
        ([LONG_LIFE, LOW_CASH, HOT_RACKS], "APPROVE_WITH_CONDITIONS"),
        (SIX_FAULTS, "DEFER"),
        ([*SIX_FAULTS, FREE_EXIT], "DEFER"),
        ([*SIX_FAULTS, FREE_EXIT, ("99.90%", "97.90%")], "DECLINE"),
        ([FREE_EXIT], "DEFER"),
        ([("| Facility amount | $40,000,000 |\n", "")], "DEFER"),
        ([FREE_EXIT, NO_POWER, *NO_EQUITY], "DECLINE"),
        ([(NOTES, "Losses raise substantial doubt that we are a going concern.")], "DECLINE"),
    ],
)
def test_synthesis_gives_the_ruling_and_a_condition_for_each_serious_finding(tmp_path, changes, ruling):
    packet = underwrite(tmp_path, *changes)
    assert packet.decision.ruling == ruling
    serious = [c for e in packet.evaluations for c in e.concerns if c.severity in ("CRITICAL", "HIGH")]
    assert serious
    assert all(any(c.mitigation in condition for condition in packet.decision.conditions) for c in serious)


def test_concerns_that_are_one_fact_count_once(tmp_path):
    packet = underwrite(tmp_path, ("| 42 months |", "| 60 months |"), LONG_LIFE)
    high = {topic for topic, severity in findings(packet).items() if severity == "HIGH"} - {"customer_concentration"}
    assert high == {"tenor_mismatch", "weak_debt_cover", "depreciation_aggressive"}
    assert packet.decision.ruling == "APPROVE_WITH_CONDITIONS"  # Three separate ones would defer it.


def test_with_no_dispute_and_nothing_critical_no_expert_is_called(tmp_path):
    packet = underwrite(tmp_path, LONG_LIFE)
    assert (packet.debate, steps(packet, "committee", "challenge"), steps(packet, "committee", "debate")) == (
        (),
        [],
        [],
    )


def test_a_challenge_that_finds_a_signed_amendment_changes_the_ruling(tmp_path):
    packet = underwrite(tmp_path, FREE_EXIT, add={"amendment.md": DELETION + "\n/s/ President"})
    assert [step.name for step in steps(packet, "legal_analyst", "escalate")] == ["ESCALATION to committee"]
    assert [step.output["ruling"] for step in steps(packet, "committee", "synthesise")] == ["DEFER", "APPROVE"]
    assert (outcomes(packet, "challenge"), evaluation(packet, "legal_analyst").verdict) == (["withdrawn"], "PASS")


@pytest.mark.parametrize(
    "paper",
    [
        {"amendment-draft.md": DELETION},
        {"amendment.md": DELETION.replace("4.1", "4.12") + "\n/s/ President"},
        {"note.eml": mail("We expect that section 4.1 will be deleted.")},
    ],
)
def test_a_draft_a_promise_or_another_clause_cures_nothing(tmp_path, paper):
    packet = underwrite(tmp_path, FREE_EXIT, add=paper)
    assert (outcomes(packet, "challenge"), packet.decision.ruling) == (["upheld"], "DEFER")


def test_a_cure_that_is_only_reported_lowers_a_concern_one_level(tmp_path):
    packet = underwrite(tmp_path, FREE_EXIT, add={"note.eml": mail("The customer has waived section 4.1.")})
    assert (outcomes(packet, "challenge"), findings(packet)["termination_for_convenience"]) == (["lowered"], "HIGH")


def test_the_committee_overrules_an_expert_and_records_the_dissent(tmp_path):
    doubt = (NOTES, "Losses raise substantial doubt that we are a going concern.")
    packet = underwrite(tmp_path, doubt, add={"note.eml": mail("The auditor's doubt has been resolved.")})
    [exchange] = packet.debate
    assert (exchange.outcome, packet.decision.ruling) == ("upheld", "DECLINE")
    assert exchange.dissent == "The risk underwriting expert would lower it."


def test_debate_strikes_a_strength_that_a_signed_clause_refutes(tmp_path):
    packet = underwrite(tmp_path, FREE_EXIT)
    assert "tenor_mismatch" in [s["topic"] for s in steps(packet, "risk_underwriting", "assess")[0].output["strengths"]]
    assert "tenor_mismatch" not in [s.topic for s in evaluation(packet, "risk_underwriting").strengths]
    assert outcomes(packet, "debate") == ["upheld", "upheld"]
    assert all(exchange.dissent for exchange in packet.debate if exchange.kind == "debate")


def test_it_goes_round_again_for_unheard_matters_and_says_if_some_remain(tmp_path, monkeypatch):
    monkeypatch.setattr(sitting, "CHALLENGES_PER_ROUND", 1)
    packet = underwrite(tmp_path, FREE_EXIT, NO_POWER, *NO_EQUITY)
    assert len(outcomes(packet, "challenge")) == agent.ROUNDS
    gate = next(gate for gate in packet.gates if gate.agent == "committee")
    assert not gate.passed
    assert "were not heard" in gate.gaps[0]


def test_the_committees_questions_come_first_and_cite_their_cause(tmp_path):
    first = underwrite(tmp_path, FREE_EXIT).questions[0]
    assert (first.priority, first.subject, bool(first.evidence)) == ("CRITICAL", "termination_for_convenience", True)


def test_gaps_and_conflicts_are_asked_once_each_in_order_of_effect(tmp_path):
    deck = {"deck.md": "# Lender deck\n\nWe have 3 MW contracted."}
    packet = underwrite(tmp_path, add=deck, without=["hardware-quote.md"])
    found = [question["subject"] for question in steps(packet, "questions", "find")[0].output["questions"]]
    asked = [question.subject for question in packet.questions]
    assert (found.count("total_capex") > 1, asked.count("total_capex"), asked[0]) == (True, 1, "total_capex")
    assert "2.1 MW and as 3 MW" in packet.questions[asked.index("contracted_power_mw")].text
    weights = [question.priority.weight for question in packet.questions]
    assert weights == sorted(weights, reverse=True)
    assert len({question.text for question in packet.questions}) == len(asked)


def test_a_paper_that_is_in_the_room_is_not_asked_for(tmp_path):
    def asks_for_insurance(folder, text):
        packet = underwrite(tmp_path / folder, add={"doc-17.md": text})
        return any("insurance" in question.text for question in packet.questions)

    assert not asks_for_insurance("supplied", "# Certificate of insurance\n\nAll risks are covered.")
    assert asks_for_insurance("mentioned", "Minutes.\n\n" * 9 + "We should buy insurance certificates.")


def test_a_list_too_short_for_the_pressing_matters_is_lengthened(tmp_path, monkeypatch):
    monkeypatch.setattr(questions, "LENGTHS", (1, 3))
    packet = underwrite(tmp_path, FREE_EXIT, NO_POWER)
    assert [step.output["score"] for step in steps(packet, "questions", "reflect")] == [50, 100]
    assert len(packet.questions) == 3
