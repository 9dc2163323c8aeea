"""A plan in a file, as the user has edited it."""

import json
from pathlib import Path

from pydantic import ValidationError

from tieout.errors import TieoutError
from tieout.readers.pieces import Unreadable, decode
from tieout.researching.plans import ResearchPlan

MAX_PLAN_BYTES = 2**20


def read_plan(path: Path) -> ResearchPlan:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise TieoutError(f"{path} cannot be opened ({error.strerror}). Check the path.") from error
    if len(data) > MAX_PLAN_BYTES:
        raise TieoutError(f"{path} is over 1 MB, so it is no plan. Write one with --plan-only.")
    try:
        written = json.loads(decode(data))
    except (json.JSONDecodeError, RecursionError, Unreadable) as error:
        where = f" at line {error.lineno} ({error.msg})" if isinstance(error, json.JSONDecodeError) else ""
        raise TieoutError(f"{path} is not JSON{where}. Correct it, or write a new plan with --plan-only.") from error
    is_a_result = isinstance(written, dict) and "run_id" in written and "plan" in written  # As --json prints one.
    try:
        return ResearchPlan.model_validate(written["plan"] if is_a_result else written)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise TieoutError(
            f"{path}{f', {place}' if place else ''}: {first['msg'].removeprefix('Value error, ')}. Correct the plan."
        ) from error
