"""The fields that are names: the parties, and the GPU model."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tieout.checking.language.cues import folded
from tieout.checking.mentions import plain_label
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentence_at
from tieout.underwriting.cues import Cues
from tieout.underwriting.extraction.companies import TITLE, companies_in, short_name
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED, NEARBY
from tieout.underwriting.extraction.statements import Statement, stated

_DEFINED_AS = re.compile(
    r"\((?:[^()“\"]{0,30}[“\"‘'](?:the )?([A-Z][\w -]{1,25})[,.]?[”\"’'][^()]{0,60}"
    r"|(?:the )?([A-Z][a-z]+))\)|,? as (?:the )?([A-Za-z]+)\b"
)
_OWNER_OF = re.compile(
    r"(?:(?:subsidiary|affiliate|member|part|agent) of|(?:owned|controlled|managed|guaranteed) by|c/o) $"
)
GPU_MODEL = re.compile(
    r"(?<![A-Za-z0-9])(?:G?B[23]00|[AH]100|G?H200|[AH]800|H20|L40S|MI3\d\d[AX]|Ascend 910[A-C])(?!\d)"
)
_OTHER_FLEET = Cues("{other_fleet}")
_OPENING_BLOCKS = 40

_CUSTOMER = "customer|client|subscriber|offtaker|buyer|purchaser|hirer|user|customer name"
_SELLER = "provider|supplier|service provider|operator|vendor|seller"
_ROLES = {
    "financing": (
        ("borrower_entity", Cues("borrower|debtor|issuer|lessee|obligor|spv|borrower spv|borrowing entity"), LABELLED),
        ("borrower_entity", Cues("company|investee|target"), NAMED),
        (
            "operator_name",
            Cues("operator|parent|(parent |corporate )?guarantor|parent company|(parent|operator|sponsor) (and )?\\w+"),
            LABELLED,
        ),
        ("operator_name", Cues("sponsor"), NAMED),
        ("operator_name", Cues("company|issuer"), HINTED),
    ),
    "customer": (("customer_name", Cues(_CUSTOMER), LABELLED), ("borrower_entity", Cues(_SELLER), NEARBY)),
}


@dataclass(frozen=True)
class Party:
    name: str
    role: str
    quote: Evidence


def named_statements(document: Document, profile: Profile) -> Iterator[Statement]:
    parties = list(_parties(document)) if profile.subject in _ROLES else []
    for field, roles, score in _ROLES.get(profile.subject, ()):
        if party := next((party for party in parties if roles.rank(party.role) is not None), None):
            yield stated(field, party.name, profile, [party.quote], score)
    if profile.subject == "customer":
        # A letter, or a contract that calls its parties by name, gives no roles: the ledger drops the operator's side.
        yield from (
            stated("customer_name", party.name, profile, [party.quote], NEARBY) for party in _first_named(document, 3)
        )
    if profile.subject in ("accounts", "filing") or profile.form == "deck":
        for party in _first_named(document, 2 if profile.subject == "filing" else 1) or _titled(document):
            yield stated(
                "operator_name", party.name, profile, [party.quote], NAMED if profile.form != "deck" else HINTED
            )
    if profile.subject in ("hardware", "financing", "customer", "sales"):
        yield from _gpu_models(document, profile)


def _quote(document: Document, number: int, position: int) -> Evidence:
    return cut(document, number, *sentence_at(document.blocks[number].text, position), focus=position)


def _parties(document: Document) -> Iterator[Party]:
    for number, block in enumerate(document.blocks[:_OPENING_BLOCKS]):
        text, start = block.text, 0
        if block.hidden:
            continue
        for defined in _DEFINED_AS.finditer(text):
            named = [
                found
                for found in companies_in(text, start, defined.start())
                if not _OWNER_OF.search(text, max(0, found[1] - 30), found[1])
            ]
            for name, position in named[-1:]:
                roles = re.findall(r"[“\"‘]([A-Z][\w -]+)", defined[0]) or [defined[1] or defined[2] or defined[3]]
                yield from (Party(name, plain_label(role), _quote(document, number, position)) for role in roles)
            start = defined.end()
        for label in re.finditer(r"(?:^|\t|(?<=[.;] ))([A-Za-z][\w /&]{2,30})(?::\s*|\t)(?=(\S))", text):
            names = [found for found in companies_in(text, label.end()) if found[1] < label.end() + 12]
            for name, position in names[:1]:
                yield Party(name, plain_label(label[1]), _quote(document, number, position))
        for cell in block.cells:
            for name, position in list(companies_in(text, cell.start, cell.end))[:1] if cell.header else ():
                yield Party(name, plain_label(cell.header), _quote(document, number, position))


def _first_named(document: Document, most: int) -> list[Party]:
    found: dict[str, Party] = {}
    for number, block in enumerate(document.blocks[:_OPENING_BLOCKS]):
        for name, position in companies_in(block.text) if not block.hidden else ():
            if not name.upper().endswith("LLP"):  # An auditor or a law firm.
                found.setdefault(short_name(name), Party(name, "", _quote(document, number, position)))
    return list(found.values())[:most]


def _titled(document: Document) -> list[Party]:
    title = TITLE.match(document.blocks[0].text)
    return [Party(title[0], "", cut(document, 0))] if title else []


def _gpu_models(document: Document, profile: Profile) -> Iterator[Statement]:
    """The model that the document names most, leaving out what it says of other fleets."""
    seen: Counter[str] = Counter()
    first: dict[str, tuple[int, int]] = {}
    for number, block in enumerate(document.blocks):
        for match in GPU_MODEL.finditer(block.text) if not block.hidden else ():
            start, end = sentence_at(block.text, match.start())
            if not _OTHER_FLEET.search(folded(f"{block.section} ; {block.text[start:end]}")):
                seen[match[0]] += 1
                first.setdefault(match[0], (number, match.start()))
    for model, count in seen.most_common(3):
        score = NAMED + count / seen.total() if count == max(seen.values()) else NEARBY
        yield stated("gpu_model", model, profile, [_quote(document, *first[model])], score)
