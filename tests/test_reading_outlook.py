from datetime import datetime

import pytest
from files import read_one, row_figures, word
from outlook_files import compound_file, message
from oxmsg.domain import constants as tags

from tieout.readers import attachment_in, read_file

ENVELOPE = {
    tags.PID_SENDER_NAME: "Müller, Jörg",
    tags.PID_SENDER_SMTP_ADDRESS: "jm@borrower.example",
    tags.PID_SUBJECT: "贷款 papers",
    tags.PID_CLIENT_SUBMIT_TIME: datetime(2026, 10, 20, 9),
}


def attached(name, data):
    return {tags.PID_ATTACH_METHOD: 1, tags.PID_ATTACH_LONG_FILENAME: name, tags.PID_ATTACH_DATA_BINARY: data}


def texts(properties, **parts):
    return [block.text for block in read_one("a.msg", compound_file(message(properties, **parts))).blocks]


def test_a_message_gives_its_envelope_and_body_but_not_its_blind_copies():
    people = [
        {tags.PID_RECIPIENT_TYPE: 1, tags.PID_DISPLAY_NAME: "Ana", tags.PID_SMTP_ADDRESS: "ana@lender.example"},
        {tags.PID_RECIPIENT_TYPE: 2, tags.PID_DISPLAY_NAME: "Bo Li", tags.PID_EMAIL_ADDRESS: "/O=FIRM/CN=BO"},
        {tags.PID_RECIPIENT_TYPE: 3, tags.PID_DISPLAY_NAME: "Cy", tags.PID_SMTP_ADDRESS: "cy@lender.example"},
    ]
    assert texts({**ENVELOPE, tags.PID_BODY: "The loan is €5 million.\r\n\0"}, recipients=people) == [
        'From: "Müller, Jörg" <jm@borrower.example>',
        "To: Ana <ana@lender.example>",
        "Cc: Bo Li:;",
        "Date: Tue, 20 Oct 2026 09:00:00 +0000",
        "Subject: 贷款 papers",
        "The loan is €5 million.",
    ]


def test_the_headers_that_it_travelled_with_keep_the_senders_day():
    headers = "Microsoft Mail Internet Headers Version 2.0\r\nDate: Wed, 21 Oct 2026 01:00:00 +0800\r\n\r\n"
    assert "Date: Wed, 21 Oct 2026 01:00:00 +0800" in texts({**ENVELOPE, tags.PID_TRANSPORT_MESSAGE_HEADERS: headers})


def test_a_body_that_is_only_html_keeps_its_table():
    markup = "<table><tr><td>Item<td>2025<tr><td>Gebühr<td>€1,200</table>".encode()
    properties = {**ENVELOPE, tags.PID_HTML: markup, tags.PID_INTERNET_CODEPAGE: 65001}
    document = read_one("a.msg", compound_file(message(properties)))
    assert [(f.value, f.unit, f.period.year) for f in row_figures(document, "Gebühr")] == [(1200, "EUR", 2025)]


def test_attachments_and_attached_messages_are_files_that_can_be_found_again():
    terms = word("The fee is $2.")
    inner = message({**ENVELOPE, tags.PID_BODY: "Inner."}, attachments=[attached("条款.docx", terms)], header_bytes=24)
    parts = [
        {tags.PID_ATTACH_METHOD: 5, tags.PID_DISPLAY_NAME: "Re: terms", tags.PID_ATTACH_DATA_BINARY: inner},
        {**attached("logo.png", b"x"), tags.PID_ATTACH_MIME_TAG: "image/png", tags.PID_ATTACH_CONTENT_ID: "1"},
        attached("a.csv", b"Fee,5\r\n"),
    ]
    data = compound_file(message({**ENVELOPE, tags.PID_BODY: "Outer."}, attachments=parts))
    documents = read_file("a.msg", data)
    assert [(d.file, d.source.status, d.blocks[-1].text) for d in documents] == [
        ("a.msg", "read", "Outer."),
        ("a.msg/Re: terms.eml", "read", "Inner."),
        ("a.msg/Re: terms.eml/条款.docx", "read", "The fee is $2."),
        ("a.msg/a.csv", "read", "Fee\t5"),
    ]
    found = [attachment_in("a.msg", data, document.version) for document in documents]
    assert found[2:] == [terms, b"Fee,5\r\n"]


@pytest.mark.parametrize(
    ("properties", "parts", "reason"),
    [
        ({**ENVELOPE, tags.PID_RTF_COMPRESSED: b"LZFu"}, [], "only in Outlook's rich text"),
        (ENVELOPE, [{tags.PID_ATTACH_METHOD: 7, tags.PID_ATTACH_LONG_FILENAME: "m.xlsx"}], "“m.xlsx” is a link"),
    ],
)
def test_what_a_message_does_not_hold_as_text_is_reported(properties, parts, reason):
    assert reason in read_one("a.msg", compound_file(message(properties, attachments=parts))).source.reason


def test_another_file_under_the_ending_is_refused():
    assert "not a .msg file" in read_one("a.msg", "Some text. " * 300).source.reason
