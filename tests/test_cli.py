import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from rooms import build

EXAMPLE = Path(__file__).parent.parent / "examples" / "larkspur"
COMMAND = Path(sys.executable).with_name("tieout")


def tieout(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


def printed(*arguments):
    done = tieout(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_example_room_end_to_end(tmp_path):
    packet = printed("underwrite", EXAMPLE, "--out", tmp_path / "memos")
    assert packet["decision"]["ruling"] == "APPROVE_WITH_CONDITIONS"
    assert {concern["topic"] for e in packet["evaluations"] for concern in e["concerns"]} == {
        "power_shortfall",
        "revenue_overstated",
        "tenor_mismatch",
        "weak_debt_cover",
        "customer_concentration",
    }
    assert [conflict["field"] for conflict in packet["conflicts"]] == ["contracted_power_mw", "revenue"]
    assert packet["debate"][0]["outcome"] == "withdrawn"
    assert Path(packet["memo"]["html"]).parent == tmp_path / "memos"

    blocks = {source["file"]: source["blocks"] for source in printed("read", EXAMPLE)["sources"]}
    for quote in packet["evidence"]:
        block = blocks[quote["file"]][quote["block"]]
        assert quote["quote"] in block["text"]
        assert all(quote.get(place) == block.get(place) for place in ("page", "slide", "sheet"))

    assert [run["run_id"] for run in printed("runs")["runs"]] == [packet["run_id"]]
    trace = printed("trace", packet["run_id"][:6], "--payloads")
    assert {stop["reason"] for stop in trace["stops"].values()} == {"done"}
    contracts = {tool["name"]: tool for tool in printed("tools")["tools"]}
    calls = [step for step in trace["steps"] if step["action"] == "TOOL_CALL"]
    assert {step["name"] for step in calls} <= set(contracts)
    for step in {step["name"]: step for step in calls}.values():
        jsonschema.validate(step["input"], contracts[step["name"]]["parameters"])
        jsonschema.validate(step["output"], contracts[step["name"]]["returns"])
    assert "CHALLENGE to legal_analyst" in tieout("trace", packet["run_id"]).stdout


def test_progress_goes_to_standard_error_and_the_summary_names_the_memo(tmp_path, home):
    done = tieout("underwrite", build(tmp_path))
    assert "Committee finished" in done.stderr
    assert done.stdout.split()[0] == "APPROVE."
    assert str(next((home / "memos").glob("*.html"))) in done.stdout


def test_read_shows_figures_and_no_control_characters(tmp_path):
    (tmp_path / "a.txt").write_text("The fee is [bold]£4.2m.\x9b2J", "utf-8")
    shown = tieout("read", tmp_path / "a.txt", "--figures").stdout
    assert "The fee is [bold]£4.2m. 2J" in shown
    assert "£4.2m = 4200000 GBP" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["underwrite", "{0}/nowhere"], "does not exist"),
        (["underwrite", "{0}/empty"], "holds no files"),
        (["underwrite", "{0}/room", "--out", "{0}/room/memos"], "its own output"),
        (["underwrite", "{0}/room", "--out", "{0}/file"], "cannot be used for the memo"),
        (["read", "{0}/nowhere"], "does not exist"),
        (["trace", "ffff"], "There is no run"),
    ],
)
def test_bad_input_is_one_line_and_exit_status_2(tmp_path, arguments, message):
    build(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    done = tieout(*(argument.format(tmp_path) for argument in arguments))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


def test_help_loads_none_of_the_heavy_libraries():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, tieout.cli; print(*sys.modules)"], text=True)
    assert not {"pydantic", "sqlalchemy", "pypdfium2", "openpyxl"} & set(loaded.split())
