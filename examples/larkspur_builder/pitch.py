"""Management's deck and financial model."""

from collections.abc import Sequence
from datetime import date
from io import BytesIO

from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from . import deal as d
from .writers import INK, pin_dates

MERCHANT_PRICE = 4.35
UTILIZATION = 0.72
PRICE_DECLINE = 0.18
AVERAGE_LOAD = 0.82
OPERATING_SHARE = 0.07
UPKEEP_SHARE = 0.018

WHOLE, DECIMAL, PERCENT = "#,##0", "0.00", "0.00%"

# A label, its values and their number format.
Row = tuple[str, Sequence[float | str], str]


def forecast(year: int) -> dict[str, float]:
    """The cash flow of one loan year, counted from 0."""
    months = min(12, max(0, d.CONTRACT_MONTHS - 12 * year))
    contracted = d.MONTHLY_FEE * months
    free_hours = (d.GPUS * 12 - d.CONTRACT_GPUS * months) * d.HOURS_PER_MONTH
    merchant = free_hours * UTILIZATION * MERCHANT_PRICE * (1 - PRICE_DECLINE) ** year
    revenue = contracted + merchant
    outflows = {
        "Colocation fee": d.SITE_KW * d.RENT_PER_KW * 12,
        "Electricity": d.FLEET_KW * AVERAGE_LOAD * d.PUE * d.HOURS_PER_MONTH * 12 * d.POWER_PRICE,
        "Staff, software and network": revenue * OPERATING_SHARE,
        "Insurance and repairs": d.CAPEX * UPKEEP_SHARE,
        "Prepayment credited to customer": d.PREPAYMENT * months / d.CONTRACT_MONTHS,
    }
    return {
        "Contracted revenue": contracted,
        "On-demand revenue": merchant,
        "Total revenue": revenue,
        **{label: -amount for label, amount in outflows.items()},
        "Cash available for debt service": revenue - sum(outflows.values()),
        "Debt service": d.PAYMENT * 12,
    }


def cover(year: dict[str, float], *, on_demand: bool = True) -> float:
    excluded = 0 if on_demand else year["On-demand revenue"] * (1 - OPERATING_SHARE)
    return (year["Cash available for debt service"] - excluded) / year["Debt service"]


def add_sheet(book: Workbook, name: str, header: Sequence[str], rows: Sequence[Row]) -> None:
    sheet = book.create_sheet(name)
    sheet.append([f"{d.BORROWER} financial model, October 15, 2026"])
    sheet["A1"].font = Font(bold=True, size=13)
    sheet.append([d.NOTICE])
    sheet.append([])
    sheet.append(list(header))
    for cell in sheet[4]:
        cell.font = Font(bold=True, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor=INK)
    for label, values, number_format in rows:
        sheet.append([label, *values])
        for cell in sheet[sheet.max_row][1:]:
            cell.number_format = number_format
    for column in "ABCDE":
        sheet.column_dimensions[column].width = 52 if column == "A" else 17


def model() -> bytes:
    assumptions: list[Row] = [
        ("GPU model", ["NVIDIA B200"], "General"),
        ("GPU count", [d.GPUS], WHOLE),
        ("Total capex (USD)", [d.CAPEX], WHOLE),
        ("GPU useful life (years)", [5], WHOLE),
        ("GPUs under contract", [d.CONTRACT_GPUS], WHOLE),
        ("Contract price (USD per GPU-hour)", [d.CONTRACT_PRICE], DECIMAL),
        ("Contract term (months)", [d.CONTRACT_MONTHS], WHOLE),
        ("On-demand price in 2027 (USD per GPU-hour)", [MERCHANT_PRICE], DECIMAL),
        ("On-demand price decline per year", [PRICE_DECLINE], PERCENT),
        ("On-demand utilization", [UTILIZATION], PERCENT),
        ("Average electrical load (share of peak)", [AVERAGE_LOAD], PERCENT),
        ("PUE", [d.PUE], DECIMAL),
        ("Electricity price (USD per kWh)", [d.POWER_PRICE], "0.000"),
        ("Colocation rate (USD per kW per month)", [d.RENT_PER_KW], WHOLE),
        ("Staff, software and network (share of revenue)", [OPERATING_SHARE], PERCENT),
        ("Insurance and repairs (share of capex per year)", [UPKEEP_SHARE], PERCENT),
        ("Interest rate", [d.RATE], PERCENT),
        ("Loan tenor (months)", [d.TENOR], WHOLE),
    ]
    sources = {"Senior term loan": d.LOAN, "Committed equity": d.EQUITY, "Customer prepayment": d.PREPAYMENT}
    uses = {
        "Hardware, installed": d.CAPEX,
        "Arrangement fee": d.FEE,
        "Debt service reserve": d.RESERVE,
        "Working capital": d.OPENING_CASH,
    }
    funding = {**sources, "Total sources": sum(sources.values()), **uses, "Total uses": sum(uses.values())}
    years = [forecast(year) for year in range(d.TENOR // 12)]
    cash_flow: list[Row] = [
        *((label, [round(year[label]) for year in years], WHOLE) for label in years[0]),
        ("DSCR", [round(cover(year), 2) for year in years], DECIMAL),
        ("DSCR on the signed contract alone", [round(cover(year, on_demand=False), 2) for year in years], DECIMAL),
    ]
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = "Financial Model", d.PARENT
    add_sheet(book, "Assumptions", ["Input", "Value"], assumptions)
    add_sheet(book, "Sources and uses", ["At closing", "USD"], [(k, [v], WHOLE) for k, v in funding.items()])
    add_sheet(book, "Forecast", ["Forecast (USD)", *(f"{2027 + n}E" for n in range(len(years)))], cash_flow)
    out = BytesIO()
    book.save(out)
    return pin_dates(out, date(2026, 10, 15))


def deck() -> bytes:
    first_year = forecast(0)
    slides = {
        f"{d.PARENT}: lender presentation, October 2026": [
            "We have run GPU clusters for AI developers since 2023.",
            "Revenue for 2025 was USD 21.2 million, more than double the year before.",
            "Our existing on-demand capacity billed 77% of its available hours over the last twelve months.",
            "Uptime was at least 99.8% in each of those months, and our SOC 2 Type II report is current.",
            f"We seek a USD {d.LOAN / 1e6:.1f} million senior term loan for our subsidiary {d.BORROWER}.",
            f"We have committed USD {d.EQUITY / 1e6:.1f} million of equity from our own cash.",
        ],
        f"The fleet: {d.GPUS:,} NVIDIA B200 GPUs, in service from January 2027": [
            f"Total capex is USD {d.CAPEX / 1e6:.1f} million, including network, storage and installation.",
            f"Our anchor customer, {d.CUSTOMER}, takes {d.CONTRACT_GPUS} GPUs, or "
            f"{d.CONTRACT_GPUS / d.GPUS:.1%} of the fleet. We will sell the rest on demand.",
            f"Backlog is USD {d.CONTRACT_VALUE / 1e6:.1f} million, all under one signed take-or-pay contract.",
            "We have 2.2 MW of contracted IT power at Yarrowdene, with liquid cooling and N+1 redundancy.",
            f"Forecast revenue for 2027, the fleet's first full year, is USD "
            f"{first_year['Total revenue'] / 1e6:.1f} million.",
            f"Year-one DSCR is {cover(first_year, on_demand=False):.2f}x on the signed contract alone.",
        ],
    }
    presentation = Presentation()
    properties = presentation.core_properties
    properties.title, properties.comments = "Lender Presentation", ""
    properties.author = properties.last_modified_by = d.PARENT
    for title, bullets in slides.items():
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = title
        heading = slide.shapes.title.text_frame.paragraphs[0]
        heading.alignment = PP_ALIGN.LEFT
        font = heading.runs[0].font
        font.size, font.bold, font.color.rgb = Pt(26), True, RGBColor.from_string(INK)
        body = slide.placeholders[1].text_frame
        body.text = "\n".join(bullets)
        for paragraph in body.paragraphs:
            paragraph.runs[0].font.size, paragraph.space_after = Pt(19), Pt(10)
        footer = slide.shapes.add_textbox(Inches(0.5), Inches(6.9), Inches(9), Inches(0.3)).text_frame
        footer.text, footer.word_wrap = d.NOTICE, True
        footer.paragraphs[0].runs[0].font.size = Pt(10)
    out = BytesIO()
    presentation.save(out)
    return pin_dates(out, date(2026, 10, 16))
