"""The tools that workflows share. Each is a plain function whose types are its contract."""

from tieout.library.library import Library
from tieout.runtime.contracts import Tool
from tieout.tools.arithmetic import calculate
from tieout.tools.documents import UNKNOWN_COLLECTION, read_documents, search_documents
from tieout.tools.review import NO_MODEL, check_claims, check_pairs, citation_check

_BAD_FORMULA = {"bad_formula": "A formula is not arithmetic or has no value."}


def shared_tools(library: Library) -> list[Tool]:
    return [
        Tool.of(read_documents, library, timeout_seconds=3000, errors={}),
        Tool.of(search_documents, library, timeout_seconds=600, errors=UNKNOWN_COLLECTION),
        Tool.of(check_claims, library, timeout_seconds=3000, errors=UNKNOWN_COLLECTION | NO_MODEL),
        Tool.of(check_pairs, timeout_seconds=3000, errors=NO_MODEL),
        Tool.of(citation_check, library, timeout_seconds=600, errors=UNKNOWN_COLLECTION),
        Tool.of(calculate, timeout_seconds=60, errors=_BAD_FORMULA, risk="L0"),
    ]
