"""The words in a picture of a page, by the extra `ocr`. Its models come with it, so nothing is downloaded."""

import os
import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.readers.words import Word

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 2000  # Pixels: about 170 to the inch on a usual page.
_SURE = 0.85  # The least confidence at which a line is evidence.
_MOSTLY = 0.8
_TYPE_IN_BOX = 0.75  # The share of a line's box that its type takes.


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    ocr: str = "on"


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def is_on() -> bool:
    return _Settings().ocr.lower() not in ("off", "false", "no", "0") and is_installed()


def lines_in(picture: "Image", pixels_per_point: float) -> tuple[list[list[Word]], bool]:
    """Each stretch of text as a line of its own, and whether any was too unclear to use."""
    found = _upright(picture.convert("RGB"))
    lines = []
    for corners, text, score in zip(found.boxes, found.txts, found.scores, strict=True) if found.txts else ():
        if score >= _SURE and text.strip():
            across, down = (corners[:, axis] / pixels_per_point for axis in (0, 1))
            lines.append(_words(text, float(across.min()), float(across.max()), -float(down.mean()), _height(down)))
    return lines, any(score < _SURE for score in found.scores or ())


def _upright(picture: "Image") -> Any:
    """What is read once the page is the right way up. Turning only each line would leave rows and columns reversed."""
    tried = []
    for degrees in (0, 180, 90, 270):
        found = _engine()(picture.rotate(degrees, expand=True), use_cls=False)
        lines = list(zip(found.boxes, found.txts, found.scores, strict=True)) if found.txts else []
        level = (text for box, text, score in lines if score >= _SURE and box[1, 0] - box[0, 0] > box[3, 1] - box[0, 1])
        tried.append((read := sum(map(len, level)), found))
        if not lines or (read > _MOSTLY * sum(len(text) for _, text, _ in lines)):
            return found
    return max(tried, key=lambda attempt: attempt[0])[1]


def _height(corners_down: Any) -> float:
    """At its ends, so that a line which is askew is not taken for a tall one."""
    return _TYPE_IN_BOX * float(corners_down[2:].mean() - corners_down[:2].mean())


def _words(text: str, left: float, right: float, middle: float, height: float) -> list[Word]:
    """The engine places only the line, so its words are spread along it, close enough to stay one run."""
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
