"""A parser that meets the mishap which a file names. It runs in Tieout's helper processes, so it imports little."""

import os
import re

from tieout.library.parsing import parse_of
from tieout.readers import text


def parse_or_fail(suffix, data, ocr):
    read = text.read

    def failing(data):
        if data == b"crash":
            os.abort()
        if data == b"hang":  # In native code, which holds the interpreter's lock.
            re.match(r"(a+)+b", "a" * 99)
        if data == b"swell":
            bytearray(8 * 2**30)
        return read(data)

    text.read = failing
    try:
        return parse_of(suffix, data, ocr)
    finally:
        text.read = read
