"""The page and the named styles, so that a firm can restyle the memo as it would any other."""

from typing import Any

from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from tieout.reports.typesetting import COLOURS, Typeset
from tieout.reports.word.markup import element

TEXT_WIDTH = Mm(172)
_LATIN, _CHINESE = "Cambria", "SimSun"
_NOTE_INDENT = Mm(34)
# Size, colour, and the space before and after, in points.
_PARAGRAPHS = {
    "Normal": (10, "ink", 0, 5),
    "Title": (20, "navy", 0, 3),
    "Subtitle": (9.5, "soft", 0, 8),
    "Heading 1": (11.5, "navy", 12, 5),
    "Heading 2": (10, "ink", 8, 3),
    "List Bullet": (10, "ink", 0, 3),
    "List Number": (10, "ink", 0, 3),
    "Ruling": (10, "ink", 4, 8),
    "Note": (9, "ink", 0, 3),
    "Table Head": (8, "navy", 2, 2),
    "Table Text": (9, "ink", 1.5, 1.5),
    "Working": (8, "ink", 0.5, 0.5),
    "Gap": (4, "ink", 0, 0),
    "footnote text": (7.5, "soft", 0, 0),
    "Footer": (8, "soft", 0, 0),
}
_BOLD = ("Title", "Heading 1", "Heading 2", "Table Head")


def colour(name: str) -> RGBColor:
    return RGBColor.from_string(COLOURS[name])


def set_styles(document: Any, text: Typeset) -> None:
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(19)
    page.footer_distance = Mm(9)
    edges = {
        "Heading 1": [element("pBdr", _border("bottom", "navy", 4, 1))],
        "Ruling": [
            element("pBdr", _border("left", text.tone, 24, 8)),
            element("shd", val="clear", color="auto", fill=COLOURS["wash"]),
        ],
    }
    for name, (size, tone, before, after) in _PARAGRAPHS.items():
        style = _plain(styles, name)
        style.element.get_or_add_pPr()[:0] = edges.get(name, ())
        style.font.size, style.font.color.rgb, style.font.bold = Pt(size), colour(tone), name in _BOLD
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
        spacing.keep_with_next = name in _BOLD
    normal = styles["Normal"]
    normal.font.name = _LATIN
    normal.element.rPr.rFonts.set(qn("w:eastAsia"), _CHINESE)
    normal.element.rPr.append(element("lang", val="en-GB", eastAsia="zh-CN"))
    note = styles["Note"].paragraph_format
    note.left_indent, note.first_line_indent = _NOTE_INDENT, Mm(4) - _NOTE_INDENT
    styles["Ruling"].paragraph_format.left_indent = Mm(4)
    styles["Footer"].paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    mark, formula = (styles.add_style(name, WD_STYLE_TYPE.CHARACTER) for name in ("footnote reference", "Formula"))
    mark.font.superscript, mark.font.color.rgb = True, colour("navy")
    formula.font.name, formula.font.size = "Consolas", Pt(7)
    table = styles.add_style("Memo Table", WD_STYLE_TYPE.TABLE)
    table.base_style = styles["Normal Table"]
    rules = (_border(side, "rule", 4, 0) for side in ("bottom", "insideH"))
    table.element.append(element("tblPr", element("tblBorders", *rules)))


def restarted(document: Any) -> int:
    """The id of a numbering that begins at 1."""
    numbering = document.part.numbering_part.element
    usual = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
    fresh = numbering.add_num(usual.abstractNumId.val)
    fresh.add_lvlOverride(0).add_startOverride(1)
    return int(fresh.numId)


def _plain(styles: Any, name: str) -> Any:
    """Without the fonts, rules and tabs that python-docx's template gives it."""
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    unwanted = "w:rPr | w:pPr/*[not(self::w:numPr or self::w:outlineLvl)]"
    for found in style.element.xpath(unwanted + " | w:pPr/w:numPr" * (name == "Subtitle")):
        found.getparent().remove(found)
    return style


def _border(side: str, tone: str, eighths: int, gap: int) -> Any:
    return element(side, val="single", sz=eighths, space=gap, color=COLOURS[tone])
