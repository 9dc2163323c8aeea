"""The words in a picture of a page, by the extra `ocr`. Its models come with it, so nothing is downloaded."""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.readers.words import Word

if TYPE_CHECKING:
    from PIL.Image import Image

MODULES = ("rapidocr", "onnxruntime")
LONGEST_SIDE = 2000  # Pixels: about 170 to the inch on a usual page.
_SURE = 0.85  # The least confidence at which a line is evidence.
_MOSTLY = 0.8
# In a cell of a table, before its number or after it, where it is the next cell's.
_DOLLAR = re.compile(r"^[Ss](?=(?: \(?[\d,.]+\)?)?$)|(?<=\))[Ss]$|(?<=[\d)] )[Ss]$")
_SLOPES = sorted((step / 1000 for step in range(-40, 41)), key=abs)  # To over two degrees, the least first.
_SAME_ROW, _MOST_IN_A_ROW = 0.45, 8  # A share of a line's height; and boxes.
_TYPE_IN_BOX = 0.75  # The share of a line's box that its type takes.


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    ocr: str = "on"


def is_installed() -> bool:
    return all(map(find_spec, MODULES))


def is_on() -> bool:
    return _Settings().ocr.lower() not in ("off", "false", "no", "0") and is_installed()


class _Box(NamedTuple):
    text: str
    left: float
    right: float
    middle: float
    height: float

    def level(self, slope: float) -> float:
        return self.middle - slope * (self.left + self.right) / 2


def lines_in(picture: "Image", pixels_per_point: float) -> tuple[list[list[Word]], bool]:
    """Each stretch of text as a line of its own, and whether any was too unclear to use."""
    found = _upright(picture.convert("RGB"))
    boxes = []
    for corners, text, score in found:
        if score >= _SURE and text.strip():
            across, down = (corners[:, axis] / pixels_per_point for axis in (0, 1))
            written = "—" if text.strip() == "一" else _DOLLAR.sub("$", text)  # Alone in a cell, 一 is a dash.
            boxes.append(_Box(written, float(across.min()), float(across.max()), -float(down.mean()), _height(down)))
    slope = max(_SLOPES, key=partial(_how_level, boxes))
    return list(map(_words, _in_rows(boxes, slope))), any(score < _SURE for _, _, score in found)


def _how_level(boxes: list[_Box], slope: float) -> float:
    """Half a degree askew is enough to set a table's figures beside the next row's label."""
    levels = sorted((box.level(slope), box.height) for box in boxes)
    pairs = ((one, other) for at, one in enumerate(levels) for other in levels[at + 1 : at + _MOST_IN_A_ROW])
    return sum(
        max(0, 1 - (upper - lower) / (_SAME_ROW * height)) for (lower, height), (upper, _) in pairs if height > 0
    )


def _in_rows(boxes: list[_Box], slope: float) -> Iterator[_Box]:
    """Straightened, from the top, and with one level and height to a row, as type has."""
    rows: list[list[_Box]] = []
    for box in sorted((box._replace(middle=box.level(slope)) for box in boxes), key=lambda box: -box.middle):
        if rows and rows[-1][0].middle - box.middle < _SAME_ROW * max(box.height, rows[-1][0].height):
            rows[-1].append(box)
        else:
            rows.append([box])
    for row in rows:
        middle, height = median(box.middle for box in row), median(box.height for box in row)
        yield from (box._replace(middle=middle, height=height) for box in sorted(row, key=lambda box: box.left))


def _upright(picture: "Image") -> list[tuple[Any, str, float]]:
    """What is read once the page is the right way up. Turning only each line would leave rows and columns reversed."""
    tried = []
    for degrees in (0, 180, 90, 270):
        found = _engine()(picture.rotate(degrees, expand=True), use_cls=False)
        lines = list(zip(found.boxes, found.txts, found.scores, strict=True)) if found.txts else []
        level = (text for box, text, score in lines if score >= _SURE and box[1, 0] - box[0, 0] > box[3, 1] - box[0, 1])
        tried.append((read := sum(map(len, level)), lines))
        if not lines or (read > _MOSTLY * sum(len(text) for _, text, _ in lines)):
            return lines
    return max(tried, key=lambda attempt: attempt[0])[1]


def _height(corners_down: Any) -> float:
    """At its ends, so that a line which is askew is not taken for a tall one."""
    return _TYPE_IN_BOX * float(corners_down[2:].mean() - corners_down[:2].mean())


def _words(box: _Box) -> list[Word]:
    """The engine places only the line, so its words are spread along it, close enough to stay one run."""
    text, left, right, middle, height = box
    step = (right - left) / len(text)
    gap = min(step, height / 4)
    return [
        Word(
            word[0],
            left + word.start() * step,
            min(right, left + (word.end() + 1) * step - gap),
            middle + height / 2,
            middle - height / 2,
        )
        for word in re.finditer(r"\S+", text)
    ]


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # By name, so that type checking gives the same result with the extra and without.
    import_module("onnxruntime").disable_telemetry_events()
    settings = {"Global.log_level": "critical", "Global.text_score": 0.0, "Global.max_side_len": LONGEST_SIDE}
    # Few threads, since files are read side by side already.
    return import_module("rapidocr").RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": 2})
