"""Showing what the readers make of some files."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tieout.evidence.document import Block, BlockKind, Document, Source
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import Figure
from tieout.evidence.units import Kind
from tieout.library.library import Library
from tieout.service.workspace import Workspace


class ReadFigure(BaseModel, frozen=True):
    text: str
    kind: Kind
    value: int | float | str
    unit: str | None
    scale: float
    precision: float
    period: str | None
    label: str | None
    column: str | None


class ReadBlock(BaseModel, frozen=True):
    text: str
    kind: BlockKind
    page: int | None
    slide: int | None
    sheet: str | None
    cell: str | None
    table: int | None
    scale_note: str | None
    hidden: bool
    ocr: bool
    figures: tuple[ReadFigure, ...]


class ReadSource(Source, frozen=True):
    blocks: tuple[ReadBlock, ...]


class Reading(BaseModel, frozen=True):
    sources: tuple[ReadSource, ...]


def read(workspace: Workspace, paths: Sequence[Path]) -> Reading:
    documents = Library(workspace.store).ingest(paths, workspace.passwords).documents
    return Reading(
        sources=tuple(ReadSource(**dict(d.source), blocks=tuple(_block(d, b) for b in d.blocks)) for d in documents)
    )


def _block(document: Document, block: Block) -> ReadBlock:
    return ReadBlock(
        text=block.text,
        kind=block.kind,
        page=block.page,
        slide=block.slide,
        sheet=block.sheet,
        cell=block.cell_range(),
        table=block.table,
        scale_note=block.scale_note or None,
        hidden=block.hidden,
        ocr=block.ocr,
        figures=tuple(_figure(block, figure) for figure in figures_of(document, block)),
    )


def _figure(block: Block, figure: Figure) -> ReadFigure:
    return ReadFigure(
        text=block.text[figure.start : figure.end],
        kind=figure.kind,
        value=figure.stated,
        unit=figure.unit,
        scale=figure.scale,
        precision=figure.precision,
        period=str(figure.period) if figure.period else None,
        label=figure.label or None,
        column=figure.column or None,
    )
