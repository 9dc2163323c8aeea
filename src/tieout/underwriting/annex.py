"""What a workbook or a bundle holds of a run besides the memo."""

from pydantic import BaseModel

from tieout.underwriting.credit.result import Credit
from tieout.underwriting.packet import Concern, Conflict, Fact, Packet, Question


class Annex(BaseModel, frozen=True):
    """Its quotes are the memo's."""

    adopted: tuple[Fact, ...] = ()
    others: tuple[Fact, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    concerns: dict[str, tuple[Concern, ...]] = {}  # By expert.
    questions: tuple[Question, ...] = ()
    credit: Credit | None = None

    @classmethod
    def of(cls, packet: Packet) -> "Annex":
        adopted = tuple(packet.deal.values())
        return cls(
            adopted=adopted,
            others=tuple(fact for fact in packet.facts if fact not in adopted),
            conflicts=packet.conflicts,
            concerns={expert.domain: (*expert.concerns, *expert.waived) for expert in packet.evaluations},
            questions=tuple(question.model_copy(update={"replaces": ()}) for question in packet.questions),
            credit=packet.credit,
        )
