"""The data files, and cues in which {name} stands for a group of words from `data/words.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BeforeValidator

from tieout.checking.language import cues


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files("tieout.underwriting").joinpath("data", f"{name}.toml").read_text("utf-8"))


class Cues(cues.Cues):
    def __init__(self, *written: str) -> None:
        super().__init__(*map(_expanded, written))


CueList = Annotated[Cues, BeforeValidator(lambda given: given if isinstance(given, Cues) else Cues(*given))]


def phrase(name: str) -> Cues:
    """Wording from `data/clauses.toml`."""
    return Cues(*data_file("clauses")["phrases"][name])


def _expanded(cue: str) -> str:
    words = data_file("words")
    while (expanded := re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{words[name[1]]})", cue)) != cue:
        cue = expanded
    return cue
