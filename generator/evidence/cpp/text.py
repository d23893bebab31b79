"""One C++ file as bare code: comments, literals and directives become spaces."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

from generator.findings import Location

# A backslash joins two lines. An unclosed comment or string is still one match. A string
# of one word is kept, because it may be the name of an attribute.
_NOT_CODE = re.compile(
    r"""\\[ \t]*\n
      | //.*(?:(?<=\\)\n.*)*(?:\n[ ]*//.*(?<!\\)$)*
      | /\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?
      | "(?<=R")(\w*)\((?s:.*?)(?:\)\1"|\Z)
      | "(\w+")
      | "[^"\\\n]*(?:\\(?s:.)[^"\\\n]*)*"?
      | '(?:[^'\\\n]|\\.)'
    """,
    re.VERBOSE | re.MULTILINE,
)
# Most directives are `#include`, so a run of them is one match.
_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w*)(.*)(?:\n+#include.*)*")
_DEFINITION = re.compile(r"\s*(\w+)\(([^()]*)\)(.*)")
_CONSTANTS = {"0": False, "false": False, "1": True, "true": True}
_INCLUDED = re.compile(r'#[ \t]*(?:include|import)[ \t]*["<]([^">\n]+)')
_BRACKET_OR_COMMA = re.compile(r"[(){}<>,]")
_BRACE = re.compile(r"[{}]")
_DEEPEST = 10  # parentheses; with a limit, many unclosed ones take linear time
_ENCLOSED = re.compile(
    r"[^()]*(?:\(" * _DEEPEST + r"[^()]*\)" + r"[^()]*)*\)" * _DEEPEST
)

WORD = re.compile(r"\w+")
# In the code, an `#if`, `#else` or `#endif` leaves one of these. All are white space.
IF, ELSE, ENDIF = "\x1c\x1d\x1e"
_CONDITIONAL = re.compile(f"{IF}([^{IF}{ENDIF}]*){ENDIF}")


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: str


class Source:
    """An offset in `code` is the same offset in the text, after one added line break.

    Every branch of an `#if` is kept, unless a constant rules it out. A kernel that any
    build has is a kernel.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.macros: list[tuple[int, Macro]] = []  # with the offset of the definition
        text = TextIOWrapper(BytesIO(data), "utf-8-sig", "replace").read()
        self._text = f"\n{text}\n"
        self._last_line = 0, 0, ""  # its number, offset and text
        bare = _NOT_CODE.sub(_blank, self._text)
        self.code = "".join(self._without_directives(bare))

    def includes(self) -> list[str]:
        return _INCLUDED.findall(self._text)

    def location(self, offset: int, width: int) -> Location:
        """Lines are counted from the previous location, which is usually near."""
        number, start, line = self._last_line
        if not start <= offset < start + len(line):
            text, previous = self._text, start
            start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
            number += text.count("\n", previous, start) - text.count(
                "\n", start, previous
            )
            line = text[start:end]
            self._last_line = number, start, line
        return Location(self.path, number, offset - start + 1, width, line)

    def _without_directives(self, bare: str) -> Iterator[str]:
        branches, done = _Branches(), 0
        for directive in _DIRECTIVE.finditer(bare):
            start, end = directive.span()
            yield bare[done:start] if branches.is_live else " " * (start - done)
            word, rest = directive.groups()
            yield branches.read(word, rest).ljust(end - start)
            done = end
            definition = (
                word == "define" and branches.is_live and _DEFINITION.match(rest)
            )
            if definition:
                name, parameters, body = definition.groups()
                self.macros.append((start, Macro(name, (*split(parameters),), body)))
        yield bare[done:] if branches.is_live else ""


def _blank(found: re.Match[str]) -> str:
    return found[0] if found[2] else " " * len(found[0])


class _Branches:
    """The `#if` directives that are open."""

    def __init__(self) -> None:
        self.is_live = True
        # For each: whether the code around it is live, and whether a later branch can be.
        self._open: list[tuple[bool, bool]] = []

    def read(self, word: str, condition: str) -> str:
        """The mark that the directive leaves, if any."""
        was_live = self.is_live
        if word.startswith("if"):
            self._open.append((self.is_live, self.is_live))
        if word == "endif" and self._open:
            self.is_live, _ = self._open.pop()
            return ENDIF
        if word.startswith(("if", "el")) and self._open:
            value = _CONSTANTS.get(condition.strip("() \t"))
            around, is_reached = self._open[-1]
            self.is_live = is_reached and value is not False
            self._open[-1] = around, is_reached and value is not True
            return IF if word.startswith("if") else ELSE * (was_live and self.is_live)
        return ""


def alternatives(code: str) -> list[str]:
    """The code with the first branch of each `#if`, and with the last if it differs."""
    if ELSE not in code:
        return [code]
    first = _CONDITIONAL.sub(lambda found: found[1].partition(ELSE)[0], code)
    return [first, _CONDITIONAL.sub(lambda found: found[1].rpartition(ELSE)[2], code)]


def matches(patterns: Iterable[re.Pattern[str]], code: str) -> list[re.Match[str]]:
    """In order. Patterns that start with plain words are faster apart than joined."""
    found = (match for pattern in patterns for match in pattern.finditer(code))
    return sorted(found, key=re.Match.start)


def enclosed(code: str, start: int) -> str | None:
    """The text from `start`, just inside a parenthesis, up to the one that closes it."""
    found = _ENCLOSED.match(code, start)
    return found[0][:-1] if found else None


def first_block(code: str) -> str:
    """The text up to the end of its first pair of braces."""
    depth = 0
    for brace in _BRACE.finditer(code):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return code[: brace.end()]
    return code


def split(listed: str) -> Iterator[str]:
    """The items between the commas that are in no bracket."""
    listed = " ".join(listed.split())
    depth = start = 0
    for mark in _BRACKET_OR_COMMA.finditer(listed):
        if mark[0] != ",":
            depth += 1 if mark[0] in "({<" else -1
        elif depth == 0:
            yield listed[start : mark.start()].strip()
            start = mark.end()
    if listed:
        yield listed[start:].strip()
