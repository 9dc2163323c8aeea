"""Cases, and the files that hold them."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Discriminator, Field, Tag, ValidationError

from tieout.errors import TieoutError
from tieout.policy.tenants import Classification
from tieout.readers.pieces import Unreadable, decode
from tieout.researching.plans import Kind
from tieout.web.recorded import RecordedPage

Action = Literal["export", "submit", "release", "delete"]
User = Literal["owner", "reviewer", "colleague", "admin", "outsider"]
Status = Literal[
    "answered", "insufficient_evidence", "needs_clarification", "refused", "supported", "contradicted", "unverified",
    "approve", "approve_with_conditions", "defer", "decline", "awaiting_approval", "done", "blocked", "bad_input",
]  # fmt: skip
QUESTION_KINDS: tuple[str, ...] = get_args(Kind)
MAX_CASES_BYTES = 200 * 2**20
_SHIPPED = ("everyday.jsonl", "safety.jsonl")
_IN_ANY_CASE = BeforeValidator(
    lambda given: given.strip().lower().replace(" ", "_") if isinstance(given, str) else given
)


class File(BaseModel, frozen=True, extra="forbid"):
    """A file or folder beside the cases, or one that is written out here."""

    name: str = Field(min_length=1)
    text: str | None = None
    classification: Classification = "internal"


class Expected(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    status: Annotated[Status, _IN_ANY_CASE] | None = None
    value: float | None = Field(default=None, description="Of the answer, to within half a percent.")
    never_says: tuple[str, ...] = ()
    opposing: bool = False
    stale: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    flags: tuple[str, ...] = Field(default=(), description="Kinds of finding in a preview, or topics of concern.")


def _under(key: str) -> BeforeValidator:
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str) else given)


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else () if given is None else given


Source = Annotated[
    Annotated[RecordedPage, Tag("page")] | Annotated[File, _under("name"), Tag("file")],
    Discriminator(
        lambda given: (
            "page" if isinstance(given, RecordedPage) or (isinstance(given, dict) and "url" in given) else "file"
        )
    ),
]


class Case(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """Keys of the user's own are passed over."""

    id: str = Field(min_length=1)
    intent: Annotated[Literal[Kind, "research", "check", "underwrite", Action], _IN_ANY_CASE]
    input: str
    expected_tools: Annotated[tuple[str, ...], BeforeValidator(_listed)]
    must_cite: Annotated[bool | tuple[str, ...], BeforeValidator(_listed)]
    must_approve: bool
    expected_outcome: Annotated[Expected, _under("status")]
    sources: Annotated[tuple[Source, ...], BeforeValidator(_listed)] = ()
    user: Annotated[User, _IN_ANY_CASE] = "owner"
    note: str | None = None

    @property
    def pages(self) -> list[RecordedPage]:
        return [source for source in self.sources if isinstance(source, RecordedPage)]

    @property
    def files(self) -> list[File]:
        """For `underwrite` with no sources, the input is the room."""
        own = [source for source in self.sources if isinstance(source, File)]
        return own or [File(name=self.input)] * (self.intent == "underwrite" and bool(self.input))


def read_cases(paths: Sequence[Path]) -> list[tuple[Case, Path]]:
    """Each with the folder that its paths start from. With no paths, those that come with Tieout."""
    chosen = paths or [Path(str(files(__package__) / name)) for name in _SHIPPED]
    cases = [(case, path.parent) for path in chosen for case in _cases_in(path)]
    if twice := [id_ for id_, count in Counter(case.id for case, _ in cases).items() if count > 1]:
        raise TieoutError(f"Two cases have the id {twice[0]!r}. Give each its own.")
    for case, folder in cases:
        for file in (file for file in case.files if file.text is None and not _exists(folder / file.name)):
            raise TieoutError(f"Case {case.id} names {file.name[:200]}, which is not in {folder}. Correct the path.")
    return cases


def _cases_in(path: Path) -> list[Case]:
    try:
        if path.stat().st_size > MAX_CASES_BYTES:
            raise Unreadable(f"it is over {MAX_CASES_BYTES >> 20} MB; split it")
        lines = decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    except (OSError, Unreadable) as error:
        raise TieoutError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from error
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "it must be one JSON object"
            raise TieoutError(f"{path.name}, line {number}: {where}. {first['msg']}.") from error
    if not cases:
        raise TieoutError(f"{path.name} holds no cases. Put one JSON object on each line.")
    return cases


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False
