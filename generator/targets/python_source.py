"""Values, calls, names and docstrings as Python source, in black's spelling."""

from __future__ import annotations

import keyword
import math
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from generator.model.types import ENUMERATORS
from generator.source import Text

DOC_WIDTH = 84  # that of a function's docstring, past its indent
# A quote that would run into the docstring's own, or end it.
_RISKY_QUOTE = re.compile(r'^"|(?<=")"')


class Code(str):
    """Source text, as against a string to quote."""


def literal(value: Any) -> str:
    return _PRINTERS[type(value)](value)


def _string(text: str) -> str:
    if text.isidentifier() and text.isascii():
        return f'"{text}"'
    # black would put a string that holds `\"` in single quotes.
    return '"' + text.encode("unicode_escape").decode().replace('"', r"\x22") + '"'


def _float(value: float) -> str:
    return (
        repr(value).replace("e+", "e") if math.isfinite(value) else f'float("{value}")'
    )


def _list(items: Iterable[Any]) -> str:
    return f"[{', '.join([_PRINTERS[type(each)](each) for each in items])}]"


def _dict(items: Mapping[Any, Any]) -> str:
    pairs = [f'"{key}": {literal(value)}' for key, value in items.items()]
    return f"{{{', '.join(pairs)}}}"


_PRINTERS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((Code, bool, int, type(None)), str),
    **dict.fromkeys((str, Text), _string),
    **{float: _float, list: _list, tuple: _list, dict: _dict},
}


def call(function: str, *arguments: Any, **options: Any) -> Code:
    """A call, less the options that are false or empty."""
    parts = list(map(literal, arguments))
    for name, value in options.items():
        if value:
            parts.append(f"{name}={_PRINTERS[type(value)](value)}")
    return Code(f"{function}({', '.join(parts)})")


def enumerator(code: Any, kind: str) -> str | None:
    """What phi_sim calls a DataType, a Place or a DataLayout."""
    name = next((n for n, c in ENUMERATORS[kind].items() if c == code), "UNDEFINED")
    name = name.rpartition(":")[2].removesuffix("Place")
    if name in ("", "UNDEFINED"):
        return None
    return name if kind == "DATA_LAYOUT" else name.lower()


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or the nearest that is neither a keyword nor taken."""
    # Two leading underscores could name a module's own attribute, such as `__all__`.
    name = "op" + name if name.startswith("__") else name
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name


def wrapped(text: str, width: int = DOC_WIDTH, indent: str = "") -> list[str]:
    """Lines that break only at spaces. Those after the first have twice the indent."""
    if len(indent + text) <= width:
        return [indent + text]
    return textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_long_words=False,
        break_on_hyphens=False,
    )


def summary_lines(text: str) -> list[str]:
    """A spec's words as the first lines of a docstring, whose value gives them back."""
    text = _RISKY_QUOTE.sub(r'\\"', text.replace("\\", "\\\\"))
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return wrapped(text, DOC_WIDTH - len('"""'))
