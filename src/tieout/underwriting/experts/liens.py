"""The legal analyst's check for creditors who rank ahead."""

import re
from collections.abc import Iterator

from tieout.underwriting.clauses import Clause, Passage, has_happened
from tieout.underwriting.cues import Cues
from tieout.underwriting.experts.case import CRITICAL, HIGH, MEDIUM, Case, Result, ask, finding, strength
from tieout.underwriting.extraction.companies import first_word

_RELEASED = Cues(
    "discharged|released|releases|terminated|satisfied|lapsed|cancell?ed|repaid in full|paid off|termination (statement )?(was )?filed|ucc 3 termination|subordinated"
)
LIEN = Clause(
    "assets property undertaking lien charge debenture pledge security gpu allpaap",
    Cues(
        "(?<!or\\s)all (of )?(the |its |their )?(\\w+['’]s? )?((present|existing|current|future|after acquired|now owned|tangible|intangible|personal|business|and|or),? )*(assets|property|undertaking)",
        "(blanket|all assets?) (lien|charge|security)",
        "(fixed and )?floating charge",
        "debenture",
        "allpaap",
        "general security (agreement|deed)",
        "(enterprise|business) mortgage",
        "(lien|charge|pledge|security interest)s? (on|over|in) ~ ({gpu}|{server}|equipment|receivables)",
        "({gpu}|{server})s? ~ ~ (now owned|hereafter acquired|after acquired)",
    ),
    home=("search", "accounts"),
    released=_RELEASED,
)
LIEN_REFUSAL = Clause(
    "release subordinat lien pledge consent security",
    Cues(
        "(refus*|declin*|will not|won['’]t|not (willing|prepared)|unwilling) ~ (release|subordinat*|consent)",
        "negative pledge",
        "(prohibit*|forbid*|may not|shall not|not to) ~ ~ (other|further|additional|new|any) (lien|security|encumbrance|charge)",
    ),
    home=("search", "accounts"),
    literal=True,
)
CLEAR_SEARCH = Clause(
    "lien ucc ppsa ppsr charge registration filing security",
    Cues(
        "(active|subsisting|outstanding|effective|current|unsatisfied) ~ (lien|charge|registration|filing|financing statement|security interest)"
    ),
    home=("search",),
    only_home=True,
)
_SECURED = Cues("secured|security|lien|charge|pledge*|collateral|debenture|mortgage")
_NARROW = Cues("only|solely|limited to|does not (extend|cover|attach)|exclud*|printers?|copiers?|vehicles?|forklift")
_NAME = re.compile(r"\b[A-Z][a-z]{3,}(?= [A-Z])")
_NOT_NAMES = frozenset(
    "secured party first financing uniform commercial active filed lapses debtor collateral state company group".split()
)  # noqa: SIM905


def prior_liens(case: Case) -> Iterator[Result]:
    everything = case.find(LIEN, None)
    held = [p for p in everything if p.stance == "asserted" and _is_security(p)]
    live = [p for p in held if not _is_released(case, p)]
    searches = [file for file, profile in case.ledger.profiles.items() if profile.subject == "search"]
    if live:
        refusals = [p for p in case.find(LIEN_REFUSAL) if p.profile.subject not in ("financing", "customer", "site")]
        text = "Another creditor holds security over the assets"
        text += ", and new liens are barred or a release is refused" if refusals else ", and no release was found"
        claim = case.quoting(text + ": {quote}", live, *case.cite_each_file(refusals))
        yield finding(
            "prior_lien",
            CRITICAL if refusals else HIGH,
            claim,
            "Existing creditor to be paid off, or to release the collateral, at closing.",
        )
    elif cleared := [p for p in everything if p.stance == "released" or p in held]:
        yield strength(
            "prior_lien", case.quoting("The earlier security that was found has been released: {quote}", cleared[:1])
        )
    elif clear := case.find(CLEAR_SEARCH, "denied"):
        yield strength("prior_lien", case.quoting("The search shows no lien: {quote}", clear[:1]))
    if not searches:
        priority = HIGH if case.role == "debt-senior" else MEDIUM
        yield ask(
            "Please provide recent lien and court searches on the borrower and its parent.", priority, "lien_search"
        )


def _is_security(passage: Passage) -> bool:
    """The loan being asked for takes security too, and that is not a prior lien."""
    if passage.profile.subject not in ("search", "accounts") and passage.profile.form != "mail":
        return False
    return (passage.profile.subject == "search" or passage.has(_SECURED)) and not passage.has(_NARROW)


def _is_released(case: Case, lien: Passage) -> bool:
    """Whether the lines of its entry, or a record that names the same creditor or filing, says that it has ended."""
    own = {first_word(fact.value) for name in ("operator_name", "borrower_entity") if (fact := case.fact(name))}
    blocks = lien.document.blocks
    is_entry_line = len(blocks[lien.block].cells) == 2 or (
        len(blocks[lien.block].text) < 200 and not blocks[lien.block].cells
    )
    entry = blocks[max(0, lien.block - 2 * is_entry_line) : lien.block + 1 + 2 * is_entry_line]
    if is_entry_line and any(
        re.match(r"status|satisfied|discharged", b.text, re.I) and has_happened(_RELEASED, b.text.lower())
        for b in blocks[lien.block : lien.block + 3]
    ):
        return True
    written = " ".join(block.text for block in entry)
    marks = {name.lower() for name in _NAME.findall(written)[:6]} - own - _NOT_NAMES | set(
        re.findall(r"\d{6,}", written)
    )
    marks = {
        mark
        for mark in marks
        if not any(
            mark in str(fact.value).lower()
            for name in ("operator_name", "borrower_entity")
            if (fact := case.fact(name))
        )
    }
    release = Clause(
        "discharg releas terminat satisf",
        _RELEASED,
        home=("search", "accounts", "agreement", "amendment", "record"),
        released=_RELEASED,
    )
    return any(mark in passage.text for passage in case.find(release, "released") for mark in marks)
