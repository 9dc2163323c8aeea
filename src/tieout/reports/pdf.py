"""A report as a PDF, set by Typst. The template is given its text as data, so none of that is ever markup."""

import json
from dataclasses import asdict
from functools import cache
from importlib.resources import files

import typst

from tieout.errors import TieoutError
from tieout.evidence.chinese import has_chinese
from tieout.evidence.report import Chart, Report
from tieout.policy.resources import Standing
from tieout.reports.charts import drawn
from tieout.reports.typesetting import COLOURS, LINE_COLOURS, typeset

_CHINESE_FONTS = (
    "Noto Serif CJK SC", "Noto Serif SC", "Source Han Serif SC", "Songti SC", "SimSun", "Noto Sans CJK SC",
    "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
)  # fmt: skip
INSTALL_A_FONT = (
    "Install the font Noto Serif CJK SC (apt install fonts-noto-cjk, dnf install google-noto-serif-cjk-fonts, "
    "or brew install --cask font-noto-serif-cjk-sc)"
)


def as_pdf(report: Report, standing: Standing) -> bytes:
    must_have_fonts_for(report)
    text = typeset(report, standing)
    blocks = [block.model_dump() | (asdict(drawn(block)) if isinstance(block, Chart) else {}) for block in text.blocks]
    extras = {"blocks": blocks, "colours": COLOURS, "line_colours": LINE_COLOURS, "chinese_font": chinese_font()}
    template = files(__package__).joinpath("templates", "report.typ").read_bytes()
    return typst.compile(template, font_paths=_fonts(), sys_inputs={"report": json.dumps(text.model_dump() | extras)})


def must_have_fonts_for(report: Report) -> None:
    if not chinese_font() and has_chinese(report.model_dump_json()):
        _fonts.cache_clear()  # So that a server finds the font once it is there.
        raise TieoutError(f"The report has Chinese in it, and no font here does. {INSTALL_A_FONT}, or export as docx.")


def chinese_font() -> str | None:
    families = set(_fonts().families())
    return next((name for name in _CHINESE_FONTS if name in families), None)


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()
