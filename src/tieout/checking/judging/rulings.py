"""What a language model's ruling may do to a finding."""

from tieout.checking.findings import Finding
from tieout.checking.judging.cases import Case, Lapse
from tieout.checking.questions import Ruling


def lapse_in(ruling: Ruling, case: Case) -> Lapse | None:
    """Why a ruling cannot stand, though its quotes are real. Only support has to quote each figure and date."""
    if ruling.stance == "not_stated":
        return None
    quoted = {quote.excerpt for quote in ruling.quotes}
    needs = (need for need in case.needs if ruling.stance == "supported" or need.lapse == "quote_off_topic")
    return next((need.lapse for need in needs if quoted.isdisjoint(need.excerpts)), None)


def ruled(finding: Finding, case: Case, ruling: Ruling) -> Finding:
    # The whole sentence is cited, since the words that the model chose may leave out a "not" or a "may".
    quotes = [case.quotes[quote.excerpt] for quote in ruling.quotes if quote.excerpt < len(case.quotes)]
    disputed = f"“{ruling.disputed}”" if ruling.disputed else "it"
    update: dict[str, object] = {"methods": (*finding.methods, "model")}
    if ruling.stance == "supported":
        is_agreed = finding.verdict == "supported"
        reason = f"{finding.reason} The model agrees." if is_agreed else "The model finds that the source says so."
        update |= {"verdict": "supported", "meaning_supported": True, "reason": reason}
    elif ruling.stance == "contradicted":
        reason = f"The model finds that the source contradicts {disputed}."
        says = " … ".join(dict.fromkeys(quote.quote for quote in quotes))
        update |= {"verdict": "contradicted", "meaning_supported": False, "reason": reason, "source_says": says}
    else:
        opening = "The wording is close, but the" if finding.verdict == "supported" else f"{finding.reason} The"
        reason = f"{opening} model finds that the source does not state {disputed}."
        update |= {"verdict": "unverified", "meaning_supported": None, "reason": reason}
    if quotes:
        update |= {"quote_found": True, "evidence": tuple({q.id: q for q in (*quotes, *case.figures)}.values())}
    return finding.model_copy(update=update)
