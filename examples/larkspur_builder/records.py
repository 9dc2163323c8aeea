"""The accounts, the lien search, the insurance certificate and the e-mail."""

import csv
from collections.abc import Sequence
from datetime import date
from email.message import EmailMessage
from email.policy import SMTP
from io import StringIO

from reportlab.platypus import Flowable, PageBreak

from . import deal as d
from .contracts import amendment
from .writers import pdf, scan, section, table, text

AUDITOR = "Urswald Assurance LLP"

# A label, then 2025 and 2024 in thousands.
Line = tuple[str, int, int]

OPERATIONS: list[Line] = [
    ("Revenue", 18_420, 9_870),
    ("Cost of revenue, excluding depreciation", 6_310, 3_720),
    ("Selling, general and administrative", 3_960, 2_610),
    ("EBITDA", 8_150, 3_540),
    ("Depreciation", 4_720, 3_180),
    ("Interest expense", 1_040, 890),
    ("Income tax", 500, 0),
    ("Net income (loss)", 1_890, -530),
]
BALANCE_SHEET: list[Line] = [
    ("Cash and cash equivalents", 22_640, 6_180),
    ("Accounts receivable", 2_150, 1_240),
    ("Property and equipment, net", 18_780, 19_900),
    ("Total assets", 43_570, 27_320),
    ("Accounts payable and accruals", 1_970, 1_410),
    ("Current portion of debt", 2_000, 2_900),
    ("Long-term debt", 8_000, 8_300),
    ("Stockholders' equity", 31_600, 14_710),
    ("Total liabilities and equity", 43_570, 27_320),
]
CASH_FLOWS: list[Line] = [
    ("Net cash from operating activities", 6_260, 2_810),
    ("Net cash used in investing activities", -3_600, -12_400),
    ("Net cash from financing activities", 13_800, 11_650),
    ("Net increase in cash", 16_460, 2_060),
]


def statement(title: str, period: str, lines: Sequence[Line], bold: Sequence[int]) -> list[Flowable]:
    rows = [(label, *(f"({-n:,})" if n < 0 else f"{n:,}" for n in amounts)) for label, *amounts in lines]
    return [
        *section(title, "(in thousands of US dollars)"),
        table([(period, "2025", "2024"), *rows], (296, 80, 80), bold),
    ]


def accounts() -> bytes:
    story = [
        *text(f"{d.PARENT}, for the years ended December 31, 2025 and 2024"),
        *section(
            "Independent auditor's report",
            f"We audited the consolidated balance sheets of {d.PARENT} at December 31, 2025 and 2024, and its "
            "statements of operations and cash flows for both years. In our opinion they present its position and "
            "results fairly, in all material respects, under US generally accepted accounting principles. Our "
            "opinion is unqualified, and we identified no material weakness in internal control.",
            f"/s/ {AUDITOR}, September 9, 2026",
        ),
        *statement("Consolidated statements of operations", "Year ended December 31", OPERATIONS, [4, -1]),
        *statement("Consolidated balance sheets", "As of December 31", BALANCE_SHEET, [4, -1]),
        PageBreak(),
        *statement("Consolidated statements of cash flows", "Year ended December 31", CASH_FLOWS, [-1]),
        *section(
            "Note 1. Revenue",
            "The company rents out GPU capacity in the United States and records revenue as it provides the "
            "service. Neither year includes barter or one-time revenue.",
        ),
        *section(
            "Note 2. Equipment and cash",
            "GPU servers are depreciated in a straight line over a useful life of 5 years. No cash is restricted.",
        ),
        *section(
            "Note 3. Debt and equity",
            "Total debt at December 31, 2025 was USD 10,000 thousand, all of it unsecured notes. The company repaid "
            "its equipment loan from Teaselby Equipment Finance LLC in November 2025, and that lender's lien was "
            "terminated. The company met all of its covenants in both years.",
            "During 2025 the company issued common stock for USD 15,000 thousand in cash.",
        ),
        *section(
            "Note 4. Legal matters and related parties",
            "No litigation is pending or threatened against the company. Apart from pay and the stock issue, there "
            "were no transactions with related parties.",
        ),
        *section(
            "Note 5. Subsequent events",
            f"In August 2026 the company formed {d.BORROWER}, a wholly owned subsidiary, to buy and hold a new fleet.",
        ),
    ]
    return pdf("Audited Consolidated Financial Statements", AUDITOR, story)


def lien_search() -> bytes:
    old_lien = ("Teaselby Equipment Finance LLC", "Servers bought in 2023 and 2024", "Terminated")
    blank = ("", "", "", "", "None found")
    results = [
        (d.PARENT, "UCC-1 financing statement", "DEMO-23-4471", "2023-08-17", *old_lien, "Terminated on 2025-11-24"),
        (d.PARENT, "UCC-3 termination", "DEMO-25-9038", "2025-11-24", *old_lien, "Releases DEMO-23-4471 in full"),
        (d.PARENT, "Tax and judgment liens", *blank, "No tax or judgment liens on file"),
        (d.PARENT, "State and federal courts", *blank, "No litigation found"),
        (d.BORROWER, "UCC filings", *blank, "No liens on file"),
        (d.BORROWER, "Tax and judgment liens", *blank, "No tax or judgment liens on file"),
        (d.BORROWER, "State and federal courts", *blank, "No litigation found"),
    ]
    header = ("Debtor", "Record", "File number", "Filed", "Secured party", "Collateral", "Status", "Note")
    out = StringIO()
    writer = csv.writer(out)
    writer.writerow(("Search date", "Jurisdiction", *header))
    writer.writerows(("2026-10-19", "Delaware and Ohio", *result) for result in results)
    writer.writerow([""] * (len(header) + 1) + [d.NOTICE])
    return out.getvalue().encode()


def insurance_certificate() -> bytes:
    rows = [
        ("Date issued", "October 21, 2026"),
        ("Insurer", "Inglecombe Insurance Company"),
        ("Named insured", d.BORROWER),
        ("Policy number", "DEMO-PR-60318"),
        ("Policy period", "November 20, 2026 to November 20, 2027"),
        ("Location", f"Hall C, {d.LANDLORD}, Ohio"),
        ("Equipment, all risks", f"USD {d.CAPEX:,}, at replacement cost"),
        ("Business interruption", "Up to 12 months of lost income"),
        ("Deductible", "USD 150,000 for each loss"),
        ("Lender's loss payee", d.LENDER),
        ("Cancellation", "The loss payee receives 30 days' written notice"),
        ("Signed", "/s/ Authorized Representative"),
    ]
    return scan("CERTIFICATE OF INSURANCE", rows, date(2026, 10, 21))


def follow_up() -> bytes:
    message = EmailMessage(policy=SMTP)
    message["From"] = "Larkspur Chief Financial Officer <cfo@larkspur.example>"
    message["To"] = "Pellingshaw Credit Team <credit@pellingshaw.example>"
    message["Date"] = "Wed, 28 Oct 2026 09:42:00 -0400"
    message["Subject"] = "Larkspur Fleet I: follow-up to last week's call"
    message["Message-ID"] = "<20261028.follow-up@larkspur.example>"
    message.set_content(
        "Hello,\n\n"
        "Ombrelune signed the attached amendment yesterday. Please read it\n"
        "with the September agreement, which is already in the data room.\n\n"
        "We have also uploaded the lien search and a scan of the insurance\n"
        "certificate. Dovrith confirms that delivery is on schedule.\n\n"
        "Could your committee take the loan in the second week of November?\n\n"
        f"Regards,\nChief Financial Officer\n{d.PARENT}\n\n{d.NOTICE}\n"
    )
    message.add_attachment(amendment(), maintype="application", subtype="pdf", filename="amendment-1-signed.pdf")
    message.set_boundary("larkspur-follow-up")
    return message.as_bytes()
