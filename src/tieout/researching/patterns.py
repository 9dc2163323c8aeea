"""The wording that the rules look for, from `patterns.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def listed(key: str) -> Any:
    """`key` is "table.name", or the name of a whole table."""
    table, _, name = key.partition(".")
    return _data()[table][name] if name else _data()[table]


@cache
def pattern(key: str) -> re.Pattern[str]:
    return compiled(listed(key))


@cache
def compiled(written: str) -> re.Pattern[str]:
    while (expanded := re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{listed('words')[name[1]]})", written)) != written:
        written = expanded
    return re.compile(written.replace("\n", ""), re.I)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("patterns.toml").read_text("utf-8"))
