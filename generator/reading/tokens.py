"""The tokenizer that all the small grammars share."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from generator.findings import Finding

from .source import Text

T = TypeVar("T")

MAX_NAME_LENGTH = 120  # so that a module's name fits every file system

_TOKEN = re.compile(  # the commonest come first, which halves its time
    r"""[A-Za-z_][\w@]*(?:::\w+)* | [][(){},=]       # a name, perhaps qualified
      | \.?\d(?:[eE][-+]|[\w.])*                     # a number
      | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'        # a string
      | -> | << | >> | :: | [\w@]+ | \S""",
    re.VERBOSE,
)


def is_name(word: str) -> bool:
    return word.isidentifier() and word.isascii() and len(word) <= MAX_NAME_LENGTH


class Malformed(Exception):
    def __init__(self, at: Text, message: str, code: str = "malformed-value") -> None:
        self.at = at
        self.message = message
        self.code = code


class Cursor:
    """Walks the tokens of one text. `word` is the next one, and empty at the end."""

    __slots__ = ("_tokens", "findings", "index", "text", "word", "words")

    def __init__(self, text: Text, findings: list[Finding]) -> None:
        self.text = text
        self.findings = findings  # for the mistakes that parsing can go on past
        self._tokens = list(_TOKEN.finditer(text))
        self.words = [*map(re.Match.group, self._tokens), "", ""]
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
        if not self.word:
            return self.text.piece("", len(self.text))
        return self.text.piece(self.word, self._tokens[self.index].start())

    def since(self, index: int) -> Text:
        """The text from the token at `index` to the last one taken."""
        start, end = self._tokens[index].start(), self._tokens[self.index - 1].end()
        return self.text.piece(self.text[start:end], start)

    def name(self, wanted: str = "a name") -> Text:
        word = self.word
        if is_name(word):
            name = self.text.piece(word, self._tokens[self.index].start())
            self.advance()
            return name
        if not re.match(r"[\w@]", word):
            raise self.unexpected(wanted)
        rule = f"at most {MAX_NAME_LENGTH} ASCII letters, digits and `_`"
        raise Malformed(self.here(), f"`{word}` is no name: use {rule}", "invalid-name")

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
        after = f" after `{self._tokens[self.index - 1][0]}`" if self.index else ""
        return Malformed(self.here(), f"expected {wanted}{after}, found {found}")
