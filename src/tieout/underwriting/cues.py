"""The data files, and cues in which {name} stands for a group of words from `data/words.toml`."""

import re
import tomllib
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from tieout.checking.language import cues

DATA = Path(__file__).with_name("data")


@cache
def data_file(name: str) -> dict[str, Any]:
    """A file, or a folder of them, with the Chinese cues that one of the same name and shape in `data/zh` adds."""

    def read(folder: Path) -> list[dict[str, Any]]:
        paths = (*folder.glob(f"{name}.toml"), *sorted(folder.glob(f"{name}/*.toml")))
        return [tomllib.loads(path.read_text("utf-8")) for path in paths]

    return reduce(_joined, [*read(DATA), *map(_marked, read(DATA / "zh"))])


def _marked(entry: Any) -> Any:
    if isinstance(entry, dict):
        return {key: _marked(value) for key, value in entry.items()}
    if isinstance(entry, list):
        return [cues.ChineseCue(item) if isinstance(item, str) else item for item in entry]
    return entry


def _joined(english: Any, chinese: Any) -> Any:
    if isinstance(english, dict):
        return english | {key: _joined(english[key], new) if key in english else new for key, new in chinese.items()}
    return f"{english}|{chinese}" if isinstance(english, str) else english + chinese


class Cues(cues.Cues):
    def __init__(self, *written: str) -> None:
        super().__init__(*map(_expanded, written))


CueList = Annotated[Cues, BeforeValidator(lambda given: given if isinstance(given, Cues) else Cues(*given))]


def phrase(name: str) -> Cues:
    """Wording from `data/clauses/`."""
    return Cues(*data_file("clauses")["phrases"][name])


def group(name: str) -> Cues:
    """A group of words from `data/words.toml`, in both languages."""
    return Cues(f"{{{name}}}", cues.ChineseCue(f"{{zh_{name}}}"))


def _expanded(cue: str) -> str:
    words = data_file("words")
    while (expanded := re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{words[name[1]]})", cue)) != cue:
        cue = type(cue)(expanded)
    return cue
