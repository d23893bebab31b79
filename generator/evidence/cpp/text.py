"""One C++ file as bare code: no comments, literals or directives, but the same lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from generator.findings import Location

_COMMENT_OR_LITERAL = re.compile(
    r"""//.*(?:\n//.*)*
      | /\*(?s:.*?)\*/
      | "(?<=R")(\w*)\((?s:.*?)\)\1"
      | "(?:[^"\\\n]|\\(?s:.))*"
      | '(?:[^'\\\n]|\\.)'
    """,
    re.VERBOSE,
)
_DIRECTIVE = re.compile(r"\n[ \t]*#(?:.*\\[ \t]*\n)*.*")
_SWITCHED_OFF = re.compile(r"\n[ \t]*#[ \t]*if[ \t]+0\b(?s:.*?)(?=\n[ \t]*#\s*e[ln])")
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)\(([^()]*)\)(.*)", re.DOTALL)
_INCLUDED_NAME = re.compile(r'#\s*include\s*["<](?:.*/)?([^/">]+)[">]')
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_PARENTHESIS = re.compile(r"[()]")
_BRACKET_OR_COMMA = re.compile(r"[(){}<>,]")

WORD = re.compile(r"\w+")
# Stands for a line break inside a macro, so that its expansion stays on one line.
SOFT_BREAK = "\r"


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: str


class Source:
    """`code` starts with a line break, so that the breaks before a place count its line.

    Both branches of an `#if` are kept: a kernel of any build is a kernel.
    """

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.macros: list[tuple[int, Macro]] = []  # each after the line that defines it
        self._text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n")
        bare = _COMMENT_OR_LITERAL.sub(_line_breaks, self._text)
        bare = _SWITCHED_OFF.sub(_line_breaks, bare)
        self.code = _DIRECTIVE.sub(self._take_directive, bare)

    def included_names(self) -> frozenset[str]:
        """Of the files that it includes itself, less their folders."""
        return frozenset(_INCLUDED_NAME.findall(self._text))

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset)

    def rewrite(self, code: str) -> None:
        """Take other code, which must keep everything on its line."""
        self.code = code
        vars(self).pop("_line_ends", None)

    def location(self, offset: int, word: str) -> Location:
        """Of `word` at `offset`, or of the line's macro if that pasted it together."""
        line = self.line_of(offset)
        text = self._lines[line]
        spans = [each.span() for each in WORD.finditer(text) if each[0] == word]
        start, end = spans[0] if spans else (0, len(text.partition("(")[0]))
        return Location(self.path, line, start + 1, max(end - start, 1), text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [*accumulate(len(line) + 1 for line in self.code.split("\n"))]

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _take_directive(self, directive: re.Match[str]) -> str:
        if "define" in directive[0]:
            joined = _CONTINUATION.sub(SOFT_BREAK, directive[0])
            if defined := _DEFINE.match(joined):
                name, parameters, body = defined.groups()
                line = directive.string.count("\n", 0, directive.start() + 1)
                self.macros.append((line, Macro(name, (*split(parameters),), body)))
        return _line_breaks(directive)


def enclosed(code: str, start: int) -> str | None:
    """The text from `start`, just inside a parenthesis, up to its partner."""
    depth = 1
    for each in _PARENTHESIS.finditer(code, start):
        depth += 1 if each[0] == "(" else -1
        if depth == 0:
            return code[start : each.start()]
    return None


def split(listed: str) -> Iterator[str]:
    """The items between the commas that are in no bracket."""
    depth = start = 0
    for each in _BRACKET_OR_COMMA.finditer(listed):
        if each[0] != ",":
            depth += 1 if each[0] in "({<" else -1
        elif depth == 0:
            yield " ".join(listed[start : each.start()].split())
            start = each.end()
    if listed.strip():
        yield " ".join(listed[start:].split())


def _line_breaks(removed: re.Match[str]) -> str:
    return "\n" * removed[0].count("\n") or " "
