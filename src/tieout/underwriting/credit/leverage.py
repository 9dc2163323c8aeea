"""The allowance that policy makes when an investment-grade customer's contract repays the whole loan."""

from tieout.underwriting.clauses import Passage, clause
from tieout.underwriting.cues import Cues
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.extraction.companies import mentions_name
from tieout.underwriting.settings import Scale

_INVESTMENT_GRADE = clause("investment_grade")
_THE_OFFTAKER = Cues("the (offtaker|customer) is rated")
_LETTER_BLOCKS = 15
_SENDER = ("from:", "发件人")


def rated_contract(room: Dossier) -> list[Passage]:
    """What calls the main customer investment grade, if its signed contract outlasts the loan."""
    customer, tenor, term = room.fact("customer_name"), room.term("tenor_months"), room.signed("contract_term_months")
    if not customer or not tenor or not term or term.value < tenor.value:
        return []
    return [
        passage
        for passage in room.find(_INVESTMENT_GRADE)
        if passage.document.file == room.as_read(customer).file or _is_about(room, passage, customer.value)
    ]


def _is_about(room: Dossier, passage: Passage, name: object) -> bool:
    """It names the company; or it names none of ours, and its slide, its short letter or its mail's sender does."""
    if mentions_name(passage.paragraph if passage.profile.in_chinese else passage.text, name):
        return True
    if passage.profile.subject == "financing" and _THE_OFFTAKER.search(passage.text):
        return True
    blocks = passage.document.blocks
    slide = blocks[passage.block].slide
    is_mail = passage.profile.form == "mail"
    is_a_letter = not is_mail and not passage.profile.is_sales_paper and len(blocks) <= _LETTER_BLOCKS
    setting = (
        block.text
        for block in blocks
        if is_a_letter or (slide and block.slide == slide) or (is_mail and block.text.lower().startswith(_SENDER))
    )
    return not any(mentions_name(passage.text, own) for own in room.our_names) and any(
        mentions_name(text, name) for text in setting
    )


def loan_to_cost_scale(room: Dossier) -> tuple[Scale, list[Passage]]:
    scale, balloon = room.settings.scales["loan_to_cost_pct"], room.term("balloon_pct")
    if (balloon and balloon.value) or not (rated := rated_contract(room)):
        return scale, []
    allowance = room.settings.limits["investment_grade_allowance_points"]
    return Scale(above={level: limit + allowance for level, limit in scale.above.items()}), rated
