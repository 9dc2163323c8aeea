"""The cue notation, and the data files written in it."""

import pytest

from tieout.checking.language.cues import FIGURE
from tieout.underwriting.cues import Cues, data_file


@pytest.mark.parametrize(
    ("cue", "matches", "differs"),
    [
        ("take or pay", "a take-or-pay order", "undertake or payment"),
        ("terminat*", "on termination", "indeterminate"),
        ("may ~ cancel", "may, on notice, cancel", "may pay; cancel"),
        ("# per {gpu}", f"{FIGURE} per accelerator", f"{FIGURE} per rack"),
        ("end & any reason", "for any reason it may end", "it may end"),
    ],
)
def test_the_notation(cue, matches, differs):
    assert Cues(cue).search(matches)
    assert not Cues(cue).search(differs)


def cue_lists(entry):
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from cue_lists(value)
        elif isinstance(value, list) and key != "range":
            yield value


@pytest.mark.parametrize("name", ["fields", "clauses", "documents"])
def test_every_cue_compiles_and_none_matches_everything(name):
    cues = [cue for cues in cue_lists(data_file(name)) for cue in cues]
    assert len(cues) > 100
    assert [cue for cue in cues if not cue.startswith("^(?!") and Cues(cue).search("zzz")] == []
