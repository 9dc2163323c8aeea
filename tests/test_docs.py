import re
import shlex
from pathlib import Path

import pytest
import typer
from test_cli import printed, tieout

from tieout.cli import app
from tieout.underwriting.packet import Packet

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
REFERENCE = PAGES[ROOT / "docs" / "reference.md"]
PLACEHOLDERS = {"ROOM": "examples/larkspur", "FILINGS": "examples/larkspur", "filings/": "examples/larkspur/records"}
# These wait for requests, or need a model, a second person, a paused run or a file of the reader's own.
ONLY_PARSED = re.compile(
    r"^tieout (serve|mcp|worker|resume|edit|approve|release|delete|eval$)|PROVIDER|NAME|memo\.docx|questions\.jsonl"
)


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def commands_in(text):
    lines = (line for block in blocks(text, "sh") for line in block.splitlines() if line.startswith("tieout "))
    return [re.sub(r" +(#.*|&.*)$| \[[^\]]*\]", "", line).strip() for line in lines]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_python_example_prints_what_it_says(desk, capsys):
    [example] = blocks(REFERENCE, "python")
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", example)


def test_every_command_in_the_manual_parses():
    commands = [line for text in PAGES.values() for line in commands_in(text)]
    assert len(commands) > 40
    for line in commands:
        command, words = typer.main.get_command(app), shlex.split(line.partition(" >")[0])[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(line, words)


def test_the_manuals_commands_run_on_the_example_room(desk):
    firm, deal = blocks(PAGES[ROOT / "docs" / "analyst.md"], "toml")
    (desk / "firm.toml").write_text(firm)
    (desk / "deal.toml").write_text(deal)
    (desk / "cases.jsonl").write_text(*blocks(PAGES[ROOT / "docs" / "evaluation.md"], "json"))
    run_id = printed("underwrite", "examples/larkspur")["run_id"]
    printed("export", run_id, "--out", "memo.zip", "--yes")
    printed("feedback", run_id, "--rating", "bad")
    question = printed("research", "What was revenue in 2025?", "examples/larkspur")["run_id"]
    lines = dict.fromkeys(line for text in PAGES.values() for line in commands_in(text))
    for line in sorted((one for one in lines if not ONLY_PARSED.search(one)), key=lambda one: " admin " not in one):
        known = PLACEHOLDERS | {"RUN": question if "--run" in line else run_id}
        words = shlex.split(line.partition(" >")[0].replace("ROOM/model.xlsx", "ROOM"))[1:]
        done = tieout(*(known.get(word, word) for word in words))
        # A check finds the note's mistakes, and an action waits for its confirmation.
        assert done.returncode in {"check": (1,), "export": (3,), "submit": (3,)}.get(words[0], (0,)), (
            line,
            done.stderr,
        )


def test_every_link_in_the_manual_leads_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", text)):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.M)
            slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in slugs, (page.name, target, anchor)


def test_the_reference_lists_every_command():
    listed = " ".join(re.findall(r"^\| (`tieout .*?) \| [A-Z\[]", REFERENCE, re.M))
    assert [
        name for name in typer.main.get_command(app).commands if not re.search(rf"`(tieout )?{name}\b", listed)
    ] == []


def test_the_reference_lists_every_key_of_the_packet():
    first_cells = re.findall(r"^\| (.*?) \|", REFERENCE.partition("## The packet")[2], re.M)
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == set(Packet.model_fields)
