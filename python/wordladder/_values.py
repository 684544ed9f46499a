"""Turns single Python values into the text that the engine reads."""

import json
import numbers
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ._engine import logged_answer
from ._types import Extract

# In a cell, the engine takes what follows this for JSON.
_JSON_MARK = "\x1e"


def is_missing(value: object) -> bool:
    """True for None, for NaN, and for pandas' NA and NaT."""
    if value is None:
        return True
    if isinstance(value, numbers.Real):
        return value != value
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def word_text(name: str, word: object) -> str:
    """A missing word becomes empty text, which makes its pair invalid."""
    if isinstance(word, str):
        return word
    if is_missing(word):
        return ""
    raise TypeError(f"{name} must be text, not {word!r:.80}")


def answer_text(answer: object, extract: Extract) -> str:
    """Text for an answer. The engine reads any other value as it would in a JSON file."""
    if isinstance(answer, str):
        return answer
    value = _json_value(answer)
    if value is None or isinstance(value, str):
        return value or ""
    items = value if isinstance(value, list) else [value]
    if isinstance(answer, bytes) or any(isinstance(item, int | float) for item in items):
        raise TypeError(f"an answer holds more than text: {answer!r:.80}")
    return logged_answer(json.dumps(value, ensure_ascii=False), extract)


def log_cell(value: object) -> str | None:
    """The cell for a value in which the engine is to follow a path, or to seek a log's marks."""
    value = _json_value(value)
    if value is None or isinstance(value, str):
        return value
    return _JSON_MARK + json.dumps(value, ensure_ascii=False)


def member(value: object, name: str) -> object:
    """One step of a dotted name such as `pair.0`. Raises LookupError if it is absent."""
    value = _unwrapped(value)
    if isinstance(value, Mapping):
        return value[name]
    if isinstance(value, list | tuple) and name.isdecimal():
        return value[int(name)]
    raise LookupError(name)


def _unwrapped(value: Any) -> Any:
    """The plain value of an array, an Arrow scalar or a model client's pydantic object."""
    for method in "as_py", "to_pylist", "to_list", "tolist", "model_dump":
        if hasattr(type(value), method):
            return getattr(value, method)()
    return value


def _json_value(value: Any) -> Any:
    if isinstance(value, str):
        return value
    value = _unwrapped(value)
    if is_missing(value):
        return None
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, BaseException):
        return {"error": f"{type(value).__name__}: {value}"}
    if isinstance(value, Mapping):
        return {str(name): _json_value(item) for name, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return [_json_value(item) for item in value]
    # A log may hold anything beside the reply. The engine refuses this object if it must read it.
    return {f"Python {type(value).__name__}": True}
