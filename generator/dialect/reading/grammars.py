"""The grammars of the short values: calls, kernels, choices, pairs and renames."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from generator.findings import did_you_mean, finding, nearest
from generator.findings.common import (
    BAD_DEFAULT,
    IGNORED_VALUE,
    INVALID_NAME,
    MALFORMED_VALUE,
    UNKNOWN_TYPE,
)
from generator.model.signatures import Call, Symbol, Term
from generator.model.types import TENSOR_KINDS
from generator.source import Text

from .constants import NAMED, constant, is_number
from .tokens import Cursor, Malformed

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CPP_ATOM = re.compile(r'\.?\w[\w:.+-]*|"(?:[^"\\\n]|\\.)*"', re.ASCII)
_STRING_OR_TEMPLATE = re.compile(r'"(?:[^"\\]|\\.)*"|<[^"(){}]*>')
# Not part of a qualified name or a number, and not a type or a function.
_BARE_NAME = re.compile(r"(?<![\w.:])[A-Za-z_]\w*\b(?!\s*[:({<])")


class KernelFunc(NamedTuple):
    name: Text
    input_kinds: tuple[Text, ...] | None = None
    output_kinds: tuple[Text, ...] = ()


class Choice(NamedTuple):
    """`a > b` or `a, b`: the first candidate that is set is used."""

    terms: tuple[Term, ...]
    to_complex: bool = False


class Rename(NamedTuple):
    name: Text
    legacy: Text | None


def named_term(name: Text) -> Term:
    return Term(name, value=NAMED[name]) if name in NAMED else Term(name, name)


def term(cursor: Cursor) -> Term:
    start = cursor.index
    if cursor.word.isidentifier() and cursor.word not in NAMED:
        name = cursor.name()
        if cursor.accept("."):
            for word in ("dtype", "(", ")"):
                cursor.expect(word)
            return Term(cursor.since(start), name, is_dtype=True)
        if cursor.accept("("):  # CPUPlace()
            cursor.expect(")")
            return Term(cursor.since(start), value=Symbol(name, is_call=True))
        return Term(name, name)
    value = constant(cursor)
    return Term(cursor.since(start), value=value)


def call(cursor: Cursor, argument: Callable[[Cursor], Term] = term) -> Call:
    name = cursor.name()
    cursor.expect("(")
    return Call(name, cursor.separated(argument, ")"))


def composite_call(cursor: Cursor) -> Call:
    return call(cursor, _term_without_default)


def _term_without_default(cursor: Cursor) -> Term:
    given = term(cursor)
    if given.name and cursor.accept("="):
        default = term(cursor).text
        message = f"`{default}` is ignored: the rule gets the op's own `{given.name}`"
        cursor.findings.append(finding(IGNORED_VALUE, default, message))
    return given


def kernel_funcs(cursor: Cursor) -> tuple[KernelFunc, ...]:
    funcs = []
    while cursor.word:
        name = cursor.name("a kernel's name")
        if cursor.accept("{"):
            inputs = cursor.separated(_kind, "->")
            funcs.append(KernelFunc(name, inputs, cursor.separated(_kind, "}")))
            cursor.accept(",")  # optional after a closing brace
        else:
            funcs.append(KernelFunc(name))
            if cursor.word:
                cursor.expect(",", "`,` or `{`")
    return tuple(funcs)


def _kind(cursor: Cursor) -> Text:
    kind = cursor.name("a tensor kind")
    if kind in TENSOR_KINDS:
        return kind
    hint = did_you_mean(kind, TENSOR_KINDS) or f"; known: {', '.join(TENSOR_KINDS)}"
    message = f"unknown tensor kind `{kind}`{hint}"
    cursor.findings.append(finding(UNKNOWN_TYPE, kind, message))
    return kind.piece(nearest(kind, TENSOR_KINDS) or kind)


def choice(cursor: Cursor) -> Choice:
    if cursor.text.replace(" ", "").startswith("complex("):
        return Choice(call(cursor).terms, to_complex=True)
    terms = [term(cursor)]
    separator = ">" if cursor.word == ">" else ","
    while cursor.word == separator:
        mark = cursor.here()
        cursor.advance()
        if cursor.word:
            terms.append(term(cursor))
        else:
            message = f"no candidate follows `{mark}`"
            cursor.findings.append(finding(IGNORED_VALUE, mark, message))
    return Choice(tuple(terms))


def pairs(cursor: Cursor) -> tuple[tuple[Text, Text], ...]:
    return sum(cursor.separated(_bracketed_pairs), ())


def _bracketed_pairs(cursor: Cursor) -> tuple[tuple[Text, Text], ...]:
    """`(a -> b)`, or several in one pair of parentheses."""
    if cursor.word.isidentifier():  # Paddle accepts a pair without parentheses
        bare = _pair(cursor)
        message = f"write a pair in parentheses: `({' -> '.join(bare)})`"
        cursor.findings.append(
            finding(MALFORMED_VALUE, bare[0], message, harmless=True)
        )
        return (bare,)
    cursor.expect("(")
    if cursor.word == ")":
        raise cursor.unexpected("an input's name")
    return cursor.separated(_pair, ")")


def _pair(cursor: Cursor) -> tuple[Text, Text]:
    source = cursor.name("an input's name")
    cursor.expect("->")
    return source, cursor.name("an output's name")


def rename(cursor: Cursor) -> Rename:
    name = cursor.name("an op's name")
    legacy = None
    if cursor.accept("("):
        legacy = cursor.name("the op's legacy name")
        cursor.expect(")")
    return Rename(name, legacy)


def word(cursor: Cursor) -> Text:
    """A legacy name or a version. Neither need be an identifier."""
    start = cursor.index
    if cursor.word == ",":
        raise cursor.unexpected("a name")
    while cursor.word not in ("", ","):
        cursor.advance()
    text = cursor.since(start) if cursor.index > start else cursor.here()
    if not re.fullmatch(r"[\w@.+-]{1,200}", text, re.ASCII):
        message = f"`{text}` is not a valid name: use ASCII letters, digits and `_@.+-`"
        raise Malformed(text, message, INVALID_NAME)
    return text


def cpp_expression(cursor: Cursor, operators: str, end: str = "") -> Text:
    """C++ that is kept as text: names, numbers, strings, brackets and `operators`."""
    start = cursor.index
    closers = [end]
    while closers != [cursor.word] or cursor.index == start:
        word = cursor.word
        if word in _CLOSERS:
            closers.append(_CLOSERS[word])
        elif len(closers) > 1 and word == closers[-1]:
            closers.pop()
        elif not (_CPP_ATOM.fullmatch(word) or (word and word[0] in operators)):
            closing = f", or `{closers[-1]}`" if closers[-1] else ""
            raise cursor.unexpected(f"a C++ expression{closing}")
        cursor.advance()
    return cursor.since(start)


def cpp_value(cursor: Cursor) -> Text:
    value = cpp_expression(cursor, "+-<>:,")
    code = _STRING_OR_TEMPLATE.sub("", value)
    names = set(_BARE_NAME.findall(code))
    has_bad_number = any(w[:1].isdigit() and not is_number(w) for w in cursor.words)
    if has_bad_number or not names <= NAMED.keys() or re.search(r"\w\s+\w", code):
        hint = did_you_mean(value, NAMED) or f'; a string is `std::string("{value}")`'
        raise Malformed(value, f"`{value}` is not a C++ value{hint}", BAD_DEFAULT)
    return value


def qualified_name(cursor: Cursor) -> Text:
    name = cursor.here()
    if "::" in name and name.isascii():
        cursor.advance()
        return name
    return cursor.name()
