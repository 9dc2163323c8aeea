"""A fictional room that is approved without conditions. Tests change one thing in it and watch the result."""

import tieout
from tieout.service import history
from tieout.service.workspace import open_workspace

CLEAN = {
    "term-sheet.md": """\
# Term sheet

Dated 1 September 2026

| Term | Detail |
|---|---|
| Borrower | Heron Fleet LLC |
| Guarantor | Heron Compute, Inc. |
| Facility amount | $40,000,000 |
| Purpose | To buy 1,024 NVIDIA B200 GPUs. |
| Interest rate | 9.5% fixed |
| Tenor | 42 months |
| Repayment | Level payments, with no balloon. |
| Equity commitment | $18,000,000 |
| Covenant | DSCR of at least 1.20x |
""",
    "customer-agreement.md": """\
# GPU Services Agreement

This agreement is made on 3 August 2026 between Heron Fleet LLC ("Provider") and Quillon Labs, Inc. ("Customer").

1.1 Customer reserves 1,024 B200 GPUs at $3.40 per GPU-hour, for a total contract value of $121,995,264.

1.2 The committed term is forty-eight (48) months. The service start date is 1 January 2027.

1.3 Customer shall prepay 5% of the contract value. Provider commits to uptime of 99.5%.

4.1 Customer has no right to terminate for convenience.

4.2 Provider may assign this agreement to its lenders as security.

5.1 Provider shall maintain a SOC 2 Type II report. Customer is rated A- by a rating agency.

/s/ President
""",
    "colocation-agreement.md": """\
# Colocation Agreement

This agreement is made on 10 August 2026 between Marl Data Centers LLC ("Landlord") and Heron Fleet LLC ("Tenant").

1.1 Landlord reserves 2,100 kW of critical IT power for a term of 60 months. The supply is firm.

1.2 Energisation is on 1 November 2026. The hall supports up to 70 kW per rack.

2.1 Tenant pays $160 per kW per month, and $0.07 per kWh at a PUE of 1.25.

3.1 Generators and chillers are N+1.

/s/ Director
""",
    "hardware-quote.md": """\
# Quotation

Issued 12 August 2026. Prices are in US dollars.

| Item | Qty | Amount |
|---|---|---|
| Server with 8 x NVIDIA B200 | 128 | 50,000,000 |
| Fabric and storage | 1 | 7,000,000 |
| Total | | 57,000,000 |

Delivery is on 10 November 2026. The warranty runs for 48 months. Each rack draws 57 kW.
""",
    "audited-accounts.md": """\
# Heron Compute, Inc. audited financial statements

Dated 20 February 2026

The auditor identified no material weakness, and no substantial doubt about the company as a going concern.

(in thousands of dollars)

| Year ended December 31 | 2025 | 2024 |
|---|---|---|
| Revenue | 30,000 | 18,000 |
| Adjusted EBITDA | 15,000 | 8,000 |
| Interest expense | (1,500) | (1,200) |
| Net income | 2,400 | (300) |
| Cash and cash equivalents | 20,000 | 9,000 |
| Debt, current | 3,000 | 2,000 |
| Debt, non-current | 9,000 | 11,000 |

Servers are depreciated over five years. No litigation is pending.
""",
    "lien-search.md": "# Lien search\n\nDated 5 September 2026\n\nThere are no active liens against either debtor.\n",
    "security-questionnaire.md": "# Security questionnaire\n\nWe hold a SOC 2 Type II report.\n",
    "uptime.csv": "Month,Uptime achieved\n2026-05,99.95%\n2026-06,99.90%\n2026-07,99.99%\n",
}

FREE_EXIT = (
    "Customer has no right to terminate for convenience.",
    "Customer may terminate for convenience on 30 days' notice, with no fee.",
)


def build(folder, *changes, add=(), without=()):
    """`changes` are (old, new) pairs of text, each of which must occur in the room."""
    files = {name: text for name, text in CLEAN.items() if name not in without}
    for old, new in changes:
        name = next(name for name, text in files.items() if old in text)
        files[name] = files[name].replace(old, new)
    room = folder / "room"
    room.mkdir(parents=True)
    for name, content in (files | dict(add)).items():
        (room / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return room


def underwrite(folder, *changes, add=(), without=(), **options):
    return tieout.underwrite(build(folder, *changes, add=add, without=without), **options)


def findings(packet):
    """The worst severity of each topic raised."""
    concerns = sorted((c for e in packet.evaluations for c in e.concerns), key=lambda c: c.severity.weight)
    return {concern.topic: concern.severity for concern in concerns}


def evaluation(packet, domain):
    return next(evaluation for evaluation in packet.evaluations if evaluation.domain == domain)


def steps(packet, node, phase=None):
    with open_workspace() as workspace:
        trace = history.trace(workspace, packet.run_id)
    return [step for step in trace.steps if step.node == node and phase in (None, step.phase)]
