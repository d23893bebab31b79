"""The tokenizer that all the small grammars share."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from generator.findings import Finding

from .source import Text

T = TypeVar("T")

MAX_NAME_LENGTH = 120  # so that a module's name fits every file system

_TOKEN = re.compile(
    r"""[^\W\d][\w@]*(?:::\w+)* | @[\w@]+            # a name, perhaps qualified
      | \.?\d(?:[eE][-+]|[\w.])*                     # a number
      | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'        # a string
      | -> | << | >> | :: | \S""",
    re.VERBOSE,
)


class Malformed(Exception):
    def __init__(self, at: Text, message: str, code: str = "malformed-value") -> None:
        self.at = at
        self.message = message
        self.code = code


class Cursor:
    """Walks the tokens of one text. `word` is the next one, and empty at the end."""

    __slots__ = ("_tokens", "findings", "index", "text", "word")

    def __init__(self, text: Text, findings: list[Finding]) -> None:
        self.text = text
        self.findings = findings  # for the mistakes that parsing can go on past
        self._tokens = list(_TOKEN.finditer(text))
        self.index = -1
        self.word = ""
        self.advance()

    def advance(self) -> str:
        word = self.word
        index = self.index = self.index + 1
        self.word = self._tokens[index][0] if index < len(self._tokens) else ""
        return word

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.advance()
        return True

    def expect(self, word: str, wanted: str = "") -> None:
        if not self.accept(word):
            raise self.unexpected(wanted or f"`{word}`")

    def expect_end(self) -> None:
        if self.word:
            raise self.unexpected("nothing more")

    def here(self) -> Text:
        if not self.word:
            return self.text.piece("", len(self.text))
        return self.text.piece(self.word, self._tokens[self.index].start())

    def since(self, index: int) -> Text:
        """The text from the token at `index` to the last one taken."""
        start, end = self._tokens[index].start(), self._tokens[self.index - 1].end()
        return self.text.piece(self.text[start:end], start)

    def name(self, wanted: str = "a name") -> Text:
        word = self.word
        if not (word.isidentifier() and word.isascii()):
            if not re.match(r"[\w@]", word):
                raise self.unexpected(wanted)
            message = f"`{word}` is no name: use ASCII letters, digits and `_`"
            raise Malformed(self.here(), message, "invalid-name")
        if len(word) > MAX_NAME_LENGTH:
            message = f"`{word}` is longer than {MAX_NAME_LENGTH} characters"
            raise Malformed(self.here(), message, "invalid-name")
        name = self.here()
        self.advance()
        return name

    def separated(self, item: Callable[[Cursor], T], end: str = "") -> tuple[T, ...]:
        """Items with commas between them, up to and including `end`."""
        items = []
        while self.word != end:
            items.append(item(self))
            if self.word != end:
                self.expect(",", f"`,` or `{end}`" if end else "`,`")
        if end:
            self.advance()
        return tuple(items)

    def unexpected(self, wanted: str) -> Malformed:
        found = f"`{self.word}`" if self.word else "the end"
        after = f" after `{self._tokens[self.index - 1][0]}`" if self.index else ""
        return Malformed(self.here(), f"expected {wanted}{after}, found {found}")
