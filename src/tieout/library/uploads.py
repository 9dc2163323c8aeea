"""Files copied into the store as they stood at one moment, so that a run on any machine reads the same bytes."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from tieout.library.folders import Found, find_files
from tieout.store.database import Store


class Uploaded(BaseModel, frozen=True):
    name: str
    content: str | None = None  # The hash of its bytes.
    refusal: str | None = None
    document: str | None = None  # The id of the kept document that it is a version of.


_UPLOAD = TypeAdapter(list[Uploaded])


def upload(store: Store, paths: Sequence[Path]) -> str:
    """Store every file under the paths, and return the hash of their names and contents."""
    return upload_of(store, [_taken(found, store.put) for found in find_files(paths)])


def upload_of(store: Store, files: Sequence[Uploaded]) -> str:
    """Of files whose contents are stored already."""
    return store.put(_UPLOAD.dump_json(list(files)))


def files_in(store: Store, upload_id: str) -> list[Uploaded]:
    return _UPLOAD.validate_json(store.get(upload_id))


def changes_since(store: Store, upload_id: str, paths: Sequence[Path]) -> list[str]:
    """A clause for each file under the paths that is not as it was uploaded."""
    then = {file.name: file.content for file in files_in(store, upload_id)}
    now = {found.name: _taken(found, _hash_of).content for found in find_files(paths, may_be_gone=True)}
    return [
        f"{name} was {'removed' if name not in now else 'added' if name not in then else 'changed'}"
        for name in then | now
        if name not in now or name not in then or now[name] != then[name]
    ]


def _taken(found: Found, keep: Callable[[bytes], str]) -> Uploaded:
    if found.refusal:
        return Uploaded(name=found.name, refusal=found.refusal)
    try:
        data = found.path.read_bytes()
    except OSError as error:
        return Uploaded(name=found.name, refusal=f"it cannot be opened ({error.strerror})")
    return Uploaded(name=found.name, content=keep(data))


def _hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
