"""Which files the paths that a user gives stand for."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from tieout.errors import TieoutError
from tieout.readers.archives import MAX_FILE_BYTES, is_litter

MAX_FILES = 20_000


@dataclass(frozen=True)
class Found:
    name: str
    path: Path
    refusal: str | None = None  # Why it is listed but will not be opened.


def find_files(paths: Sequence[Path], *, may_be_gone: bool = False) -> list[Found]:
    """Each file with the name that it is cited by: its path below the folder given."""
    found: dict[str, Found] = {}
    for path in dict.fromkeys(paths):
        if not os.path.exists(path):  # noqa: PTH110  Unlike `Path.exists`, it accepts a name that is too long.
            if may_be_gone:
                continue
            raise TieoutError(f"{path} does not exist. Check the path.")
        count = len(found)
        for file in _below(path) if path.is_dir() else [_checked(path.name, path, path.resolve().parent)]:
            name = _printable(file.name if file.name not in found else file.path.as_posix())
            found[name] = Found(name, file.path, file.refusal)
            if len(found) > MAX_FILES:
                raise TieoutError(
                    f"{path} holds over {MAX_FILES:,} files. Name the folder that holds just the documents."
                )
        if len(found) == count and not may_be_gone:
            raise TieoutError(f"{path} holds no files. Put the documents in it, or name another folder.")
    return list(found.values())


def _below(root: Path) -> Iterator[Found]:
    failures: list[OSError] = []
    for folder, folders, files in os.walk(root, onerror=failures.append):
        folders[:] = sorted(filterfalse(is_litter, folders))
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(filterfalse(is_litter, files + links))):
            yield _checked(path.relative_to(root).as_posix(), path, root.resolve())
    for failure in failures:
        path = Path(failure.filename)
        yield Found(path.relative_to(root).as_posix(), path, f"the folder cannot be opened ({failure.strerror})")


def _checked(name: str, path: Path, root: Path) -> Found:
    if not path.is_file():
        return Found(name, path, "it is a link or a device, not a file; copy in what it points to")
    if not path.resolve().is_relative_to(root):
        return Found(name, path, "it links to a file outside the folder; copy that file in")
    if path.stat().st_size > MAX_FILE_BYTES:
        return Found(name, path, f"it is over {MAX_FILE_BYTES >> 20} MB; split it")
    return Found(name, path)


def _printable(name: str) -> str:
    """A name that is not valid Unicode, as old archives leave, can be neither stored nor shown."""
    return name.encode(errors="backslashreplace").decode()
