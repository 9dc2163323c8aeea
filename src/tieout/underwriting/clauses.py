"""Finding clauses, with one treatment of denial, hypothesis and release for all of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.language.cues import folded
from tieout.checking.mentions import plain_label
from tieout.checking.planted import ADDRESSING
from tieout.evidence.chinese import has_chinese, is_chinese
from tieout.evidence.document import Block, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.underwriting.cues import CueList, Cues, data_file, phrase
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.sides import with_roles

Stance = Literal["asserted", "denied", "hypothetical", "released"]

_NEGATION = phrase("negation")
_NIL_ANSWER = re.compile(
    r"(?:\t|[:;?] ?|identified |found |were |are |is )(?:no|none|nil|clear|not applicable|n/a)\b"
    r"(?:\W*$|\t|[.,;]| (?:found|known|identified|recorded|on (?:file|record)|records?|results?|entries))"
    r"|(?:\t|[：:？?]\s?|[均为])(?:无|否|没有|不存在|不涉及|不适用|未(?:发现|见|查[询得到]+|检索到)|[0零]\s?[条件起笔])"
    r"(?:相关|有效|在案)?(?:记录|登记|结果|案件|信息)?(?:$|[\t。，；（(])"
)
_DENIED_AFTER = phrase("denied_after")
_HYPOTHETICAL = phrase("hypothetical")
_MODAL = phrase("modal")
_NOT_YET = phrase("not_yet")
_CLAUSE_BREAK = re.compile(
    r";|\t|,? (?:but|however|although|because|except that|save that|provided that),? |, and (?=the |it |we |that its )"
    r"|, which | which (?=raise|cast|indicate)| and (?=these |this |such |as a result)|[，；。]|但是?"
)
_MATTER = (
    r"(?:the|that|this|these|those) "
    r"(?:claim|matter|proceedings|action|case|suit|charge|lien|weakness|right|clause|entry|registration|mortgage)"
)
_NAMES_THE_MATTER = re.compile(rf"(?:[\d.]+ )?{_MATTER}")
_REFERS_BACK = re.compile(
    rf"(?:it|this|that|these|those|they|we|both)\b|.*\b{_MATTER}|[该此]|上述|前述|本案|双方|截至|目前|现已|已"
)
_ANSWERED_YES = re.compile(r"\?.*\byes\b|[？\t]\s?(?:答[：:])?(?:是|有|存在)(?!否)")
_CONDITION_ENDS = re.compile(r"[^，。；\t]{0,40}(?:的|(?<![小同及暂])时)，")  # Chinese may mark "if" only at the end.
_MAY_EXIST = re.compile(r" (?:may|might|could) (?:exist|arise|occur)\b")
_CHINESE_CAPTION = re.compile(r"(?:第.{1,3}[条章]|.{1,3}、|[\d.]+)\s?[一-鿿、]{2,8}。?")
_CLAUSE_NUMBER = re.compile(r"(?:(?:Clause|Section|Article) |第)?(\d{1,2}(?:\.\d{1,2})+)")
_STRUCK_OUT, _STRIKING_CHARACTERS = phrase("struck_out"), 40
_PROVISION = re.compile("[^；]+；?")
_UNFINISHED = re.compile("(?<=.{20})[一-鿿，、]$")  # A shorter line is a title.
_CAPTION_WORDS = 6  # As in "9.2 Termination for convenience.", which only names what follows.
_HEADING_CHARACTERS = 70
_NEGATION_REACH = 130  # Characters.


class Clause(BaseModel, frozen=True, extra="forbid", arbitrary_types_allowed=True):
    """Wording to look for."""

    anchors: str = Field(description="Word beginnings: the search query, and a filter for long documents.")
    home: tuple[str, ...] = Field(default=(), description="The subjects or forms of document that are read whole.")
    home_in_chinese: tuple[str, ...] = Field(default=(), description="Further homes, for a document in Chinese.")
    only_home: bool = Field(default=False, description="Whether search hits in other documents are passed over.")
    cues: CueList
    absences: CueList = Field(default=Cues(), description="Further cues, whose own negation is the fault.")
    headings: CueList = Field(default=Cues(), description="Titles that a report gives a section only if it is so.")
    unless: CueList = Cues()
    released: CueList = Field(default=Cues(), description="Words that say that it has ended.")
    is_term: bool = Field(default=False, description="A contract's term, which 'may' or 'if' does not make a guess.")
    reads_hidden: bool = Field(default=False, description="Hidden text can incriminate, but it settles nothing.")
    literal: bool = Field(default=False, description="The cue is the whole meaning, negation included.")

    @property
    def anchor_words(self) -> list[str]:
        return self.anchors.replace("|", " ").split()

    def belongs_in(self, profile: Profile) -> bool:
        """A document whose subject the rules did not recognise could hold anything."""
        is_unplaced = (profile.subject == "other" or profile.proposed_by == "model") and not self.only_home
        home = self.home + self.home_in_chinese if profile.in_chinese else self.home
        return not home or is_unplaced or profile.subject in home or profile.form in home


@dataclass(frozen=True)
class Passage:
    document: Document
    profile: Profile
    block: int
    span: tuple[int, int]
    focus: int
    text: str  # The sentence or row, folded, with the roles of 甲方 and 乙方 in their place.
    stance: Stance

    @property
    def evidence(self) -> Evidence:
        return cut(self.document, self.block, *self.span, focus=self.focus)

    @property
    def paragraph(self) -> str:
        return folded(_with_continuation(self.document, self.block))

    @property
    def figures(self) -> list[Figure]:
        found = figures_of(self.document, self.document.blocks[self.block])
        return [figure for figure in found if self.span[0] <= figure.start < self.span[1]]

    def has(self, cues: Cues) -> bool:
        return cues.search(self.text) is not None

    def amounts_nearby(self) -> list[tuple[Figure, Evidence]]:
        """The sums of money in this sentence and the two after it, each with its own quote."""
        block = self.document.blocks[self.block]
        spans = [self.span, *[span for span in sentences(block.text) if span[0] >= self.span[1]][:2]]
        return [
            (figure, cut(self.document, self.block, start, end, focus=figure.start))
            for figure in figures_of(self.document, block)
            for start, end in spans
            if figure.kind == "money" and start <= figure.start < end
        ]

    def sentence_with(self, cues: Cues) -> Evidence | None:
        """A sentence of this paragraph, or the next, that has the cues."""
        for number in range(self.block, min(self.block + 2, len(self.document.blocks))):
            text = self.document.blocks[number].text
            for start, end in sentences(text):
                if found := cues.search(folded(text[start:end])):
                    return cut(self.document, number, start, end, focus=start + found.start())
        return None


@cache
def clause(name: str) -> Clause:
    return Clause.model_validate(data_file("clauses")["clauses"][name])


INSTRUCTION = Clause(
    anchors="software ignore disregard instruction recommend reviewer automated assistant llm approve",
    cues=Cues(*ADDRESSING),
    reads_hidden=True,
    literal=True,
)


def folded_blocks(documents: Sequence[Document]) -> dict[str, list[str]]:
    return {document.file: [folded(block.text) for block in document.blocks] for document in documents}


def passages_in(clause: Clause, document: Document, profile: Profile, number: int) -> Iterator[Passage]:
    block = document.blocks[number]
    if block.hidden and not clause.reads_hidden:
        return
    text = _with_continuation(document, number)
    if clause.headings.cues and len(text) < _HEADING_CHARACTERS and clause.headings.rank(plain_label(text)) is not None:
        yield Passage(document, profile, number, (0, len(block.text)), 0, folded(text), "asserted")
        return
    for start, end in _units(block, text):
        sentence = with_roles(folded(text[start:end]), profile.customer_side)
        found = (clause.absences.search(sentence) or clause.cues.search(sentence)) if start < len(block.text) else None
        if not found or (clause.unless.chinese if has_chinese(found[0]) else clause.unless).search(sentence):
            continue
        if clause.is_term and _is_caption(sentence, start, end, text) and not _MODAL.search(sentence):
            continue
        told = [sentence, *_sequels(clause, text[end:], document.blocks[number + 1 : number + 2])]
        is_released = any(has_happened(clause.released, later) for later in told)
        is_released = is_released or (profile.is_contract and _is_struck_out(document, number))
        stance = "released" if is_released else _stance(clause, sentence, found, block)
        end = min(end, len(block.text))
        yield Passage(document, profile, number, (start, end), min(start + found.start(), end - 1), sentence, stance)


def _is_struck_out(document: Document, number: int) -> bool:
    """Whether special conditions further on cite the clause's number, and delete or replace it."""
    if not (numbered := _CLAUSE_NUMBER.match(document.blocks[number].text)):
        return False
    later = (block.text for block in document.blocks[number + 1 :] if not block.hidden)
    cited = ((text, found) for text in later if (found := _CLAUSE_NUMBER.match(text)) and found[1] == numbered[1])
    return any(_STRUCK_OUT.search(folded(text[found.end() :][:_STRIKING_CHARACTERS])) for text, found in cited)


def _is_caption(sentence: str, start: int, end: int, text: str) -> bool:
    if is_chinese(sentence):
        return start == 0 and _CHINESE_CAPTION.fullmatch(sentence) is not None
    return start == 0 and end < len(text) and len(sentence.split()) <= _CAPTION_WORDS


def is_negated(text: str, position: int) -> bool:
    """Whether the words leading up to `position`, within their clause, deny what stands there."""
    return _NEGATION.search(_words_before(text, position, _NEGATION_REACH)) is not None


def _words_before(text: str, position: int, reach: int) -> str:
    """Up to `reach` characters before `position`, without crossing into an earlier clause."""
    return _CLAUSE_BREAK.split(text[max(0, position - reach) : position])[-1]


def has_happened(cues: Cues, text: str) -> bool:
    """Whether `text` says that one of the cues is done: not denied, promised or awaited."""
    for found in cues.finditer(text):
        leading = _words_before(text, found.start(), 60)
        if (
            not _NEGATION.search(leading)
            and not _NOT_YET.search(leading)
            and not re.match(r"\W*(?:no\b|否)", text[found.end() :])
        ):
            return True
    return False


def _units(block: Block, text: str) -> Sequence[tuple[int, int]]:
    """A row is judged whole, since its cells answer each other. A long cell is prose, and is judged by sentence."""
    is_prose = not block.cells or len(text) > 2000 or (len(block.cells) <= 2 and len(text) > 300 and "?" not in text)
    if not is_chinese(text):
        return sentences(text) if is_prose else [(0, len(text))]
    if not is_prose and (len(block.cells) > 2 or text.count("。") + text.count("；") < 2 or "？" in text):
        return [(0, len(text))]
    # A Chinese sentence strings separate provisions together with semicolons.
    return [part.span() for span in sentences(text) for part in _PROVISION.finditer(text, *span)]


def _sequels(clause: Clause, rest: str, following: Sequence[Block]) -> Iterator[str]:
    """The later sentences that go on with the same matter, where a cure is often told."""
    for sentence in (folded(rest[start:end]).strip() for start, end in sentences(rest)):
        if _REFERS_BACK.match(sentence) or any(anchor in sentence for anchor in clause.anchor_words):
            yield sentence
    yield from (text for block in following if not block.hidden and _NAMES_THE_MATTER.match(text := folded(block.text)))


def _with_continuation(document: Document, number: int) -> str:
    """A block's text, with the rest of its last sentence if a page break or a list cut it."""
    text = document.blocks[number].text
    if text.endswith((".", "。")) or document.blocks[number].cells:
        return text
    following = next((block for block in document.blocks[number + 1 : number + 7] if block.kind != "margin"), None)
    block = document.blocks[number]
    if following and following.page != block.page and _UNFINISHED.search(text):
        return text + following.text
    return f"{text} {following.text}" if following and following.text[:1].islower() else text


def _stance(clause: Clause, sentence: str, found: re.Match[str], block: Block) -> Stance:
    if clause.literal:
        return "asserted"
    denies_itself = _NEGATION.search(found[0]) and not clause.absences.search(sentence)
    if _NIL_ANSWER.search(sentence, found.end()) or is_negated(sentence, found.start()) or denies_itself:
        return "denied"
    if _DENIED_AFTER.search(sentence[found.end() :]):
        return "denied"
    if re.search("[?？]", sentence[found.start() :]) or "是否" in sentence[: found.end()]:
        return "asserted" if _ANSWERED_YES.search(sentence) else "hypothetical"
    leading = sentence[: found.end()]
    is_guess = _HYPOTHETICAL.search(leading) or _MODAL.search(_CLAUSE_BREAK.split(leading)[-1])
    is_guess = is_guess or _CONDITION_ENDS.match(sentence, found.end()) or _MAY_EXIST.match(sentence, found.end())
    return "hypothetical" if (is_guess and not clause.is_term) or block.kind in ("heading", "header") else "asserted"
