"""Reading mappings with fixed keys, and reporting unknown, misplaced or missing keys."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from generator.findings import did_you_mean, finding, nearest, rule
from generator.findings.common import IGNORED_VALUE, MISSING_KEY, UNKNOWN_KEY
from generator.source import Text
from generator.syntax.lookalikes import in_ascii
from generator.syntax.tree import Items, Node, Pairs, start_of

from .value_readers import Reading, Schema, ValueReader

MISPLACED_KEY = rule(
    "misplaced-key",
    summary="A key is at the wrong depth or in the wrong file.",
    reason="It would have no effect there.",
    fix="Move it to the place that the message names.",
)

T = TypeVar("T")
R = TypeVar("R", bound="Record")


class Key(Generic[T]):
    """A key of a `Record`, and an attribute of the type that its reader gives."""

    def __init__(
        self, reader: ValueReader[T], description: str, required: bool = False
    ) -> None:
        self.reader = reader
        self.description = description
        self.required = required

    if TYPE_CHECKING:

        def __get__(self, record: Record, owner: type) -> T: ...


class Record:
    """The values of a mapping. A subclass lists its keys."""

    declared: ClassVar[Mapping[str, Key[Any]]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: key for name, key in vars(cls).items() if isinstance(key, Key)}
        cls.declared = {**cls.declared, **own}
        for name, key in own.items():  # a value that is read hides this default
            setattr(cls, name, key.reader.absent)

    def __init__(self) -> None:
        self.keys_at: dict[str, Text] = {}  # every key given, usable or not

    def has(self, key: str) -> bool:
        """Whether the key is given, with a value that could be read."""
        return key in self.__dict__

    def given(self) -> dict[str, object]:
        return {key: self.__dict__[key] for key in self.keys_at if self.has(key)}


class RecordOf(ValueReader[R]):
    """Reads a mapping into a `Record` class, except for the keys named in `without`."""

    wanted = "a mapping"

    def __init__(
        self,
        record: type[R],
        *,
        without: Collection[str] = (),
        misspellings: Mapping[str, str] | None = None,
        tolerates_list: bool = False,
    ) -> None:
        self.absent = record()
        # `name_` declares the key `name`, if the record has another use for that word.
        self._fields = {n.rstrip("_"): n for n in record.declared if n not in without}
        self.keys = {n: record.declared[field] for n, field in self._fields.items()}
        self._record = record
        self._names = {name: name for name in self.keys}
        self._misspellings = misspellings or {}
        self._tolerates_list = tolerates_list
        self._required = [name for name, key in self.keys.items() if key.required]

    def read(self, node: Node, key: Text, reading: Reading) -> R | None:
        if isinstance(node, Pairs):
            return self.read_pairs(node, key, reading)
        if self._tolerates_list and isinstance(node, Items):
            known = ", ".join(self.keys)
            message = f"`{key}` takes the keys {known}; a list is ignored"
            reading.findings.append(finding(IGNORED_VALUE, key, message))
        elif node != "" or self._required:
            return self._refuse(node, key, reading)
        return self.absent

    def read_pairs(self, pairs: Pairs, key: Text, reading: Reading) -> R:
        record = self._record()
        for written, value in pairs.items():
            name = self._names.get(written)  # a `str`, as an attribute's name must be
            if name is None:
                meant = self._meant(written, reading)
                if meant is None or meant in pairs:
                    continue
                name = self._names[meant]
            record.keys_at[name] = written
            known = self.keys[name]
            if value == "" and not known.required:
                continue
            if (read := known.reader.read(value, written, reading)) is not None:
                setattr(record, self._fields[name], read)
        for name in self._required:
            if name not in record.keys_at and not reading.lossy:
                reading.drop(MISSING_KEY, key, f"`{key}` lacks the key `{name}`")
        return record

    def _meant(self, written: Text, reading: Reading) -> str | None:
        """Report an unknown key, and return the one that was meant."""
        name = in_ascii(written, reading.findings)
        if name in self.keys:
            return name
        if name in self._misspellings:
            message = f"`{name}` is ignored; did you mean `{self._misspellings[name]}`?"
            reading.findings.append(finding(IGNORED_VALUE, name, message))
            return None
        guess, home = nearest(name, self.keys), reading.home_of(name)
        is_misplaced = home and not (guess and guess.rstrip("s") == name.rstrip("s"))
        if (MISPLACED_KEY if is_misplaced else UNKNOWN_KEY).code in reading.ignored:
            return None
        if is_misplaced:
            reading.drop(MISPLACED_KEY, name, f"`{name}` belongs {home}")
            return None
        hint = did_you_mean(name, self.keys) or f"; known here: {', '.join(self.keys)}"
        reading.drop(UNKNOWN_KEY, name, f"unknown key `{name}`{hint}")
        # Continue only with a close guess. A distant one would cause false findings.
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

    def inner_keys(self) -> Mapping[str, ValueReader[Any]]:
        return {name: key.reader for name, key in self.keys.items()}


def _or_empty(key: Key[Any]) -> Schema:
    schema = key.reader.schema()
    if key.required or not schema or "null" in schema.get("type", ()):
        return schema
    return {"anyOf": [schema, {"type": "null"}]}


class ListOf(ValueReader[tuple[R, ...]]):
    wanted = "a list"
    absent = ()

    def __init__(self, record: type[R]) -> None:
        self._item = RecordOf(record)

    def read(self, node: Node, key: Text, reading: Reading) -> tuple[R, ...] | None:
        if not isinstance(node, Items):
            return self._refuse(node, key, reading)
        values = (
            self._item.read(item, start_of(item).piece(key), reading) for item in node
        )
        return tuple(record for record in values if record is not None)

    def schema(self) -> Schema:
        return {"type": "array", "items": self._item.schema()}

    def inner_keys(self) -> Mapping[str, ValueReader[Any]]:
        return self._item.inner_keys()
