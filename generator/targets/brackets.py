"""Where a long line of code can be broken: inside its outermost brackets."""

from __future__ import annotations

import re
from typing import NamedTuple

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_OPEN, _CLOSE = b"()"
_ROUND = bytes.maketrans(b"[]{}", b"()()")


class Group(NamedTuple):
    start: int  # the indices of the two brackets
    end: int
    items: list[str]  # what the commas between them separate


def groups(line: str) -> list[Group]:
    """The outermost non-empty brackets, except those opened on an earlier line."""
    mask = _mask(line)
    found = []
    start = mask.find(b"(")
    while start >= 0 and (end := _closer(mask, start)) >= 0:
        if end > start + 1:
            found.append(Group(start, end, _items(line, mask, start + 1, end)))
        start = mask.find(b"(", end)
    return found


def _mask(line: str) -> bytes:
    """The line with only round brackets, and no punctuation in its strings."""
    in_strings = "".join(line.split('"')[1::2]).replace("@", "")
    if "\\" in line or not in_strings.isidentifier():
        line = _STRING.sub(lambda string: "x" * len(string[0]), line)
    return line.encode("ascii", "replace").translate(_ROUND)


def _closer(mask: bytes, start: int) -> int:
    end = mask.find(b")", start)
    closed = 1
    while end >= 0 and mask.count(b"(", start, end) > closed:
        end, closed = mask.find(b")", end + 1), closed + 1
    return end


def _items(line: str, mask: bytes, start: int, end: int) -> list[str]:
    inside = mask[start:end]
    pieces = line[start:end].split(", ")
    if b"(" not in inside and inside.count(b", ") == len(pieces) - 1:
        return pieces  # every comma separates, as in most lists
    items = []
    cut, depth = start, 0
    for piece in inside.split(b", "):
        cut += len(piece)
        depth += piece.count(_OPEN) - piece.count(_CLOSE)
        if depth == 0:
            items.append(line[start:cut])
            start = cut + 2
        cut += 2
    return items
