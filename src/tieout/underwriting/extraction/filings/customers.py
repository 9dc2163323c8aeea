"""The value, price, term and prepayment of each customer contract that a filing describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence
from tieout.underwriting.extraction.companies import companies_in, first_word
from tieout.underwriting.extraction.filings.filer import filer_names
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues, either, listed
from tieout.underwriting.extraction.ranker import NAMED
from tieout.underwriting.extraction.statements import Statement

CONTRACT = ("customer_name", "contract_value", "contract_term_months", "prepayment_pct", "price_per_gpu_hour")
_NAME = r"(?P<name>[A-Z][\w&]*(?:[.-]\w+)?(?: [A-Z][\w&]*){0,3})"
_PAPER, _HELD = either("customers.papers"), either("customers.held_with")
# The surest way of naming a customer first.
_NAMINGS = (
    re.compile(rf"(?:{_PAPER}|{_HELD}(?= with))\b(?:[^.;]|\.\d|(?<=No)\.){{0,90}}? with (?:[a-z-]+ ){{0,3}}?{_NAME}"),
    re.compile(rf"{_NAME},? (?:has |have |is )?(?:committed|agreed|obligated) to (?:pay|lease)"),
    re.compile(rf"\b{either('customers.supplying')} (?:[^.;]{{0,80}}? to )?{_NAME}(?= with| access|[,.]| for| under)"),
    re.compile(rf"\b(?:[Tt]he|[Oo]ur|its|year) {_NAME} {_PAPER}"),
)
_MEMORY_BLOCKS = 3  # How far on "the agreement" can still mean the one last named.


@dataclass(frozen=True)
class Customer:
    scope: str
    quote: Evidence | None  # Of its name. A filing may only describe it.
    block: int


def customer_contracts(filing: Filing) -> Iterator[Statement]:
    own_names = {first_word(statement.fact.value) for statement in filer_names(filing) if statement.disclosure}
    found: list[tuple[Customer, Statement]] = []
    customer = None
    for sentence in filing.sentences("customers.anchors"):
        named = _customers(sentence, own_names)
        if sentence.has("customers.not_a_sale") or len(named) > 1:
            customer = None if named else customer
            continue
        if named or (customer and sentence.block - customer.block > _MEMORY_BLOCKS):
            customer = next(iter(named), None)
        if customer and not sentence.has("customers.several"):
            for field, figure in _terms(sentence):
                quote = sentence.quote(figure.start)
                if statement := filing.figure_statement(field, figure, quote, scope=customer.scope):
                    found.append((customer, statement))
    priced = {first_word(c.scope): c for c, statement in found if statement.fact.field == "contract_value"}
    statements = [statement for customer, statement in found if first_word(customer.scope) in priced]
    statements += (
        filing.statement("customer_name", c.scope, c.quote, NAMED, scope=c.scope) for c in priced.values() if c.quote
    )
    # What a filing calls a contract is signed. A call is management's word for it.
    return (s.changed(status="signed") if filing.profile.form == "filing" else s for s in statements)


def _customers(sentence: Sentence, own_names: set[str]) -> list[Customer]:
    if described := cues("customers.unnamed").search(sentence.words):
        description = sentence.text[described.start() : described.end()].partition(" ")[2]
        if not re.match(r",? [A-Z]", sentence.text[described.end() :]):
            return [Customer(description.partition(" ")[2], None, sentence.block)]
    for naming in _NAMINGS:
        found: dict[str, Customer] = {}
        for match in naming.finditer(sentence.text):
            start = match.start("name")
            in_full = (name for name, at in companies_in(sentence.text, start, start + 80) if at == start)
            name = next(in_full, None) or _trimmed(match["name"])
            if name and first_word(name) not in own_names:
                found.setdefault(
                    first_word(name), Customer(name, sentence.quote(sentence.start + start), sentence.block)
                )
        if found:
            return list(found.values())
    return []


def _trimmed(name: str) -> str:
    """The words before the first that is capitalised for some other reason."""
    ordinary = cues("customers.not_a_name").search(folded(name))
    if not ordinary or (ordinary.start() and name[ordinary.start() :] in listed("customers.name_endings")):
        return name if len(name) > 1 else ""
    return name[: ordinary.start()].strip()


def _terms(sentence: Sentence) -> Iterator[tuple[str, Figure]]:
    is_service, is_past = sentence.has("customers.service"), sentence.has("customers.revenue_so_far")
    for figure in sentence.of_kind("money"):
        is_value = (sentence.says("customers.plainly_sold", figure) and not is_past) or (
            is_service and sentence.says("customers.priced", figure)
        )
        if is_value and not sentence.says("customers.not_the_value", figure):
            yield "contract_value", figure
        elif sentence.says("customers.price_per_gpu_hour", figure):
            yield "price_per_gpu_hour", figure
    for figure in sentence.of_kind("duration"):
        is_term = figure.unit in ("years", "months") and sentence.says("customers.contract_term_months", figure)
        if is_term and not sentence.says("customers.not_the_term", figure):
            yield "contract_term_months", figure
    for figure in sentence.of_kind("percent"):
        if sentence.says("customers.prepayment_pct", figure):
            yield "prepayment_pct", figure
