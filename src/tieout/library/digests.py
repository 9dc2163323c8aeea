"""What is worked out from one long document alone: kept like its parse, and made on every core."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select

from tieout.evidence.document import Document
from tieout.library import helpers
from tieout.store.database import Store, hash_of
from tieout.store.tables import parses

LONG_BLOCKS = 300
DIGEST = "digest "  # Opens the `reader` of its row among the parses, with which it is deleted.
_WORTH_HELPERS_BLOCKS = 4_000  # With fewer, starting them takes longer than they save.
_SECONDS = 3600
_DOCUMENT = TypeAdapter(Document)
# Built once: for a small file, building the statement takes longer than running it.
PARSE_OF = select(parses.c.parse).filter_by(**{name: bindparam(name) for name in ("principal", "content", "reader")})

Make = Callable[[Document, str], bytes]
"""A module's function of a document and of some JSON, and of nothing else."""


@dataclass(frozen=True)
class Digests:
    store: Store
    parse_of: dict[str, str]  # By file.

    def of(self, make: Make, jobs: Sequence[tuple[Document, str]]) -> list[bytes]:
        made = {n: kept for n, job in enumerate(jobs) if (kept := self._kept(make, *job)) is not None}
        long = [n for n, (document, _) in enumerate(jobs) if n not in made and _is_long(document)]
        long.sort(key=lambda n: -len(jobs[n][0].blocks))  # So that no core is left with a long one at the end.
        if len(long) > 1 and sum(len(jobs[n][0].blocks) for n in long) > _WORTH_HELPERS_BLOCKS:
            made |= zip(
                long, helpers.side_by_side(lambda n: self._made(make, *jobs[n], is_apart=True), long), strict=True
            )
        return [made[n] if n in made else self._made(make, *job, is_apart=False) for n, job in enumerate(jobs)]

    def _kept(self, make: Make, document: Document, given: str) -> bytes | None:
        if not _is_long(document):
            return None
        digest = self.store.scalar(PARSE_OF, principal=self.store.principal, **self._key(make, document, given))
        try:
            return self.store.get(digest) if digest else None
        except KeyError:  # It was swept just now.
            return None

    def _made(self, make: Make, document: Document, given: str, *, is_apart: bool) -> bytes:
        try:
            data = _DOCUMENT.dump_json(document, exclude_defaults=True) if is_apart else None
            made = helpers.apart(_from_json, make, data, given, seconds=_SECONDS) if data else make(document, given)
        except helpers.Lost:  # If the fault is this code's, it shows here.
            made = make(document, given)
        if _is_long(document):
            digest = replace(self.store, holder=document.version).put(made)
            self.store.add_once(parses, parse=digest, **self._key(make, document, given))
        return made

    def _key(self, make: Make, document: Document, given: str) -> dict[str, str]:
        maker = f"{_code()} {make.__module__}.{make.__name__}"
        of = hash_of(maker, self.store.cache_scope, self.parse_of[document.file], document.file, given)
        return {"content": document.version, "reader": DIGEST + of}


def _is_long(document: Document) -> bool:
    return len(document.blocks) > LONG_BLOCKS


def _from_json(make: Make, document: bytes, given: str) -> bytes:
    return make(_DOCUMENT.validate_json(document), given)


@cache
def _code() -> str:
    """Any change to a rule or a cue makes every digest anew, with no version for anyone to forget."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        digest.update(path.read_bytes() if path.suffix in (".py", ".toml") else b"")
    return digest.hexdigest()
