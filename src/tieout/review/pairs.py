"""The `read_pairs` tool."""

import json
import re

from pydantic import BaseModel, Field, StrictInt, StrictStr, ValidationError

from tieout.checking.findings import MAX_STATEMENT_CHARACTERS
from tieout.readers.pieces import Unreadable, decode
from tieout.review.drafts import OneFile
from tieout.runtime.actions import Failure
from tieout.store.database import Store

BAD_PAIRS = {"bad_pairs": "The file cannot be read, is too long, or has a line that is not a pair."}
MAX_PAIRS = 10_000
MAX_EVIDENCE_CHARACTERS = 100_000
MAX_PAIRS_BYTES = 50 * 2**20


class PairLine(BaseModel, frozen=True):
    id: StrictStr | StrictInt
    claim: str = Field(pattern=r"\S", max_length=MAX_STATEMENT_CHARACTERS)
    evidence: str = Field(max_length=MAX_EVIDENCE_CHARACTERS)


class PairLines(BaseModel, frozen=True):
    pairs: dict[int, PairLine] = Field(description="By line number.")


def read_pairs(store: Store, request: OneFile) -> PairLines:
    """Read a file that has a JSON object with an id, a claim and its evidence on each line."""
    try:
        text = decode(request.bytes_in(store))
        # Not `splitlines`: JSON lets a string hold U+2028 as it is.
        lines = {n: line for n, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()}
        if not 0 < len(lines) <= MAX_PAIRS:
            raise Unreadable(f"it has over {MAX_PAIRS:,} pairs; split it" if lines else "it holds no pairs")
        return PairLines(pairs={number: _pair(number, line) for number, line in lines.items()})
    except Unreadable as error:
        raise Failure("bad_pairs", f"{request.name} cannot be checked: {error}.") from error


def _pair(number: int, line: str) -> PairLine:
    try:
        return PairLine.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            shape = json.dumps({"id": "...", "claim": "...", "evidence": "..."})
            raise Unreadable(f"line {number} is not a JSON object; write each pair on one line, as {shape}") from error
        fault = "it is blank" if first["type"] == "string_pattern_mismatch" else first["msg"].lower()
        raise Unreadable(f"line {number} has no usable “{first['loc'][0]}” ({fault})") from error
