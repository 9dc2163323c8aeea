"""Turning a run that was rated badly into a case that fails until the fault is mended."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from sqlalchemy import select

from tieout.errors import TieoutError
from tieout.evidence.document import Block, Document
from tieout.library.library import Library
from tieout.library.uploads import files_in
from tieout.policy import audit, people, switches
from tieout.policy.findings import REDACTED, without_personal_data
from tieout.policy.tenants import CLASSIFIED
from tieout.reports.checked import CheckedDraft
from tieout.researching.result import Research
from tieout.retrieval.index import Index
from tieout.runtime.journal import Journal
from tieout.service import history
from tieout.service.evaluating.cases import Case, Expected
from tieout.service.feedback import LOW_RATING
from tieout.service.originals import Originals
from tieout.service.papers import result_of
from tieout.service.tracing_claims import claims_of
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of
from tieout.store.tables import ratings

_WHOLE_UP_TO, _OPENING_BLOCKS, _HITS = 20_000, 12, 12  # Characters of a document; and what is kept of a longer one.


def case_from(workspace: Workspace, run: str, expected: Expected) -> Case:
    """With nothing `expected`, the case is only that what was rated badly is not said again."""
    journal, (_, resource) = history.finished(workspace, run), history.found(workspace, run)
    switches.must_be_on(workspace.store, "export")
    if resource.classification in CLASSIFIED or resource.paid_sources:
        raise TieoutError(
            "A case holds its sources' text, and this run's are classified or paid for. Write it by hand."
        )
    low = workspace.store.rows(select(ratings).filter_by(run=journal.run_id).where(ratings.c.rating <= LOW_RATING))
    if not low:
        raise TieoutError(f"Nobody has rated it badly. First: tieout feedback {journal.run_id} --rating bad")
    plan, library = journal.state.plan, Library(workspace.store)
    result = result_of(workspace, journal, plan)
    flagged = [c.entry for c in claims_of(journal) if hash_of(c.text) in {row.claim for row in low}]
    documents = list(library.of_files(Originals(workspace.store, journal.run_id).uploads).documents)
    if isinstance(result, Research):
        intent, asked = str(result.intake.intent), result.question
        wrong = [str(entry["text"]) for entry in flagged] or [claim.text for claim in result.claims[: result.direct]]
        documents += library.pages_cited(result.evidence)
    elif isinstance(result, CheckedDraft):
        intent, wrong = "check", []
        asked = " ".join([str(entry["statement"]) for entry in flagged] or [c.statement for c in result.claims])
        draft = _draft_hashes(journal)
        documents = [document for document in documents if document.version not in draft]
    else:
        intent, asked, wrong = "underwrite", "", [str(entry["text"]) for entry in flagged if "text" in entry]
    if expected == Expected() and not (wrong and getattr(result, "status", "answered") == "answered"):
        raise TieoutError("Say what should have come of it, with --expect or --value.")
    clean = _Cleaner([user.name for user in people.list_users(workspace.store)] + [journal.state.user])
    places = {(quote.file, quote.block) for quote in result.evidence} | _best_places(documents, asked)
    audit.record(workspace.store, workspace.user, "make_case", journal.run_id)
    return Case.model_validate(
        {
            "id": f"run-{journal.run_id}", "intent": intent, "input": clean(asked), "expected_tools": (),
            "must_cite": expected.status in (None, "answered") and expected != Expected(), "must_approve": False,
            "expected_outcome": expected if expected != Expected() else Expected(never_says=tuple(map(clean, wrong))),
            "sources": list(_sources(documents, places, clean, is_whole=intent == "underwrite")),
            "note": clean(" ".join(row.comment for row in low if row.comment)) or None,
        }
    )  # fmt: skip


class _Cleaner:
    def __init__(self, users: Sequence[str]) -> None:
        self._users = re.compile(rf"(?<![\w.@])(?:{'|'.join(map(re.escape, filter(None, users)))})(?![\w@])", re.I)

    def __call__(self, text: str) -> str:
        return self._users.sub(REDACTED, without_personal_data(text))


def _draft_hashes(journal: Journal) -> set[str | None]:
    return {file.content for file in files_in(journal.store, journal.state.plan.origins[0].upload)}


def _best_places(documents: Sequence[Document], asked: str) -> set[tuple[str, int]]:
    """Where the right answer may have been."""
    matches = Index(documents).search(asked[:2_000]).matches[:_HITS] if asked else []
    return {(match.page.document.file, match.block) for match in matches}


def _sources(
    documents: Sequence[Document], places: set[tuple[str, int]], clean: _Cleaner, *, is_whole: bool
) -> Iterator[dict[str, str]]:
    """As text, since the files themselves cannot be cleaned. A mail loses its envelope."""
    for document in documents:
        own = [document.blocks[block] for file, block in places if file == document.file]
        if not document.blocks or not (own or is_whole):
            continue
        is_short = is_whole or sum(len(block.text) for block in document.blocks) <= _WHOLE_UP_TO
        near = {(block.page, block.slide, block.sheet, None if block.page else block.section) for block in own}
        kept = [
            block
            for number, block in enumerate(document.blocks)
            if block.kind != "margin" and not block.hidden
            if is_short
            or number < _OPENING_BLOCKS
            or (block.page, block.slide, block.sheet, None if block.page else block.section) in near
        ]
        name = PurePosixPath(clean(document.file))
        named = {"url": clean(document.url)} if document.url else {"name": f"{name}{'.md' * (name.suffix != '.md')}"}
        yield named | {"text": clean(_as_markdown(kept))}


def _as_markdown(blocks: Sequence[Block]) -> str:
    parts: list[str] = []
    for table, run in groupby(blocks, lambda block: block.table):
        group = list(run)
        if table is None:
            parts += ("# " * (block.kind == "heading") + block.text for block in group)
            continue
        body = [block for block in group if block.kind == "row"] or group
        heads = [cell.header for cell in max(body, key=lambda block: len(block.cells)).cells]
        rows = [heads, ["---"] * len(heads), *(block.text.replace("|", "/").split("\t") for block in body)]
        parts += filter(None, [group[0].scale_note, "\n".join(f"| {' | '.join(row)} |" for row in rows)])
    return "\n\n".join(parts)
