"""The outermost brackets in a line of code, where a long line can be broken."""

from __future__ import annotations

import re
from typing import NamedTuple

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_DEEPEST = 4


def _nested(depth: int) -> str:
    """A string, or brackets that hold `depth` more levels of them."""
    inner = _nested(depth - 1) if depth else _STRING
    return rf'{_STRING}|[(\[{{][^][(){{}}"]*(?:(?:{inner})[^][(){{}}"]*)*[])}}]'


# Patterns, not a loop over characters: a large spec has thousands of long lines.
_ENCLOSED = re.compile(_nested(_DEEPEST))
_ITEM = re.compile(rf' *((?:[^][(){{}}",]+|{_nested(_DEEPEST - 1)})+)')


class Group(NamedTuple):
    start: int  # the indices of the two brackets
    end: int
    items: list[str]  # what the commas between them separate


def groups(line: str) -> list[Group]:
    """Closing brackets that were opened on an earlier line are passed over."""
    spans = (each.span() for each in _ENCLOSED.finditer(line) if each[0][0] != '"')
    return [
        Group(start, end - 1, _ITEM.findall(line, start + 1, end - 1))
        for start, end in spans
    ]
