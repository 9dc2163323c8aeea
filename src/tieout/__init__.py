"""Research and due diligence in which every claim is tied to its source and checked."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tieout.errors import RunStopped, TieoutError

if TYPE_CHECKING:
    from tieout.evidence.report import Language
    from tieout.models.settings import ModelSettings
    from tieout.reports.checked import CheckedClaims, CheckedDraft
    from tieout.researching.result import Research
    from tieout.underwriting.difference import Difference
    from tieout.underwriting.packet import Packet, Role

__all__ = ["ModelSettings", "RunStopped", "TieoutError", "check", "diff", "research", "resume", "underwrite"]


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
    language: Language | None = None,
    settings: str | PathLike[str] | None = None,
    overrides: str | PathLike[str] | None = None,
    web: bool = False,
    out: str | PathLike[str] | None = None,
    model: str | ModelSettings | None = None,
    passwords: str | Iterable[str] = (),
) -> Packet:
    """Underwrite the data room in the folder or zip `room`, write the memo to the folder `out`, and return the packet.

    `settings` is the firm's policy file, and `overrides` the analyst's corrections and waivers.
    Raises `TieoutError` if the room or either file cannot be used, and `RunStopped` if the run cannot finish.
    """
    from tieout.service import underwriting
    from tieout.service.workspace import open_workspace

    mandate = underwriting.mandate_of(Path(room), role, language, _path(settings), _path(overrides))
    with open_workspace(passwords=passwords) as workspace:
        return underwriting.underwrite(workspace, Path(room), mandate, _path(out), model, web=web)


def diff(before: str, after: str) -> Difference:
    """What changed between two finished runs of `underwrite`, each named by its id or the beginning of it."""
    from tieout.service import comparing
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        return comparing.diff(workspace, before, after)


def research(
    question: str,
    paths: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    *,
    web: bool = False,
    run: str | None = None,
    intent: str | None = None,
    plan: str | PathLike[str] | None = None,
    plan_only: bool = False,
    quick: bool = False,
    out: str | PathLike[str] | None = None,
    model: str | ModelSettings | None = None,
    passwords: str | Iterable[str] = (),
) -> Research:
    """Answer `question` from files, folders and, with `web`, the web. Write the report to `out`, and return the result.

    Raises `TieoutError` if a path, the plan or the run named cannot be used, and `RunStopped` if it cannot finish.
    """
    from tieout.service import researching
    from tieout.service.workspace import open_workspace

    request = researching.Request(question, _paths(paths), web, run, intent, _path(plan), plan_only, _path(out), quick)
    with open_workspace(passwords=passwords) as workspace:
        return researching.research(workspace, request, model)


def check(
    draft: str | PathLike[str],
    against: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    out: str | PathLike[str] | None = None,
    neural: bool = False,
    model: str | ModelSettings | None = None,
    passwords: str | Iterable[str] = (),
) -> CheckedDraft:
    """Check each claim of `draft` against files or folders, write a marked copy to `out`, and return the verdicts.

    Raises `TieoutError` if the draft cannot be read or holds nothing to check, or if no source can be read.
    """
    from tieout.service import checking
    from tieout.service.workspace import open_workspace

    with open_workspace(passwords=passwords) as workspace:
        return checking.check(workspace, Path(draft), _paths(against), _path(out), neural, model)


def resume(
    run_id: str,
    *,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    max_cost: float | None = None,
    max_seconds: float | None = None,
    sources: Literal["stored", "current"] | None = None,
) -> Packet | Research | CheckedClaims:
    """Go on with a run, under its own budget or new limits, and return its result.

    If its files have changed, `TieoutError` has the code "stale_data", unless `sources` says which to go on with.
    """
    from tieout.service import resuming
    from tieout.service.workspace import open_workspace

    budget = {"max_calls": max_calls, "max_tokens": max_tokens, "max_cost": max_cost, "max_seconds": max_seconds}
    with open_workspace() as workspace:
        return resuming.resume(workspace, run_id, budget, sources)


def _path(given: str | PathLike[str] | None) -> Path | None:
    return None if given is None else Path(given)


def _paths(given: str | PathLike[str] | Iterable[str | PathLike[str]]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]
