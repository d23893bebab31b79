"""Mappings with fixed keys: finding the unknown, the misplaced and the missing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from generator.findings import did_you_mean, finding, nearest

from .lookalikes import mend
from .shapes import Reading, Schema, Shape
from .source import Text
from .tree import Items, Node, Pairs, start_of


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
