"""What a model may do as an expert, in the chair, with the questions and in the memo."""

import re
from functools import partial

import pytest
from rooms import FREE_EXIT, build, findings, steps
from stand_in import agrees, concerns, only, underwritten
from test_model_extraction import OBLIQUE

import tieout

WALK = "Customer is welcome to switch off the lights one morning, and owes nothing more."
OBLIQUE_EXIT = (FREE_EXIT[0], WALK)
FEE = "On leaving early, Customer shall clear whatever Provider then owes its lenders."
WITH_FEE = ("/s/ President", f"{FEE}\n\n/s/ President")
DOUBTS = partial(agrees, verdict="not_stated")


def concern(asked, text="The customer can leave at will and without a fee.", **more):
    found = {"topic": "termination_for_convenience", "severity": "critical", "text": text}
    return found | {"quotes": [asked.cite("switch off the lights")]} | more


def legal(**more):
    return only("legal analyst", lambda asked: {"concerns": [concern(asked, **more)]})


def test_an_expert_raises_what_no_rule_names_and_its_judgement_is_labelled(tmp_path, monkeypatch):
    room = build(tmp_path, OBLIQUE_EXIT)
    assert tieout.underwrite(room).decision.ruling == "APPROVE"
    expert = legal(why="Nothing would be left to repay the loan.", mitigation="Customer to give up the right.")
    packet, asked = underwritten(room, monkeypatch, expert=expert)
    [raised] = concerns(packet)
    assert (raised.severity, raised.why.kind, packet.decision.ruling) == ("CRITICAL", "inference", "DEFER")
    assert [quote.quote for quote in packet.evidence if quote.id in raised.evidence] == [f"4.1 {WALK}"]
    memo = packet.memo.markdown.read_text()
    assert "without a fee. *(model)*" in memo
    assert "repay the loan. *(model's inference)*" in memo
    assert "Termination: Customer to give up the right." in packet.decision.conditions
    briefs = {one.expert: one.text.rpartition("</data>")[2] for one in asked if one.kind == "expert"}
    assert [title for title, brief in briefs.items() if "- prior_lien:" in brief] == ["legal analyst"]


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ({"expert": legal(), "judge": partial(agrees, verdict="contradicted")}, "contradicted"),
        ({"expert": legal(), "judge": lambda _: "I cannot say."}, "not_judged"),
        ({"expert": legal(topic="power_shortfall")}, "not_its_topic"),
        ({"expert": legal(text="The customer can leave on 30 days' notice.")}, "figure_not_sourced"),
        ({"expert": legal(text='The contract says "the customer may cancel at any time".')}, "quote_not_found"),
        ({"expert": legal(quotes=[])}, "cites_nothing"),
    ],
)
def test_a_concern_that_fails_is_counted_and_changes_nothing(tmp_path, monkeypatch, answers, reason):
    packet, _ = underwritten(build(tmp_path, OBLIQUE_EXIT), monkeypatch, **answers)
    assert (concerns(packet), packet.model.rejected, packet.decision.ruling) == ([], {reason: 1}, "APPROVE")


def test_a_concern_that_the_judge_doubts_leaves_its_passage_and_none_of_its_words(tmp_path, monkeypatch):
    packet, _ = underwritten(build(tmp_path, OBLIQUE_EXIT), monkeypatch, expert=legal(), judge=DOUBTS)
    [lead] = concerns(packet)
    assert (lead.severity, packet.decision.ruling, packet.model.rejected) == ("LOW", "APPROVE", {"not_supported": 1})
    assert (WALK in lead.text, "leave at will" in packet.model_dump_json()) == (True, False)


def test_the_judge_also_hears_a_reason_a_remedy_and_a_question(tmp_path, monkeypatch):
    def judge(asked):
        rulings = agrees(asked)["rulings"]
        return {
            "rulings": [
                r | {"verdict": "not_stated"} if "state" in asked.tagged("case")[r["id"]] else r for r in rulings
            ]
        }

    def expert(asked):
        notes = {"why": "The state guarantees the loan.", "mitigation": "Call on the state's guarantee."}
        return {"concerns": [concern(asked, **notes)], "questions": [{"text": "Where is the state's guarantee?"}]}

    packet, _ = underwritten(
        build(tmp_path, OBLIQUE_EXIT), monkeypatch, expert=only("legal analyst", expert), judge=judge
    )
    assert (len(concerns(packet)), packet.model.rejected) == (1, {"not_supported": 3})
    assert not re.search("state('s)? guarantee", packet.model_dump_json() + packet.memo.markdown.read_text())


def test_a_concern_that_slips_is_sent_back_and_a_remedy_with_a_false_figure_is_replaced(tmp_path, monkeypatch):
    def expert(asked):
        if "30 days is in nothing that it cites" in asked.text:
            return {"concerns": [concern(asked, mitigation="Cut the $95 million loan.")]}
        return {"concerns": [concern(asked, "The customer can leave on 30 days' notice.")]}

    packet, _ = underwritten(build(tmp_path, OBLIQUE_EXIT), monkeypatch, expert=only("legal analyst", expert))
    assert len(concerns(packet)) == 1
    assert "$95" not in packet.model_dump_json()


def test_a_models_critical_concerns_can_defer_a_deal_but_not_decline_it(tmp_path, monkeypatch):
    def expert(asked):
        passages = {"prior_lien": "no active liens", "litigation": "9.5% fixed", "related_party": "The supply is firm"}
        return {
            "concerns": [concern(asked, "It is odd.", topic=t, quotes=[asked.cite(w)]) for t, w in passages.items()]
        }

    packet, _ = underwritten(build(tmp_path, OBLIQUE_EXIT), monkeypatch, expert=only("legal analyst", expert))
    assert ([c.severity for c in concerns(packet)], packet.decision.ruling) == (["CRITICAL"] * 3, "DEFER")


@pytest.mark.parametrize(
    ("formula", "said", "is_kept"),
    [
        ("7000000 / total_capex * 100", "Fabric and storage are 12.3% of the cost.", True),
        ("7000000 / total_capex * 100", "Fabric and storage are 14.3% of the cost.", False),
        ("9000000 / total_capex * 100", "Fabric and storage are 15.8% of the cost.", False),
        ("7000000 / total_capex * 100", "The interest rate is 12.3%.", False),
    ],
)
def test_arithmetic_is_done_by_calculate_on_sourced_numbers(tmp_path, monkeypatch, formula, said, is_kept):
    def expert(asked):
        if "<results>" not in asked.text:
            sums = {
                "name": "fabric_share",
                "formula": formula,
                "unit": "%",
                "quotes": [asked.cite("storage | 1 | 7,000,000")],
            }
            return {"calls": [{"tool": "calculate", **sums}]}
        return {"concerns": [{"topic": "capex_outlier", "severity": "LOW", "text": said, "uses": ["fabric_share"]}]}

    packet, _ = underwritten(build(tmp_path), monkeypatch, expert=only("GPU engineer", expert))
    assert [c.text for c in concerns(packet)] == [said] * is_kept
    for kept in concerns(packet):
        assert (kept.kind, [operand.value for operand in kept.operands]) == ("calculation", [7e6, 57e6])
        assert [step.name for step in steps(packet, "gpu_engineer", "calculate")] == ["source_formula", "calculate"]
        assert said in packet.memo.markdown.read_text()


def test_an_expert_has_extraction_read_again(tmp_path, monkeypatch):
    def extract(asked):
        is_for_the_expert = "these fields: warranty_months." in asked.text
        return {"facts": [{"field": "warranty_months", "value": 12, **asked.cite("one year")}] * is_for_the_expert}

    def expert(asked):
        if "r1: Warranty: 12 months" not in asked.text:
            return {"calls": [{"tool": "reread", "fields": ["warranty_months"]}]}
        said = "Repairs are promised for 12 months, on a loan of 42 months."
        return {
            "concerns": [{"topic": "warranty_gap", "severity": "MEDIUM", "text": said, "uses": ["r1", "tenor_months"]}]
        }

    room = build(tmp_path, *OBLIQUE, ("four years", "one year"))
    packet, _ = underwritten(room, monkeypatch, extract=extract, expert=only("GPU engineer", expert))
    assert [c.topic for c in concerns(packet)] == ["warranty_gap"]
    assert [step.name for step in steps(packet, "gpu_engineer", "re-read")] == ["REQUEST to extraction"]


def chair(prefers):
    """`prefers` picks one of a matter's statements, given by id in the order in which they spoke."""

    def answer(asked):
        matters = asked.tagged("matter").items()
        spoken = {id_: dict(re.findall(r'<statement id="(\w+)">\n(.*)', matter)) for id_, matter in matters}
        return {
            "rulings": [{"matter": id_, "reasoning": "It is so.", "prevails": prefers(s)} for id_, s in spoken.items()]
        }

    return answer


COUNTER = "The customer must clear the loan if it leaves early."
FOR_THE_COUNTER = chair(lambda spoken: next((id_ for id_, text in spoken.items() if text == COUNTER), "both"))


def countered(words):
    return lambda asked: {"counter_evidence": {"text": COUNTER, "quotes": [asked.cite(words)]}}


def test_counter_evidence_lowers_a_concern_one_level_and_a_person_must_confirm_it(tmp_path, monkeypatch):
    room = build(tmp_path, FREE_EXIT, WITH_FEE)
    assert findings(tieout.underwrite(room))["termination_for_convenience"] == "CRITICAL"
    packet, _ = underwritten(room, monkeypatch, challenge=countered(FEE), chair=FOR_THE_COUNTER)
    assert (findings(packet)["termination_for_convenience"], packet.debate[0].outcome) == ("HIGH", "lowered")
    assert [position.speaker for position in packet.debate[0].positions] == ["legal_analyst", "legal_analyst", "chair"]
    assert (packet.decision.ruling, "a person must confirm" in packet.decision.basis) == ("DEFER", True)


@pytest.mark.parametrize(
    ("cited", "prefers", "minute"),
    [
        (FEE, chair(lambda spoken: next(iter(spoken))), "changed with the order of the speakers"),
        (FEE, chair(lambda spoken: list(spoken)[-1]), "changed with the order of the speakers"),
        ("on 30 days' notice", FOR_THE_COUNTER, "no new passage of enough authority"),
        ("They will surely repay us", FOR_THE_COUNTER, "no new passage of enough authority"),
    ],
)
def test_neither_the_order_of_speakers_nor_a_weak_citation_lowers_it(tmp_path, monkeypatch, cited, prefers, minute):
    mail = {"note.eml": "From: a@example.com\nSubject: Exit\n\nThey will surely repay us if they go.\n"}
    room = build(tmp_path, FREE_EXIT, WITH_FEE, add=mail)
    packet, _ = underwritten(room, monkeypatch, challenge=countered(cited), chair=prefers)
    assert findings(packet)["termination_for_convenience"] == "CRITICAL"
    assert minute in packet.debate[0].model_dump_json()


def test_a_rule_that_misread_its_passage_is_lowered_and_shown_as_disputed(tmp_path, monkeypatch):
    def expert(asked):
        return {"strengths": [{"topic": "power_not_firm", "text": COUNTER, "quotes": [asked.cite("The mill next")]}]}

    room = build(tmp_path, ("The supply is firm.", "The mill next to it has an interruptible supply."))
    assert findings(tieout.underwrite(room))["power_not_firm"] == "MEDIUM"
    expert = only("energy infrastructure expert", expert)
    packet, _ = underwritten(room, monkeypatch, expert=expert, chair=FOR_THE_COUNTER)
    assert findings(packet)["power_not_firm"] == "LOW"
    assert f"*Disputed:* {COUNTER}" in packet.memo.markdown.read_text()


def test_no_argument_answers_a_failed_calculation(tmp_path, monkeypatch):
    def expert(asked):
        return {"strengths": [{"topic": "power_shortfall", "text": COUNTER, "quotes": [asked.cite("are N+1")]}]}

    room = build(tmp_path, ("2,100 kW", "1,000 kW"))
    expert = only("energy infrastructure expert", expert)
    packet, asked = underwritten(room, monkeypatch, expert=expert, chair=FOR_THE_COUNTER)
    assert (findings(packet)["power_shortfall"], packet.decision.ruling) == ("CRITICAL", "DEFER")
    assert any("no argument answers a failed check" in (exchange.dissent or "") for exchange in packet.debate)
    assert "challenge" not in {one.kind for one in asked}


def test_questions_are_merged_and_none_is_lost(tmp_path, monkeypatch):
    room = build(tmp_path, FREE_EXIT)
    before = [question.text for question in tieout.underwrite(room).questions]
    merged = f"So that we can go ahead: {before[0]} {before[2]}"
    wordings = [{"covers": ["q3", "q1"], "text": merged}, {"covers": ["q2"], "text": "How is the weather?"}]
    packet, _ = underwritten(room, monkeypatch, questions=lambda _: {"questions": wordings})
    assert [question.text for question in packet.questions] == [merged, before[1], *before[3:]]
    first = packet.questions[0]
    assert (first.priority, [old.text for old in first.replaces]) == ("CRITICAL", [before[0], before[2]])
    assert packet.model.rejected == {"meaning_lost": 1}
    doubted, _ = underwritten(room, monkeypatch, questions=lambda _: {"questions": wordings}, judge=DOUBTS)
    assert [question.text for question in doubted.questions] == before


def test_prose_that_fails_is_sent_back_once_then_dropped_and_counted(tmp_path, monkeypatch):
    def report(asked):
        rate = "9.5%" if "8.5% is in nothing that it cites" in asked.text else "8.5%"
        return {
            "sentences": [
                {"kind": "fact", "text": f"The loan costs {rate}.", "uses": ["interest_rate_pct"]},
                {"kind": "fact", "text": "It runs for 36 months.", "uses": ["tenor_months"]},
                {"kind": "inference", "text": "The <b>exit</b> is why we defer.", "uses": ["r1"], "paragraph": 2},
                {"kind": "inference", "text": "Management seems able.", "uses": ["ruling"], "paragraph": 2},
            ]
        }

    packet, asked = underwritten(build(tmp_path, FREE_EXIT), monkeypatch, report=report)
    memo = packet.memo.markdown.read_text()
    prose = re.sub(r"\[\^\d+\]", "", memo.split("## Assessment, written by a model")[1].split("##")[0])
    assert prose.strip().replace("\\", "").split("\n\n") == [
        "The loan costs 9.5%.",
        "The <b>exit</b> is why we defer. *(inference)*",
    ]
    assert "It dropped 2 of the assessment's sentences." in memo
    assert sum(one.kind == "report" for one in asked) == 2
    assert "&lt;b&gt;exit" in packet.memo.html.read_text()
