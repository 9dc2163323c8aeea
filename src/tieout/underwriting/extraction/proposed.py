"""The gate for the facts that a model proposes. It may point at a figure; the value is always the parser's."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.mentions import Mention, mentions_in
from tieout.evidence.copies import span_of
from tieout.evidence.numbers import tidy
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.models.proposals import Tally
from tieout.store.database import Store
from tieout.tools.gate.passages import Cited, Passages, setting_of
from tieout.underwriting.extraction.conflicts import agree
from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.extraction.names import GPU_MODEL
from tieout.underwriting.extraction.pointing import ProposedFact, figure_meant
from tieout.underwriting.extraction.profiles import Form, Profile
from tieout.underwriting.extraction.ranker import HINTED, NAMED, NEARBY, factor_for, may_state
from tieout.underwriting.extraction.statements import Statement, room_currency, stated, statement_of
from tieout.underwriting.proposals.selection import InLedger, open_room
from tieout.underwriting.terms import Term

INSTRUCTION = "instruction"
Subject = Literal[
    "financing", "customer", "site", "hardware", "equity", "accounts", "search", "security", "uptime", "owners", "sales"
]
# One figure may rightly be the value of both.
_TWINS = (
    {"gpu_count", "contract_gpu_count"},
    {"contracted_power_mw", "active_power_mw"},
    {"price_per_gpu_hour", "merchant_price_per_gpu_hour"},
    {"equity_committed", "investment_amount"},
    {"operator_name", "borrower_entity"},
)
_NAME_CHARACTERS = range(2, 101)
_AROUND = 400  # Characters of a passage that a second look is shown, on each side.


class ProposedKind(Cited, frozen=True):
    form: Form
    subject: Subject


class Proposed(InLedger, frozen=True):
    known: tuple[Statement, ...] = Field(description="What the rules read.")
    facts: tuple[ProposedFact, ...] = ()
    kinds: tuple[ProposedKind, ...] = ()
    instructions: tuple[Cited, ...] = ()


class Novelty(BaseModel, frozen=True):
    """What passed the gate, and was not read by the rules. It still has to bear a second look."""

    label: str = Field(description="A field, or INSTRUCTION.")
    quote: Evidence
    marked: str = Field(description="Its passage, with the value set off.")
    setting: str
    statement: Statement | None = None
    amends: Statement | None = Field(default=None, description="The rules' reading, which its passage replaces.")


class Sifted(BaseModel, frozen=True):
    known: tuple[Statement, ...] = Field(description="With more weight where the model read the same.")
    novelties: tuple[Novelty, ...]
    profiles: dict[str, Profile]
    tally: Tally


def sift_proposals(library: Library, store: Store, request: Proposed) -> Sifted:
    """Keep each proposed fact whose quote is in its passage, and whose value and period follow from that quote."""
    ledger, collection, passages = open_room(library, store, request.ledger)
    profiles, tally = _with_kinds(dict(ledger.profiles), request.kinds, passages)
    novelties: list[Novelty] = []
    for quote in map(passages.locate, request.instructions):
        if isinstance(quote, str):
            tally += Tally.of(rejected=[quote])
        elif all(quote != novelty.quote for novelty in novelties):
            novelties.append(_novelty(INSTRUCTION, passages, quote, (quote.start, quote.end)))
    # What the model itself takes for an instruction states no fact.
    passages.planted |= {(novelty.quote.file, novelty.quote.block) for novelty in novelties}
    gate = _Gate(passages, profiles, collection.view(mentions_in), request.known)
    known = [_as_profiled(statement, profiles, ledger.profiles) for statement in request.known]
    for found in map(gate.read, request.facts):
        if isinstance(found, str):
            tally += Tally.of(rejected=[found])
            continue
        new = found.statement
        assert new
        if same := [at for at, statement in enumerate(known) if _says_the_same(statement, new)]:
            known[same[0]] = known[same[0]].model_copy(update={"score": max(known[same[0]].score, new.score)})
            tally += Tally.of(kept=1)
        elif old := gate.amended_by(new):
            novelties.append(found.model_copy(update={"amends": old}))
        elif objection := _objection(new, request.known):
            tally += Tally.of(rejected=[objection])
        elif not any(other.statement and _says_the_same(other.statement, new) for other in novelties):
            novelties.append(found)
    return Sifted(known=tuple(known), novelties=tuple(novelties), profiles=profiles, tally=tally)


def _with_kinds(
    profiles: dict[str, Profile], kinds: Sequence[ProposedKind], passages: Passages
) -> tuple[dict[str, Profile], Tally]:
    """A model may place only a document that the rules could not, and cannot make a draft a contract."""
    tally = Tally()
    for kind in kinds:
        quote = passages.locate(kind)
        if isinstance(quote, str):
            tally += Tally.of(rejected=[quote])
        elif (old := profiles[quote.file]).is_unplaced and old.proposed_by == "rule":
            form = old.form if old.status == "unsigned" else kind.form
            profiles[quote.file] = old.model_copy(
                update={"form": form, "subject": kind.subject, "proposed_by": "model"}
            )
            tally += Tally.of(kept=1)
    return profiles, tally


def _as_profiled(statement: Statement, now: Mapping[str, Profile], before: Mapping[str, Profile]) -> Statement:
    file, status = statement.fact.file, statement.fact.status
    return statement.changed(
        authority=now[file].authority, status=now[file].status if status == before[file].status else status
    )


@dataclass(frozen=True)
class _Gate:
    passages: Passages
    profiles: Mapping[str, Profile]
    mentions: Callable[[str], list[Mention]]
    known: Sequence[Statement]

    def read(self, proposal: ProposedFact) -> Novelty | str:
        """The statement that the proposal points at, or why there is none."""
        if (spec := field_specs().get(proposal.field.strip().lower())) is None:
            return "unknown_field"
        if isinstance(quote := self.passages.locate(proposal), str):
            return quote
        profile = self.profiles[quote.file]
        # From a kind of paper that does not settle the field, it fills a gap, but displaces and disputes nothing.
        is_apt = may_state(spec, profile, wide=False) and (spec.periodic or profile.subject != "filing")
        score = NAMED if is_apt or (spec.kind == "name" and not spec.home) else NEARBY + 0.5
        if spec.kind == "name":
            return self._name(spec, str(proposal.value), quote, score)
        in_quote = self._mentions_in(quote)
        if isinstance(chosen := figure_meant(spec, profile, proposal, in_quote, score), str):
            return chosen
        statement = statement_of(spec, profile, chosen, 1, room_currency(list(self.profiles.values())))
        figure = chosen.mention.figure
        return _novelty(spec.name, self.passages, statement.quotes[0], (figure.start, figure.end), statement)

    def amended_by(self, new: Statement) -> Statement | None:
        """What the rules read earlier in the same document, if the new quote gives that figure and then its own."""
        spec, quote = field_specs()[new.fact.field], new.quotes[0]
        if spec.kind == "name" or spec.periodic:
            return None
        values = [
            tidy(m.figure.value * factor)
            for m in self._mentions_in(quote)
            if (factor := factor_for(spec, m)) is not None
        ]
        value = Term.of(new.fact).value
        before = values[: values.index(value)] if value in values else []
        own = (old for old in self.known if (old.fact.field, old.fact.file) == (spec.name, quote.file))
        return next((o for o in own if o.quotes[0].block < quote.block and Term.of(o.fact).value in before[-1:]), None)

    def _mentions_in(self, quote: Evidence) -> list[Mention]:
        in_block = (mention for mention in self.mentions(quote.file) if mention.block == quote.block)
        return [mention for mention in in_block if quote.start <= mention.figure.start < quote.end]

    def _name(self, spec: FieldSpec, name: str, quote: Evidence, score: float) -> Novelty | str:
        if (span := span_of(name, quote.quote)) is None:
            return "value_not_in_quote"
        start, end = span
        if spec.name == "gpu_model" and (model := GPU_MODEL.search(quote.quote, start)) and model.start() < end:
            start, end = model.span()
        end += name.endswith(".") and quote.quote[end : end + 1] == "."
        cuts_a_word = any(re.fullmatch(r"[A-Za-z\d]{2}", quote.quote[max(0, at - 1) : at + 1]) for at in (start, end))
        if end - start not in _NAME_CHARACTERS or (cuts_a_word and not GPU_MODEL.fullmatch(quote.quote[start:end])):
            return "implausible"
        statement = stated(spec.name, quote.quote[start:end], self.profiles[quote.file], [quote], score)
        return _novelty(spec.name, self.passages, quote, (quote.start + start, quote.start + end), statement)


def _says_the_same(one: Statement, other: Statement) -> bool:
    is_alike = (one.fact.field, one.fact.file, one.period) == (other.fact.field, other.fact.file, other.period)
    return is_alike and (agree(field_specs()[one.fact.field], one, other) or _is_short_for(other, one))


def _is_short_for(short: Statement, full: Statement) -> bool:
    is_name = field_specs()[full.fact.field].kind == "name"
    return is_name and span_of(str(short.fact.value), str(full.fact.value)) is not None


def _objection(new: Statement, known: Sequence[Statement]) -> str | None:
    """Where the rules read a document clearly, a model does not overrule them."""
    clear = [old for old in known if old.score >= NAMED and old.fact.file == new.fact.file]
    for old in clear:
        fields = {old.fact.field, new.fact.field}
        is_same_figure = old.quotes[0].block == new.quotes[0].block and old.fact.value == new.fact.value
        if is_same_figure and len(fields) > 1 and fields not in _TWINS:
            return "value_of_another_field"
    is_taken = any(old.fact.field == new.fact.field and old.period == new.period for old in clear)
    if new.score < NAMED:
        settled = [old for old in known if old.fact.field == new.fact.field and old.score >= HINTED]
        is_taken = is_taken or (
            bool(settled) and not any(agree(field_specs()[new.fact.field], o, new) for o in settled)
        )
    return "rules_read_another_value" if is_taken else None


def _novelty(
    label: str, passages: Passages, quote: Evidence, span: tuple[int, int], statement: Statement | None = None
) -> Novelty:
    document = passages.documents[quote.file]
    block, (start, end) = document.blocks[quote.block], span
    text = block.text.replace("⟦", "[").replace("⟧", "]")
    return Novelty(
        label=label,
        quote=quote,
        marked=f"{text[max(0, start - _AROUND) : start]}⟦{text[start:end]}⟧{text[end : end + _AROUND]}",
        setting=setting_of(document, block),
        statement=statement and statement.changed(proposed_by="model"),
    )
