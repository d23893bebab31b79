"""A file's text, and strings that remember where in it they stand."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import chain

from generator.findings import Location


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def _line_starts(self) -> array[int]:
        """And where a line after the last would start."""
        ends = (each.end() for each in re.finditer("\n", self.text))
        return array("L", chain([0], ends, [len(self.text) + 1]))

    def locate(self, index: int, width: int = 1) -> Location:
        starts = self._line_starts
        line = bisect_right(starts, index, hi=len(starts) - 1)
        column = index - starts[line - 1]
        source = self.text[starts[line - 1] : starts[line] - 1]
        width = max(1, min(width, len(source) - column))
        return Location(self.path, line, column + 1, width, source)

    def index_of(self, at: Location) -> int:
        return self._line_starts[at.line - 1] + at.column - 1


class Text(str):
    """A YAML scalar or a piece of one. Its place is worked out only when asked for."""

    __slots__ = ("origin",)
    # A scalar's span in its file; or the text that this is a piece of, and its offset.
    origin: tuple[SourceFile, int, int] | tuple[Text, int]

    def piece(self, value: str, offset: int = 0) -> Text:
        """`value`, standing where this text's character at `offset` does."""
        text = Text(value)
        text.origin = (self, offset)
        return text

    @property
    def location(self) -> Location:
        # Quotes, escapes and folded lines make a value differ from its source, but
        # the nth use of a character in one is nearly always the nth in the other.
        value, offset = self, 0
        while len(value.origin) == 2:
            value, offset = value.origin[0], offset + value.origin[1]
        file, start, end = value.origin
        offset = min(offset, len(value) - 1)
        index = start
        if offset >= 0:
            character = value[offset]
            pieces = file.text[start:end].split(
                character, value.count(character, 0, offset) + 1
            )
            index = end - len(pieces[-1]) - 1 if len(pieces) > 1 else start
        return file.locate(index, len(self))
