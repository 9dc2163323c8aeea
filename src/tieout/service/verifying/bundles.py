"""A bundle's files against its manifest, and then each of its parts against the others."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import TypeVar

from jinja2 import UndefinedError
from pydantic import BaseModel, Field, ValidationError

from tieout.errors import TieoutError
from tieout.evidence.document import Document
from tieout.evidence.report import Report
from tieout.readers import ocr, read_file
from tieout.readers.archives import MAX_FILE_BYTES
from tieout.reports.bundle import CLAIMS, CREDIT, FORMAT, MANIFEST, PAGE, Confirmation, Manifest
from tieout.reports.check_page import CheckPage
from tieout.reports.words import stamp_of
from tieout.service.papers import Paper, report_of
from tieout.service.verifying.claims import check_claims
from tieout.service.verifying.notes import Notes
from tieout.service.verifying.page import compare_page
from tieout.service.verifying.quotes import Quotes
from tieout.service.verifying.verdicts import check_verdicts
from tieout.underwriting.credit.result import Credit

Shape = TypeVar("Shape", bound=BaseModel)
MAX_UNPACKED_BYTES, _MAX_OWN_BYTES = 8 * 2**30, 100 * 2**20
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.DS_Store$|Thumbs\.db$)|/$")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError, ValueError)
_MALFORMED = (ArithmeticError, LookupError, StopIteration, TypeError, UndefinedError, ValueError)


class Verification(BaseModel, frozen=True):
    faults: tuple[str, ...]
    unchecked: tuple[str, ...] = Field(default=(), description="What could be neither confirmed nor faulted.")
    sha256: str = Field(description="Of the bundle. Only the sender's copy of this shows that it is theirs.")
    run_id: str | None = None
    standing: str | None = Field(default=None, description="As the bundle states it, like `approvals`.")
    approvals: tuple[Confirmation, ...] = ()
    files: int = 0
    quotes_found: int = 0
    figures_recomputed: int = 0


def verify(path: Path) -> Verification:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            with zipfile.ZipFile(file) as archive:
                return _Opened(archive).verification(digest)
    except OSError as error:
        raise TieoutError(f"{path} cannot be opened ({error.strerror}). Name the bundle's zip file.") from error
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise TieoutError(f"{path.name} is not a zip file, or is cut short. Ask for the bundle again.") from error


class _Opened:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        members = [member for member in archive.infolist() if not _LITTER.search(member.filename)]
        manifests = [member.filename for member in members if PurePosixPath(member.filename).name == MANIFEST]
        if not manifests:
            raise TieoutError(f"It has no {MANIFEST}. Name a zip that `tieout export --format bundle` wrote.")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise TieoutError(f"It unpacks to over {MAX_UNPACKED_BYTES >> 30} GB, which no bundle does.")
        folder = min(manifests, key=len).removesuffix(MANIFEST)  # It has one if it was unpacked and zipped again.
        self.archive, self.members = archive, {member.filename.removeprefix(folder): member for member in members}
        self.faults = ["Two files in the bundle have one name."] * (len(self.members) < len(members))

    def verification(self, digest: str) -> Verification:
        if not (manifest := self._parsed(MANIFEST, Manifest)):
            return Verification(faults=tuple(self.faults), sha256=digest)
        if manifest.format > FORMAT:
            raise TieoutError("A later version of Tieout made this bundle. Upgrade to verify it.")
        self.faults += self._altered(manifest)
        found = {"sha256": digest, "run_id": manifest.run_id, "approvals": manifest.approvals}
        paper: Paper | None = (
            self._parsed(CLAIMS, CheckPage) if manifest.kind == "check" else self._parsed(CLAIMS, Report)
        )
        if not paper:
            return Verification.model_validate(found | {"faults": dict.fromkeys(self.faults).keys()})
        standing = manifest.standing.model_copy(update={"is_stale": manifest.is_stale})
        manifest = manifest.model_copy(update={"standing": standing})
        credit = self._parsed(CREDIT, Credit) if CREDIT in self.members else None
        documents, page, notes, quotes_found = self._documents(manifest, paper), self._read(PAGE), Notes(self.faults), 0
        try:
            quotes = Quotes(report_of(paper).evidence, documents, manifest, notes)
            quotes_found = len(quotes.found)
            if isinstance(paper, CheckPage):
                check_verdicts(paper, quotes, notes)
            else:
                check_claims(paper, credit, quotes, notes)
            if page is not None:
                compare_page(page, paper, manifest, notes)
        except _MALFORMED:  # Its parts refer to each other, and hold whatever the file says.
            notes.faults.append(f"The parts of {CLAIMS} do not fit together, so checking stopped short.")
        return Verification.model_validate(
            found
            | {"faults": tuple(dict.fromkeys(notes.faults)), "unchecked": tuple(dict.fromkeys(notes.unchecked))}
            | {"files": len(manifest.hashes), "standing": stamp_of(standing, "en"), "quotes_found": quotes_found}
            | {"figures_recomputed": len(notes.recomputed)}
        )

    def _altered(self, manifest: Manifest) -> Iterator[str]:
        yield from (f"{name} has been added." for name in self.members if name not in (*manifest.hashes, MANIFEST))
        for name, digest in manifest.hashes.items():
            if (data := self._read(name)) is not None and hashlib.sha256(data).hexdigest() != digest:
                yield f"{name} has been altered: its hash is not the manifest's."

    def _documents(self, manifest: Manifest, paper: Paper) -> dict[str, Document]:
        """By the hash that each should have, so that the quotes of an altered one are still looked for."""
        evidence = paper.result.evidence if isinstance(paper, CheckPage) else paper.evidence
        documents, scans = {}, {quote.version for quote in evidence if quote.ocr and ocr.is_on()}
        for source in manifest.sources:
            if source.path and (data := self._read(source.path)) is not None:
                documents[source.sha256] = document = read_file(source.path, data, ocr=source.sha256 in scans)[0]
                if source.sha256 != document.version == manifest.hashes.get(source.path):
                    self.faults.append(f"{source.path} is not the file that the report quotes.")
        return documents

    def _parsed(self, name: str, shape: type[Shape]) -> Shape | None:
        try:
            return shape.model_validate_json(data) if (data := self._read(name)) is not None else None
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))[:100]
            self.faults.append(f"{name} has been altered, and cannot be read{f' at {where}' * bool(where)}.")
            return None

    def _read(self, name: str) -> bytes | None:
        if name not in self.members:
            self.faults.append(f"{name} is missing.")
        elif self.members[name].file_size > (MAX_FILE_BYTES if name.startswith("sources/") else _MAX_OWN_BYTES):
            self.faults.append(f"{name} is larger than any that Tieout writes.")
        else:
            try:
                return self.archive.read(self.members[name])
            except _DAMAGE:
                self.faults.append(f"{name} is damaged, or locked with a password.")
        return None
