"""Which customer each sales figure belongs to, and which contract is the main one."""

from collections.abc import Mapping, Sequence

from tieout.underwriting.credit.projection import HOURS_A_MONTH
from tieout.underwriting.extraction.companies import first_word, mentions_name
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import NEARBY
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.packet import Fact

CONTRACT_FIELDS = ("contract_gpu_count", "price_per_gpu_hour", "contract_term_months", "contract_value")
_WHOLE = 0.001  # A value that implies a whole number of GPUs so exactly was worked out from it.


def scoped(statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    """Keep one customer for each contract, and put that customer's name on the contract's figures."""
    ours = {first_word(s.fact.value) for s in statements if s.fact.field in ("operator_name", "borrower_entity")}
    operators = {
        s.fact.value for s in statements if s.fact.field in ("operator_name", "borrower_entity") and s.score > NEARBY
    }
    customers: dict[str, Statement] = {}
    for statement in sorted((s for s in statements if s.fact.field == "customer_name"), key=lambda s: -s.score):
        is_ours = first_word(statement.fact.value) in ours
        # In Chinese, a role may rest only on which side a party signs, so it does not make the operator a customer.
        is_mistaken = profiles[statement.fact.file].in_chinese and statement.fact.value in operators
        if not is_mistaken and (statement.score > NEARBY or not is_ours):
            customers.setdefault(statement.fact.file, statement)
    names: dict[str, str] = {}
    for statement in sorted(customers.values(), key=lambda s: (str(s.fact.value).isupper(), -s.fact.authority)):
        names.setdefault(first_word(statement.fact.value), str(statement.fact.value))

    def scope(statement: Statement) -> str | None:
        if statement.fact.scope:  # One of several orders in its file.
            return statement.fact.scope
        if own := customers.get(statement.fact.file):
            return names[first_word(own.fact.value)]
        is_contract = profiles[statement.fact.file].subject == "customer"
        text = statement.fact.file if is_contract else " ".join(quote.quote for quote in statement.quotes)
        named = [name for name in names.values() if mentions_name(text, name)]
        return named[0] if len(named) == 1 else None

    return [
        s.changed(scope=scope(s)) if field_specs()[s.fact.field].per_contract else s
        for s in statements
        if s.fact.field != "customer_name" or s.fact.scope or s is customers.get(s.fact.file)
    ]


def outdated_count(deal: Mapping[str, Fact], profiles: Mapping[str, Profile]) -> Fact | None:
    """The contract's count of GPUs, if an amendment's value plainly rests on another count that was not read."""
    if not all(name in deal for name in CONTRACT_FIELDS):
        return None
    count, price, months, value = (float(deal[name].value) for name in CONTRACT_FIELDS)
    implied = value / (price * months * HOURS_A_MONTH)
    is_amended = profiles[deal["contract_value"].file].form == "amendment"
    is_other = abs(implied - round(implied)) < _WHOLE and round(implied) != count
    return deal["contract_gpu_count"] if is_amended and is_other else None


def main_customer(statements: Sequence[Statement]) -> str | None:
    """The customer with the largest signed contract or, where none is signed, the largest of any."""

    def size(name: str) -> tuple[bool, float, float, str]:
        facts = [s.fact for s in statements if s.fact.scope == name and s.fact.status != "implausible"]
        signed = [fact for fact in facts if fact.status == "signed"]
        value, count = (
            max((float(fact.value) for fact in signed or facts if fact.field == field), default=0)
            for field in ("contract_value", "contract_gpu_count")
        )
        return bool(signed), value, count, name

    return max({s.fact.scope for s in statements if s.fact.scope}, key=size, default=None)
