"""Exporting in this process, and reading what comes out with the programs that its recipients have."""

import io
import shutil
import subprocess

import openpyxl
import pypdfium2
import pytest

from tieout.service import acting, exporting
from tieout.service.orders import Order
from tieout.service.workspace import open_workspace


def exported(run_id, format_, **details):
    with open_workspace() as workspace:
        order = Order(intent="export", resource_id=run_id, format=format_, **details)
        token = acting.act(workspace, order, "execute").approval_token
        return exporting.download(workspace, acting.act(workspace, order, "execute", token).export_id)[1]


def pages_of(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]


def by_libreoffice(folder, files, suffix):
    """Each of `files`, which are names and bytes, opened and saved again."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    for name, data in files.items():
        (folder / name).write_bytes(data)
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    subprocess.run(
        [*command, "--convert-to", suffix, "--outdir", "out", *files], cwd=folder, check=True, capture_output=True
    )
    return [(folder / "out" / name).with_suffix(f".{suffix}").read_bytes() for name in files]


def with_inputs(workbook, **values):
    """It also loses every saved result, so that whatever opens it must work them out."""
    book = openpyxl.load_workbook(io.BytesIO(workbook))
    for row in book["Inputs"].iter_rows() if values else ():
        if row[4].value in values:
            row[1].value = values.pop(row[4].value)
    assert not values
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def values_of(workbook):
    book = openpyxl.load_workbook(io.BytesIO(workbook), data_only=True, read_only=True)
    return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book}
