import re

import pytest
from browsing import chromium
from files import NEW_PAGE, SCAN, pdf
from rooms import FREE_EXIT, findings, steps, underwrite

from tieout.checking.gate import REMOVED
from tieout.evidence.claims import Claim
from tieout.underwriting.memo import draft
from tieout.underwriting.wording import Words

HOSTILE = "<img src=x onerror=alert(1)> ![a](http://x.example/a) [^1] | **b**"
EQUITY_TERMS = ("| Facility amount | $40,000,000 |", "| Investment | $40,000,000 |\n| Pre-money valuation | $160M |")


def markdown(packet):
    return packet.memo.markdown.read_text("utf-8")


def headings(packet):
    return re.findall(r"^## (.+)", markdown(packet), re.M)


def test_a_lenders_memo_runs_in_the_order_that_a_committee_reads(tmp_path):
    packet = underwrite(tmp_path, FREE_EXIT)
    assert headings(packet) == [
        "Ruling: DEFER",
        "Reasons",
        "Key figures",
        "What would reopen the case",
        "Risks",
        "Terms",
        "Results over time",
        "Sources and uses",
        "Cash flow",
        "Management's case",
        "Stresses and break-evens",
        "Recovery on default",
        "Proposed covenants",
        "Checks that passed",
        "Verdicts and debate",
        "Conflicts between documents",
        "Questions for the operator",
        "The model's inputs",
        "What was not read or found",
        "Method and quality gates",
        "Workings",
        "Citations",
    ]
    text = markdown(packet)
    assert set(re.findall(r"\[\^(\d+)\](?!:)", text)) == set(re.findall(r"^\[\^(\d+)\]:", text, re.M))


def test_an_equity_memo_leads_with_returns(tmp_path):
    packet = underwrite(tmp_path, EQUITY_TERMS, role="equity")
    first_page = markdown(packet).partition("## Risks")[0]
    assert "| Ownership | 20%" in first_page
    assert "| Multiple needed | 2.49x over an assumed 5 years" in first_page
    assert "DSCR" not in first_page
    assert "return_shortfall" not in packet.model_dump_json()  # No one has given an exit multiple.


@pytest.mark.parametrize(("times", "severity"), [(4, "HIGH"), (60, None)])
def test_a_stake_is_valued_once_there_is_an_exit_multiple(tmp_path, times, severity):
    (settings := tmp_path / "firm.toml").write_text(f"[defaults]\nexit_multiple = {times}")
    packet = underwrite(tmp_path, EQUITY_TERMS, role="equity", settings=settings)
    months = packet.credit.months
    ebitda = 15e6 + sum(month.cfads + month.prepayment_credit for month in months[-12:])
    net_debt = 12e6 - 20e6 - 40e6 + packet.credit.equity - sum(month.cfads for month in months)
    assert (
        f"multiple {0.2 * (times * ebitda - net_debt) / 40e6:.2f}x"
        in markdown(packet).partition("| Base case |")[2][:60]
    )
    assert findings(packet).get("return_shortfall") == severity


def test_what_could_not_be_read_is_on_the_first_page_and_stops_a_plain_approval(tmp_path):
    bad = {"locked.pdf": pdf("x", password="x"), "part.pdf": pdf("Cover.", NEW_PAGE, SCAN), "broken.xlsx": b"junk"}
    packet = underwrite(tmp_path, add=bad)
    first_page = markdown(packet).partition("## Terms")[0]
    for source in (source for source in packet.sources if source.file in bad):
        assert f"{source.file}: {source.reason}" in first_page
    assert packet.decision.ruling == "APPROVE_WITH_CONDITIONS"


def test_review_removes_a_number_with_no_source_from_the_memo_and_the_packet(tmp_path, monkeypatch):
    say = Words.say
    monkeypatch.setattr(
        Words,
        "say",
        lambda words, text, *cited, **parts: say(words, text.replace("for {cover}", "for 99 months"), *cited, **parts),
    )
    packet = underwrite(tmp_path)
    assert "runs for 99 months" not in markdown(packet) + packet.model_dump_json()
    assert REMOVED in markdown(packet)
    assert "It repaired 0 and removed 1." in markdown(packet)
    assert (packet.gates[-1].passed, packet.gates[-1].gaps) == (False, ("99 months has no source",))


def test_review_repairs_a_true_statement_that_cites_nothing(tmp_path, monkeypatch):
    uncited = Claim(text="Customer has no right to terminate for convenience.", kind="fact")
    monkeypatch.setattr(draft, "_question", lambda case, question: draft.Item(body=uncited))
    packet = underwrite(tmp_path, FREE_EXIT, add={"side letter.md": uncited.text})
    assert re.search(r"no right to terminate for convenience\.\s?\[\^\d+\]", markdown(packet))
    assert "It repaired 1 and removed 0." in markdown(packet)


def test_review_finds_a_concern_that_the_draft_left_out_and_the_revision_adds_it(tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "risk_item", lambda words, risk: draft.Item(body="Left out."))
    packet = underwrite(tmp_path)
    before, after = (step.output["gaps"] for step in steps(packet, "report", "reflect"))
    assert (before, after) == (["customer_concentration is not answered"], [])
    assert "Quillon Labs, Inc. accounts for 100%" in markdown(packet).partition("## Further risks")[2]


def test_a_documents_text_stays_text_in_markdown(tmp_path):
    text = markdown(
        underwrite(tmp_path, (FREE_EXIT[0], f"Customer may terminate for convenience {HOSTILE}.".replace("|", "")))
    )
    assert "onerror" in text
    assert not re.search(r"(?<!\\)<img|!\[a\]|http://|\*\*b", text)


def test_in_a_browser_a_citation_opens_its_source_and_nothing_is_fetched(tmp_path):
    clause = f"Customer may terminate for convenience on 30 days' notice {HOSTILE}."
    order = f"# Order form\n\n{clause}\n\n/s/ President".replace(" | ", " ")
    packet = underwrite(tmp_path, add={"order.md": order})
    with chromium() as browser:
        page = browser.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(packet.memo.html.as_uri())
        assert page.locator("aside:visible, img, script").count() == 0
        page.locator("li", has_text="may leave without cause").first.locator("a.mark").first.click()
        source = page.locator("aside:visible").inner_text()
        assert "order.md, under “Order form”" in source
        assert "<img src=x onerror=alert(1)>" in source
        targets = page.eval_on_selector_all("a.mark", "marks => marks.map(a => !!document.querySelector(a.hash))")
        assert set(targets) == {True}
    assert requests == [packet.memo.html.as_uri()]
