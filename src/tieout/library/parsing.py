"""A file's bytes to its documents, as they are stored."""

from pydantic import TypeAdapter

from tieout.evidence.document import Document
from tieout.readers import read_file

DOCUMENTS = TypeAdapter(list[Document])


def parse_of(suffix: str, data: bytes, ocr: bool) -> bytes:
    """Under no name of its own, so that copies share it."""
    return DOCUMENTS.dump_json(read_file(f"file{suffix}", data, ocr=ocr), exclude_defaults=True)
