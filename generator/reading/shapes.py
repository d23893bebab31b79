"""The shapes that a value can have. Each reads a node, and has a JSON Schema."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from generator.findings import Finding, did_you_mean, finding, nearest

from .lookalikes import mend
from .source import Text
from .tokens import Cursor, Malformed, is_name
from .tree import Items, Node, Pairs, start_of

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


class ListOf(Shape):
    wanted = "a list"

    def __init__(self, item: Record) -> None:
        self._item = item

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        if not isinstance(node, Items):
            return self._refuse(node, key, reading)
        values = (
            self._item.read(each, start_of(each).piece(key), reading) for each in node
        )
        return tuple(each for each in values if each is not None)

    def schema(self) -> Schema:
        return {"type": "array", "items": self._item.schema()}

    def records(self) -> Iterator[Record]:
        yield self._item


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


class Key(NamedTuple):
    shape: Shape
    description: str
    required: bool = False


class Fields(dict[str, Any]):
    """A record's values. `keys_at` has every key given, usable or not."""

    __slots__ = ("keys_at",)
    keys_at: dict[str, Text]


class Record(Shape):
    """A mapping with fixed keys."""

    wanted = "a mapping"

    def __init__(
        self,
        keys: Mapping[str, Key],
        *,
        misspellings: Mapping[str, str] | None = None,
        tolerates_list: bool = False,
    ) -> None:
        self.keys = keys
        self._names = {name: name for name in keys}
        self._misspellings = misspellings or {}
        self._tolerates_list = tolerates_list
        self._required = [name for name, key in keys.items() if key.required]

    def read(self, node: Node, key: Text, reading: Reading) -> Any:
        pairs: Mapping[Text, Node]
        if isinstance(node, Pairs):
            pairs = node
        elif self._tolerates_list and isinstance(node, Items):
            message = (
                f"`{key}` takes the keys {', '.join(self.keys)}; a list is ignored"
            )
            reading.findings.append(finding("ignored-value", key, message))
            pairs = {}
        elif node == "" and not self._required:
            pairs = {}
        else:
            return self._refuse(node, key, reading)
        fields = Fields()
        fields.keys_at = {}
        for written, value in pairs.items():
            # The table's own string, as a dict keyed by plain strings is faster.
            name = self._names.get(written)
            if name is None:
                name = self._meant(written, reading)
                if name is None or name in pairs:
                    continue
            fields.keys_at[name] = written
            known = self.keys[name]
            if value == "" and not known.required:
                continue
            if (read := known.shape.read(value, written, reading)) is not None:
                fields[name] = read
        for name in self._required:
            if name not in fields.keys_at and not reading.lossy:
                reading.drop("missing-key", key, f"`{key}` lacks the key `{name}`")
        return fields

    def _meant(self, written: Text, reading: Reading) -> str | None:
        """Report an unknown key, and return the one that it stands for."""
        name = mend(written, reading.findings)
        if name in self.keys:
            return name
        if name in self._misspellings:
            message = f"`{name}` is ignored; did you mean `{self._misspellings[name]}`?"
            reading.findings.append(finding("ignored-value", name, message))
            return None
        guess, home = nearest(name, self.keys), reading.homes(name)
        is_misplaced = home and not (guess and guess.rstrip("s") == name.rstrip("s"))
        if ("misplaced-key" if is_misplaced else "unknown-key") in reading.ignored:
            return None
        if is_misplaced:
            reading.drop("misplaced-key", name, f"`{name}` belongs {home}")
            return None
        hint = did_you_mean(name, self.keys) or f"; known here: {', '.join(self.keys)}"
        reading.drop("unknown-key", name, f"unknown key `{name}`{hint}")
        # Only a close guess is read on: a far one would cause findings of its own.
        return guess if guess and abs(len(guess) - len(name)) <= 2 else None

    def schema(self) -> Schema:
        properties = {
            name: {"description": key.description, **_or_empty(key)}
            for name, key in self.keys.items()
        }
        for wrong, right in self._misspellings.items():
            properties[wrong] = {**properties[right], "deprecated": True}
        schema = {
            "type": "object",
            "properties": properties,
            "required": self._required,
            "additionalProperties": False,
        }
        if self._tolerates_list:
            return {"anyOf": [schema, {"type": "array", "deprecated": True}]}
        return schema

    def records(self) -> Iterator[Record]:
        yield self


def _or_empty(key: Key) -> Schema:
    schema = key.shape.schema()
    if key.required or not schema or "null" in schema.get("type", ()):
        return schema
    return {"anyOf": [schema, {"type": "null"}]}
