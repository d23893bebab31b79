"""A small evaluator for the C++ constant expressions that defaults are written in."""

from __future__ import annotations

import math
import operator
import re
import sys
from collections.abc import Callable
from typing import Any

from generator.findings import did_you_mean
from generator.findings.common import BAD_DEFAULT, LIMIT_EXCEEDED
from generator.model.signatures import Constant, Symbol
from generator.model.types import FLOAT_MAX

from .tokens import Cursor, Malformed

MAX_NESTING = 32

_LIMITS: dict[str, dict[str, float]] = {
    "int": {"max": 2**31 - 1, "min": -(2**31), "lowest": -(2**31)},
    "int64_t": {"max": 2**63 - 1, "min": -(2**63), "lowest": -(2**63)},
    **{
        name: {"max": top, "min": tiny, "lowest": -top, "infinity": math.inf}
        | {"epsilon": epsilon}
        for name, top, tiny, epsilon in (
            ("float", FLOAT_MAX, 2.0**-126, 2.0**-23),
            ("double", sys.float_info.max, sys.float_info.min, sys.float_info.epsilon),
        )
    },
}
_MACRO_TYPES = {
    "INT": "int",
    "INT32": "int",
    "INT64": "int64_t",
    "LLONG": "int64_t",
    "FLT": "float",
    "DBL": "double",
}
NAMED: dict[str, Constant] = {
    "true": True,
    "false": False,
    "INFINITY": math.inf,
    "NAN": math.nan,
    "M_PI": math.pi,
    **{
        f"{prefix}_{limit.upper()}": value
        for prefix, type in _MACRO_TYPES.items()
        for limit, value in _LIMITS[type].items()
        if limit in ("max", "min", "epsilon")
    },
}

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)")
_FLOAT = re.compile(r"((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)[fl]?")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|x[\dA-Fa-f]+|u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}|.)")
_ESCAPED = dict(zip("abfnrtv\\\"'?", "\a\b\f\n\r\t\v\\\"'?", strict=True))


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    quotient = abs(left) // abs(right)  # C++ rounds towards zero
    return quotient if (left < 0) == (right < 0) else -quotient


def _remainder(left: Any, right: Any) -> Any:
    return operator.index(left) - right * _divide(left, operator.index(right))


_BINARY: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    "|": (1, operator.or_),
    "^": (2, operator.xor),
    "&": (3, operator.and_),
    "<<": (4, lambda left, right: left << min(right, 64)),
    ">>": (4, operator.rshift),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, _divide),
    "%": (6, _remainder),
}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": lambda value: -1 - operator.index(value),
    "!": operator.not_,
}


def constant(cursor: Cursor, depth: int = 0, binding: int = 0) -> Constant:
    """Evaluate up to the first operator whose precedence is `binding` or lower."""
    start = cursor.index
    value = _operand(cursor, depth + 1)
    while cursor.word in _BINARY and _BINARY[cursor.word][0] > binding:
        strength, function = _BINARY[cursor.advance()]
        right = constant(cursor, depth + 1, strength)
        value = _apply(cursor, start, function, value, right)
    return value


def _apply(
    cursor: Cursor, start: int, function: Callable[..., Any], *operands: Constant
) -> Constant:
    for operand in operands:
        if isinstance(operand, Symbol):
            return operand
    try:
        if not all(isinstance(operand, (int, float)) for operand in operands):
            raise TypeError("an operator needs numbers")
        value: int | float = function(*operands)
        if isinstance(value, int) and abs(value) >= 2**64:
            raise OverflowError("it does not fit in 64 bits")
    except (ArithmeticError, TypeError, ValueError) as error:
        text = cursor.since(start)
        raise Malformed(
            text, f"`{text}` cannot be evaluated: {error}", BAD_DEFAULT
        ) from None
    return value


def _operand(cursor: Cursor, depth: int) -> Constant:
    word, start = cursor.word, cursor.index
    if depth > MAX_NESTING:
        message = f"the expression is nested more than {MAX_NESTING} deep"
        raise Malformed(cursor.here(), message, LIMIT_EXCEEDED)
    if word in NAMED:
        return NAMED[cursor.advance()]
    if word[:1].isdigit() or (word[:1] == "." and word != "."):
        return _number(cursor)
    if word[:1] == '"' and len(word) > 1:
        return _string(cursor)
    if cursor.accept("{"):
        return cursor.separated(lambda inner: constant(inner, depth), "}")
    if cursor.accept("("):
        value = constant(cursor, depth)
        cursor.expect(")")
        return value
    if word in _UNARY:
        cursor.advance()
        return _apply(cursor, start, _UNARY[word], _operand(cursor, depth + 1))
    if word.isascii() and word.replace("::", "_").isidentifier():
        return _symbol(cursor, depth)
    hints = {
        "[": " (a list is written `{1, 2}`)",
        "'": ' (a string takes `"`)',
        '"': " (this string is not closed; in YAML, ` #` starts a comment)",
    }
    raise cursor.unexpected("a value" + hints.get(word[:1], ""))


def is_number(word: str) -> bool:
    return bool(_INTEGER.fullmatch(word.lower()) or _FLOAT.fullmatch(word.lower()))


def _number(cursor: Cursor) -> int | float:
    word = cursor.word.lower()
    value: int | float | None = None
    if len(word) < 400 and word.isascii():
        if match := _INTEGER.fullmatch(word):
            digits = match[1]
            value = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
        elif match := _FLOAT.fullmatch(word):
            value = float(match[1])
    if value is None or abs(value) >= (2**64 if isinstance(value, int) else math.inf):
        message = f"`{cursor.word}` is not a valid C++ number"
        raise Malformed(cursor.here(), message, BAD_DEFAULT)
    cursor.advance()
    return value


def _string(cursor: Cursor) -> str:
    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _ESCAPED:
            return _ESCAPED[escape]
        if escape[0] in "uU":
            return chr(int(escape[1:], 16))
        code = int(escape[1:], 16) if escape[0] == "x" else int(escape, 8)
        return bytes([code]).decode(errors="surrogateescape")

    try:
        value = _ESCAPE.sub(unescape, cursor.word[1:-1])
        value = value.encode(errors="surrogateescape").decode()  # joins escaped bytes
    except (ValueError, OverflowError):
        message = f"`{cursor.word}` has an invalid escape sequence"
        raise Malformed(cursor.here(), message, BAD_DEFAULT) from None
    cursor.advance()
    return value


def _symbol(cursor: Cursor, depth: int) -> Constant:
    name = cursor.advance()
    if name == "std::numeric_limits":
        cursor.expect("<")
        limits = _LIMITS.get(cursor.name("a type"), {})
        cursor.expect(">")
        cursor.expect("::")
        limit = cursor.name()
        if limits and limit not in (*limits, "infinity", "epsilon", "quiet_NaN"):
            message = f"`{limit}` is not a numeric limit{did_you_mean(limit, limits)}"
            raise Malformed(limit, message, BAD_DEFAULT)
        cursor.expect("(")
        cursor.expect(")")
        return limits.get(limit, Symbol(name, is_call=True))
    if not cursor.accept("("):
        return Symbol(name)
    cursor.separated(lambda inner: constant(inner, depth), ")")
    return Symbol(name, is_call=True)
