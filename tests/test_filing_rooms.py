"""Rooms that hold a listed company's filings, releases and calls."""

import pytest
import rooms

import tieout

REPORT = """\
# FORM 10-Q

Quarterly report pursuant to Section 13 of the Securities Exchange Act of 1934

For the quarterly period ended November 30, 2026

Plover Digital Corporation

(Exact name of registrant as specified in its charter)

As of January 6, 2027, there were 210,000,000 shares outstanding.

## Consolidated balance sheets

(in thousands)

| | November 30, 2026 | May 31, 2026 |
|---|---|---|
| Cash and cash equivalents | $ 410,200 | $ 88,100 |
| Restricted cash | 30,000 | 12,000 |
| Total assets | 2,900,000 | 1,400,000 |
| Accounts payable | 95,000 | 60,000 |
| Current portion of finance lease liability | 7,000 | 6,500 |
| Notes payable, current portion | 21,400 | 9,000 |
| Total current liabilities | 123,400 | 75,500 |
| Convertible and other notes payable | 1,150,600 | 420,000 |
| Total liabilities | 1,274,000 | 495,500 |

## Consolidated statements of operations and other comprehensive loss

(in thousands)

| | Three months ended November 30, 2026 | Three months ended November 30, 2025 | Six months ended November 30, 2026 |
|---|---|---|---|
| Hosting revenue | $ 40,000 | $ 30,000 | $ 78,000 |
| Cloud revenue | 31,500 | 4,000 | 52,000 |
| Total revenue | 71,500 | 34,000 | 130,000 |
| Cost of revenues | 44,000 | 25,000 | 81,000 |
| Operating loss | (6,100) | (9,000) | (14,000) |
| Interest expense (income), net | 12,300 | (400) | 20,100 |
| Net loss | (18,400) | (8,600) | (34,100) |
| Net loss attributable to noncontrolling interest | (900) | (100) | (1,300) |

## Debt

On March 3, 2026, Plover Mesa LLC, a subsidiary of the Company, entered into a credit agreement with Orchard Bank that \
provides for a $220.0 million senior secured term loan (the "Orchard Loan"). The Orchard Loan bears interest at Term \
SOFR plus 3.75% and matures on March 3, 2029. As of November 30, 2026, $180.0 million was outstanding under the \
Orchard Loan.

On October 14, 2026, the Company issued $690.0 million aggregate principal amount of 2.25% Convertible Senior Notes \
due 2032 (the "2032 Notes"), including the exercise of the purchasers' option for an additional $90.0 million. The \
2032 Notes will mature on April 15, 2032.

## Customers

On August 4, 2026, the Company entered into two 12-year data center leases with Sandpiper Labs, Inc. for 180 MW of \
critical IT load. The leases are expected to bring approximately $3.1 billion in contracted revenue, and $7.4 billion \
if both extension options are exercised.

In June 2026, the Company signed a $640 million three-year GPU cloud contract with Wren Robotics.

In September 2026, the Company entered into a $4.4 billion agreement with Tern Systems to purchase GPU servers.

Two customers accounted for 58% and 21% of total revenue for the three months ended November 30, 2026.

As of November 30, 2026, remaining performance obligations were $612.5 million, of which $190.0 million will be \
recognized within a year.
"""
RELEASE = """\
# Plover Digital reports second quarter fiscal 2027 results

AUSTIN, January 7, 2027 (Business Wire) -- Plover Digital Corporation (Nasdaq: PLVR) today gave its results.

Total contracted power rose to 1.3 GW. We have 140 MW of active power. Our Dry Fork campus has 300 MW of secured power.

We expect to end the year with 400 MW of active power.

For the third quarter we expect revenue of $80 million to $90 million. For the full year we expect revenue of $310 \
million to $330 million.
"""
CALL = """\
# Plover Digital earnings call

January 7, 2027

Revenue for the quarter ended November 30, 2026 was $72 million. Our backlog is now over $600 million.
"""


def underwrite(folder, *changes, add=()):
    files = {"10-Q.md": REPORT, "release.md": RELEASE, "call.md": CALL}
    for old, new in changes:
        name = next(name for name, text in files.items() if old in text)
        files[name] = files[name].replace(old, new)
    return tieout.underwrite(rooms.build(folder, add=files | dict(add), without=rooms.CLEAN))


def values(packet, *fields):
    return tuple(packet.deal[field].value if field in packet.deal else None for field in fields)


def scopes(packet, field):
    return {fact.scope: fact.value for fact in packet.facts if fact.field == field}


def news(text):
    return {"news.md": f"# Exhibit 99.1\n\nJanuary 20, 2027\n\n{text}\n"}


def test_filings_alone_give_a_credit_profile(tmp_path):
    packet = underwrite(tmp_path)
    assert {field: fact.value for field, fact in packet.deal.items()} == {
        "operator_name": "Plover Digital Corporation",
        "revenue": 71_500_000,
        "operating_income": -6_100_000,
        "net_income": -18_400_000,
        "interest_expense": 12_300_000,
        "cash": 410_200_000,
        "debt_current": 21_400_000,
        "debt_noncurrent": 1_150_600_000,
        "total_debt": 1_172_000_000,
        "facility_amount": 690_000_000,
        "interest_rate_pct": 2.25,
        "maturity_date": "2032-04-15",
        "customer_name": "Sandpiper Labs, Inc.",
        "contract_value": 3_100_000_000,
        "contract_term_months": 144,
        "top_customer_revenue_pct": 58,
        "backlog": 612_500_000,
        "forecast_revenue": 320_000_000,
        "contracted_power_mw": 1300,
        "active_power_mw": 140,
    }
    assert not packet.conflicts
    assert scopes(packet, "facility_amount") == {"Orchard Loan": 220e6, "Convertible notes due 2032": 690e6}
    assert scopes(packet, "contract_value") == {"Sandpiper Labs, Inc.": 3.1e9, "Wren Robotics": 640e6}
    assert scopes(packet, "contracted_power_mw") == {None: 1300, "Dry Fork": 300}


def test_all_the_terms_come_from_the_facility_raised_last(tmp_path):
    packet = underwrite(tmp_path, ("On March 3, 2026", "On November 3, 2026"))
    fields = ("facility_amount", "facility_drawn", "spread_bps", "interest_rate_pct", "maturity_date")
    assert values(packet, *fields, "borrower_entity") == (220e6, 180e6, 375, None, "2029-03-03", "Plover Mesa LLC")


@pytest.mark.parametrize(
    "text",
    [
        "Plover intends to offer $900 million aggregate principal amount of senior secured notes due 2033.",
        "On January 15, 2027, we entered into a $3 million equipment term loan.",
        'On January 15, 2027, we entered into a $400 million term loan (the "Builder Loan") as lender.',
        "We signed a letter of intent for a $9 billion AI cloud contract with Osprey.",
        "We signed a GPU deal with Osprey, which has an option to take more, for a contract value of $9 billion.",
        "We expect annualized run-rate revenue of $900 million for the full year.",
        "Three customers accounted for 91% of total revenue for the year ended December 31, 2026.",
    ],
)
def test_what_is_planned_minor_or_of_another_kind_is_not_adopted(tmp_path, text):
    packet = underwrite(tmp_path, add=news(text))
    fields = ("facility_amount", "contract_value", "forecast_revenue", "top_customer_revenue_pct")
    assert values(packet, *fields) == (690e6, 3.1e9, 320e6, 58)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Secured $8.2bn contract with Osprey for GPU cloud services.", ("Osprey", 8.2e9, None)),
        (
            "We announced a 15-year lease with a large investment grade hyperscaler. The lease represents "
            "approximately $5 billion in total contracted revenue.",
            (None, 5e9, 180),
        ),
        (
            "Plover has agreed to provide Osprey Corporation with access to GPU capacity over a five-year term. The "
            "total contract value is about $6.5 billion through 2032, with a 20% prepayment.",
            ("Osprey Corporation", 6.5e9, 60),
        ),
        (
            "We signed a new lease with Sandpiper, bringing total contracted lease revenue to $4.6 billion.",
            ("Sandpiper", 4.6e9, 144),
        ),
    ],
)
def test_the_largest_contract_is_adopted(tmp_path, text, expected):
    packet = underwrite(tmp_path, add=news(text))
    assert values(packet, "customer_name", "contract_value", "contract_term_months") == expected
    assert not packet.conflicts


def test_two_filings_that_differ_on_one_facility_conflict(tmp_path):
    text = "The Company's 2.25% Convertible Senior Notes due 2032 mature on October 15, 2032."
    (conflict,) = underwrite(tmp_path, add=news(text)).conflicts
    assert {fact.value for fact in conflict.values} == {"2032-04-15", "2032-10-15"}


def test_debt_is_the_sum_of_the_balance_sheets_lines(tmp_path):
    packet = underwrite(
        tmp_path, ("| Total liabilities", "| Term loan, net | 180,000 | 200,000 |\n| Total liabilities")
    )
    assert values(packet, "total_debt") == (1_352_000_000,)


def test_a_result_that_later_accounts_no_longer_give_is_left_out(tmp_path):
    earlier = REPORT.replace("November 30, 2026", "August 31, 2026").replace("January 6, 2027", "October 6, 2026")
    gone = [
        (line, "") for line in REPORT.splitlines(keepends=True) if "otes payable" in line or "Two customers" in line
    ]
    packet = underwrite(tmp_path, *gone, add={"10-Q-earlier.md": earlier})
    assert values(packet, "total_debt", "debt_current", "top_customer_revenue_pct") == (None, None, 58)


def test_a_parents_filing_does_not_displace_the_deals_own_terms(tmp_path):
    alone = rooms.underwrite(tmp_path / "alone")
    packet = rooms.underwrite(tmp_path / "with", add={"10-Q.md": REPORT, "release.md": RELEASE})
    fields = ("facility_amount", "maturity_date", "customer_name", "contract_value", "contracted_power_mw")
    assert values(packet, *fields) == values(alone, *fields)


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Our disclosure controls were not effective, because of a material weakness.", "material_weakness"),
        ("We pay rent to Gull Estates LLC, an entity controlled by a member of our management.", "related_party"),
        ("We have postponed the construction of the second hall.", "delivery_delay"),
        ("We rely on a limited number of suppliers for our GPUs.", "supplier_concentration"),
    ],
)
def test_an_event_in_a_filing_is_a_finding(tmp_path, text, topic):
    assert topic in rooms.findings(underwrite(tmp_path, ("## Debt\n", f"{text}\n\n## Debt\n")))


def test_boilerplate_is_not_a_finding(tmp_path):
    boilerplate = (
        "Our chief executive officer reviewed the disclosure controls and procedures over sales, and found them sound. "
        "If our internal control is not effective, we could have a material weakness. "
        "In the past, securities class action litigation has been brought against companies like ours. "
        "We may come to depend on a single supplier. We have in the past experienced delays in construction."
    )
    raised = rooms.findings(underwrite(tmp_path, ("## Debt\n", f"{boilerplate}\n\n## Debt\n")))
    assert raised == rooms.findings(underwrite(tmp_path / "plain"))


def noting(folder, text):
    """The room with a further note at the end of its report."""
    return underwrite(folder, add={"10-Q.md": f"{REPORT}\n## Other matters\n\n{text}\n"})


LOAN = 'On December 9, 2026, we entered into a $500 million term loan (the "Ridge Loan"). '


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            LOAN + "Advances accrue at SOFR plus a margin of 310 basis points. An initial advance of $75 million was "
            "made. The rate on that advance was 7.4%. A balloon payment of 30% falls due on the fourth anniversary.",
            {
                "spread_bps": 310,
                "facility_drawn": 75e6,
                "interest_rate_pct": 7.4,
                "balloon_pct": 30,
                "tenor_months": 48,
            },
        ),
        (
            LOAN + "At December 15, 2026 and January 4, 2027, $60 million and $140 million, respectively, was drawn.",
            {"facility_drawn": 140e6},
        ),
        (LOAN + "It accrues at the sum of (a) Term SOFR and (b) 4.25%.", {"spread_bps": 425}),
        (LOAN + "Our other borrowings bear interest at 12%.", {"interest_rate_pct": None}),
        (
            'On December 9, 2026, we entered into a loan and security agreement (the "Ridge Loan Agreement"). The '
            'Ridge Loan Agreement provides for $450 million of term loans (collectively, the "Ridge Loans"). The '
            "maturity date of the Ridge Loans is June 9, 2029.",
            {"facility_amount": 450e6, "maturity_date": "2029-06-09"},
        ),
        (
            "On December 9, 2026, we entered into a credit agreement with Ridge Bank. The agreement provides for a "
            "revolving facility of up to $300 million.",
            {"facility_amount": 300e6},
        ),
        (
            'On December 9, 2026, we entered into an Amended and Restated Credit Agreement (the "Ridge Facility"), '
            "which increased the commitments from $90 million to $260 million.",
            {"facility_amount": 260e6},
        ),
        (
            "We signed a cloud agreement with Osprey for committed fees of $6 billion over 7 years. Osprey will make "
            "an upfront payment of 10%. The agreement requires monthly uptime of 99.95%.",
            {"contract_value": 6e9, "contract_term_months": 84, "prepayment_pct": 10, "sla_uptime_pct": 99.95},
        ),
        (
            "At May 31, 2026 and December 31, 2026, backlog was $200 million and $750 million, respectively.",
            {"backlog": 750e6},
        ),
    ],
)
def test_terms_are_read_as_filers_word_them(tmp_path, text, expected):
    assert values(noting(tmp_path, text), *expected) == tuple(expected.values())


def test_a_floating_rate_on_two_days_is_no_conflict(tmp_path):
    later = news('As of January 15, 2027, the rate on our $500 million term loan (the "Ridge Loan") was 7.1%.')
    report = f"{REPORT}\n{LOAN}As of December 31, 2026, the interest rate was 7.4%.\n"
    packet = underwrite(tmp_path, add={"10-Q.md": report} | later)
    assert values(packet, "interest_rate_pct") == (7.1,)
    assert not packet.conflicts


@pytest.mark.parametrize(
    "text",
    [
        "Ended the quarter with 155 MW of active power, up from 90 MW at August 31, 2026.",
        "We hold 1.3 GW of contracted power, of which 155 MW was in service.",
    ],
)
def test_active_power_is_the_companys(tmp_path, text):
    assert values(underwrite(tmp_path, add=news(text)), "active_power_mw") == (155,)


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("We extended the useful life of our servers from five years to six years.", 6),
        ("Useful lives are: halls, 30 years; GPU clusters, four years; and miners, three years.", 4),
        ("Useful lives are three years for miners, five years for servers, and 30 years for halls.", 5),
        ("| Class | Useful life (years) |\n|---|---|\n| Halls | 30 |\n| HPC hardware | 5 |\n| Servers | 3 |", 5),
        ("| Class | Useful life |\n|---|---|\n| Halls | 30 years |\n| GPU servers | 3 - 6 years |", None),
        ("Better software let us increase the useful life of our servers from four to five years.", 5),
        ("We cut the useful life of our miners from five years to three years.", None),
    ],
)
def test_the_useful_life_is_that_of_the_gpus(tmp_path, text, years):
    assert values(noting(tmp_path, text), "gpu_useful_life_years") == (years,)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We ordered 4,096 NVIDIA B300 GPUs for about $270 million.", ("B300", 4096, 270e6)),
        (
            "Osprey will use NVIDIA GB300 GPUs. We agreed to purchase the GPUs and their network for $2.4 billion.",
            ("GB300", None, 2.4e9),
        ),
        ("In March 2024, we ordered 1,024 H100 GPUs.", (None, None, None)),
        ("We ordered 2,000 B200 GPUs and 3,000 B300 GPUs for $300 million.", (None, None, None)),
        ("Under the agreement the hall could hold 50,000 GB300 GPUs.", (None, None, None)),
    ],
)
def test_only_a_new_fleet_of_one_model_is_adopted(tmp_path, text, expected):
    assert values(underwrite(tmp_path, add=news(text)), "gpu_model", "gpu_count", "total_capex") == expected


def test_a_small_order_in_a_periodic_report_is_not_the_fleet(tmp_path):
    text = "In December 2026, we signed an agreement to serve a customer with 256 H200 GPUs."
    assert values(noting(tmp_path, text), "gpu_model", "gpu_count") == (None, None)


@pytest.mark.parametrize(
    "text",
    [
        "One customer gave 30% and 64% of revenue for the three months ended November 30, 2025 and 2026, respectively.",
        "Customers with 10% or more of revenue were:\n\n| | Three months ended November 30, 2026 |\n|---|---|\n"
        "| Osprey, Inc. | 64% |\n| Wren Robotics | 20% |\n| Total | 84% |",
    ],
)
def test_the_top_customers_share_is_the_latest_periods(tmp_path, text):
    assert values(noting(tmp_path, text), "top_customer_revenue_pct") == (64,)


def test_investments_and_depreciation_come_from_the_statements(tmp_path):
    assets = (
        "| Marketable securities | 55,000 | 0 |\n| Total current assets | 495,200 | 100,100 |\n"
        "| Marketable securities | 900,000 | 0 |\n| Total assets"
    )
    flows = (
        "## Statements of cash flows\n\n(in thousands)\n\n| | Six months ended November 30, 2026 |\n|---|---|\n"
        "| Net loss | (34,100) |\n| Depreciation and amortization | 41,000 |\n"
        "| Net cash provided by operating activities | 9,000 |\n\n## Debt\n"
    )
    packet = underwrite(tmp_path, ("| Total assets", assets), ("## Debt\n", flows))
    assert values(packet, "short_term_investments", "depreciation") == (55e6, 41e6)


@pytest.mark.parametrize(
    ("text", "topic", "is_raised"),
    [
        ("The third hall was originally due to be energized in October.", "delivery_delay", True),
        ("The hall was originally due to be completed in June and was completed early.", "delivery_delay", False),
        ("A single server integrator accounted for 81% of our purchases.", "supplier_concentration", True),
        ("Net loss included a $9.0 million non-cash loss on our warrants.", "earnings_quality", True),
        ("The loan is secured by a lien on substantially all of our assets.", "prior_lien", True),
        ("The indenture limits liens and any sale of all or substantially all of our assets.", "prior_lien", False),
        ("We purchase transformers from Gull, a related party.", "related_party", True),
        ("Shares were purchased by the trustee of our staff plan.", "related_party", False),
        ("A complaint was filed against us, with claims under Section 10(b) of the Exchange Act.", "litigation", True),
        ("We previously reported that substantial doubt existed about us as a going concern.", "going_concern", False),
        ("As previously reported, there is substantial doubt about us as a going concern.", "going_concern", True),
    ],
)
def test_a_filers_wording_is_told_from_what_is_past_or_harmless(tmp_path, text, topic, is_raised):
    severity = rooms.findings(noting(tmp_path, text)).get(topic)
    assert (severity not in (None, "LOW")) == is_raised


def test_a_foreign_filers_facility_is_read(tmp_path):
    text = (
        "On 12 January 2027, Plover Finance Oy, a subsidiary of the Company, entered into a facility agreement with "
        "four banks. The agreement makes available a term loan of $900 million.\n\n"
        "Interest accrues at SOFR plus a margin of 2.75 per cent. The facility is repaid in instalments, the last "
        "of which falls due on 12 January 2031."
    )
    packet = underwrite(tmp_path, add=news(text))
    assert values(packet, "facility_amount", "spread_bps", "maturity_date") == (900e6, 275, "2031-01-12")


def test_an_exact_contract_value_is_preferred_to_its_headline(tmp_path):
    text = (
        "The Company signed a $5.2 billion GPU cloud agreement with Osprey Corporation. Fees under it total $5.163 "
        "billion over the term, at $3.15 per GPU-hour."
    )
    assert values(underwrite(tmp_path, add=news(text)), "contract_value", "price_per_gpu_hour") == (5.163e9, 3.15)


def test_guidance_is_read_from_the_years_column(tmp_path):
    table = (
        "## Outlook\n\n| | Third Quarter 2027 | Full Year 2027 |\n|---|---|---|\n"
        "| Revenue | $80 million to $90 million | $400 million to $420 million |"
    )
    told = "For the full year we expect revenue of $310 million to $330 million."
    assert values(underwrite(tmp_path, (told, f"\n\n{table}")), "forecast_revenue") == (410e6,)


@pytest.mark.parametrize(("claim", "severity"), [("$1.1 billion", "HIGH"), ("$650 million", None)])
def test_a_decks_backlog_is_held_to_the_filings(tmp_path, claim, severity):
    packet = underwrite(tmp_path, add={"deck.md": f"# Corporate overview\n\nContracted backlog of {claim}."})
    assert rooms.findings(packet).get("unsigned_revenue") == severity


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("The hall has batteries, and no standby generation.", "redundancy_gap"),
        ("The campus takes interruptible service for up to 200 hours a year.", "power_not_firm"),
        ("Ms. Plover is also a director of Tern LLC, one of the Company's customers.", "related_party"),
    ],
)
def test_a_filings_plain_statement_is_a_finding(tmp_path, text, topic):
    assert topic not in rooms.findings(underwrite(tmp_path / "without"))
    assert topic in rooms.findings(underwrite(tmp_path / "with", add=news(text)))
