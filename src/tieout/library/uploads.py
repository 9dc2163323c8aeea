"""Files copied into the store as they stood at one moment, so that a run on any machine reads the same bytes."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from tieout.errors import TieoutError
from tieout.library.folders import MAX_FILES, Found, find_files
from tieout.readers.archives import files_within, is_archive
from tieout.readers.pieces import Unreadable
from tieout.store.database import Store


class Uploaded(BaseModel, frozen=True):
    name: str
    content: str | None = None  # The hash of its bytes.
    refusal: str | None = None
    document: str | None = None  # The id of the kept document that it is a version of.
    locked: str | None = None  # The hash of the file itself, where `content` is that of a copy without its password.


_UPLOAD = TypeAdapter(list[Uploaded])


def upload(store: Store, paths: Sequence[Path], passwords: Sequence[str] = (), earlier: Iterable[Uploaded] = ()) -> str:
    """Store every file under the paths, and return the hash of their names and contents.

    What was unlocked for an `earlier` upload needs no password again.
    """
    files, opened = [], {file.locked: file.content for file in earlier if file.locked}
    for name, data in _contents(find_files(paths)):
        if isinstance(data, Unreadable):
            files.append(Uploaded(name=name, refusal=str(data)))
        elif opened and (digest := _hash_of(data)) in opened:
            files.append(Uploaded(name=name, content=opened[digest], locked=digest))
        elif passwords and (copy := _unlocked(name, data, passwords)):
            files.append(Uploaded(name=name, content=store.put(copy), locked=_hash_of(data)))
        else:
            files.append(Uploaded(name=name, content=store.put(data)))
    return upload_of(store, files)


def upload_of(store: Store, files: Sequence[Uploaded]) -> str:
    """Of files whose contents are stored already."""
    return store.put(_UPLOAD.dump_json(list(files)))


def files_in(store: Store, upload_id: str) -> list[Uploaded]:
    return _UPLOAD.validate_json(store.get(upload_id))


def changes_since(store: Store, upload_id: str, paths: Sequence[Path]) -> list[str]:
    """A clause for each file under the paths that is not as it was uploaded."""
    then = {file.name: file.locked or file.content for file in files_in(store, upload_id)}
    contents = _contents(find_files(paths, may_be_gone=True))
    now = {name: None if isinstance(data, Unreadable) else _hash_of(data) for name, data in contents}
    return [
        f"{name} was {'removed' if name not in now else 'added' if name not in then else 'changed'}"
        for name in then | now
        if name not in now or name not in then or now[name] != then[name]
    ]


def _contents(files: Sequence[Found]) -> Iterator[tuple[str, bytes | Unreadable]]:
    """A zip stands for what is in it, and one that is given alone for a folder."""
    count = 0
    for found in files:
        data = _bytes_of(found)
        inner: Iterable[tuple[str, bytes | Unreadable]] = [(found.name, data)]
        if is_archive(found.name) and isinstance(data, bytes):
            inner = files_within(found.name, data, is_whole=len(files) == 1)
        for file in inner:
            if (count := count + 1) > MAX_FILES:
                raise TieoutError(f"With {found.name} there are over {MAX_FILES:,} files. Give just the documents.")
            yield file


def _bytes_of(found: Found) -> bytes | Unreadable:
    try:
        return Unreadable(found.refusal) if found.refusal else found.path.read_bytes()
    except OSError as error:
        return Unreadable(f"it cannot be opened ({error.strerror})")


def _unlocked(name: str, data: bytes, passwords: Sequence[str]) -> bytes | None:
    from tieout.library.unlocking import unlocked  # PDFium is slow to import.

    return unlocked(data, passwords) if name.lower().endswith(".pdf") else None


def _hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
