"""Quick fixes for the findings that ask "did you mean"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from generator.findings import Finding, Location, nearest


class Fix(NamedTuple):
    at: Location
    text: str


def fix_for(found: Finding, lines: Sequence[str]) -> Fix | None:
    """The wrong word is one that the message's last statement quotes.

    Usually it is the marked one. Otherwise it is the one most like the suggestion, and
    comes later in the entry, as the `forward` of an unclaimed grad op does.
    """
    said, _, asked = found.message.partition("did you mean `")
    meant, at = asked.partition("`")[0], found.location
    quoted = re.findall("`([^`]*)`", re.split(": (?=`)", said)[-1])
    marked = at.source[at.column - 1 :][: at.width]
    wrong = marked if marked in quoted else nearest(meant, quoted, likeness=0)
    if not (meant and wrong):
        return None
    pattern = re.compile(rf"(?<!\w){re.escape(wrong)}(?!\w)")
    for number, line in enumerate(lines[at.line - 1 :], at.line):
        if number > at.line and line.startswith("-"):
            break
        if word := pattern.search(line, at.column - 1 if number == at.line else 0):
            return Fix(
                Location(at.path, number, word.start() + 1, len(wrong), line), meant
            )
    return None
