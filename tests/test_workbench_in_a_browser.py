"""The workbench in Chromium, on `tieout serve` itself."""

import re
import shutil

import files
import pytest
from browsing import chromium, signed_in
from exports import pages_of
from model_servers import MODEL, held_back, model_server
from playwright.sync_api import expect
from team import served
from test_check_with_a_model import HONEST, MINUTES, PARAPHRASE
from test_cli import EXAMPLE, printed

MARKUP = "<img src=x onerror=alert(1)>"
A_DROP = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'minutes.md')); return d }"
expect.set_options(timeout=60_000)


@pytest.fixture
def browser():
    with chromium() as launched:
        yield launched


def test_from_upload_to_a_memo_that_two_people_have_signed(tmp_path, browser):
    room, complaints = shutil.copytree(EXAMPLE, tmp_path / "Larkspur"), []
    (room / f"{MARKUP}.html").write_text(
        f"<script>alert(2)</script><h1>Deck</h1><p>Revenue was $25M in FY2025 {MARKUP.replace('<', '&lt;')}.</p>"
    )
    (room / ".DS_Store").write_text("Litter.")
    with served(tmp_path / "log") as (_, server, _):
        printed("admin", "user", "add", "rex", "--role", "reviewer")
        ana = signed_in(
            browser, server["url"], server["token"], complaints, permissions=["clipboard-read", "clipboard-write"]
        )
        ana.set_input_files("[webkitdirectory]", room)
        ana.select_option("[name=readers]", "reviewers")
        ana.get_by_role("button", name="Upload").click()
        expect(ana.locator("h1")).to_have_text("Larkspur")
        expect(ana.get_by_text("Documents: 11")).to_be_visible()
        expect(ana.get_by_role("link", name=f"{MARKUP}.html")).to_be_visible()
        ana.get_by_role("button", name="Underwrite").click()
        expect(ana.get_by_role("row", name="Legal analyst")).to_be_visible()
        expect(ana.locator(".ruling strong")).to_have_text("APPROVE WITH CONDITIONS")

        ana.locator(".claim", has_text="The fleet draws").first.locator(".mark").nth(1).click()
        expect(ana.locator(".source-head")).to_contain_text("colocation-agreement.pdf page 1")
        expect(ana.locator("rect.figure")).to_be_in_viewport()
        expect(ana.locator(".leaf img")).to_have_js_property("naturalWidth", 1500)
        expect(ana.locator(".pane .sum")).to_contain_text("= contracted_power_mw * 1000")
        expect(ana.locator(".pane-head")).to_be_focused()
        ana.keyboard.press("h")
        expect(ana.locator(".source-head")).to_contain_text("hardware-quote.pdf")
        ana.keyboard.press("k")
        expect(ana.locator(".statement")).to_contain_text("EBITDA covers its interest")
        ana.keyboard.press("f")
        ana.keyboard.press("Escape")
        expect(ana.locator("[name=comment]")).to_be_hidden()
        ana.keyboard.press("f")
        ana.keyboard.type(f"Look again {MARKUP}\n")
        expect(ana.locator(".flag")).to_contain_text(f"Look again {MARKUP}")
        expect(ana.locator(".claim.selected.flagged")).to_be_visible()
        ana.reload()  # Its address names the claim.
        expect(ana.locator(".flag")).to_be_visible()
        ana.keyboard.press("Escape")
        expect(ana.locator(".claim.flagged").first).to_be_focused()

        ana.get_by_role("link", name="Conflicts").click()
        ana.locator(".side", has_text=MARKUP).locator(".claim").click()
        expect(ana.locator(".source")).to_contain_text(MARKUP)
        with ana.expect_download() as download:
            ana.get_by_role("link", name="Download").click()
        assert download.value.suggested_filename.endswith(".html")
        ana.get_by_role("link", name="Questions").click()
        ana.get_by_role("button", name="Copy as a list").click()
        expect(ana.get_by_role("button", name="Copied")).to_be_visible()
        assert re.match(r"1\. .+\n2\. ", ana.evaluate("navigator.clipboard.readText()"))

        ana.get_by_role("link", name="Memo").click()
        ana.locator("td .claim", has_text="USD 3.45").first.click()
        ana.get_by_role("link", name="Correct: price per GPU-hour").click()
        expect(ana.locator("[name=value-price_per_gpu_hour]")).to_be_focused()
        ana.keyboard.type("$3.10")
        ana.keyboard.press("Tab")
        ana.keyboard.type("Side letter\n")  # Enter starts no run.
        ana.fill("[name=waive-1]", "The landlord has confirmed more.")
        ana.get_by_role("link", name="Conflicts").click()
        ana.get_by_role("link", name="Revise").click()
        expect(ana.locator("[name=reason-price_per_gpu_hour]")).to_have_value("Side letter")
        late = {"name": "late.pdf", "mimeType": "application/pdf", "buffer": files.pdf("A note that came late.")}
        ana.set_input_files("[name=files][multiple]", late)
        ana.get_by_role("button", name="Run again").click()
        expect(ana.get_by_role("row", name="Price per GPU-hour")).to_contain_text(re.compile(r"USD 3\.45.*USD 3\.10"))
        expect(ana.get_by_role("row", name="late.pdf")).to_contain_text("Added")
        expect(ana.get_by_role("row", name="Power shortfall")).to_contain_text("Waived")

        ana.get_by_role("link", name="Send").click()
        ana.get_by_role("button", name="Release as final").click()
        ana.get_by_role("button", name="Confirm").click()
        expect(ana.get_by_text("It waits for a second person")).to_be_visible()
        token = printed("admin", "token", "issue", "rex")["secret"]
        rex = signed_in(
            browser, server["url"], token, complaints, viewport={"width": 390, "height": 844}, locale="zh-CN"
        )
        rex.get_by_role("link", name="审批 1").click()
        rex.get_by_role("link", name="发布为定稿").click()
        rex.get_by_role("button", name="确认").click()
        rex.get_by_role("link", name="返回“发送”").click()
        rex.get_by_role("button", name="预览导出").click()
        rex.get_by_role("button", name="确认").click()
        with rex.expect_download() as download:
            rex.get_by_role("link", name="下载").click()
        first_page = " ".join(pages_of(download.value.path().read_bytes())[:2])
        assert f"Final. Released by {server['user']} and rex" in first_page
        assert f"Side letter ({server['user']})" in first_page

        rex.get_by_role("link", name="阅读报告").click()
        expect(rex.locator(".run-name a")).to_be_in_viewport()
        rex.locator(".claim", has_text="EBITDA covers its interest").first.locator(".mark").first.click()
        expect(rex.get_by_text("所在行：EBITDA")).to_be_in_viewport()
        for address in [link.get_attribute("href") for link in rex.locator(".tabs a, .top nav a").all()]:
            rex.goto(address)
            assert rex.evaluate("document.documentElement.scrollWidth") <= 390, address
    assert complaints == []


def test_a_run_is_watched_paused_and_resumed_and_a_refused_form_keeps_what_was_typed(tmp_path, browser, monkeypatch):
    slow, asked, release = held_back(HONEST)
    complaints = []
    with model_server(slow) as model:
        model.use(monkeypatch)
        with served(tmp_path / "log", "--model", MODEL) as (_, server, _):
            page = signed_in(browser, server["url"], server["token"], complaints)
            dropped = page.evaluate_handle(A_DROP, MINUTES)
            page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
            expect(page.locator(".drop")).to_contain_text("Files chosen: 1")
            page.get_by_role("button", name="Clear").click()
            expect(page.locator(".drop")).to_contain_text("Drop a folder")
            page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
            page.get_by_role("button", name="Upload").click()
            form = page.locator("form", has_text="Check a draft")
            expect(form).to_be_visible()
            form.locator("h2").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(A_DROP, PARAPHRASE)})
            expect(form.get_by_label("Its file")).to_have_value(re.compile("minutes.md"))
            expect(page.locator(".drop")).to_contain_text("Drop a folder")
            form.get_by_role("button", name="Clear").click()
            form.get_by_label("Use the language model").check()
            form.get_by_role("button", name="Check").click()
            expect(form.get_by_role("alert")).to_contain_text("paste its text")
            assert complaints.pop().endswith("400 (Bad Request)")
            form.get_by_label("Or its text").fill(PARAPHRASE)
            form.get_by_role("button", name="Check").click()
            expect(page.locator("h1")).to_have_text("Running")
            assert asked.wait(60)
            page.get_by_role("button", name="Pause").click()
            expect(page.locator("h1")).to_have_text("Pausing")
            release.set()
            expect(page.locator("h1")).to_have_text("Paused")
            expect(page.locator(".figures")).to_contain_text("Calls to a model1")
            page.get_by_role("button", name="Resume").click()
            expect(page.locator(".ruling strong")).to_have_text("Ties out")
    assert complaints == []
