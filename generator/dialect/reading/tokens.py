"""The tokenizer that all the small grammars share."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import TypeVar

from generator.findings import Finding, Rule
from generator.findings.common import INVALID_NAME, MALFORMED_VALUE
from generator.source import Text

T = TypeVar("T")

MAX_NAME_LENGTH = 120  # so that a module's name fits every file system

# Each match is a token and the spaces after it. The commonest come first, for speed.
_TOKEN = re.compile(
    r"""(?: [A-Za-z_][\w@]*(?:::\w+)* | [][(){},=]   # a name, perhaps qualified
          | \.?\d(?:[eE][-+]|[\w.])*                 # a number
          | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'    # a string
          | -> | << | >> | :: | [\w@]+ | \S
        ) \s*""",
    re.VERBOSE,
)


def is_name(word: str) -> bool:
    return word.isidentifier() and word.isascii() and len(word) <= MAX_NAME_LENGTH


@lru_cache(maxsize=1024)  # most ops have `Tensor(out)`
def _tokenize(text: str) -> tuple[list[str], list[int]]:
    """The words, with two empty ones for the end, and their offsets."""
    spaced = _TOKEN.findall(text)
    indent = len(text) - len(text.lstrip())
    offsets = list(accumulate(map(len, spaced), initial=indent))
    return [*map(str.rstrip, spaced), "", ""], offsets


class Malformed(Exception):
    def __init__(self, at: Text, message: str, broken: Rule = MALFORMED_VALUE) -> None:
        self.at = at
        self.message = message
        self.rule = broken


class Cursor:
    """Walks the tokens of one text. `word` is the next one, and empty at the end."""

    __slots__ = ("_offsets", "findings", "index", "text", "word", "words")

    def __init__(self, text: Text, findings: list[Finding]) -> None:
        self.text = text
        self.findings = findings  # for mistakes that do not stop the parser
        self.words, self._offsets = _tokenize(str(text))
        self.index = 0
        self.word: str = self.words[0]

    def advance(self) -> str:
        word = self.word
        self.index += 1
        self.word = self.words[self.index]
        return word

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.advance()
        return True

    def expect(self, word: str, wanted: str = "") -> None:
        if self.word != word:
            raise self.unexpected(wanted or f"`{word}`")
        self.advance()

    def here(self) -> Text:
        return self.text.piece(self.word, self._offsets[self.index])

    def since(self, index: int) -> Text:
        """The text from the token at `index` to the last one read."""
        start, end = self._offsets[index], self._offsets[self.index]
        return self.text.piece(self.text[start:end].rstrip(), start)

    def name(self, wanted: str = "a name") -> Text:
        word = self.word
        if is_name(word):
            name = Text(word)  # as `here` and `advance`, without the cost of the calls
            name.origin = (self.text, self._offsets[self.index])
            self.index += 1
            self.word = self.words[self.index]
            return name
        if not re.match(r"[\w@]", word):
            raise self.unexpected(wanted)
        rule = f"at most {MAX_NAME_LENGTH} ASCII letters, digits and `_`"
        raise Malformed(
            self.here(), f"`{word}` is not a valid name: use {rule}", INVALID_NAME
        )

    def separated(self, item: Callable[[Cursor], T], end: str = "") -> tuple[T, ...]:
        """Items with commas between them, up to and including `end`."""
        items = []
        while self.word != end:
            items.append(item(self))
            if self.word == ",":
                self.advance()
            elif self.word != end:
                raise self.unexpected(f"`,` or `{end}`" if end else "`,`")
        if end:
            self.advance()
        return tuple(items)

    def unexpected(self, wanted: str) -> Malformed:
        found = f"`{self.word}`" if self.word else "the end"
        after = f" after `{self.words[self.index - 1]}`" if self.index else ""
        return Malformed(self.here(), f"expected {wanted}{after}, found {found}")
