"""Telling what each document is, from its name, its title, its words and the other documents."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import PurePosixPath

from tieout.checking.language.cues import ChineseCue, folded
from tieout.evidence.chinese import is_chinese
from tieout.evidence.document import Document
from tieout.underwriting.cues import Cues, data_file
from tieout.underwriting.extraction.chinese_dating import day_made, period_reported
from tieout.underwriting.extraction.companies import companies_in, first_word
from tieout.underwriting.extraction.dating import date_of
from tieout.underwriting.extraction.profiles import Form, Profile
from tieout.underwriting.extraction.sides import customer_side

_OPENING_BLOCKS = 6
_LETTER_CHARACTERS = 3000
_GPUS = Cues("{gpu}|processor|workload|compute", ChineseCue("算力"))
_LIKE = {".xlsm": ".xlsx", ".xls": ".xlsx", ".ods": ".xlsx", ".msg": ".eml"}
_SHEETS: dict[str, tuple[Form, str]] = {
    ".xlsx": ("model", "sales"),
    ".csv": ("record", "other"),
    ".tsv": ("record", "other"),
}
_RECORDS = ("search", "security", "uptime", "owners")
_CHINESE_TITLE_CHARACTERS = 50
_LETTER_SPACING = re.compile(r"(?<=[一-鿿])\s+(?=[一-鿿](?:\s|$))")
_CHINESE_CLAUSE_NUMBER = re.compile(r"第.{1,3}条|[一二三四五]、|\d\.")
_SIGNATURE_CHARACTERS = 400
_BODY_CHARACTERS = 60_000
_TERMS = Cues(
    "term ?sheet", "terms", "quot(e|ation)", "offer", "proposal", "pro ?forma|estimate", ChineseCue("{zh_terms}")
)


def profile_all(documents: Sequence[Document]) -> dict[str, Profile]:
    profiles = {document.file: _profile(document) for document in documents if document.blocks}
    contracts = [d for d in documents if d.blocks and profiles[d.file].form == "agreement"]
    for document in (d for d in documents if d.blocks and profiles[d.file].form == "amendment"):
        # An amendment is short and says little of its subject, but it has the parties of what it amends.
        shared = {contract.file: len(_parties(document) & _parties(contract)) for contract in contracts}
        # A consent is addressed to the lender too, and belongs to the contract of the party that signs it.
        signer = {first_word(name) for block in document.blocks[-3:] for name, _ in companies_in(block.text)}
        signed = {contract.file: bool(signer & _parties(contract)) for contract in contracts}
        amended = max(shared, key=lambda file: (shared[file], signed[file]), default=None)
        if amended and shared[amended] >= 2:
            inherited = profiles[amended].model_dump(include={"subject", "customer_side"})
            profiles[document.file] = profiles[document.file].model_copy(update=inherited)
    for document in (d for d in documents if d.blocks and profiles[d.file].form == "intent"):
        # A framework binds once an order is signed under it.
        orders = (contract for contract in contracts if _hits(_title(contract), "forms", "order"))
        if _hits(_title(document), "forms", "framework") and any(
            len(_parties(document) & _parties(o)) > 1 for o in orders
        ):
            profiles[document.file] = profiles[document.file].model_copy(update={"form": "agreement"})
    for document in _outdated_terms(documents, profiles):
        profiles[document.file] = profiles[document.file].model_copy(update={"form": "draft"})
    return profiles


def _outdated_terms(documents: Sequence[Document], profiles: dict[str, Profile]) -> list[Document]:
    """Term sheets and quotes that are marked as drafts, where the room also has a later one that is not."""
    terms = [d for d in documents if d.blocks and profiles[d.file].form == "terms"]

    def is_titled(file: str, title: str) -> bool:
        return bool(_TERMS.search(title) or _hits(title, "subjects", profiles[file].subject, "titles"))

    titles = {d.file: f"{folded(d.file).replace('_', ' ')} ; {_title(d)}" for d in terms}
    marked = {
        file
        for file, title in titles.items()
        if _hits(title, "forms", "draft" if profiles[file].in_chinese else "outdated") > _hits(title, "forms", "final")
    }
    finals = [profiles[file] for file, title in titles.items() if file not in marked and is_titled(file, title)]

    def is_followed(draft: Profile) -> bool:
        return any(f.subject == draft.subject and (f.dated or date.max) >= (draft.dated or date.min) for f in finals)

    return [document for document in terms if document.file in marked and is_followed(profiles[document.file])]


def _parties(document: Document) -> set[str]:
    return {first_word(name) for block in document.blocks[:14] for name, _ in companies_in(block.text)}


@cache
def _cues(*path: str) -> list[Cues]:
    entry = data_file("documents")
    for key in path[:-1]:
        entry = entry[key]
    return [Cues(cue) for cue in entry[path[-1]]]


def _hits(text: str, *path: str) -> int:
    return sum(cues.search(text) is not None for cues in _cues(*path))


def _title(document: Document) -> str:
    opening = [block for block in document.blocks if block.kind != "margin"][:_OPENING_BLOCKS]
    lines = (_title_line(block.text) for block in opening if not block.cells[1:])
    return folded(" ; ".join(filter(None, lines)))


def _title_line(text: str) -> str:
    if not is_chinese(text):
        return text if len(text) < 130 else ""
    text = _LETTER_SPACING.sub("", text)
    # A sentence is no title, however short. A title may have run into the labelled lines below it.
    head = text.partition("：")[0]
    if "。" in text or ("，" in head and text[0] not in "【（[(") or _CHINESE_CLAUSE_NUMBER.match(text):
        return ""
    return (text if len(text) < _CHINESE_TITLE_CHARACTERS else head)[:_CHINESE_TITLE_CHARACTERS]


def _profile(document: Document) -> Profile:
    path = PurePosixPath(document.file)
    name = folded(re.sub(r"[_.]+|(?<=[a-z])(?=[A-Z])", " ", path.stem))
    title = _title(document)
    margins = folded(" ; ".join(dict.fromkeys(b.text for b in document.blocks[:2000] if b.kind == "margin")))
    text = "\n".join(block.text for block in document.blocks)
    body = folded(text[:_BODY_CHARACTERS])
    suffix = _LIKE.get(path.suffix.lower(), path.suffix.lower())
    form = _evident_form(suffix, name, title, body)
    subject = "filing" if form in ("filing", "call") else "sales"
    if form is None:
        subject = _subject(name, title, body)
        if subject == "financing" and _hits(f"{folded(document.file)} ; {title}", "forms", "existing"):
            subject = "search"  # An earlier loan shows who ranks ahead, and not the terms that are asked for.
        if _hits(name, "forms", "notes"):
            form, subject = "record", subject if subject in (*_RECORDS, "site", "accounts") else "other"
        elif subject in ("other", "customer", "site", "financing", "equity") and suffix in _SHEETS:
            form, subject = _SHEETS[suffix]  # Nobody signs a spreadsheet.
        elif (
            subject in ("other", "customer")
            and len(text) < _LETTER_CHARACTERS
            and _hits(body, "forms", "disclaimer") > 1
            and _GPUS.search(body)
        ):
            form, subject = "intent", "customer"
        form = form or _form(subject, name, f"{name} ; {title}", margins, folded(text[-_BODY_CHARACTERS:]))
    in_chinese = is_chinese(body)
    return Profile(
        file=document.file,
        form=form,
        subject=subject,
        dated=day_made(document) if in_chinese and form != "mail" else date_of(document),
        currency=document.conventions.currency,
        in_chinese=in_chinese,
        amended_from=_amended_from(document) if in_chinese and form == "agreement" else None,
        customer_side=customer_side(body) if in_chinese else "甲方",
        reported=period_reported(document, f"{title} ; {name}") if in_chinese and subject == "accounts" else None,
    )


def _evident_form(suffix: str, name: str, title: str, body: str) -> Form | None:
    if suffix in (".eml", ".pptx"):
        return "mail" if suffix == ".eml" else "deck"
    if _hits(f"{name} ; {title}", "forms", "call"):
        return "call"
    if suffix != ".xlsx" and _hits(name, "forms", "deck") and not _hits(name, "forms", "filing"):
        return "deck"
    if suffix != ".xlsx" and _hits(f"{name} ; {body[:1500]}", "forms", "filing"):
        return "filing"
    is_named = any(_hits(name, "subjects", subject, "titles") for subject in data_file("documents")["subjects"])
    is_modelled = _hits(body, "forms", "modelling") >= 2 or (not is_named and _hits(title, "forms", "model"))
    if _hits(name, "forms", "model") or (
        suffix == ".xlsx" and is_modelled and not _hits(name, "subjects", "accounts", "titles")
    ):
        return "model"
    return "deck" if not is_named and _hits(title, "forms", "deck") else None


def _subject(name: str, title: str, body: str) -> str:
    in_chinese = is_chinese(body)

    def score(subject: str) -> float:
        titles, words = ("subjects", subject, "titles"), ("subjects", subject, "body")
        own = [cues for cues in _cues(*words) if bool(cues.chinese.cues) == in_chinese]
        share = sum(cues.search(body) is not None for cues in own) / max(6, len(own))
        is_titled = bool(_hits(name, *titles)) + bool(_hits(title, *titles))
        tells = _hits(body, "subjects", subject, "tells")
        # Any document may mention an audit or a certificate, so words alone do not make a record of them.
        return 3 * is_titled + 2.5 * tells + 10 * share if is_titled or tells or subject not in _RECORDS else 0

    # A contract speaks of security and uptime too, but it is not a record of them.
    is_contract = _hits(name, "forms", "agreement") and not _hits(name, "subjects", "search", "titles")
    best: str = max((s for s in data_file("documents")["subjects"] if not (is_contract and s in _RECORDS)), key=score)
    return best if score(best) >= 2 else "customer" if _hits(title, "forms", "intent") else "other"


def _form(subject: str, name: str, title: str, margins: str, ending: str) -> Form:
    if subject == "accounts":
        return "record" if _hits(title, "forms", "unaudited") else "accounts"
    if subject in _RECORDS:
        return "record"
    if is_chinese(ending):
        return _chinese_form(subject, name, title, margins, ending)
    is_signed = _hits(f"{title} ; {margins} ; {ending}", "forms", "signature") or re.search(
        r"(?<!un)signed|executed", name
    )
    is_contract = _hits(title, "forms", "agreement")
    if subject in ("financing", "hardware") and not (is_signed and is_contract and not _TERMS.search(name)):
        return "terms" if is_contract or _TERMS.search(title) or subject == "financing" else "record"
    if _hits(title, "forms", "intent"):
        return "intent"
    if _hits(name, "forms", "draft") or (_hits(f"{title} ; {margins}", "forms", "draft") and not is_signed):
        return "draft"
    if _hits(ending[-_SIGNATURE_CHARACTERS:], "forms", "unsigned"):
        return "draft"
    if _hits(title, "forms", "amendment") and not _hits(title, "forms", "conformed"):
        # It overrides a signed contract, so it must show that it is signed too.
        return "amendment" if is_signed or _hits(ending, "forms", "execution") else "draft"
    is_report = _hits(title, "forms", "report")
    return (
        "agreement"
        if is_contract or subject == "customer" or (is_signed and not is_report and subject != "other")
        else "record"
    )


def _chinese_form(subject: str, name: str, title: str, margins: str, ending: str) -> Form:
    """A draft has a place marked for each seal too, so a mark of being unsigned outweighs one of being sealed."""
    is_contract = _hits(title, "forms", "agreement")
    is_draft = not _hits(name, "forms", "signature") and (
        _hits(f"{title} ; {margins}", "forms", "draft") or _hits(ending[-_SIGNATURE_CHARACTERS:], "forms", "unsigned")
    )
    has_seals = _hits(f"{title} ; {ending}", "forms", "signature") or _hits(ending, "forms", "execution")
    is_sealed = has_seals and not is_draft
    if _hits(title, "forms", "amendment"):
        return "amendment" if is_sealed else "draft"
    if subject in ("financing", "hardware"):
        if is_contract and is_sealed and not _TERMS.search(title):
            return "agreement"
        return "terms" if is_contract or _TERMS.search(title) or subject == "financing" else "record"
    # Whatever it is called, a paper that fixes no purchase is no order, and one that fixes a minimum is.
    is_loose = _hits(title, "forms", "intent") or (subject == "customer" and _hits(ending, "forms", "uncommitted"))
    if is_loose and (_hits(title, "forms", "mere_intent") or not _hits(ending, "forms", "committed")):
        return "intent"
    return "draft" if is_draft else "agreement" if is_contract else "record"


def _amended_from(document: Document) -> int | None:
    later = [*enumerate(document.blocks)][_OPENING_BLOCKS:]
    return next((n for n, block in later if block.kind != "margin" and _hits(block.text, "forms", "appended")), None)
