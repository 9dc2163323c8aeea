"""Outlook's MSG, rewritten as the mail that it stands for."""

import email.policy
import io
import re
from email.message import EmailMessage
from email.parser import HeaderParser
from email.utils import format_datetime, quote

from olefile import OleFileIO
from oxmsg.domain import constants as tags
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from tieout.readers import mail
from tieout.readers.pieces import Reading, clean

# The bytes before the properties of each kind of object.
_FILE_HEADER, _ATTACHED_MAIL_HEADER, _PART_HEADER = 32, 24, 8
_ATTACHED_MAIL = 5  # A way of attaching.
_EXCHANGE_BANNER = re.compile(r"^Microsoft Mail Internet Headers.*\n")
_RECIPIENTS = {"To": (1, tags.PID_DISPLAY_TO), "Cc": (2, tags.PID_DISPLAY_CC)}


def read(data: bytes) -> Reading:
    with OleFileIO(io.BytesIO(data)) as container:
        storage = Storage.from_ole(container)
    problems: list[str] = []
    reading = mail.read(_message(storage, _FILE_HEADER, problems).as_bytes())
    reading.problems += problems
    return reading


def _message(storage: Storage, header_bytes: int, problems: list[str]) -> EmailMessage:
    properties, message = Properties(storage, header_bytes), EmailMessage()
    for name, value in _envelope(storage, properties).items():
        if value:
            message[name] = clean(value)
    markup = (properties.binary_prop_value(tags.PID_HTML) or b"").decode(properties.body_encoding, "replace")
    if text := _text(properties, tags.PID_BODY):
        message.set_content(text, cte="base64")
    elif text := markup or _text(properties, tags.PID_BODY_HTML):
        message.set_content(text, subtype="html", cte="base64")
    elif properties.binary_prop_value(tags.PID_RTF_COMPRESSED):
        problems.append(f"the body of “{message['Subject'] or ''}” is only in Outlook's rich text; save it as PDF")
    for part in storage.iter_attachment_storages():
        _attach(message, part, problems)
    if message.is_multipart():  # An attached mail is known by its hash, which a random boundary would change.
        message.set_boundary(f"=_part_{storage.path.count('/')}_")
    return message


def _envelope(storage: Storage, properties: Properties) -> dict[str, str]:
    """The headers that it travelled with. A mail that never left its sender's server has none."""
    headers = _EXCHANGE_BANNER.sub("", _text(properties, tags.PID_TRANSPORT_MESSAGE_HEADERS))
    travelled = HeaderParser(policy=email.policy.default).parsestr(headers)
    sent = properties.date_prop_value(tags.PID_CLIENT_SUBMIT_TIME)
    sender = _text(properties, tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS)
    stored = {"From": _mailbox(_text(properties, tags.PID_SENDER_NAME), sender)}
    people = [Properties(part, _PART_HEADER) for part in storage.iter_recipient_storages()]
    for name, (kind, shown) in _RECIPIENTS.items():
        stored[name] = ", ".join(
            _mailbox(_text(one, tags.PID_DISPLAY_NAME), _text(one, tags.PID_SMTP_ADDRESS, tags.PID_EMAIL_ADDRESS))
            for one in people
            if one.int_prop_value(tags.PID_RECIPIENT_TYPE) == kind
        ) or _mailbox(_text(properties, shown), "")
    stored |= {"Date": format_datetime(sent) if sent else "", "Subject": _text(properties, tags.PID_SUBJECT)}
    return {name: str(travelled[name] or value) for name, value in stored.items()}


def _mailbox(name: str, address: str) -> str:
    """Exchange's internal addresses mean nothing outside it, so only the name is given for them."""
    quoted = f'"{quote(name)}"' if name else ""
    return f"{quoted} <{address}>" if "@" in address else quoted and f"{quoted}:;"


def _attach(message: EmailMessage, part: Storage, problems: list[str]) -> None:
    properties = Properties(part, _PART_HEADER)
    name = clean(_text(properties, tags.PID_ATTACH_LONG_FILENAME, tags.PID_ATTACH_FILENAME, tags.PID_DISPLAY_NAME))
    is_picture = _text(properties, tags.PID_ATTACH_MIME_TAG).startswith("image/")
    if properties.int_prop_value(tags.PID_ATTACH_METHOD) == _ATTACHED_MAIL and part.storages:
        inner = _message(part.storages[0], _ATTACHED_MAIL_HEADER, problems)
        message.add_attachment(inner, filename=f"{name.removesuffix('.msg') or 'forwarded'}.eml")
    elif (content := properties.binary_prop_value(tags.PID_ATTACH_DATA_BINARY)) is None:
        problems.append(f"its attachment “{name}” is a link or an embedded object; ask for the file itself")
    elif not (is_picture and _text(properties, tags.PID_ATTACH_CONTENT_ID)):  # Inline images are logos.
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name or "attachment")


def _text(properties: Properties, *choices: int) -> str:
    texts = ((properties.str_prop_value(tag) or "").rstrip("\0") for tag in choices)
    return next((text for text in texts if text.strip()), "")
