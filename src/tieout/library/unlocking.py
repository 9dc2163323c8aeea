"""PDFs that are locked with a password which the user knows."""

import io
from collections.abc import Sequence
from contextlib import suppress

import pypdfium2
import pypdfium2.raw as pdfium

from tieout.readers.pdf import PDFIUM_LOCK


def unlocked(data: bytes, passwords: Sequence[str]) -> bytes | None:
    """A copy without the lock, so that no password need be kept. None if it opens as it is, or with none of them."""
    with PDFIUM_LOCK:
        for password in (None, *passwords):
            with suppress(pypdfium2.PdfiumError), pypdfium2.PdfDocument(data, password) as pdf:
                if password is None:
                    return None
                pdf.save(copy := io.BytesIO(), flags=pdfium.FPDF_REMOVE_SECURITY)
                return copy.getvalue()
    return None
