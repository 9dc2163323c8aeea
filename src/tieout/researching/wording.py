"""What the research workflow says, in the language of the question."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

from tieout.evidence import units
from tieout.evidence.report import Language

_SCALES = {1e4: "万", 1e6: " million", 1e8: "亿", 1e9: " billion", 1e12: " trillion"}
_CHINESE_SCALES = {1: "", 1e4: "万", 1e6: "百万", 1e8: "亿"}
_SIGNS = {"USD": "$", units.DOLLAR: "$", "EUR": "€", "GBP": "£"}
_MOST_DECIMALS = 6


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Wording:
    language: Language

    def __call__(self, key: str, /, **values: object) -> str:
        return _phrases()[key][self.language == "zh"].format(**values)

    def listed(self, items: Iterable[str]) -> str:
        *rest, last = [*dict.fromkeys(items)] or [""]
        return self("and").join([self("comma").join(rest), last]) if rest else last

    def joined(self, sentences: Iterable[str]) -> str:
        return self("space").join(filter(None, sentences))

    def day(self, day: date) -> str:
        return self("day", day=day.day, month=day.month, name=f"{day:%B}", year=day.year)

    def month(self, day: date) -> str:
        return self("month", month=day.month, name=f"{day:%B}", year=day.year)

    def amount(self, value: float, unit: str | None, scale: float = 1, precision: float | None = None) -> str:
        """At the source's own scale and precision. A figure that was worked out has none, and gets two decimals."""
        if scale == 1e3:  # No one says "1,200,000 thousand".
            scale = 1e4 if unit == "CNY" and self.language == "zh" else 1e6 if abs(value) >= 1e6 else 1
            precision = next(
                (scale / 10**n for n in range(_MOST_DECIMALS) if not round(value * 10**n, 4) % scale), precision
            )
        scale = scale if scale in _SCALES else 1
        step = precision / scale if precision else 0.01
        decimals = next((n for n in range(_MOST_DECIMALS) if step >= 0.999 * 10**-n), _MOST_DECIMALS)
        digits, sign = f"{abs(value) / scale:,.{decimals}f}", "-" * (value < 0)
        if unit == "CNY" and (self.language == "zh" or scale in (1e4, 1e8)) and scale in _CHINESE_SCALES:
            return f"{sign}{digits}{_CHINESE_SCALES[scale]}元"
        digits += _SCALES.get(scale, "")
        if unit in _SIGNS or unit in units.ISO_CODES:
            return f"{sign}{_SIGNS[unit]}{digits}" if unit in _SIGNS else f"{unit} {sign}{digits}"
        suffix = unit if unit in ("%", "x") else self("points") if unit == "points" else f" {unit}" if unit else ""
        return f"{sign}{digits}{suffix}"
