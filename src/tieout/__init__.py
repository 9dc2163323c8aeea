"""Research and due diligence in which every claim is tied to its source and checked."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.errors import RunStopped, TieoutError

if TYPE_CHECKING:
    from tieout.models.settings import ModelSettings
    from tieout.reports.checked import CheckedClaims, CheckedDraft
    from tieout.underwriting.packet import Packet, Role

__all__ = ["ModelSettings", "RunStopped", "TieoutError", "check", "resume", "underwrite"]


def __getattr__(name: str) -> object:
    # Imports are put off so that `import tieout`, and with it `tieout --help`, stays quick.
    if name != "ModelSettings":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tieout.models.settings import ModelSettings

    return ModelSettings


def underwrite(
    room: str | PathLike[str],
    *,
    role: Role = "debt-senior",
    out: str | PathLike[str] | None = None,
    model: str | ModelSettings | None = None,
) -> Packet:
    """Underwrite the data room in the folder `room`, write the memo to the folder `out`, and return the packet.

    Raises `TieoutError` if the room is missing or empty, and `RunStopped` if the run cannot finish.
    """
    from tieout.service import underwriting
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        return underwriting.underwrite(workspace, Path(room), role, None if out is None else Path(out), model)


def check(
    draft: str | PathLike[str],
    against: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    out: str | PathLike[str] | None = None,
    neural: bool = False,
    model: str | ModelSettings | None = None,
) -> CheckedDraft:
    """Check each claim of `draft` against files or folders, write a marked copy to `out`, and return the verdicts.

    Raises `TieoutError` if the draft cannot be read or holds nothing to check, or if no source can be read.
    """
    from tieout.service import checking
    from tieout.service.workspace import open_workspace

    paths = [Path(against)] if isinstance(against, str | PathLike) else [Path(path) for path in against]
    with open_workspace() as workspace:
        return checking.check(workspace, Path(draft), paths, None if out is None else Path(out), neural, model)


def resume(
    run_id: str,
    *,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    max_cost: float | None = None,
    max_seconds: float | None = None,
) -> Packet | CheckedClaims:
    """Go on with a run that stopped, with its own budget again or with new limits, and return its result."""
    from tieout.models.settings import ModelSettings
    from tieout.service import resuming
    from tieout.service.workspace import open_workspace

    settings = ModelSettings(max_calls=max_calls, max_tokens=max_tokens, max_cost=max_cost, max_seconds=max_seconds)
    with open_workspace() as workspace:
        return resuming.resume(workspace, run_id, settings.budget)
