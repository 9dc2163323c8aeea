"""Word's own charts, which need no font here and can be restyled. They are written as PowerPoint's are."""

from itertools import chain
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart import chart as pptx_chart
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml as parse_chart
from pptx.util import Pt

from tieout.evidence.report import Chart
from tieout.reports.typesetting import COLOURS, LINE_COLOURS

_DASHES = (MSO_LINE.SOLID, MSO_LINE.DASH, MSO_LINE.SQUARE_DOT, MSO_LINE.DASH_DOT)
_HEIGHT = 0.36  # Of its width.
_FRAME = (
    '<w:drawing {namespaces}><wp:inline><wp:extent cx="{width}" cy="{height}"/><wp:docPr id="{id}" name="Chart"/>'
    '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
    '<c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline></w:drawing>'
)


def add_chart(document: Any, chart: Chart, width: int) -> None:
    package = document.part.package
    name = package.next_partname("/word/charts/chart%d.xml")
    part = XmlPart(name, CONTENT_TYPE.DML_CHART, _drawn(chart), package)
    frame = _FRAME.format(
        namespaces=nsdecls("w", "wp", "a", "c", "r"), width=width, height=int(width * _HEIGHT),
        id=document.part.next_id, relation=document.part.relate_to(part, RELATIONSHIP_TYPE.CHART),
    )  # fmt: skip
    document.add_paragraph().add_run()._r.append(parse_xml(frame))


def _drawn(chart: Chart) -> Any:
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = map(str, chart.x)
    level = {chart.threshold[0]: (chart.threshold[1],) * len(chart.x)} if chart.threshold else {}
    for name, values in (chart.series | level).items():
        data.add_series(name, values)
    space = parse_chart(data.xml_bytes(XL_CHART_TYPE.LINE))
    drawn: Any = pptx_chart.Chart(space, None)  # type: ignore[no-untyped-call]
    drawn.font.size, drawn.font.color.rgb, drawn.has_title = Pt(8), _colour("soft"), False
    drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.RIGHT, False
    across, up = drawn.category_axis, drawn.value_axis
    across.tick_label_position = XL_TICK_LABEL_POSITION.LOW  # Below any negative value.
    across.axis_title.text_frame.text = chart.x_label
    font = across.axis_title.text_frame.paragraphs[0].runs[0].font
    font.size, font.bold = Pt(8), False
    if max(filter(None, chain(*chart.series.values())), default=0) >= 1000:
        up.tick_labels.number_format, up.tick_labels.number_format_is_linked = "#,##0", False
    across.major_tick_mark = up.major_tick_mark = XL_TICK_MARK.NONE
    for line in (across.format.line, up.format.line, up.major_gridlines.format.line):
        line.color.rgb = _colour("rule")
    for number, series in enumerate(drawn.series):
        line, is_level = series.format.line, series.name in level
        line.color.rgb = _colour("red" if is_level else LINE_COLOURS[number % len(LINE_COLOURS)])
        line.width, line.dash_style = Pt(0.75 if is_level else 1.5), _DASHES[0 if is_level else number % len(_DASHES)]
    return space


def _colour(name: str) -> Any:
    return RGBColor.from_string(COLOURS[name])  # type: ignore[no-untyped-call]
