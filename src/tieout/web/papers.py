"""DOIs, and what the public record says of a paper."""

import html
import re
import unicodedata
from datetime import date
from itertools import accumulate
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, Field

_DOI = re.compile(r"(?<![0-9A-Za-z])(?<![0-9]\.)10\.[0-9]{4,9}(?:\.[0-9]+)*/[!#-~]+")
_LINK = re.compile(r"(?:https?://|doi\.org/)[!-~]+", re.I)
_TAG = re.compile(r"</?[a-z][a-z0-9:]*(?:\s[^<>]*)?/?>", re.I)
_NEXT_DOI = re.compile(r"[,;](?=(?:doi:)?10\.[0-9]{4,9}/)", re.I)
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_TITLE_BREAK = re.compile(r"[:：|｜?？_]|\.\s|\s[-–—·]\s|—|\s[(\[]")
_NOTICE = re.compile(r"^\s*(?:\[[^\]]*\]|(?:retracted|withdrawn)(?: article)?\s*:)", re.I)
_DISTINCTIVE_BYTES = 12  # In UTF-8, so twelve Latin letters or four Chinese characters.


class PaperRecord(BaseModel, frozen=True):
    doi: str
    status: Literal["confirmed", "not_found", "mismatch", "retracted", "unchecked"]
    detail: str = Field(description="A plain clause fit for a report.")
    title: str | None = Field(default=None, description="As the record has it.")
    published: date | None = None


def dois_in(text: str) -> list[str]:
    """Each DOI once, in order and in lower case: DOIs that differ only in case are the same."""
    plain = _LINK.sub(lambda link: unquote(re.sub(r"[?#&]", " ", link[0])), _TAG.sub(" ", text))
    found = (_trimmed(match[0]).lower() for match in _DOI.finditer(_NEXT_DOI.sub(" ", plain).replace("](", "] (")))
    return list(dict.fromkeys(doi for doi in found if doi.partition("/")[2]))


def _trimmed(doi: str) -> str:
    """Less the punctuation of the sentence around it. Brackets that pair up are its own."""
    awaited: list[str] = []
    for index, character in enumerate(doi):
        if character in _CLOSERS:
            awaited.append(_CLOSERS[character])
        elif character in _CLOSERS.values() and (not awaited or awaited.pop() != character):
            doi = doi[:index]
            break
    return doi.rstrip(".,;:!?'*_`/|([{<")


def same_title(given: str, recorded: str) -> bool:
    """Whether the two differ only in case, punctuation, a subtitle that one lacks, or a site's name."""
    theirs = list(accumulate(_parts(recorded)))  # The title, then with its subtitle, and so on.
    after_site = given.partition("|")[2]
    if theirs and theirs[-1] in (*accumulate(_parts(given)), *accumulate(_parts(after_site))):
        return True
    # Without its subtitle, a title may be followed by a site's name but not by another subtitle.
    bare = "".join(_parts(re.split(r"[|｜_]|\s[-–—·]\s", given)[0]))
    return len(bare.encode()) >= _DISTINCTIVE_BYTES and bare in theirs


def _parts(title: str) -> list[str]:
    """The letters and digits of the title, of its subtitle, and so on."""
    plain = _NOTICE.sub("", _TAG.sub("", html.unescape(title))).replace("&", "and")
    folded = (unicodedata.normalize("NFKD", part).casefold() for part in _TITLE_BREAK.split(plain))
    return [letters for part in folded if (letters := "".join(filter(str.isalnum, part)))]
