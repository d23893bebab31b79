"""Characters that an input method or a word processor puts in place of ASCII."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from generator.findings import Finding, Location, finding
from generator.findings.common import FULL_WIDTH_PUNCTUATION
from generator.source import Text

_NOT_FOLDED_BY_UNICODE = {
    **dict.fromkeys("\u201c\u201d\u2018\u2019", '"'),
    **dict.fromkeys("\u2212\u2013\u2014", "-"),
    **dict.fromkeys("\u200b\u2060\ufeff", " "),
    **{"\u3001": ",", "\u3002": ".", "\u3010": "[", "\u3011": "]", "\u300b": ">"},
}
_CANDIDATE = re.compile(r'"(?:[^"\\]|\\.)*"|(?:^|\s)#.*|([^\x00-\x7f])')


def lookalikes(text: str) -> Iterator[tuple[int, str]]:
    """The index and the ASCII form of each one outside strings and comments."""
    for match in _CANDIDATE.finditer(text):
        if found := match[1]:
            meant = _NOT_FOLDED_BY_UNICODE.get(found)
            meant = meant or unicodedata.normalize("NFKC", found)
            if len(meant) == 1 and meant.isascii():
                yield match.start(), meant


def lookalike_finding(at: Location, found: str, meant: str) -> Finding:
    name = unicodedata.name(found).lower()
    wanted = "a space" if meant == " " else f"`{meant}`"
    message = f"`{found}` is U+{ord(found):04X} ({name}); write {wanted} in ASCII"
    return finding(FULL_WIDTH_PUNCTUATION, at, message)


def in_ascii(text: Text, findings: list[Finding]) -> Text:
    """`text` with its lookalikes reported and replaced, so that reading can go on."""
    if text.isascii():
        return text
    characters = list(text)
    for index, meant in lookalikes(text):
        at = text.piece(text[index], index).location
        findings.append(lookalike_finding(at, text[index], meant))
        characters[index] = meant
    return text.piece("".join(characters).rstrip())
