"""Values, calls, names and docstrings as Python source, in black's spelling."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from generator.lowerings.python_signature import Parameter, PythonFunction
from generator.model.types import Value
from generator.source import Text

DOC_WIDTH = 84  # of a function's docstring, without its indent
# A quote that would run into the docstring's own, or end it.
_RISKY_QUOTE = re.compile(r'^"|(?<=")"')


class Code(str):
    """Source text, as opposed to a string to quote."""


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
    return f"[{', '.join([_PRINTERS[type(item)](item) for item in items])}]"


def _dict(items: Mapping[Any, Any]) -> str:
    pairs = [f'"{key}": {literal(value)}' for key, value in items.items()]
    return f"{{{', '.join(pairs)}}}"


_PRINTERS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((Code, bool, int, type(None)), str),
    **dict.fromkeys((str, Text), _string),
    **{float: _float, list: _list, tuple: _list, dict: _dict},
}


def call(function: str, *arguments: Any, **options: Any) -> Code:
    """A call, without the options that are false or empty."""
    parts = list(map(literal, arguments))
    for name, value in options.items():
        if value:
            parts.append(f"{name}={_PRINTERS[type(value)](value)}")
    return Code(f"{function}({', '.join(parts)})")


def argument(value: Value) -> str:
    """A list is printed as a tuple, which a caller cannot change."""
    if isinstance(value, tuple):
        return f"({literal(value)[1:-1]}{',' * (len(value) == 1)})"
    return literal(value)


def parameter_source(parameter: Parameter, annotation: str) -> str:
    """`REQUIRED` is the default of a required parameter that must have one."""
    text = f"{parameter.name}: {annotation}"
    if parameter.is_required:
        return text + " = REQUIRED" * parameter.follows_default
    return f"{text} = {argument(parameter.default)}"


def returned(types: Sequence[str], values: Sequence[str]) -> tuple[str, str]:
    """The annotation and the expression of a function's results."""
    if len(types) > 1:
        return f"tuple[{', '.join(types)}]", f"({', '.join(values)})"
    return "".join(types) or "None", "".join(values)


def in_place_summary(function: PythonFunction) -> str:
    """Empty for a function that overwrites no input."""
    written = ", ".join(map(function.signature.name_of, function.written))
    plain = function.identifier.removesuffix("_")
    return written and f"As `{plain}`, but written in place into {written}."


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
    """The first lines of a docstring, escaped so that its value is `text`."""
    text = _RISKY_QUOTE.sub(r'\\"', text.replace("\\", "\\\\"))
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return wrapped(text, DOC_WIDTH - len('"""'))
