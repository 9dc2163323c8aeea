"""The answer in a model's reply: JSON of the shape that was asked for, whatever surrounds it."""

import json
import re
import sys
from collections.abc import Iterator

from pydantic import BaseModel, JsonValue, ValidationError

from tieout.models.faults import ModelFault

MAX_CHARACTERS = 500_000
_MAX_DEPTH = 32
_PROBLEMS_NAMED = 5
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_THINKING = re.compile(r"\s*<(think|thinking|reasoning)>.*?(</\1>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{\s*["}]|\[\s*\{')
_UNINDENTED_OPENING = re.compile(r'^\{\s*"', re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)  # Models put real line breaks in strings.


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which a database or an encoder would refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def answer_in(text: str, shape: type[BaseModel]) -> JsonValue:
    """Raises a `ModelFault` whose detail tells the model what to put right."""
    if len(text) > MAX_CHARACTERS:
        raise ModelFault("too_long", f"The reply has {len(text):,} characters.")
    if thinking := _THINKING.match(text):
        if not thinking[2]:
            raise ModelFault("too_long", "The reply ends within its reasoning.")
        text = text[thinking.end() :]
    if not text.strip():
        raise ModelFault("empty_reply", "It was empty.")
    keys = [field.alias or name for name, field in shape.model_fields.items()]
    # An object with none of the keys would pass for any shape whose fields all have defaults.
    found = [
        value
        for value in _values(text)
        if isinstance(value, ModelFault) or (isinstance(value, dict) and value.keys() & keys)
    ]
    if not found:
        raise ModelFault("bad_reply", f"It holds no JSON object with the keys {', '.join(keys)}.")
    if isinstance(last := found[-1], ModelFault):  # What comes earlier is a draft, or an echo of the example.
        raise last
    answer = _cleaned(last)
    _validate(answer, shape)
    return answer


def _values(text: str) -> Iterator[JsonValue | ModelFault]:
    opening, position = _OPENING, 0
    while start := opening.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.+-]*\s*", text[error.pos :]):
                yield ModelFault("too_long", "The reply ends within its JSON.")
                return
            yield ModelFault("bad_reply", f"It is not valid JSON: {error}.")
            # An object inside the broken one must not be taken for the whole answer.
            opening, position = _UNINDENTED_OPENING, max(error.pos, start.end())
        except (RecursionError, ValueError):
            yield ModelFault("bad_reply", "It is nested too deeply, or holds too long a number.")
            return
        else:
            yield value


def _cleaned(value: JsonValue, depth: int = 0) -> JsonValue:
    if depth > _MAX_DEPTH:
        raise ModelFault("bad_reply", "It is nested too deeply.")
    if isinstance(value, dict):
        return {storable(key): _cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        raise ModelFault("bad_reply", "It holds a number that is not finite.")
    return storable(value) if isinstance(value, str) else value


def _validate(answer: JsonValue, shape: type[BaseModel]) -> None:
    try:
        _cleaned(shape.model_validate(answer).model_dump())  # The string "NaN" becomes a number only here.
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:_PROBLEMS_NAMED])
        raise ModelFault("bad_reply", f"{'; '.join(problems)}.") from error
