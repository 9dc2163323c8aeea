"""A checked draft as a `Report`, for the formats that do not show the draft itself with its marks."""

from tieout.evidence.claims import Claim
from tieout.evidence.report import Entry, Grid, Item, Items, Report, Section
from tieout.reports.check_page import CheckPage
from tieout.reports.checked import CheckedClaim, CheckedDraft, tally


def as_report(page: CheckPage) -> Report:
    result, counts = page.result, page.result.counts
    sections = {
        "Not established": [Item(body=text) for text in _gaps(result)],
        **{
            verdict.capitalize(): [_item(n, c) for n, c in enumerate(result.claims, 1) if c.verdict == verdict]
            for verdict in ("contradicted", "unverified", "supported")
        },
    }
    sources = [(s.file, s.status.capitalize() + (f": {s.reason}" if s.reason else "")) for s in result.sources]
    sources += ((file.file, f"Not used: {file.reason}") for file in result.set_aside)
    advice = "An unverified claim may be right or wrong: it needs a person to check it." * bool(counts.unverified)
    return Report(
        kind="check",
        title=f"Check of {result.draft.file}",
        subtitle=f"Checked by Tieout on {page.today.isoformat()}, run {result.run_id}",
        verdict="contradicted" if counts.contradicted else "supported" if result.passes(strict=True) else "unverified",
        lead=(),
        basis=" ".join(filter(None, [str(counts), advice, result.model_note])),
        sections=(
            *(
                Section(title=title, parts=(Items(items=tuple(items), style="paragraphs"),))
                for title, items in sections.items()
                if items
            ),
            Section(title="Sources", parts=(Grid(columns=("File", "Status"), rows=tuple(sources)),)),
        ),
        evidence=result.evidence,
    )


def as_claim(claim: CheckedClaim) -> Claim:
    return Claim(text=claim.statement, kind="fact", evidence=claim.evidence, formula=claim.formula)


def _item(number: int, claim: CheckedClaim) -> Item:
    notes: list[tuple[str, Entry]] = [("Finding", claim.reason)]
    if claim.source_says and claim.source_says not in claim.reason:
        notes.append(("The source says", claim.source_says))
    if claim.formula and any(part not in claim.reason for part in claim.formula.split("; ")):
        notes.append(("Formula", claim.formula))
    title = f"Claim {number}" + (f" ({place})" if (place := str(claim.place)) else "")
    return Item(tag=claim.verdict.upper(), title=title, body=as_claim(claim), notes=tuple(notes))


def _gaps(result: CheckedDraft) -> list[str]:
    gaps = [result.model_warning] if result.model_warning else []
    if result.draft.status != "read":
        gaps.append(f"Part of the draft was not read, and so not checked: {result.draft.reason}.")
    gaps += (f"{s.file} was not read in full: {s.reason}." for s in result.sources if s.status != "read")
    return [*gaps, f"Text that was not checked: {tally(result.left_out)}."] if result.left_out else gaps
