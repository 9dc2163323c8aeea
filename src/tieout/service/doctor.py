"""What works on this machine as it is set up, and how to get the rest."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Literal

import typst
from pydantic import BaseModel, Field

from tieout.errors import TieoutError
from tieout.library import helpers
from tieout.library.parsing import parse_of
from tieout.models.neural import NeuralSettings
from tieout.models.providers import connect, first_word
from tieout.models.settings import ModelSettings
from tieout.readers import ocr
from tieout.reports.pdf import INSTALL_A_FONT, chinese_font
from tieout.runtime.driver import to_its_end
from tieout.runtime.telemetry import collector
from tieout.service.workspace import Settings, open_workspace
from tieout.web.client import Web
from tieout.web.search import WebQuery
from tieout.web.settings import WebSettings

State = Literal["works", "untried", "absent", "broken"]
Said = tuple[State, str]
_EXTRAS = {
    "ocr": ocr.MODULES,
    "neural": ("sentence_transformers",),
    "cluster": ("psycopg", "temporalio"),
    "otel": ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http"),
}
_SAMPLE = "Revenue was 48,200"
_TRIAL_SECONDS = 120


class Finding(BaseModel, frozen=True):
    name: str
    state: State = Field(description="`absent` is optional and not set up. `untried` is set up, and was not used.")
    detail: str


class Diagnosis(BaseModel, frozen=True):
    version: str
    findings: tuple[Finding, ...]


def diagnose(*, online: bool) -> Diagnosis:
    """Only if `online` is a model or a search provider asked anything."""
    checks: dict[str, Callable[[], Said]] = {
        "database": _database,
        "reading files": _reading,
        "extra ocr": _ocr,
        "Chinese font": _font,
        "language model": lambda: _model(online),
        "web search": lambda: _web(online),
        "extra neural": _neural,
        "extra cluster": _cluster,
        "extra otel": _otel,
    }
    return Diagnosis(version=version("tieout"), findings=tuple(_findings(checks)))


def _findings(checks: dict[str, Callable[[], Said]]) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            state, detail = check()
        except TieoutError as error:
            state, detail = "broken", str(error)
        yield Finding(name=name, state=state, detail=detail)


def _lacking(extra: str, use: str) -> Said | None:
    try:
        is_there = all(map(find_spec, _EXTRAS[extra]))
    except ModuleNotFoundError:
        is_there = False
    return None if is_there else ("absent", f"{use}, install it: pip install '.[{extra}]'")


def _database() -> Said:
    with open_workspace() as workspace:
        if not os.access(workspace.home, os.W_OK):
            raise TieoutError(f"{workspace.home} cannot be written in. Set TIEOUT_HOME to a folder that can.")
        is_local = workspace.store.engine.dialect.name == "sqlite"
        return "works", f"{'SQLite' if is_local else 'PostgreSQL'}, with the home {workspace.home}"


def _read(suffix: str, data: bytes, *, with_ocr: bool) -> bool:
    try:
        return _SAMPLE.encode() in helpers.apart(parse_of, suffix, data, with_ocr, seconds=_TRIAL_SECONDS)
    except (helpers.Lost, OSError):
        return False


def _sample(form: Literal["pdf", "png"]) -> bytes:
    made = typst.compile(f"#set page(width: 9cm, height: 3cm)\n{_SAMPLE}".encode(), format=form)
    assert isinstance(made, bytes)
    return made


def _reading() -> Said:
    if not _read(".pdf", _sample("pdf"), with_ocr=False):
        raise TieoutError("A sample PDF could not be read in a process of its own. Install Tieout again.")
    return "works", "A sample PDF was written and read"


def _ocr() -> Said:
    if lack := _lacking("ocr", "To read scans"):
        return lack
    if not ocr.is_on():
        return "absent", "It is installed, and TIEOUT_OCR turns it off"
    if not _read(".png", _sample("png"), with_ocr=True):
        raise TieoutError("A sample picture could not be read. Install the extra again, or set TIEOUT_OCR=off.")
    return "works", "A sample picture was read"


def _font() -> Said:
    font = chinese_font()
    return ("works", font) if font else ("absent", f"A PDF with Chinese in it needs one. {INSTALL_A_FONT}")


def _model(online: bool) -> Said:
    if not (choice := ModelSettings().choice()):
        return "absent", "The rules work alone. To add one, set TIEOUT_MODEL to PROVIDER:MODEL, and its provider's key"
    names = ", ".join(choice.context_tokens)
    if online:
        to_its_end(first_word(choice))
        return "works", f"{names} answered"
    with open_workspace() as workspace:
        connect(choice, workspace.store)
    return "untried", f"{names} is set up. --online asks it one word"


def _web(online: bool) -> Said:
    providers = ", ".join(WebSettings().providers)
    if not online:
        return "untried", f"--web would ask {providers}. --online makes one search"
    with open_workspace() as workspace:
        searched = Web(workspace.store).search(WebQuery(query="annual report", top=1))
    said = "; ".join(f"{one.provider}: {one.detail or one.outcome}" for one in searched.attempts)
    if searched.failed:
        raise TieoutError(f"No provider answered ({said}). Check the connection, or set TIEOUT_SEARXNG_URL.")
    return "works", said


def _neural() -> Said:
    if lack := _lacking("neural", "For --neural"):
        return lack
    cached = import_module("huggingface_hub").try_to_load_from_cache
    names = NeuralSettings().model_dump().values()
    folders = [name for name in names if os.path.isdir(os.path.expanduser(name))]  # noqa: PTH111, PTH112
    try:
        wanting = [name for name in names if name not in folders and not cached(name, "config.json")]
    except ValueError as error:
        raise TieoutError("A neural model's name is neither a folder nor one on the hub. Correct it.") from error
    said = f"The first --neural downloads {', '.join(wanting)}" if wanting else "Its models are on disk"
    return "untried", said


def _cluster() -> Said:
    if not Settings().temporal_address:
        unset: Said = "absent", "It is installed. For workers, set TIEOUT_DATABASE_URL and TIEOUT_TEMPORAL_ADDRESS"
        return _lacking("cluster", "For PostgreSQL and workers") or unset
    with open_workspace() as workspace:
        cluster = workspace.cluster
        assert cluster
        to_its_end(cluster.connect())
        return "works", f"Temporal answered at {cluster.address}"


def _otel() -> Said:
    is_asked = collector()
    if lack := _lacking("otel", "To send traces to a collector"):
        return ("broken", lack[1]) if is_asked else lack
    if is_asked:
        return "untried", "Traces are sent to the collector that OTEL_EXPORTER_OTLP_ENDPOINT names"
    return "absent", "It is installed. To send traces, set OTEL_EXPORTER_OTLP_ENDPOINT"
