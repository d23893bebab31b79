"""The outermost brackets in a line of code, where a long line can be broken."""

from __future__ import annotations

import re
from typing import NamedTuple

_MARKS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][(){},]""")


class Group(NamedTuple):
    start: int  # the indices of the two brackets
    end: int
    items: list[str]  # what the commas between them separate


def groups(line: str) -> list[Group]:
    """Closing brackets that were opened on an earlier line are passed over."""
    found = []
    depth = 0
    cuts: list[int] = []
    for match in _MARKS.finditer(line):
        mark, index = match[0], match.start()
        if mark in "([{":
            depth += 1
            if depth == 1:
                cuts = [index]
        elif mark == "," and depth == 1:
            cuts.append(index)
        elif mark in ")]}" and depth:
            depth -= 1
            if depth == 0:
                spans = zip(cuts, [*cuts[1:], index], strict=True)
                items = [line[start + 1 : end].strip() for start, end in spans]
                found.append(Group(cuts[0], index, [each for each in items if each]))
    return found
