"""The agreements, the quote and the term sheet."""

from datetime import date
from io import BytesIO

from docx import Document
from docx.shared import Inches, Pt

from . import deal as d
from .writers import clauses, pdf, pin_dates, section, signatures, table, text

CUSTOMER_SIGNERS = ((d.BORROWER, "President"), (d.CUSTOMER, "Chief Financial Officer"))


def customer_agreement() -> bytes:
    preamble = text(
        f'This GPU Services Agreement is made on September 14, 2026 between {d.BORROWER} ("Provider"), a wholly '
        f'owned subsidiary of {d.PARENT}, and {d.CUSTOMER} ("Customer"). It is a binding order and needs no '
        "separate order form."
    )
    body = clauses(
        (
            "Reserved Capacity",
            f"Provider shall reserve {d.CONTRACT_GPUS} NVIDIA B200 GPUs for Customer's sole use, on an InfiniBand "
            f"network in Hall C of the Ohio campus of {d.LANDLORD}.",
        ),
        (
            "Term",
            f"The service starts on January 1, 2027 and runs for a committed term of {d.CONTRACT_MONTHS} months, "
            "ending on June 30, 2030. Any renewal needs a new agreement signed by both parties.",
        ),
        (
            "Fees",
            f"The price is USD {d.CONTRACT_PRICE:.2f} per GPU-hour, fixed for the term. Each month is billed as "
            f"{d.HOURS_PER_MONTH} hours, for a monthly fee of USD {d.MONTHLY_FEE:,}, due 30 days after invoice.",
            "The fees are take-or-pay: Customer owes the monthly fee however little of the capacity it uses.",
            f"The total contract value is USD {d.CONTRACT_VALUE:,}.",
        ),
        (
            "Prepayment",
            f"By December 15, 2026 Customer shall make a prepayment of {d.PREPAYMENT_SHARE:.0%} of the total contract "
            f"value, being USD {d.PREPAYMENT:,}. Provider shall credit it in equal parts against the monthly invoices.",
        ),
        (
            "Service Level",
            "Provider commits to monthly uptime of 99.5%. For a month below that level Customer receives a service "
            "credit in proportion to the hours lost, capped at 10% of that month's fee.",
        ),
        (
            "Security and Export Compliance",
            "Provider shall operate under a current SOC 2 Type II report. Customer acknowledges receipt of the "
            "unqualified report for the year ended June 30, 2026.",
            "Each party confirms that it is a United States company with United States owners and is on no "
            "sanctions list. The GPUs shall stay in the United States.",
        ),
        (
            "Representations",
            "The parties deal at arm's length and have no owner, director or officer in common.",
            "Customer has shown Provider audited statements in which Customer's own cash exceeds three years of fees.",
        ),
        (
            "Termination for Cause",
            "Either party may end this Agreement if the other commits a material breach and has not remedied it "
            "45 days after written notice. If the breach is Customer's, the fees for the rest of the term fall due.",
        ),
        (
            "Termination for Convenience",
            "Customer may terminate this Agreement for convenience at any time by giving Provider 60 days' written "
            "notice. No termination fee is payable, and Customer owes no fees for any period after the notice expires.",
        ),
        (
            "Assignment",
            "Provider may assign or pledge this Agreement and its receivables to its lenders without Customer's "
            "consent. Those lenders may step in and perform in Provider's place.",
        ),
        (
            "General",
            "New York law governs this Agreement. Only a writing signed by both parties can change it.",
            "Notices go to legal@larkspur.example for Provider and contracts@ombrelune.example for Customer.",
        ),
    )
    signed = signatures("September 14, 2026", *CUSTOMER_SIGNERS)
    return pdf("GPU Services Agreement", d.BORROWER, [*preamble, *body, *signed])


def amendment() -> bytes:
    preamble = text(
        f'This Amendment No. 1 is made on October 27, 2026 between {d.BORROWER} ("Provider") and {d.CUSTOMER} '
        '("Customer"). It amends their GPU Services Agreement dated September 14, 2026 (the "Agreement") and takes '
        "effect on signing."
    )
    body = clauses(
        (
            "Deletion of Section 9",
            "Section 9 (Termination for Convenience) of the Agreement is deleted in its entirety. Customer has no "
            "right to terminate the Agreement for convenience and confirms that it has given no notice under that "
            "section.",
        ),
        (
            "Consideration",
            "In return, Provider shall offer Customer any GPUs of a later fleet before it offers them to others.",
        ),
        (
            "No Other Change",
            "The capacity, price, term and all other provisions of the Agreement stay as signed. Where the two "
            "documents differ, this Amendment prevails.",
        ),
    )
    signed = signatures("October 27, 2026", *CUSTOMER_SIGNERS)
    return pdf("Amendment No. 1 to GPU Services Agreement", d.BORROWER, [*preamble, *body, *signed])


def colocation_agreement() -> bytes:
    preamble = text(
        f'This Colocation Agreement is made on September 3, 2026 between {d.LANDLORD} ("Landlord") and '
        f'{d.BORROWER} ("Tenant"), which are unrelated parties. It covers a private cage in Hall C of '
        "Landlord's Ohio campus."
    )
    body = clauses(
        (
            "Term",
            "The lease term is 66 months, from November 1, 2026 to April 30, 2032.",
            "The energization date for the whole cage is November 1, 2026.",
        ),
        (
            "Power",
            f"Landlord shall supply contracted power of {d.SITE_KW / 1000:.2f} MW of critical IT load, measured at "
            "the racks. Tenant shall not draw more, and Landlord holds no further capacity for Tenant.",
            "The supply is firm under Landlord's signed utility contract and is not subject to curtailment.",
        ),
        (
            "Cooling",
            "Hall C has direct-to-chip liquid cooling, installed and commissioned in May 2026. The hall supports "
            "up to 85 kW per rack.",
        ),
        (
            "Resilience",
            "UPS modules, generators, chillers and coolant pumps each have N+1 redundancy. Three carriers reach "
            "the building over two separate fiber routes.",
            "Landlord commits to 99.99% monthly availability of power and cooling.",
        ),
        (
            "Charges",
            f"From January 1, 2027 Tenant shall pay a colocation fee of USD {d.RENT_PER_KW} per kW per month on the "
            f"contracted IT load, being USD {d.SITE_KW * d.RENT_PER_KW:,} a month.",
            f"Electricity is billed separately at USD {d.POWER_PRICE} per kWh, fixed for the term, on metered IT "
            f"consumption multiplied by a PUE of {d.PUE}.",
        ),
        (
            "Tenant's Lenders",
            "Tenant may assign this Agreement to its lenders without Landlord's consent.",
            "Landlord waives every lien on Tenant's equipment and shall let those lenders enter to remove it.",
        ),
        (
            "Default and Governing Law",
            "A party may end this Agreement only for a material breach that continues 45 days after written notice "
            "to the other party and to Tenant's lenders. Ohio law governs.",
        ),
    )
    signed = signatures("September 3, 2026", (d.LANDLORD, "Managing Director"), (d.BORROWER, "President"))
    return pdf("Colocation Agreement", d.LANDLORD, [*preamble, *body, *signed])


def hardware_quote() -> bytes:
    rows = [
        ("Item", "Quantity", "Unit price (USD)", "Amount (USD)"),
        *((item, str(quantity), f"{price:,}", f"{quantity * price:,}") for item, quantity, price in d.HARDWARE),
        ("Total price", "", "", f"{d.CAPEX:,}"),
    ]
    story = [
        *text(
            f"From: {d.SUPPLIER} (sales@dovrith.example)",
            f"To: {d.BORROWER}",
            "Date: September 22, 2026",
            f"We quote for {d.SERVERS} new servers holding {d.GPUS:,} NVIDIA B200 GPUs in total, with the network, "
            "storage and racks to run them. No sales tax is due on this order.",
        ),
        table(rows, (226, 55, 90, 85), bold=[-1]),
        *section(
            "Power and cooling",
            f"Each server draws up to {d.SERVER_KW} kW. Network and storage draw a further {d.NETWORK_KW} kW, so the "
            f"fleet needs {d.FLEET_KW:,.1f} kW of IT power at full load.",
            f"With four servers to a rack, the planned rack density is {4 * d.SERVER_KW:.1f} kW per rack. The servers "
            "use direct-to-chip liquid cooling.",
        ),
        *section(
            "Delivery, warranty and payment",
            "The firm delivery date is November 20, 2026, to Hall C at Yarrowdene. Installation and burn-in "
            "finish by December 18, 2026. If we miss the delivery date, the buyer may order from another supplier "
            "at no charge.",
            "All items carry a warranty of 60 months from acceptance, covering parts and on-site labor.",
            "No deposit is required. The price is due on December 31, 2026, once the buyer has accepted the "
            "installation. We keep no security interest in the equipment.",
        ),
        *signatures("September 22, 2026", (d.SUPPLIER, "Head of Sales"), (d.BORROWER, "President")),
    ]
    return pdf("Hardware Quote DS-26-0417", d.SUPPLIER, story)


def term_sheet() -> bytes:
    terms = {
        "Borrower": f"{d.BORROWER}, a Delaware special purpose company that owns the fleet and its contracts",
        "Parent and operator": f"{d.PARENT}, which owns all of the Borrower and guarantees the loan",
        "Lender": d.LENDER,
        "Facility amount": f"USD {d.LOAN:,} senior secured term loan, drawn in full at closing",
        "Purpose": f"Purchase of {d.GPUS:,} NVIDIA B200 GPUs and related equipment at a total cost of USD {d.CAPEX:,}",
        "Closing date": "December 31, 2026, after acceptance of the hardware",
        "Tenor": f"{d.TENOR} months from closing",
        "Maturity date": "December 31, 2030",
        "Interest rate": f"{d.RATE:.2%} a year, fixed, paid monthly",
        "Repayment": f"Level monthly payments of USD {d.PAYMENT:,.0f} repay the loan in full. There is no balloon.",
        "Arrangement fee": f"{d.FEE_SHARE:.1%} of the loan (USD {d.FEE:,}), paid at closing",
        "Debt service reserve": f"USD {d.RESERVE:,}, funded at closing",
        "Committed equity": f"USD {d.EQUITY:,} in cash from the parent, paid in before the loan is drawn",
        "Security": "First-priority lien on the Borrower's equipment, contracts and bank accounts, and a pledge of "
        "the parent's interest in the Borrower",
        "Covenants": "Debt service coverage ratio of at least 1.15x for each loan year. The Borrower takes on no "
        "other debt and keeps the equipment insured for its replacement cost.",
        "Conditions to funding": "Credit approval, signed loan documents, receipt of the customer's prepayment and "
        "an updated lien search",
        "Governing law": "New York",
    }
    document = Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = "Term Sheet", d.LENDER, ""
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].font.size = Pt(10)
    document.add_heading("Term Sheet: Senior Secured Term Loan", 1)
    document.add_paragraph("October 12, 2026")
    document.add_paragraph(f"{d.LENDER} proposes these terms. They bind neither party until loan documents are signed.")
    grid = document.add_table(0, 2, "Table Grid")
    grid.autofit = False
    grid.columns[0].width, grid.columns[1].width = Inches(1.6), Inches(4.4)
    for label, value in terms.items():
        left, right = grid.add_row().cells
        left.paragraphs[0].add_run(label).bold = True
        right.text = value
    document.add_paragraph(d.NOTICE).paragraph_format.space_before = Pt(12)
    out = BytesIO()
    document.save(out)
    return pin_dates(out, date(2026, 10, 12))
