"""The shapes that a value can have. Each reads a node, and has a JSON Schema."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, Any

from generator.findings import Finding, finding

from .lookalikes import mend
from .source import Text
from .tokens import Cursor, Malformed, is_name
from .tree import Items, Node, Pairs, start_of

if TYPE_CHECKING:
    from .records import Record

Schema = dict[str, Any]

_SCALAR = ["string", "number", "boolean", "null"]  # as editors read `no` and `2.1`


class Reading:
    """The state of reading one entry. `lossy` is set once any of it is dropped."""

    def __init__(
        self,
        findings: list[Finding],
        homes: Callable[[str], str],
        ignored: Collection[str],
    ) -> None:
        self.findings = findings
        self.homes = homes  # where a key belongs, in words; empty if nowhere
        self.ignored = ignored  # the rules that are switched off
        self.lossy = False

    def drop(self, code: str, at: Text, message: str) -> None:
        self.findings.append(finding(code, at, message))
        self.lossy = True


class Shape:
    """Any value at all, for the keys that only other generators read."""

    wanted = "anything"

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        """The node's value, or None if it has none that can be used."""
        return node

    def schema(self) -> Schema:
        return {}

    def records(self) -> Iterator[Record]:
        """The records directly below this shape."""
        yield from ()

    def _refuse(self, node: Node, key: Text, reading: Reading) -> None:
        given = {Items: "a list", Pairs: "a mapping"}.get(type(node), f"`{node}`")
        at = start_of(node)
        if node == "":
            given, at = "nothing", key
        reading.drop("wrong-shape", at, f"`{key}` takes {self.wanted}, not {given}")


class Prose(Shape):
    wanted = "text"

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        if isinstance(node, Text):
            return node
        return self._refuse(node, key, reading)

    def schema(self) -> Schema:
        return {"type": _SCALAR}


class Parsed(Prose):
    """Text in one of the dialect's small grammars.

    Most values are one name. `of_name` says what that gives, which saves parsing it.
    """

    def __init__(
        self,
        wanted: str,
        grammar: Callable[[Cursor], Any],
        of_name: Callable[[Text], Any] | None = None,
    ) -> None:
        self.wanted = wanted
        self._grammar = grammar
        self._of_name = of_name

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        if not (isinstance(node, Text) and node):
            return self._refuse(node, key, reading)
        if self._of_name and is_name(node):
            return self._of_name(node)
        return self._parse(node, key, reading, self._grammar)

    def _parse(
        self, text: Text, key: Text, reading: Reading, grammar: Callable[[Cursor], Any]
    ) -> Any:
        cursor = Cursor(mend(text, reading.findings), reading.findings)
        try:
            value = grammar(cursor)
            if cursor.word:
                raise cursor.unexpected("nothing more")
        except Malformed as error:
            return reading.drop(error.code, error.at, f"in `{key}`: {error.message}")
        return value


class Several(Parsed):
    """Values in a YAML list, in one text with commas, or in both."""

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        values: list[Any] = []
        for part in node if isinstance(node, Items) else [node]:
            if not isinstance(part, Text):
                return self._refuse(part, key, reading)
            if self._of_name and is_name(part):
                values.append(self._of_name(part))
            elif (read := self._parse(part, key, reading, self._list)) is None:
                return None
            else:
                values += read
        return tuple(values)

    def _list(self, cursor: Cursor) -> tuple[Any, ...]:
        return cursor.separated(self._grammar)

    def schema(self) -> Schema:
        return {"type": [*_SCALAR, "array"], "items": {"type": _SCALAR}}


class AtLeastOne(Several):
    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        values = super().read(node, key, reading)
        return self._refuse(key.piece(""), key, reading) if values == () else values


class Flag(Shape):
    wanted = "true or false"

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        word = node.lower() if isinstance(node, Text) else ""
        if word in ("true", "yes", "on", "false", "no", "off"):
            return word in ("true", "yes", "on")
        return self._refuse(node, key, reading)

    def schema(self) -> Schema:
        return {"type": "boolean"}


class ByName(Shape):
    """A mapping whose keys are names that the spec chose."""

    def __init__(self, wanted: str, value: Shape) -> None:
        self.wanted = wanted
        self._value = value

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        if not isinstance(node, Pairs):
            return {} if node == "" else self._refuse(node, key, reading)
        values = {}
        for written, each in node.items():
            name = mend(written, reading.findings)
            if not is_name(name):
                message = f"`{name}` is no name; `{key}` takes {self.wanted}"
                reading.drop("invalid-name", name, message)
            elif (value := self._value.read(each, name, reading)) is not None:
                values[name] = value
        return values

    def schema(self) -> Schema:
        values = self._value.schema()
        return {"type": ["object", "null"], "additionalProperties": values}

    def records(self) -> Iterator[Record]:
        return self._value.records()
