"""Telling Chinese text from other text."""

import re

_HAN = re.compile("[一-鿿]")


def has_chinese(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def is_chinese(text: str) -> bool:
    """Whether it is written in Chinese, and does not just hold a Chinese name. Figures count for neither."""
    return has_chinese(text) and len(_HAN.findall(text)) > len(re.findall("[A-Za-z]", text)) / 3
