"""Can the investor enforce the contracts and take the collateral?"""

from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage
from tieout.underwriting.cues import Cues
from tieout.underwriting.experts import economics
from tieout.underwriting.experts.case import (
    CRITICAL,
    HIGH,
    LOW,
    MEDIUM,
    Case,
    Expert,
    Result,
    ask,
    finding,
    graded,
    limit,
    strength,
)
from tieout.underwriting.experts.liens import LIEN, LIEN_REFUSAL, prior_liens
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.terms import Term

_END = "(terminat*|cancel*|end|discontinue|exit|walk away|withdraw|surrender|relinquish|give up|hand back|release (the|all|any)|cease)"
_AT_WILL = "(for (its |their )?(own )?convenience|without (cause|(~ )?(reasons?|grounds|justification))|for any (or no )?reason|at will|(in|at) its (sole |absolute |own )+(discretion|option))"
TERMINATION = Clause(
    "terminat cancel discontinue convenience reason break walk",
    Cues(
        f"{_END} & {_AT_WILL}",
        f"{_END} & no longer (wishes|wants|requires|needs)",
        "break (right|option|clause)",
        "({customer}|either party) ~ ~ ~ (may|can|is entitled to) ~ (terminate|cancel|end) ~ ~ (at any time|(on|upon|by|with) ~ ~ notice)",
    ),
    home=("customer",),
    unless=Cues(
        "^(?!.*(convenience|without cause|any reason|no reason|no longer)).*\\b(if|where|in the event|following|breach|default|insolven*|force majeure|for cause|expir*|renew*)",
        "^\\W*[\\d.]* ?(the )?(provider|supplier) may",
        "employ*",
    ),
    released=Cues("(is|are) (hereby )?(deleted|removed|waived)", "waives"),
    is_term=True,
)
ASSIGNMENT = Clause(
    "assign pledge encumber transfer novat charge hypothec",
    Cues(
        "(not|neither|no party|nor) ~ ~ (assign|pledge|encumber|hypothecate|mortgage|part with|(create|grant|give) ~ (encumbrance|security|lien|charge))",
        "(not|neither|no party|nor) ~ (charge|novate|transfer|deal with) ~ ~ (agreement|contract|rights?|receivables?|order|licen[cs]e|lease)",
        "(assignment|pledge) ~ ~ (requires?|is (prohibited|void)|subject to) ",
        "may (only )?assign ~ ~ only with",
        "(neither|no) ~ ~ ~ (may|shall|can) be (assigned|transferred|pledged|encumbered|charged)",
        "(may|shall|can) ?not be (assigned|transferred|pledged|encumbered|charged)",
        "not assignable",
    ),
    home=("customer", "site"),
    only_home=True,
    unless=Cues(
        "^\\W*[\\d.]* ?(\\w+\\. )?(the )?(client|subscriber) (may|shall|must|will) not",
        "transfer (of )?(personal )?data",
    ),
    literal=True,
)
LENDER_EXCEPTION = Clause(
    "assign pledge security charge collateral",
    Cues(
        "(may|can|free to|entitled to|except|save|other than|permit*|consents? to) ~ ~ (transfer|assign*|pledge|charge|grant*|security) ~ ~ ~ ({lender})",
        "(except|exception|save|other than|provided|however|notwithstanding) ~ ~ ~ ({lender}) & assign*|pledg*|security|charg*|transfer*",
        "(without|no) ~ consent (is |shall be )?(required|needed)? ~ ~ (assign*|pledge|charge) ~ ~ ({lender})",
        "may ~ grant ~ security",
    ),
    unless=Cues(
        "^(?!.*(except|save|other than|provided|but|however|notwithstanding)).*\\b(not|neither|nor|no party|cannot) ~ ~ ~ (assign|transfer|pledge|encumber|charge)*",
        "only with",
        "(including|even) ~ ({lender}).*(consent|agree*)",
    ),
    is_term=True,
    literal=True,
)
LITIGATION = Clause(
    "litigation lawsuit suit proceeding complaint arbitration claim plaintiff defendant sued v.",
    Cues(
        "litigation|lawsuit|(legal|court|arbitration) proceeding|open suits",
        "(filed|commenced|brought|served|issued|initiated|lodged) ~ (complaint|suit|claim|action|proceedings?|arbitration)",
        "(is|as) (a |the |named )*(defendant|respondent)",
        "sued|suing",
        "alleg* & damages|breach|fraud*|seek*|demand*",
        "(plaintiff|claimant)s? (seek|claim|demand)*",
        "(statement|notice|particulars) of (claim|arbitration)",
        "(complaint|suit|claim|action|arbitration) ~ ~ (seek*|alleg*|pending|was filed)",
        "v\\. ~ ~ ~ (pending|open|active)",
    ),
    home=("search", "accounts"),
    unless=Cues(
        "indemnif*|governed by|jurisdiction of|ordinary course|forward looking|searche[ds] (of|against|were|cover)|scope|reform act|warranty claim|insurance claim"
    ),
    released=Cues("settled|dismissed|discontinued|withdrawn|resolved|closed|satisfied"),
)
RELATED = Clause(
    "related affiliat controlled owned owns director founder brother spouse sister family common married wife husband holds sharehold stake chief ceo officer chair",
    Cues(
        "(controlled|owned) (\\S+ )?by ~ (founder|chief|ceo|cfo|cto|coo|chair*|director|officer|(share|stock)holder|brother|sister|spouse|wife|husband|family|president)",
        "(founder|chief|ceo|cfo|chair*|director|officer|brother|sister|spouse|president) ~ ~ (owns|controls|holds ~ (\\d+ ?%|per ?cent|interest|stake|shares)|is (also )?(a|the) (director|chair*|shareholder|owner|managing)|sits on|serves (as|on))",
        "married to|(spouse|wife|husband|brother|sister|father|mother|son|daughter)( in law)? of|(his|her|founder.s|ceo.s) (spouse|wife|husband|brother|sister|father|mother|son|daughter)",
        "(he|she) ~ (owns|controls|holds|is a director)",
        "(is|are) (a )?related part(y|ies)",
        "under common (control|ownership)(?! with,? (a|that|such))",
        "related party (transaction|revenue|customer|sale|loan)",
        "directors in common",
    ),
    home=("accounts", "owners", "filing", "mail", "search"),
    unless=Cues(
        "means",
        "(%|per ?cent|shares|stake) (of|in) (the|our) (parent|company|group|borrower|operator)(?!.*(customer|supplier|vendor|landlord))",
        "wholly owned subsidiar*",
        "remuneration|compensation(?!.*(revenue|sales|purchas*))(?<!other\\sthan\\scompensation)",
        "refer to note|see note",
    ),
)
_TRADE = Cues(
    "revenue|sales|sold|bought|order*|services|lease*|purchas*|paid|pays|fees|rent|customer|supplier|vendor|landlord|lessor|reseller|contract|dividend"
)
_FEE = Cues(
    "(early )?(termination|cancellation|break|exit) (fee|charge|payment|amount|sum)",
    "(pay|owe)s? ~ ~ (months?|monthly)",
    "(pay|owe)s? ~ ~ (remaining|unexpired|balance of)",
)
_NO_FEE = Cues(
    "(no|without( any| a| payment of( any)?)?) (early |further )?((termination|cancellation|break|exit) )?(fee|charge|penalty|payment|liability)",
    "only ~ (accrued|due|incurred)(?!.*(charge|fee) equal)",
)
_FULL_FEE = Cues(
    "(100 ?%|all|whole)\\)? ~ (remaining|unpaid|unexpired)",
    "(outstanding|unpaid) (loan |debt )?(balance|principal)",
    "remain* ~ (due|payable) in full",
)
_NOTICE = Cues("notice|beforehand|in advance|prior")
_SERIOUS = Cues("fraud*|misappropriat*|injunction|repossess*|replevin")


def _main_contract(case: Case, passages: list[Passage]) -> list[Passage]:
    """Leave out unsigned papers, and clauses of the site or loan that a search brought in."""
    return [
        p
        for p in passages
        if p.profile.subject in ("customer", "accounts") or (p.profile.form == "mail" and _is_about_customer(case, p))
        if p.profile.status != "unsigned"
    ]


def _is_about_customer(case: Case, passage: Passage) -> bool:
    customer = case.fact("customer_name")
    return "customer" in passage.text or bool(customer and mentions_name(passage.text, customer.value))


def termination(case: Case) -> Iterator[Result]:
    found = [
        p
        for p in _main_contract(case, case.find(TERMINATION))
        if p.profile.form != "amendment" or "delet" not in p.paragraph
    ]
    if not found:
        if denied := _main_contract(case, case.find(TERMINATION, "denied")):
            yield strength(
                "termination_for_convenience", case.quoting("The customer cannot leave at will: {quote}", denied[:1])
            )
        elif case.fact("customer_name"):
            yield ask(
                "No right to terminate without cause was found. Please have counsel confirm that the customer has none.",
                MEDIUM,
                "termination",
            )
        return
    passage = found[0]
    free, fee, full = (passage.sentence_with(cues) for cues in (_NO_FEE, _FEE, _FULL_FEE))
    notice = min(
        (
            f.value * {"days": 1, "months": 30}.get(f.unit or "", 1e4)
            for f in passage.figures
            if _NOTICE.search(passage.text[max(0, f.start - passage.span[0] - 25) : f.end - passage.span[0] + 40])
        ),
        default=None,
    )
    share = economics.customer_share(case)
    is_dominant = not share or share.value > limit("dominant_customer_pct").value
    if full and not free:
        severity, terms = LOW, "for a fee that covers what remains"
    else:
        severity = (
            CRITICAL if is_dominant and notice is not None and notice <= limit("short_notice_days").value else HIGH
        )
        terms = (
            "with no fee"
            if free
            else "for a fee that is not shown to cover the loan"
            if fee
            else "and no fee was found"
        )
    fee_quote = free or full or fee
    claim = case.quoting(
        f"The customer may leave without cause, {terms}: {{quote}}", found, fee_quote and case.cite(fee_quote)
    )
    remedy = "Customer to sign an amendment that locks in the term, or sets an exit fee of at least the loan balance."
    yield finding("termination_for_convenience", severity, claim, remedy, cure="reopens")


def assignment(case: Case) -> Iterator[Result]:
    exceptions = [
        p for p in case.find(LENDER_EXCEPTION) if p.profile.status == "signed" and p.profile.subject != "financing"
    ]
    restrictions = [p for p in case.find(ASSIGNMENT) if p.profile.status == "signed"]
    for subject, name, severity, other_side in (
        ("customer", "customer contract", HIGH, "customer"),
        ("site", "site agreement", MEDIUM, "(landlord|licensor|provider|host)"),
    ):
        binds_other_side = Cues(f"^\\W*[\\d.]* ?(\\w+\\. )?(the )?{other_side} (may|shall|must|will) not")
        allowed = [p for p in exceptions if p.profile.subject in (subject, "other")]
        barred = [p for p in restrictions if p.profile.subject == subject and not p.has(binds_other_side)]
        if allowed and subject == "customer":
            yield strength(
                "assignment_restricted",
                case.quoting("The customer contract can be pledged to a lender: {quote}", allowed[:1]),
            )
        elif barred and not allowed:
            claim = case.quoting(
                f"The {name} cannot be pledged without a consent, and none was found: {{quote}}", barred
            )
            yield finding(
                "assignment_restricted",
                severity,
                claim,
                f"Counterparty to the {name} to sign a consent, with a right to step in.",
            )


def litigation(case: Case) -> Iterator[Result]:
    cash = case.term("cash")
    pending = [
        p for p in case.find(LITIGATION) if p.profile.subject not in ("customer", "site", "hardware", "financing")
    ]
    amounts = [(amount, quote, p) for p in pending for amount, quote in p.amounts_nearby()[:1]]
    described = [
        p
        for p in pending
        if p.has(Cues("filed|commenced|brought|served|pending|seek*|alleg*|defendant|sued|trial|hearing"))
    ]
    remedy = "Operator to supply counsel's opinion, and to escrow or indemnify the claim."
    if amounts and cash:
        amount, quote, passage = max(amounts, key=lambda item: item[0])
        case.cite(quote)
        share = Term.quoted("claim", amount, cash.unit, (quote.id,)).percent_of(cash, "claim_share_of_cash")
        severity = HIGH if _SERIOUS.search(passage.paragraph) else graded("claim_share_of_cash_pct", share)[0] or LOW
        yield finding(
            "litigation",
            severity,
            case.quoting("A pending claim is {share} of cash: {quote}", [passage, *pending], share=share),
            remedy,
        )
    elif described:
        severity = (
            HIGH
            if any(_SERIOUS.search(p.paragraph) for p in described)
            else MEDIUM
            if described[0].profile.subject != "filing"
            else LOW
        )
        yield finding(
            "litigation",
            severity,
            case.quoting("A claim is pending, of a size that was not established: {quote}", described),
            remedy,
        )
    elif denied := case.find(LITIGATION, "denied"):
        yield strength("litigation", case.quoting("No litigation is reported: {quote}", denied[:1]))


def related_parties(case: Case) -> Iterator[Result]:
    found = [
        p
        for p in case.find(RELATED)
        if p.profile.subject != "financing" and (_TRADE.search(p.paragraph) or _names_customer(case, p))
    ]
    if not found:
        if denied := case.find(RELATED, "denied"):
            yield strength("related_party", case.quoting("No related-party dealing is reported: {quote}", denied[:1]))
        return
    is_customer = any(_names_customer(case, passage) for passage in found)
    who = "The main customer" if is_customer else "A counterparty"
    claim = case.quoting(f"{who} shares owners or managers with the operator: {{quote}}", found)
    yield finding(
        "related_party",
        HIGH if is_customer else MEDIUM,
        claim,
        "Exclude the related revenue, and have the price checked independently.",
    )


def _names_customer(case: Case, passage: Passage) -> bool:
    customer = case.fact("customer_name")
    return bool(customer and mentions_name(passage.paragraph, customer.value))


EXPERT = Expert(
    "legal_analyst",
    inputs=("borrower_entity", "customer_name", "contract_term_months", "cash"),
    checks=(termination, assignment, prior_liens, litigation, related_parties),
    clauses=(TERMINATION, LIEN, LIEN_REFUSAL, LITIGATION, RELATED),
    asks={"a group chart with the ultimate owners": "group (chart|structure)|cap(itali[sz]ation)? table|ownership"},
)
