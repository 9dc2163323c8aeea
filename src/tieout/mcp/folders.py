"""The folders that an assistant may read in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tieout.errors import TieoutError
from tieout.runtime.plan import Plan


@dataclass(frozen=True)
class Folders:
    roots: tuple[Path, ...]

    @classmethod
    def of(cls, given: Sequence[Path], home: Path) -> "Folders":
        for folder in given:
            if not os.path.isdir(folder):  # noqa: PTH112  Unlike `Path.is_dir`, it accepts a name that is too long.
                raise TieoutError(f"{folder} is not a folder. Name those that the assistant may read.")
            if home.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(home):
                raise TieoutError(f"{folder} would let the assistant read Tieout's own store. Name a narrower folder.")
        return cls(tuple(folder.resolve() for folder in given))

    def path(self, written: str) -> Path:
        """Absolute, or below any of the folders. One that is outside them reads the same as one that does not exist."""
        for root in self.roots if "\0" not in written else ():
            path = Path(os.path.realpath(root / written.encode(errors="replace").decode()))
            if self._holds(path) and os.path.exists(path):  # noqa: PTH110
                return path
        folders = ", ".join(map(str, self.roots))
        raise TieoutError(f"There is no such file or folder within {folders}. Name one that is.", code="not_found")

    def paths(self, written: Sequence[str]) -> list[Path]:
        """With none, all the folders."""
        return [self.path(one) for one in written] or list(self.roots)

    def hold_all_of(self, plan: Plan) -> bool:
        """Whether a run read files here, and no others."""
        paths = [Path(path) for origin in plan.origins for path in origin.paths]
        return bool(paths) and all(map(self._holds, paths)) and not plan.nodes[0].params.get("earlier")

    def _holds(self, path: Path) -> bool:
        """As when a folder is read, what is hidden is left out: it is where keys are kept."""
        below = (path.relative_to(root).parts for root in self.roots if path.is_relative_to(root))
        return any(not any(part.startswith(".") for part in parts) for parts in below)
