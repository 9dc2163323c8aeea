"""What the pages say. They are written in English, and `wording.toml` has the Chinese."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.requests import HTTPConnection

from tieout.evidence.report import Language
from tieout.server.workbench.browsers import LANGUAGE_COOKIE

_LONGEST, _DEEPEST = 3_000, 5  # Messages hold what users wrote, so matching them is bounded.


@cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The longest first, as it says the most."""

    def pattern(english: str) -> re.Pattern[str]:
        parts = re.split(r"\{(\w+)\}", english)
        return re.compile("".join(f"(?P<{p}>.+?)" if n % 2 else re.escape(p) for n, p in enumerate(parts)), re.S)

    longest_first = sorted(catalogue()["messages"].items(), key=lambda pair: -len(pair[0]))
    return [(pattern(english), chinese) for english, chinese in longest_first]


@dataclass(frozen=True)
class Wording:
    language: Language

    @classmethod
    def of(cls, connection: HTTPConnection) -> "Wording":
        wanted = connection.cookies.get(LANGUAGE_COOKIE) or connection.headers.get("accept-language", "")
        return cls("zh" if wanted.lower().startswith("zh") else "en")

    def __call__(self, template: str, /, **parts: object) -> str:
        """With no parts it may be any text, and is left as it is if it has no translation."""
        text: str = catalogue()["zh"].get(template, template) if self.language == "zh" else template
        return text.format(**parts) if parts else text

    def message(self, text: str) -> str:
        """One that the service has written in English, with names and figures in it."""
        return _in_chinese(text, _DEEPEST) if self.language == "zh" and len(text) <= _LONGEST else text

    def name(self, code: str) -> str:
        """Of a status, a kind or a choice."""
        names: list[str] | None = catalogue()["names"].get(code)
        return names[self.language == "zh"] if names else code.replace("_", " ").capitalize()


def _in_chinese(text: str, depth: int) -> str:
    names, codes = catalogue()["names"], re.split(r", | or ", text)
    if all(code in names for code in codes):
        return "、".join(names[code][1] for code in codes)
    if whole := catalogue()["zh"].get(text):
        return str(whole)
    for pattern, chinese in _patterns() if depth else ():
        if found := pattern.fullmatch(text):
            parts = found.groupdict().items()
            return chinese.format(**{k: _in_chinese(v, depth - 1) if k.startswith("_") else v for k, v in parts})
    return text
