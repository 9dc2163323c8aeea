"""EML: the envelope, the body, and attachments to be read as files of their own."""

import email
import email.policy
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from tieout.readers.html import html_pieces
from tieout.readers.pieces import Piece, Reading, Unreadable, decode, whole
from tieout.readers.text import text_pieces


def read(data: bytes) -> Reading:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    envelope = [f"{name}: {message[name]}" for name in ("From", "To", "Cc", "Date", "Subject") if message[name]]
    if not envelope:
        raise Unreadable("it has no mail headers; save the message again as .eml")
    pieces = [Piece(whole(line), "margin") for line in envelope]
    if body := message.get_body(("plain", "html")):
        read_body = html_pieces if body.get_content_subtype() == "html" else text_pieces
        try:
            text = body.get_content()
        except LookupError:  # A charset such as "unknown-8bit".
            text = decode(body.get_payload(decode=True))  # type: ignore[arg-type]
        pieces += read_body(text)
    return Reading(pieces, attachments=list(_attachments(message)))


def _attachments(part: Any) -> Iterator[tuple[str, bytes]]:
    name = (part.get_filename() or "").replace("/", "_")
    if part.get_content_type() == "message/rfc822":
        inner: EmailMessage = part.get_content()
        yield name or "forwarded.eml", inner.as_bytes()
    elif part.is_multipart():
        for child in part.iter_parts():
            yield from _attachments(child)
    elif name and (part.is_attachment() or part.get_content_maintype() != "image"):  # Inline images are logos.
        content = part.get_payload(decode=True)
        yield name, content if isinstance(content, bytes) else b""
