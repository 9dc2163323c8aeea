"""A Markdown draft's structure. A source is read leniently, line by line; a draft is read as it would be rendered."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tieout.readers.pieces import Piece, Slot, in_columns, join_lines, whole

CODE = "```"
"""Opens the text of a piece that is code."""

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:(?:[\w-]+:|[ \t#-]).*\n)+?(?:---|\.\.\.)[ \t]*$", re.M)
_UNSPACED_HEADING = re.compile(r"^(#{1,6})(?=[一-鿿])", re.M)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_STANDS_ALONE = re.compile(r"\[\^?[\w-]+\]:|\[\d+\] |[*_]*(?:[A-Z][a-z]+(?: [a-z]+)?:[*_]* |[一-鿿]{2,4}[*_]*：)")
_IN_BOLD = re.compile(r"(\*\*|__)[^*_]{1,80}(?<![.。:：])\1")


def markdown_pieces(text: str) -> Iterator[tuple[Piece, int]]:
    """Each piece, with the line on which it begins. An item keeps its bullet or number."""
    text = _UNSPACED_HEADING.sub(r"\1 ", re.sub(r"\r\n?", "\n", text).replace("\u00a0", " "))
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    if matter := _FRONT_MATTER.match(text):
        text = "\n".join([CODE, *matter[0].split("\n")[1:-1], CODE]) + text[matter.end() :]
    # Inline marks and link definitions are left in the text, where `Prose` finds them.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table")
    yield from _pieces(parser.disable(["reference", "inline"]).parse(text), text.split("\n"))


def _pieces(tokens: list[Token], lines: list[str]) -> Iterator[tuple[Piece, int]]:
    bullet, opens_table = "", False
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "code_block" and token.content.rstrip().endswith((".", "。")):  # Prose that was indented.
            yield Piece(whole(token.content)), line
        elif token.type in ("fence", "code_block"):
            yield Piece((Slot(CODE + token.content.rstrip(), 0, 1),)), line
        elif token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "• "
        elif token.type == "heading_open":
            yield Piece(whole(tokens[at + 1].content), "heading"), line
        elif token.type == "paragraph_open":
            for offset, text in _paragraphs(tokens[at + 1].content):
                yield (
                    Piece(whole(bullet + text), "heading" if _IN_BOLD.fullmatch(bullet + text) else "text"),
                    line + offset,
                )
                bullet = ""
        elif token.type == "tr_open":
            # The line is split here, since the parser drops the cells that a row has beyond its header's.
            cells = re.split(r"(?<!\\)\|", lines[line - 1].strip().lstrip("> ").removeprefix("|"))
            yield Piece(in_columns(cells), "row", opens_table=opens_table), line
        opens_table = token.type == "thead_open"


def _paragraphs(content: str) -> Iterator[tuple[int, str]]:
    """Wrapped lines are joined, but not notes or "Label:" lines that follow one another with no gap."""
    lines = content.split("\n")
    starts = [n for n, line in enumerate(lines) if n == 0 or _starts_afresh(lines[0], lines[n - 1], line.strip())]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield start, join_lines([line.strip().removesuffix("\\") for line in lines[start:end]])


def _starts_afresh(first: str, last: str, line: str) -> bool:
    if last.endswith(("  ", "\\")) and not line[:1].islower():
        return True
    follows_an_end = _STANDS_ALONE.match(first) or last.rstrip().endswith((".", "。"))
    return bool(_IN_BOLD.fullmatch(last.strip()) or (follows_an_end and _STANDS_ALONE.match(line)))
