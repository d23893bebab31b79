"""The grammar of `args`, `output` and `forward`."""

from __future__ import annotations

from generator.findings import finding, nearest, rule
from generator.findings.common import BAD_DEFAULT, UNKNOWN_TYPE
from generator.model.signatures import Argument, Literal, Prototype
from generator.model.types import TYPES, Type
from generator.source import Text

from .constants import constant
from .fitting import FOREIGN_TYPES, Misfit, fit, is_loose
from .grammars import cpp_expression
from .tokens import Cursor, Malformed

LOOSE_DEFAULT = rule(
    "loose-default",
    summary="A default fits its type only by a C++ conversion.",
    reason="It compiles, but it is probably a mistake.",
    fix="Write a value of the type.",
    severity="warning",
)


def arguments(cursor: Cursor) -> tuple[Argument, ...]:
    cursor.expect("(")
    return cursor.separated(_argument, ")")


def prototype(cursor: Cursor) -> Prototype:
    name = cursor.name("an op's name")
    args = arguments(cursor)
    cursor.expect("->")
    return Prototype(name, args, cursor.separated(output))


def extra_attribute(cursor: Cursor) -> Argument:
    type, is_guess = _type(cursor)
    name = cursor.here()
    if name.startswith("@") and name.isascii():  # the framework's own attributes
        cursor.advance()
    else:
        cursor.name("the attribute's name")
    if type.is_tensor:
        message = f"the extra attribute `{name}` cannot be a `{type}`"
        raise Malformed(name, message, UNKNOWN_TYPE)
    if cursor.word != "=":
        raise cursor.unexpected("`=` and a default")
    return _with_default(cursor, name, type, is_guess)


def output(cursor: Cursor) -> Argument:
    written = cursor.here()
    type, is_guess = _type(cursor)
    if not type.is_tensor:
        message = f"an output is a `Tensor` or a `Tensor[]`, not `{type}`"
        raise Malformed(written, message, UNKNOWN_TYPE)
    if cursor.accept("("):
        name = cursor.name("the output's name")
        cursor.expect(")")
    elif cursor.word.isidentifier():
        raise cursor.unexpected(f"`({cursor.word})`, in parentheses,")
    else:
        name = written.piece("out")
    size = _size(cursor) if cursor.accept("{") else None
    if size and not type.is_list:
        raise Malformed(size, f"`{name}` is not a list, so it has no size `{size}`")
    return Argument(name, type, None, size, is_guess)


def _size(cursor: Cursor) -> Text:
    size = cpp_expression(cursor, "+-*/%<>=!?:.,&|", end="}")
    cursor.advance()
    return size


def _argument(cursor: Cursor) -> Argument:
    type, is_guess = _type(cursor)
    name = cursor.name("the argument's name")
    if cursor.word != "=":
        return Argument(name, type, None, None, is_guess)
    return _with_default(cursor, name, type, is_guess)


def _with_default(cursor: Cursor, name: Text, type: Type, is_guess: bool) -> Argument:
    cursor.advance()
    start = cursor.index
    try:
        value = constant(cursor)
    except Malformed as error:
        error.message = f"the default of `{name}`: {error.message}"
        raise
    text = cursor.since(start)
    if is_guess:
        return Argument(name, type, Literal(text, None), is_guess=True)
    try:
        if type.is_tensor:
            raise Misfit("a tensor has no default; list it under `optional`")
        default = Literal(text, fit(value, type))
    except Misfit as misfit:
        why = f": {misfit}" if str(misfit) else ""
        message = f"the default `{text}` does not fit `{type} {name}`{why}"
        cursor.findings.append(finding(BAD_DEFAULT, text, message))
        return Argument(name, type, Literal(text, None), is_guess=True)
    if is_loose(value, type):
        message = f"the default `{text}` of `{type} {name}` has another type"
        cursor.findings.append(finding(LOOSE_DEFAULT, text, message))
    return Argument(name, type, default)


def _type(cursor: Cursor) -> tuple[Type, bool]:
    """The type, and whether it is a guess at an unknown one."""
    start = cursor.index
    if not cursor.word[:1].isalpha():
        raise cursor.unexpected("a type")
    name = base = cursor.advance()
    if name == "Scalar" and cursor.accept("("):
        name = f"Scalar({cursor.name('a type')})"
        cursor.expect(")")
    if cursor.accept("["):
        cursor.expect("]")
        name += "[]"
    if name in TYPES:
        return TYPES[name], False
    written = cursor.since(start)
    if cursor.word in (",", ")", "=") and name == base:
        raise Malformed(written, f"`{name}` needs a type before it, as in `int {name}`")
    if name == "const" or cursor.word == "<":
        message = f"`{name}` is C++; the dialect has `Tensor x` and `int[] a`"
        raise Malformed(written, message, UNKNOWN_TYPE)
    guess = name.replace(base, FOREIGN_TYPES.get(base, base))
    if guess not in TYPES and not (guess := nearest(name, TYPES) or ""):
        message = f"unknown type `{name}`; the types are {', '.join(TYPES)}"
        raise Malformed(written, message, UNKNOWN_TYPE)
    message = f"unknown type `{name}`; did you mean `{guess}`?"
    cursor.findings.append(finding(UNKNOWN_TYPE, written, message))
    return TYPES[guess], True
