"""Pages for reading a report with its sources beside it."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Chart
from tieout.policy import audit
from tieout.policy.errors import not_found
from tieout.reports.check_report import as_claim
from tieout.reports.render import Links, context_for
from tieout.server.calls import Number, PathId, attachment
from tieout.server.workbench.runs import HAS_A_RESULT, run_page
from tieout.server.workbench.visits import Submitted, Visit, Visitor
from tieout.service import exhibits, history, showing
from tieout.service.reviewing import Flag, Review, key_of, review_of
from tieout.service.revising import asked_in
from tieout.underwriting.credit.labels import case_label
from tieout.underwriting.extraction.fields import field_specs

router = APIRouter(prefix="/runs/{run_id}")
_QUOTE_ID = r"^e-[0-9a-f]{10}$"
QuoteId = Annotated[str, Path(pattern=_QUOTE_ID)]


@dataclass(frozen=True)
class _ToThePane(Links):
    run_id: str
    flags: dict[str, list[Flag]]

    def to_claim(self, claim: Claim) -> str:
        return f"/runs/{self.run_id}/claims/{key_of(claim)}"

    def attributes(self, claim: Claim) -> dict[str, str]:
        return {"class": "claim" + " flagged" * (key_of(claim) in self.flags), "data-claim": self.to_claim(claim)}

    def to_quote(self, claim: Claim, number: int, quote: Evidence) -> str:
        return f"{self.to_claim(claim)}?quote={quote.id}"

    def to_working(self, claim: Claim, number: int) -> str:
        return self.to_claim(claim)


@router.get("")
def show_report(visit: Visitor, run_id: PathId) -> Response:
    run = showing.show(visit.workspace, run_id)
    if run.status not in HAS_A_RESULT:
        return run_page(visit, run_id, "plan")
    if run.workflow == "research":
        result = showing.result(visit.workspace, run_id).result
        if result["status"] not in ("answered", "insufficient_evidence"):
            return run_page(
                visit, run_id, "unanswered", intake=result["intake"], asked=asked_in(visit.workspace, run_id)
            )
    else:
        audit.record(visit.workspace.store, visit.workspace.user, "read_result", run.run_id)
    review = review_of(visit.workspace, run_id)
    return review_page(visit, review, "draft" if review.check else "reading", as_claim=as_claim)


@router.get("/memo/{view}")
def show_view(
    visit: Visitor, run_id: PathId, view: Literal["verdicts", "conflicts", "credit", "questions"]
) -> Response:
    if not (review := review_of(visit.workspace, run_id)).packet:
        raise not_found("page")
    audit.record(visit.workspace.store, visit.workspace.user, "read_result", review.journal.run_id)
    charts = [part for section in review.report.sections for part in section.parts if isinstance(part, Chart)]
    return review_page(visit, review, view, charts=charts, case_label=case_label)


@router.get("/claims/{key}")
def show_claim(
    visit: Visitor,
    run_id: PathId,
    key: PathId,
    quote: Annotated[str | None, Query(pattern=_QUOTE_ID)] = None,
    page: Number = None,
) -> Response:
    review = review_of(visit.workspace, run_id)
    claim = review.claim(key)
    quotes = [review.quote(item) for item in claim.evidence if item in review.citations.quotes]
    chosen = review.quote(quote) if quote else _most_telling(quotes, claim)
    shown = chosen and exhibits.exhibit(review.originals.of(chosen), chosen, claim, page)
    audit.record(visit.workspace.store, visit.workspace.user, "read_claim", review.journal.run_id, quote=quote)
    return review_page(
        visit, review, "claim", claim=claim, key=key, quotes=quotes, exhibit=shown, checked=review.verdict_on(key),
        number=page or (chosen and chosen.page),
    )  # fmt: skip


@router.post("/claims/{key}/flag")
def flag_claim(visit: Submitted, run_id: PathId, key: PathId) -> Response:
    review = review_of(visit.workspace, run_id)
    review.flag(visit.workspace, key, visit.text("comment") or None, is_wrong=not visit.text("withdraw"))
    return visit.go(f"/runs/{run_id}/claims/{key}")


@router.get("/quotes/{quote_id}/pages/{page}")
def show_picture(visit: Visitor, run_id: PathId, quote_id: QuoteId, page: int) -> Response:
    review = review_of(visit.workspace, run_id)
    return Response(exhibits.picture_of(review.originals.of(review.quote(quote_id)), page), media_type="image/png")


@router.get("/quotes/{quote_id}/original")
def download_original(visit: Visitor, run_id: PathId, quote_id: QuoteId) -> Response:
    review = review_of(visit.workspace, run_id)
    quote = review.quote(quote_id)
    original = review.originals.of(quote)
    audit.record(visit.workspace.store, visit.workspace.user, "download", original.upload.document or run_id)
    return attachment(f"page{original.suffix}" if quote.url else quote.file, original.data())


def review_page(visit: Visit, review: Review, template: str, /, **more: object) -> Response:
    run_id, flags = review.journal.run_id, review.flags()
    context = context_for(review.report, review.citations, _ToThePane(run_id, flags), visit.say.language)
    context |= {"review": review, "packet": review.packet, "flags": flags, "fields": field_specs(), **more}
    if template == "claim" and visit.is_by_script:  # The pane alone needs none of the run's heading.
        run, resource = history.found(visit.workspace, run_id)
        return visit.page("pane", run=run, resource=resource, **context)
    return run_page(visit, run_id, template, **context)


def _most_telling(quotes: list[Evidence], claim: Claim) -> Evidence | None:
    """One behind a figure, before one behind a name. A long sum opens on its workings."""
    behind_figures = [item for operand in claim.operands for item in operand.evidence]
    ranked = sorted(quotes, key=lambda quote: [*behind_figures, quote.id].index(quote.id))
    return ranked[0] if ranked and len(claim.operands) <= 6 else None
