import re
from pathlib import Path

from tieout.underwriting.packet import Packet

ROOT = Path(__file__).parent.parent
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def test_the_python_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", REFERENCE, re.S)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", example)


def test_the_reference_lists_every_key_of_the_packet():
    first_cells = re.findall(r"^\| (.*?) \|", REFERENCE.partition("## The packet")[2], re.M)
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == set(Packet.model_fields)
