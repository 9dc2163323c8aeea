"""The one smaller loan that cures weak cover and high leverage together."""

from tieout.evidence.claims import Claim
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.experts.case import Case
from tieout.underwriting.terms import Term


def smaller_loan(case: Case, credit: Appraisal) -> Claim:
    asked, size = credit.inputs.terms["facility_amount"].value, min(credit.largest_loans.values())
    within = credit.largest_within_the_contract or 0
    if within > size:
        term = credit.inputs.terms["contract_term_months"]
        if within >= asked:
            return shorter_loan(case, term)
        text = "{funder} to cut the loan to {size}, repaid in full within the contract's {term}."
        return case.remedy(text, size=credit.loan_of("largest_loan_within_the_contract", within), term=term)
    if not size:
        return case.remedy("{funder} to advance only what signed orders repay, and only for as long as they run.")
    if size >= asked:
        return case.remedy("{funder} to size the loan to the policy cover, with surplus cash repaying debt.")
    text = "{funder} to cut the loan to {size} before {funding}, and the sponsor to put in the rest."
    return case.remedy(text, size=credit.loan_of("largest_loan", size))


def shorter_loan(case: Case, term: Term) -> Claim:
    text = "Loan to be repaid within the contract's {term}, or the contract extended before {funding}."
    return case.remedy(text, term=term)
