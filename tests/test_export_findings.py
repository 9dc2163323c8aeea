"""What a preview finds in a report, and what redaction takes out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from team import QUESTION

from tieout.policy.findings import Sources, findings_in, redacted
from tieout.policy.personal_data import personal_data_in
from tieout.policy.promises import promises_in

ID = "11010519491231002X"


def kinds(outcome):
    return {finding["kind"] for finding in outcome["preview"]["findings"]}


def previewed_and_exported(person, run, **options):
    outcome = person.confirmed(f"runs/{run}/exports", **options)
    return outcome, person("GET", f"exports/{outcome['export_id']}").text


@pytest.mark.parametrize(
    ("text", "private"),
    [
        (f"法定代表人张某，{ID}。", ID),
        ("身份证号：110105491231002", "110105491231002"),
        ("联系人１３９１２３４５６７８请回", "１３９１２３４５６７８"),
        ("请拨139 1234 5678", "139 1234 5678"),
        ("总机010-12345678", "010-12345678"),
        ("手机：13800000000", "13800000000"),
        ("Reach her on +44 20 7946 0958.", "+44 20 7946 0958"),
        ("Desk (415) 555-0132, mornings", "(415) 555-0132"),
        ("写信给a.b+c@example.co.uk。", "a.b+c@example.co.uk"),
        ("His number is 078-05-1120.", "078-05-1120"),
        ("His SSN is 987-65-4320.", "987-65-4320"),
        ("Card 4111 1111 1111 1111 expires", "4111 1111 1111 1111"),
        ("Pay GB82 WEST 1234 5698 7654 32 today", "GB82 WEST 1234 5698 7654 32"),
        ("Reached on 07700 900418 today", "07700 900418"),
        ("香港身份证A123456(3)", "A123456(3)"),
        ("Her account number 71938452 is joint", "71938452"),
        ("邮箱ａｂ＠ｃｄ．ｃｎ", "ａｂ＠ｃｄ．ｃｎ"),
        ("Passport no. E12345678", "E12345678"),
    ],
)
def test_personal_data_is_found_exactly(text, private):
    assert [text[span.start : span.end] for span in personal_data_in(text)] == [private]


@pytest.mark.parametrize(
    "text",
    [
        "营业收入13812345678元",
        "Capex\t13800000000\t15000000000",
        "USD 13912345678",
        "Serial no. 13912345678 on PO-305-771-2048",
        "110105194912310021",
        "统一社会信用代码91110108551385082Q",
        "Accession 0001193125-24-012345, dated 2024-03-15",
        "A ratio of 0.13912345678, up +12.5% to +1,250,000",
        "The call on 2031-03-15 covered 1,024 GPUs",
    ],
)
def test_other_numbers_are_not(text):
    assert list(personal_data_in(text)) == []


@given(st.integers(0, 10**13), st.sampled_from(["${:,}", "{:,} GPUs", "{:,.2f}", "({:,})", "{}元", "¥{}"]))
def test_no_amount_is(number, form):
    assert list(personal_data_in(form.format(number))) == []


@pytest.mark.parametrize(
    ("text", "is_a_promise"),
    [
        ("Investors get guaranteed returns of 12%.", True),
        ("We guarantee a 15% annual return.", True),
        ("The yield is guaranteed.", True),
        ("This is a risk-free investment.", True),
        ("You cannot lose money.", True),
        ("本产品保本保收益。", True),
        ("承诺年化12%的回报", True),
        ("股价必定翻倍。", True),
        ("There is no chance of losing capital.", True),
        ("借款人应确保本金按期偿还；市场上不存在稳赚不赔的投资。", False),
        ("Returns are not guaranteed.", False),
        ("There is no guarantee of returns.", False),
        ("The risk-free rate is 4%.", False),
        ("The loan is guaranteed by the parent, whose profits are small.", False),
        ("No risk was found in the lien search.", False),
        ("本产品不保本，不承诺收益。", False),
        ("无风险利率为2%，保本利用率为61%。", False),
    ],
)
def test_a_promise_is_told_from_a_denial_or_a_term_of_art(text, is_a_promise):
    assert bool(list(promises_in(text))) == is_a_promise


def test_a_preview_shows_each_finding_without_repeating_it_and_redaction_removes_it(firm):
    said = "The fund offers guaranteed returns to savers who phone 13912345678."
    run = firm.ana.run(
        "research", collection_id=firm.ana.room({"a.md": said}), question="What does the fund offer savers?"
    )
    outcome, text = previewed_and_exported(firm.ana, run)
    assert (kinds(outcome), "13912345678" in text, "13912345678" in str(outcome)) == (
        {"personal_data", "promise"},
        True,
        False,
    )
    for format_ in ("html", "md"):
        outcome, text = previewed_and_exported(firm.ana, run, format=format_, redact=["personal_data", "promise"])
        assert (kinds(outcome), "13912345678" in text, "guaranteed" in text, "to savers" in text) == (
            set(),
            False,
            False,
            True,
        )


def test_a_classified_source_is_named_and_can_be_taken_out(firm):
    run = firm.ana.look_up(firm.ana.room(classification="confidential"))
    outcome, text = previewed_and_exported(firm.ana, run)
    assert (outcome["preview"]["findings"][0]["detail"], "$5 million" in text) == ("note.md is confidential", True)
    outcome, text = previewed_and_exported(firm.ana, run, redact=["classified_source"])
    assert ("note.md" in text, "5 million" in text, "may remain" in str(outcome)) == (False, False, True)


def test_a_checks_unverified_claims_and_a_changed_source_are_shown(firm):
    collection = firm.ana.room()
    run = firm.ana.run(
        "check", collection_id=collection, draft_text="Revenue was $5 million in 2031. The plant is in Ohio."
    )
    firm.ana.upload({"note.md": "Restated."}, collection_id=collection)
    findings = firm.ana.ok("POST", f"runs/{run}/exports", {})["preview"]["findings"]
    assert [(f["kind"], f["detail"]) for f in findings] == [
        ("unverified_claim", "The plant is in Ohio."),
        ("stale_source", "Since the run began, note.md has a new version"),
    ]


def test_a_sound_memo_and_answer_raise_no_finding_and_survive_every_redaction(firm):
    every = ["unverified_claim", "personal_data", "classified_source", "long_quotation", "promise"]
    for run in (firm.ana.memo({}), firm.ana.run("research", collection_id=firm.ana.room(), question=QUESTION)):
        outcome, text = previewed_and_exported(firm.ana, run)
        assert (kinds(outcome), previewed_and_exported(firm.ana, run, redact=every)[1]) == (set(), text)


@pytest.mark.parametrize(
    ("lengths", "url", "is_long"),
    [([501], None, True), ([450] * 5, None, False), ([450] * 5, "https://a.example", True)],
)
def test_quotation_is_too_long_in_one_piece_or_from_anothers_work_in_all(lengths, url, is_long):
    quotes = [
        {"id": str(n), "file": "a", "url": url, "quote": f"{n}{'x' * length}"} for n, length in enumerate(lengths)
    ]
    report = {
        "evidence": quotes,
        "lead": [{"text": f"It says “{quotes[0]['quote']}”", "kind": "fact", "evidence": ["0"], "operands": []}],
    }
    assert bool(findings_in(report, Sources({}))) == is_long
    shortened = redacted(report, Sources({}), ["long_quotation"])
    assert (findings_in(shortened, Sources({})), len(shortened["lead"][0]["text"]) < 250) == ([], is_long)


def test_a_fact_that_cites_nothing_is_found_and_can_be_removed():
    report = {"lead": [{"text": "It is sound.", "kind": "fact", "evidence": ["gone"], "operands": []}]}
    assert [finding.kind for finding in findings_in(report, Sources({}))] == ["unverified_claim"]
    assert "sound" not in str(redacted(report, Sources({}), ["unverified_claim"]))
