"""The fields that are names: the parties, and the GPU model."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tieout.checking.language.cues import FIGURE, folded
from tieout.checking.mentions import plain_label
from tieout.evidence.chinese import has_chinese
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentence_at
from tieout.underwriting.cues import Cues, data_file, group
from tieout.underwriting.extraction.chinese_companies import is_adviser_or_lender
from tieout.underwriting.extraction.companies import TITLE, companies_in, short_name
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED, NEARBY
from tieout.underwriting.extraction.sides import with_roles
from tieout.underwriting.extraction.statements import Statement, stated

_DEFINED_AS = re.compile(
    r"\((?:[^()“\"]{0,45}[“\"‘'](?:the )?([A-Z][\w -]{1,25}|you)[,.]?[”\"’'][^()]{0,200}"
    r"|(?:the )?([A-Z][a-z]+))\)|(?:,? as|hereinafter(?: called| referred to as)?) (?:the )?[“\"]?([A-Za-z]+)\b"
)
_QUOTED_ROLE = re.compile(r"[“\"‘](?:the )?([A-Z][\w -]+)")
_ROLE_LABEL = re.compile(
    r"(?:^|\t|(?<=[.;] ))(?:The |Name of (?:the )?)?([A-Za-z][\w /&]{2,30}?)(?:\(s\))?(?::\s*|\t| (?:is|will be) )"
    r"(?:An? [a-z -]{3,40} (?:company|vehicle|entity), )?(?=\S)"
)
_OWNER_OF = re.compile(
    r"(?:(?:subsidiary|affiliate|member|part|agent) of|(?:owned|controlled|managed|guaranteed) by|c/o) $"
)
GPU_MODEL = re.compile(
    r"(?<![A-Za-z0-9])(?:G?B[23]00|[AH]100|G?H200|[AH]800|H20|L40S|L20|MI3\d\d[AX]|(?:Ascend ?)?910[A-C]"
    r"|RTX ?[45]090|MLU ?[356][79]0)(?!\d)"
    r"|[昇升]腾 ?910[A-C]|思元 ?[356][79]0|曦云 ?C[56]\d0|昆仑芯 ?P800|天垓 ?1[05]0"
)
_ASCEND = re.compile(r".*(910[A-C])")
_OTHER_FLEET = group("other_fleet")
# What stands before a Chinese name, as in "承租人（乙方）：" or "承租人为", or after it, as in "（以下简称“承租人”）".
_CALLED_BEFORE = re.compile(
    r"([一-鿿/／、]{1,14})(?: ?[A-Z][a-z]+)?\s?(?:[（(]([^（()）]{2,12})[）)])?\s?(?:[：:\t]\s?|[为系是])$"
)
_CALLED_AFTER = re.compile(
    r"\s?[（(][^（()）]{0,30}?(?:称|作为|即)为?[：:]?\s?([^（()）]{2,24})[）)]|作为([一-鿿]{2,8})"
)
_DOES = {role: Cues(*cues) for role, cues in data_file("documents")["acts"].items()}
_ANOTHER_PARTY = re.compile(r"(?:\w+ )?(?:(?:customer|client|offtaker)s?[\t:]|(?:shareholders|owners) are )")
_OPENING_BLOCKS = 40
_TITLE_BLOCKS = 12  # A company that accounts first name further on is only one that they speak of.

_CALLED = data_file("documents")["roles"]  # In Chinese.
_CUSTOMER = (
    "customer|client|subscriber|offtaker|buyer|purchaser|hirer|user|customer name"
    "|(service )?recipient|renter|licensee|beneficiary|bill to"
)
_SELLER = "provider|supplier|service provider|operator|vendor|seller|contractor"
_ROLES = {
    "financing": (
        (
            "borrower_entity",
            Cues("borrower|debtor|issuer|lessee|obligor|spv|borrower spv|borrowing entity", *_CALLED["borrower"]),
            LABELLED,
        ),
        ("borrower_entity", Cues("applicant|customer|client|you", *_CALLED["addressee"]), HINTED),
        ("borrower_entity", Cues("company|investee|target", *_CALLED["investee"]), NAMED),
        (
            "operator_name",
            Cues(
                "operator|parent|(parent |corporate )?guarantor|(parent|holding) company",
                "(parent|operator|sponsor) (and )?\\w+",
                *_CALLED["operator"],
            ),
            LABELLED,
        ),
        ("operator_name", Cues("sponsor", *_CALLED["guarantor"]), NAMED),
        ("operator_name", Cues("company|issuer", *_CALLED["investee"]), HINTED),
    ),
    "customer": (
        ("customer_name", Cues(_CUSTOMER, *_CALLED["customer"]), LABELLED),
        ("borrower_entity", Cues(_SELLER, *_CALLED["provider"]), NEARBY),
    ),
}


@dataclass(frozen=True)
class Party:
    name: str
    role: str
    quote: Evidence


def named_statements(document: Document, profile: Profile) -> Iterator[Statement]:
    parties = [*_parties(document), *_chinese_parties(document, profile)] if profile.subject in _ROLES else []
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
            if _ANOTHER_PARTY.match(folded(party.quote.quote)):
                continue
            is_titled = profile.subject == "filing" or party.quote.block < _TITLE_BLOCKS
            score = HINTED if profile.form == "deck" else NAMED if is_titled else NEARBY
            yield stated("operator_name", party.name, profile, [party.quote], score)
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
                roles = _QUOTED_ROLE.findall(defined[0]) or [defined[1] or defined[2] or defined[3]]
                yield from (Party(name, plain_label(role), _quote(document, number, position)) for role in roles)
            start = defined.end()
        for label in _ROLE_LABEL.finditer(text):
            names = [found for found in companies_in(text, label.end()) if found[1] < label.end() + 12]
            for name, position in names[:1]:
                yield Party(name, plain_label(label[1]), _quote(document, number, position))
        for cell in block.cells:
            for name, position in list(companies_in(text, cell.start, cell.end))[:1] if cell.header else ():
                yield Party(name, plain_label(cell.header), _quote(document, number, position))


def _chinese_parties(document: Document, profile: Profile) -> Iterator[Party]:
    for number, block in enumerate(document.blocks[:_OPENING_BLOCKS]):
        text = block.text
        for name, position in companies_in(text) if has_chinese(text) and not block.hidden else ():
            before = _CALLED_BEFORE.search(text, max(0, position - 34), position)
            after = _CALLED_AFTER.match(text, position + len(name))
            called = " ".join(filter(None, [*(before.groups() if before else ()), *(after.groups() if after else ())]))
            around = f"{text[max(0, position - 20) : position]}{FIGURE}{text[position + len(name) :][:40]}"
            called += "".join(f" {role}" for role, cues in _DOES.items() if cues.search(around))
            # Only a contract that binds is sure to have the customer on one of its two sides.
            if profile.subject == "customer" and profile.form in ("agreement", "amendment", "draft"):
                called = with_roles(called, profile.customer_side)
            yield from (Party(name, role, _quote(document, number, position)) for role in re.findall(r"\w+", called))


def _first_named(document: Document, most: int) -> list[Party]:
    found: dict[str, Party] = {}
    for number, block in enumerate(document.blocks[:_OPENING_BLOCKS]):
        for name, position in companies_in(block.text) if not block.hidden else ():
            if not name.upper().endswith("LLP") and not is_adviser_or_lender(name):  # An auditor or a law firm.
                found.setdefault(short_name(name), Party(name, "", _quote(document, number, position)))
    return list(found.values())[:most]


def _titled(document: Document) -> list[Party]:
    title = None if has_chinese(document.blocks[0].text) else TITLE.match(document.blocks[0].text)
    return [Party(title[0], "", cut(document, 0))] if title else []


def _gpu_models(document: Document, profile: Profile) -> Iterator[Statement]:
    """The model that the document names most, leaving out what it says of other fleets."""
    seen: Counter[str] = Counter()
    first: dict[str, tuple[int, int]] = {}
    for number, block in enumerate(document.blocks):
        for match in GPU_MODEL.finditer(block.text) if not block.hidden else ():
            start, end = sentence_at(block.text, match.start())
            if not _OTHER_FLEET.search(folded(f"{block.section} ; {block.text[start:end]}")):
                model = _ASCEND.sub(r"Ascend \1", match[0])
                seen[model] += 1
                first.setdefault(model, (number, match.start()))
    for model, count in seen.most_common(3):
        score = NAMED + count / seen.total() if count == max(seen.values()) else NEARBY
        yield stated("gpu_model", model, profile, [_quote(document, *first[model])], score)
