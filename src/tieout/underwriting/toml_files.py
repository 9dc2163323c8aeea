"""Reading a TOML file that a person has typed, with faults that say what to mend."""

import tomllib
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from tieout.errors import TieoutError

Parsed = TypeVar("Parsed")
MAX_CHARACTERS = 1_000_000


def read_toml(path: Path, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise TieoutError(f"{path} has over {MAX_CHARACTERS:,} characters. Check that it is the right file.")
        return parse(tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " ")))
    except OSError as error:
        raise TieoutError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise TieoutError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TieoutError(
            f"{path} is not valid TOML: {error}. Write each line as key = value, with text in straight double quotes."
        ) from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(f"number {key + 1}" if isinstance(key, int) else key for key in fault["loc"])
        said = "there is no such key" if fault["type"] == "extra_forbidden" else fault["msg"]
        said = said.removeprefix("Value error, ")
        raise TieoutError(f"{path}, {place}: {said}{'.' * (not said.endswith('?'))}") from error


def known(name: str, names: Iterable[str]) -> str:
    """`name` as it is spelt among `names`, whatever its letter case and spacing."""
    spellings = {_plain(each): each for each in names}
    if _plain(name) in spellings:
        return spellings[_plain(name)]
    near = get_close_matches(_plain(name), spellings, n=1)
    advice = f"Did you mean {spellings[near[0]]}?" if near else f"Use one of {', '.join(spellings.values())}"
    raise ValueError(f"{name!r} is not known. {advice}")


@lru_cache(1024)  # The settings are validated each time a tool opens the ledger.
def _plain(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
