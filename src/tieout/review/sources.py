"""The `read_sources` tool: what a draft is checked against, less what would let it vouch for itself."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from pydantic import BaseModel

from tieout.evidence.document import Document
from tieout.library.library import Library
from tieout.reports.check_page import is_check_page
from tieout.reports.checked import SetAside
from tieout.review.drafts import Draft
from tieout.runtime.actions import Failure
from tieout.tools.documents import Ingested, Upload, open_collection, read_documents

BAD_SOURCES = {"no_sources": "None of the files can serve as a source."}
_LEAST_SHARED_WORDING = 0.7  # Between a draft and its export, which differ in marks, notes and page furniture.
_REASONS_SHOWN = 3


class SourcesOfDraft(BaseModel, frozen=True, extra="forbid"):
    files: Upload
    draft: Draft


class Sources(Ingested, frozen=True):
    set_aside: tuple[SetAside, ...]


def read_sources(library: Library, request: SourcesOfDraft) -> Sources:
    """Read every file of an upload, setting aside the draft, its copies and earlier checks."""
    collection = open_collection(library, read_documents(library, request.files).collection)
    reasons = {document.file: _why_not_a_source(document, request.draft) for document in collection.documents}
    set_aside = tuple(SetAside(file=file, reason=reason) for file, reason in reasons.items() if reason)
    if set_aside:
        collection = library.without(collection.id, {item.file for item in set_aside})
    sources = tuple(document.source for document in collection.documents)
    if not any(document.blocks for document in collection.documents):
        faults = [f"{source.file}: {source.reason}" for source in sources]
        faults += (f"{item.file}: {item.reason}" for item in set_aside)
        more = [f"and {len(faults) - _REASONS_SHOWN} more"] * (len(faults) > _REASONS_SHOWN)
        listed = "; ".join([*faults[:_REASONS_SHOWN], *more])
        raise Failure("no_sources", f"Nothing was checked, since no source can be read ({listed}).")
    return Sources(collection=collection.id, sources=sources, set_aside=set_aside)


def _why_not_a_source(document: Document, draft: Draft) -> str | None:
    if document.version == draft.version:
        return "it is the draft itself"
    if is_check_page(document):
        return "it is the result of an earlier check"
    return "it is another version of the draft" if _is_version_of(document, draft) else None


def _is_version_of(document: Document, draft: Draft) -> bool:
    """Whether it has the draft's name, or that name with a suffix such as "-v2", and mostly the draft's words."""
    ours, theirs = (PurePosixPath(file).stem.casefold() for file in (draft.source.file, document.file))
    if not (_without_version(ours) == _without_version(theirs) and document.blocks):
        return False
    first = _word_pairs(" ".join(piece.text for piece in draft.pieces))
    second = _word_pairs(" ".join(block.text for block in document.blocks))
    return len(first & second) >= _LEAST_SHARED_WORDING * max(len(first), len(second))


def _without_version(stem: str) -> str:
    return re.sub(r"(?:[ _-]+(?:v\d+|\(\d+\)|copy|final|draft|old))+$", "", stem)


def _word_pairs(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"[a-z\d]+|[一-鿿]", text.casefold())
    return set(pairwise(words))
