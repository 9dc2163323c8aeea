"""`tieout check` as a script or a person meets it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import chromium
from files import NEW_PAGE, SCAN, mail, pdf, word

import tieout as api
from tieout.reports.checked import CheckedClaim, CheckedDraft
from tieout.review import drafts, pairs
from tieout.runtime.actions import Failure
from tieout.tools import review

EXAMPLES = Path(__file__).parent.parent / "examples"
COMMAND = Path(sys.executable).with_name("tieout")
ACCOUNTS = """In thousands of US dollars

| | 2031 | 2030 |
|-|-|-|
| Revenue | 41,260 | 38,110 |
| Net income | 2,940 | 1,770 |
"""
RIGHT, WRONG = "Revenue was $41.3 million in 2031.", "Net income was $2.49 million in 2031."
UNKNOWN = "The founder collects antique looms."


def tieout(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.fixture
def room(tmp_path):
    (tmp_path / "room").mkdir()
    (tmp_path / "room" / "accounts.md").write_text(ACCOUNTS)
    return tmp_path / "room"


@pytest.fixture
def draft(tmp_path):
    def write(content, name="draft.md"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_the_example_note_end_to_end(tmp_path):
    note = EXAMPLES / "larkspur-note.md"
    done = tieout("check", note, "--against", EXAMPLES / "larkspur", "--out", tmp_path / "out", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 1
    assert "insurance-certificate-scan.pdf" in done.stderr
    assert Path(result["html"]).parent == tmp_path / "out"

    claims = {claim["text"]: claim for claim in result["claims"]}
    assert all(text in " ".join(note.read_text("utf-8").split()) for text in claims)
    assert [text for text, claim in claims.items() if claim["verdict"] != "supported"] == [
        "1,980",
        "Net cash from operating activities was $6.26 million in 2025.[^cash]",
        "The committed term is 48 months [1].",
    ]
    evidence = {quote["id"]: quote for quote in result["evidence"]}
    assert {item for claim in claims.values() for item in claim["evidence"]} == set(evidence)
    assert "1,890" in evidence[claims["1,980"]["evidence"][0]]["quote"]

    assert [run["run_id"] for run in json.loads(tieout("runs", "--json").stdout)["runs"]] == [result["run_id"]]
    steps = json.loads(tieout("trace", result["run_id"], "--json").stdout)["steps"]
    called = [step["name"] for step in steps if step["action"] == "TOOL_CALL"]
    assert called == ["read_draft", "read_sources", "split_draft", "check_claims"]


@pytest.mark.parametrize(("text", "plain", "strict"), [(RIGHT, 0, 0), (UNKNOWN, 0, 1), (WRONG, 1, 1)])
def test_exit_status(draft, room, text, plain, strict):
    command = ("check", draft(text), "--against", room)
    assert (tieout(*command).returncode, tieout(*command, "--strict").returncode) == (plain, strict)


def test_the_summary_says_what_the_source_says_instead_and_where(draft, room, home):
    shown = tieout("check", draft(f"{RIGHT} {UNKNOWN}\x9b2J\n\n{WRONG}"), "--against", room).stdout
    contradicted, _, rest = shown.partition("Unverified")
    assert all(words in contradicted for words in ("line 3", WRONG, "2,940", "accounts.md"))
    assert "antique looms" in rest
    assert "3 claims: 1 supported, 1 contradicted, 1 unverified" in rest
    assert str(next((home / "checks").glob("*.html"))) in rest
    assert "\x9b" not in shown


def test_against_takes_several_paths_and_may_be_repeated(draft, room):
    others = [draft("The mill is in Ohio.", name) for name in ("a.txt", "b.txt", "c.txt")]
    done = tieout("check", "--json", draft(RIGHT), "--against", room, others[0], f"--against={others[1]}", others[2])
    assert [source["file"] for source in json.loads(done.stdout)["sources"]] == [
        "accounts.md",
        "a.txt",
        "b.txt",
        "c.txt",
    ]


def test_a_partly_read_draft_says_so_and_fails_a_strict_check(draft, room):
    command = ("check", draft(pdf(RIGHT, NEW_PAGE, SCAN), "draft.pdf"), "--against", room)
    done = tieout(*command)
    assert (done.returncode, tieout(*command, "--strict").returncode) == (0, 1)
    assert "Part of the draft was not read, and so not checked: page 2 is scanned" in done.stdout
    assert "Ties out" not in done.stdout


def test_a_draft_cannot_vouch_for_itself(draft, room):
    text = f"{UNKNOWN} The looms are kept in a barn near the second mill."
    note = draft(text, "room/note.md")
    shutil.copy(note, room / "renamed.txt")
    (room / "note v2.docx").write_bytes(word(text))
    (room / "sent.eml").write_bytes(mail("See attached.", ("attached.md", note.read_bytes())))
    api.check(note, room, out=room).html.rename(room / "earlier.html")
    result = api.check(note, [room])
    assert result.counts.supported == 0
    assert [source.file for source in result.sources] == ["accounts.md", "sent.eml"]
    assert {item.file for item in result.set_aside} == {
        "earlier.html",
        "note.md",
        "note v2.docx",
        "renamed.txt",
        "sent.eml/attached.md",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("draft.md", "Give the draft and then its sources"),
        ("--against room draft.md", "Give the draft and then its sources"),
        ("draft.md --pairs draft.md", "takes no DRAFT"),
        ("nowhere.md --against room", "does not exist"),
        ("draft.md --against room nowhere", "does not exist"),
        ("opinion.md --against room", "nothing to check. Left out: heading (1), opinion (1)"),
        ("scan.pdf --against room", "cannot be checked: page 1 is scanned"),
        ("broken.docx --against room", "cannot be checked: it is corrupt"),
        ("draft.md --against scan.pdf broken.docx", "no source can be read"),
        ("draft.md --against draft.md", "it is the draft itself"),
        ("draft.md --against .", "among the sources"),
        ("draft.md --against room --out scan.pdf", "cannot be used"),
        ("--pairs draft.md", "line 1 is not a JSON object"),
    ],
)
def test_bad_input_is_one_line_and_exit_status_2(draft, room, tmp_path, monkeypatch, arguments, message):
    draft(RIGHT), draft("# View\n\nWe like it.", "opinion.md"), draft(pdf(SCAN), "scan.pdf"), draft("x", "broken.docx")
    monkeypatch.chdir(tmp_path)
    done = tieout("check", *arguments.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [("It rose. " * (drafts.MAX_CLAIMS + 1), "2,000 claims"), ("word " * 70_000, "300,000 characters")],
    ids=["claims", "characters"],
)
def test_a_draft_past_the_limits_is_refused(draft, room, text, message):
    with pytest.raises(api.TieoutError, match=message):
        api.check(draft(text), room)


def test_a_model_that_cannot_be_loaded_is_bad_input(draft, room, monkeypatch):
    def fail(*_arguments, **_options):
        raise Failure("no_model", "Install the extra.")

    monkeypatch.setattr(review, "open_collection", fail)
    with pytest.raises(api.TieoutError, match=r"^Install the extra\.$") as raised:
        api.check(draft(RIGHT), room, neural=True)
    assert not isinstance(raised.value, api.RunStopped)


def test_pairs_keep_their_ids_and_order(draft):
    lines = [{"id": "a", "claim": WRONG, "evidence": ACCOUNTS}, {"id": 7, "claim": RIGHT, "evidence": ACCOUNTS, "x": 1}]
    done = tieout("check", "--pairs", draft("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), "p.jsonl"), "--json")
    assert [(claim["id"], claim["verdict"]) for claim in json.loads(done.stdout)["claims"]] == [
        ("a", "contradicted"),
        (7, "supported"),
    ]
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (None, "holds no pairs"),
        ({"id": 1, "claim": RIGHT}, "line 1 has no usable “evidence”"),
        ({"id": 1, "claim": " ", "evidence": ""}, "it is blank"),
        ({"id": 1, "claim": RIGHT, "evidence": "x" * (pairs.MAX_EVIDENCE_CHARACTERS + 1)}, "at most 100000"),
    ],
)
def test_a_faulty_pair_is_named_by_its_line(draft, line, message):
    done = tieout("check", "--pairs", draft(json.dumps(line) if line else "\n", "p.jsonl"))
    assert done.returncode == 2
    assert message in done.stderr


def test_a_check_does_not_load_underwriting(draft, room):
    script = "import sys, tieout; tieout.check(*sys.argv[1:]); import tieout.cli.present; print(*sys.modules)"
    assert "tieout.underwriting" not in subprocess.check_output(
        [sys.executable, "-c", script, draft(RIGHT), room], text=True
    )


def test_in_a_browser_each_claim_has_its_source_beside_it_and_markup_stays_text(draft, room):
    markup = "<img src=x onerror=alert()><script>alert()</script>"
    (room / "<b>.txt").write_text(f"The looms {markup} are antique.")
    result = api.check(draft(f"# {markup}\n\n{WRONG} The looms {markup} are antique."), room)
    with chromium() as browser:
        page = browser.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(result.html.as_uri())
        assert page.locator("img, script").count() == 0
        assert "<b>.txt" in page.locator("main").inner_text()
        claim, card = page.locator("#c1"), page.locator("#f1")
        assert claim.inner_text() == WRONG
        assert card.bounding_box()["x"] > claim.bounding_box()["x"] + claim.bounding_box()["width"]
        assert all(words in card.inner_text() for words in ("Contradicted", "2,940", "Figures match: no", "By figure"))
        assert set(page.eval_on_selector_all("a", "links => links.map(a => !!document.querySelector(a.hash))")) == {
            True
        }
    assert requests == [result.html.as_uri()]


def test_the_manual_lists_every_key():
    manual = (
        (EXAMPLES.parent / "docs" / "drafts.md").read_text("utf-8").partition("## JSON")[2].partition("## Limits")[0]
    )
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", manual, re.M))
    assert set(re.findall(r"`(\w+)`", first_cells)) == {*CheckedDraft.model_fields, *CheckedClaim.model_fields}
