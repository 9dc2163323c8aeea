"""The checks that few rooms call for, and what makes a finding lighter or graver."""

import pytest
from files import mail, slide
from rooms import FREE_EXIT, findings, underwrite

NOTES, SITE, QUOTE = "No litigation is pending.", "3.1 Generators and chillers are N+1.", "The warranty runs"
DUTY, EXIT = "5.1 Provider shall", FREE_EXIT[0]
HALF_SOLD = (("reserves 1,024", "reserves 512"), ("$121,995,264", "$60,997,632"))
SHORT_LEASE = ("a term of 60 months", "a term of 36 months")
AIR_ONLY = ((QUOTE, "The servers use direct liquid cooling. " + QUOTE), (SITE, SITE + " The hall is air cooled only."))
NO_BASIS = (("2,100 kW of critical IT power", "2,100 kW of power"), ("$160 per kW per month, and ", ""))


def model(*rows):
    return {"model.md": "# Financial model\n\n| Input | Value |\n|---|---|\n" + "\n".join(rows)}


def at_the_site(sentence):
    return SITE, f"{SITE}\n\n4.1 {sentence}"


CASES = {
    "capex leaves out the network": ("capex_outlier", "MEDIUM", [(QUOTE, "The price excludes storage. " + QUOTE)], {}),
    "cheap new hardware": (
        "capex_outlier",
        "HIGH",
        [("| 57,000,000 |", "| 30,000,000 |"), ("| 50,000,000 |", "| 23,000,000 |")],
        {},
    ),
    "cheap used hardware": (
        "capex_outlier",
        None,
        [
            ("| 57,000,000 |", "| 30,000,000 |"),
            ("| 50,000,000 |", "| 23,000,000 |"),
            (QUOTE, "These are refurbished servers. " + QUOTE),
        ],
        {},
    ),
    "a hopeful resale": ("depreciation_aggressive", "HIGH", [], model("| Residual value | 70% |")),
    "a short warranty with a repair budget": (
        "warranty_gap",
        "LOW",
        [("runs for 48", "runs for 24")],
        model("| Maintenance, of capex | 3% |"),
    ),
    "management's own weak cover": ("weak_debt_cover", "MEDIUM", [], model("| Minimum DSCR | 1.24x |")),
    "an undrawn line meets the debt": (
        "liquidity",
        None,
        [
            ("| 20,000 |", "| 2,000 |"),
            (NOTES, "At December 31, 2025, $5 million was undrawn under our revolving line."),
        ],
        {},
    ),
    "a stated fee and reserve are uses": (
        "funding_gap",
        "HIGH",
        [("$18,000,000 |", "$11,000,000 |\n| Arrangement fee | 2% |\n| Debt service reserve | 3 months |")],
        {},
    ),
    "uses that only unproven equity meets": (
        "funding_gap",
        "HIGH",
        [("$18,000,000", "$11,000,000")],
        model("| Sponsor equity | $16,000,000 |", "| Total uses | $62,100,000 |"),
    ),
    "investments meet the debt": (
        "liquidity",
        None,
        [("| 20,000 | 9,000 |", "| 2,000 | 9,000 |\n| Short-term investments | 5,000 | 0 |")],
        {},
    ),
    "no EBITDA is reported": (
        "high_leverage",
        "HIGH",
        [("| Adjusted EBITDA | 15,000 | 8,000 |", "| Operating income | 500 | 100 |\n| Depreciation | 1,000 | 900 |")],
        {},
    ),
    "a rating on the customer's slide": (
        "customer_concentration",
        "LOW",
        [(" Customer is rated A- by a rating agency.", "")],
        {"deck.pptx": slide("Our customer: Quillon", "A listed group, rated Baa1")},
    ),
    "hours sold are not uptime": (
        "sla_shortfall",
        None,
        [],
        {"uptime.csv": "Month,Uptime achieved,Sold % of available\n2026-05,99.95,71\n2026-06,99.90,74\n"},
    ),
    "no default is a use": ("funding_gap", None, [("$18,000,000", "$11,000,000")], {}),
    "a one-off turns a loss into a profit": (
        "earnings_quality",
        "HIGH",
        [(NOTES, "Net income includes a one-off gain of $4 million.")],
        {},
    ),
    "an exit fee that covers the loan": (
        "termination_for_convenience",
        "LOW",
        [(EXIT, "Customer may terminate for convenience. It must pay a termination fee of 50% of the remaining fees.")],
        {},
    ),
    "an exit fee that does not": (
        "termination_for_convenience",
        "HIGH",
        [(EXIT, "Customer may terminate for convenience. It must pay a termination fee of 20% of the remaining fees.")],
        {},
    ),
    "a landlord's lien": ("prior_lien", "MEDIUM", [at_the_site("Landlord has a lien on the equipment.")], {}),
    "a landlord's lien, waived": (
        "prior_lien",
        None,
        [at_the_site("Landlord has a lien on the equipment. Landlord waives its lien.")],
        {},
    ),
    "circular revenue": (
        "related_party",
        "CRITICAL",
        [(NOTES, "We lent Quillon $9 million, which it used to pay our invoices.")],
        {},
    ),
    "a loan that ends later by date": (
        "tenor_mismatch",
        "MEDIUM",
        [("| 42 months |", "| 48 months |\n| Maturity date | 30 June 2031 |")],
        {},
    ),
    "a balance above the appraisal": (
        "tenor_mismatch",
        "CRITICAL",
        [("| 42 months |", "| 60 months |")],
        model("| Appraised value | $4,000,000 |"),
    ),
    "a lease that the tenant can renew": (
        "tenor_mismatch",
        "LOW",
        [SHORT_LEASE, at_the_site("Tenant may renew at the same rates.")],
        {},
    ),
    "a rated customer allows more debt": ("high_leverage", None, [("$40,000,000", "$47,000,000")], {}),
    "an unrated one does not": (
        "high_leverage",
        "HIGH",
        [("$40,000,000", "$47,000,000"), (" Customer is rated A- by a rating agency.", "")],
        {},
    ),
    "a missed payment": (
        "covenant_breach",
        "CRITICAL",
        [(NOTES, "In May 2026 the company missed an interest payment.")],
        {},
    ),
    "an air hall": ("cooling_mismatch", "CRITICAL", AIR_ONLY, {}),
    "an air hall with a funded retrofit": (
        "cooling_mismatch",
        "HIGH",
        [*AIR_ONLY, at_the_site("Landlord shall at its own cost retrofit the hall for liquid cooling.")],
        {},
    ),
    "a site of too low a tier": (
        "redundancy_gap",
        "HIGH",
        [(DUTY, "5.0 The site must be Tier III.\n\n" + DUTY), at_the_site("The hall is Tier II.")],
        {},
    ),
    "a quick ramp with no record": (
        "utilization_aggressive",
        "MEDIUM",
        HALF_SOLD,
        model("| Utilisation | 70% |", "| Ramp-up period | 2 months |"),
    ),
    "the wrong network": (
        "product_fit",
        "HIGH",
        [(DUTY, "5.0 The cluster must use InfiniBand.\n\n" + DUTY), (QUOTE, "The fabric is RoCE. " + QUOTE)],
        {},
    ),
    "a weaker promise from the site": (
        "sla_shortfall",
        "MEDIUM",
        [at_the_site("Power availability is at least 99.0%.")],
        {},
    ),
    "and uncapped credits": (
        "sla_shortfall",
        "HIGH",
        [at_the_site("Power availability is at least 99.0%."), (DUTY, "5.0 Service credits are uncapped.\n\n" + DUTY)],
        {},
    ),
    "a failing supplier": ("supplier_concentration", "HIGH", [], {"a.eml": mail("Our reseller is in administration.")}),
    "a forecast above its own inputs": (
        "revenue_overstated",
        "HIGH",
        HALF_SOLD,
        model("| Utilisation | 60% |", "| Spot price per GPU-hour | $3.40 |", "| Year 1 revenue | $29,000,000 |"),
    ),
    "a forecast above the fleet's hours": (
        "revenue_overstated",
        "CRITICAL",
        [],
        model("| Year 1 revenue | $40,000,000 |"),
    ),
    "a customer long overdue": (
        "counterparty_credit",
        "HIGH",
        [(NOTES, "Invoices to Quillon are 120 days overdue.")],
        {},
    ),
    "a customer a little overdue": (
        "counterparty_credit",
        None,
        [(NOTES, "Invoices to Quillon are 10 days overdue.")],
        {},
    ),
    "an insolvent customer": ("counterparty_credit", "CRITICAL", [(NOTES, "Quillon Labs is insolvent.")], {}),
    "a high price that the customer can leave": (
        "price_above_market",
        "HIGH",
        [("$3.40 per", "$6.40 per"), FREE_EXIT],
        {},
    ),
    "a merchant price that never falls": (
        "price_above_market",
        "HIGH",
        HALF_SOLD,
        model("| Annual price decline | 0% |"),
    ),
    "diverted GPUs": (
        "export_control",
        "CRITICAL",
        [(NOTES, "The servers were transshipped through a free port.")],
        {},
    ),
    "power of no stated basis": ("power_shortfall", "HIGH", NO_BASIS, {}),
    "most of the power is only in a queue": (
        "power_not_firm",
        "CRITICAL",
        [("The supply is firm.", "Of this, 1,500 kW is in the interconnection queue.")],
        {},
    ),
    "long curtailment": (
        "power_not_firm",
        "HIGH",
        [("The supply is firm.", "The utility may curtail the load for 200 hours a year.")],
        {},
    ),
    "short curtailment": (
        "power_not_firm",
        "MEDIUM",
        [("The supply is firm.", "The utility may curtail the load for 20 hours a year.")],
        {},
    ),
    "a floating power price": (
        "power_price_exposure",
        "MEDIUM",
        [at_the_site("Electricity is billed at the wholesale price.")],
        {},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_grade(tmp_path, name):
    topic, severity, changes, add = CASES[name]
    packet = underwrite(tmp_path, *changes, add=add)
    assert findings(packet).get(topic) == severity
    assert packet.gates[-1].gaps == ()
