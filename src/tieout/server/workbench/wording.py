"""What the pages say. They are written in English, and `wording.toml` has the Chinese."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.requests import HTTPConnection

from tieout.evidence.report import Language
from tieout.server.workbench.browsers import LANGUAGE_COOKIE


@cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Wording:
    language: Language

    @classmethod
    def of(cls, connection: HTTPConnection) -> "Wording":
        wanted = connection.cookies.get(LANGUAGE_COOKIE) or connection.headers.get("accept-language", "")
        return cls("zh" if wanted.lower().startswith("zh") else "en")

    def __call__(self, template: str, /, **parts: object) -> str:
        """With no parts it may be any text, such as an error's, and is left as it is if it has no translation."""
        text: str = catalogue()["zh"].get(template, template) if self.language == "zh" else template
        return text.format(**parts) if parts else text

    def name(self, code: str) -> str:
        """Of a status, a kind or a choice."""
        names: list[str] | None = catalogue()["names"].get(code)
        return names[self.language == "zh"] if names else code.replace("_", " ").capitalize()
