"""The text of a spec, and strings that know their place in it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import chain

from generator.findings import Location


class Source:
    """Whole lines of a file, usually those of one entry.

    Every span counts from the start of these lines. When an edit moves them, only `path`
    and `first_line` change, so all that was read from them stays valid.
    """

    def __init__(self, path: str, text: str) -> None:
        self.text = text
        self.path = path
        self.first_line = 1

    @cached_property
    def _line_starts(self) -> array[int]:
        """Also where a line after the last would start."""
        ends = (match.end() for match in re.finditer("\n", self.text))
        return array("L", chain([0], ends, [len(self.text) + 1]))

    def locate(self, index: int, width: int = 1) -> Location:
        starts = self._line_starts
        line = bisect_right(starts, index, hi=len(starts) - 1)
        column = index - starts[line - 1]
        source = self.text[starts[line - 1] : starts[line] - 1]
        width = max(1, min(width, len(source) - column))
        return self.place(Location("", line, column + 1, width, source))

    def place(self, at: Location) -> Location:
        """The place in the file, of a place that is counted from the first line here."""
        return Location(self.path, at.line + self.first_line - 1, *at[2:])

    def index_of(self, line: int, column: int) -> int:
        """Of a place that is counted from the first line here."""
        return self._line_starts[min(line, len(self._line_starts)) - 1] + column - 1


class Text(str):
    """A YAML scalar or a piece of one. Its place is worked out only when asked for."""

    __slots__ = ("origin",)
    # A scalar's span in its source; or the text that this is a piece of, and its offset.
    origin: tuple[Source, int, int] | tuple[Text, int]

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


def spanning(value: str, first: Text, last: Text) -> Text:
    """`value`, which is the scalars from `first` to `last` with other spacing."""
    start, end = first.origin, last.origin
    text = Text(value)
    text.origin = (*start[:2], end[2]) if len(start) == 3 and len(end) == 3 else start
    return text
