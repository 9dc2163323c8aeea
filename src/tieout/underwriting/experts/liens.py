"""The legal analyst's check for creditors who rank ahead."""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence.chinese import has_chinese
from tieout.underwriting.clauses import Passage, clause, has_happened
from tieout.underwriting.cues import phrase
from tieout.underwriting.experts.case import CRITICAL, HIGH, MEDIUM, Case, Result
from tieout.underwriting.extraction.companies import companies_in, first_word

RELEASE = clause("release")
LIEN = clause("lien")
LIEN_REFUSAL = clause("lien_refusal")
CLEAR_SEARCH = clause("clear_search")
_SECURED = phrase("secured")
_PLAIN_SECURITY = phrase("plain_security")
_NARROW = phrase("narrow")
_NAME_OR_NUMBER = re.compile(r"\b[A-Z][a-z]{3,}(?= [A-Z])|\d{6,}")
_LABEL_CHARACTERS = 3
_FORM_WORDS = phrase("lien_form_words")
_STATUS = phrase("entry_status")
_LANDLORDS_LIEN, _WAIVER = clause("landlords_lien"), clause("lien_waiver")


def prior_liens(case: Case) -> Iterator[Result]:
    everything = case.find(LIEN, None)
    held = [p for p in everything if p.stance == "asserted" and _is_security(case, p)]
    live = [p for p in held if not _is_released(case, p)]
    searches = [file for file, profile in case.ledger.profiles.items() if profile.subject == "search"]
    if live:
        refusals = [p for p in case.find(LIEN_REFUSAL) if p.profile.subject not in ("financing", "customer", "site")]
        text = (
            "Another creditor holds security over the assets, and new liens are barred or a release is refused: {quote}"
            if refusals
            else "Another creditor holds security over the assets, and no release was found: {quote}"
        )
        claim = case.quoting(text, live, *case.cite_each_file(refusals))
        yield case.finding(
            "prior_lien",
            CRITICAL if refusals and not case.ledger.is_company_only else HIGH,
            claim,
            "Existing creditor to be paid off, or to release the collateral, at closing.",
        )
    elif cleared := [p for p in everything if p.stance == "released" or p in held]:
        yield case.strength(
            "prior_lien", case.quoting("The earlier security that was found has been released: {quote}", cleared[:1])
        )
    elif clear := case.find(CLEAR_SEARCH, "denied"):
        yield case.strength("prior_lien", case.quoting("The search shows no lien: {quote}", clear[:1]))
    if not searches:
        priority = HIGH if case.role == "debt-senior" else MEDIUM
        yield case.ask(
            "Please provide recent lien and court searches on the borrower and its parent.", priority, "lien_search"
        )


def landlords_lien(case: Case) -> Iterator[Result]:
    held = [passage for passage in case.find(_LANDLORDS_LIEN) if passage.profile.status == "signed"]
    if held and not any(passage.profile.status == "signed" for passage in case.find(_WAIVER)):
        claim = case.quoting("The landlord has a lien on the equipment, and no waiver was found: {quote}", held)
        remedy = "Landlord to waive its lien before {funding}."
        yield case.finding("prior_lien", MEDIUM, claim, remedy, cause="landlords_lien")


def _is_security(case: Case, passage: Passage) -> bool:
    """The loan being asked for takes security too, and that is not a prior lien."""
    if passage.profile.subject == "filing":  # There, a debenture is only a bond.
        return case.ledger.is_company_only and passage.has(_PLAIN_SECURITY) and not passage.has(_NARROW)
    if passage.profile.subject not in ("search", "accounts", "other") and passage.profile.form != "mail":
        return False
    is_register = passage.profile.subject == "search" or passage.document.blocks[passage.block].kind == "row"
    return (is_register or passage.has(_SECURED)) and not passage.has(_NARROW)


def _is_released(case: Case, lien: Passage) -> bool:
    """Whether the lines of its own entry, or a record that names the same creditor or filing, say that it has ended."""
    blocks = lien.document.blocks
    own = blocks[lien.block]
    reach = 2 if len(own.cells) == 2 or (not own.cells and len(own.text) < 200) else 0  # An entry of several lines.
    entry = [block.text for block in blocks[max(0, lien.block - reach) : lien.block + 1 + reach]]
    below = (folded(block.text) for block in blocks[lien.block : lien.block + 1 + reach])
    if any(
        (status := _STATUS.search(line)) and status.start() < _LABEL_CHARACTERS and has_happened(LIEN.released, line)
        for line in below
    ):
        return True
    marks = third_party_marks(case, " ".join(entry))
    releases = [passage for passage in case.find(RELEASE, "released") if passage.has(_SECURED)]
    return any(mark in passage.text for passage in releases for mark in marks)


def third_party_marks(case: Case, text: str) -> set[str]:
    """The names and file numbers in `text` by which another paper would refer to the same creditor or claim."""
    ours = folded(" ".join(case.our_names))
    marks = {folded(mark) for mark in _NAME_OR_NUMBER.findall(text)}
    marks |= {first_word(name) for name, _ in companies_in(text) if has_chinese(name)}
    return {mark for mark in marks if mark not in ours and not _FORM_WORDS.search(mark)}
