"""How each kind of value is read from a YAML node, and its JSON Schema."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, Generic, NamedTuple, TypeVar, cast

from generator.findings import Finding, Rule, finding, nearest
from generator.findings.common import (
    INVALID_NAME,
    LIMIT_EXCEEDED,
    MALFORMED_VALUE,
    WRONG_SHAPE,
)
from generator.source import Text, spanning
from generator.syntax.lookalikes import in_ascii
from generator.syntax.tree import Items, Node, Pairs, start_of

from .tokens import Cursor, Malformed, is_name

T = TypeVar("T")
Schema = dict[str, Any]

MAX_PARSED_CHARACTERS = 2**16
_SCALAR = ["string", "number", "boolean", "null"]  # as editors read `no` and `2.1`

INPUT, ATTRIBUTE, OUTPUT = "input", "attribute", "output"


class Wanted(NamedTuple):
    """Which arguments of its op a key may name."""

    roles: tuple[str, ...]
    is_flag: bool = False  # only a bool attribute, which may be an extra one
    is_harmless: bool = False  # a wrong name cannot reach the generated code


class Reference(NamedTuple):
    key: Text
    names: tuple[Text, ...]
    wanted: Wanted


class Reading:
    """The state of reading one entry. `lossy` is set once any of it is dropped."""

    def __init__(
        self,
        findings: list[Finding],
        home_of: Callable[[str], str],
        ignored: Collection[str],
    ) -> None:
        self.findings = findings
        self.home_of = home_of  # where a key belongs, in words; empty if nowhere
        self.ignored = ignored  # the rules that are disabled
        self.lossy = False
        self.references: list[Reference] = []  # checked once the op is resolved

    def drop(self, broken: Rule, at: Text, message: str) -> None:
        self.findings.append(finding(broken, at, message))
        self.lossy = True


class ValueReader(Generic[T]):
    wanted: str  # what the key takes, for a message
    absent: T  # the value of a key that is not given

    def read(self, node: Node, key: Text, reading: Reading) -> T | None:
        """The node's value, or None if it has none that can be used."""
        raise NotImplementedError

    def schema(self) -> Schema:
        return {}

    def inner_keys(self) -> Mapping[str, ValueReader[Any]]:
        """The fixed keys directly below this value, with their readers."""
        return {}

    def _refuse(self, node: Node, key: Text, reading: Reading) -> T | None:
        given = {Items: "a list", Pairs: "a mapping"}.get(type(node), f"`{node}`")
        at = start_of(node)
        if node == "":
            given, at = "nothing", key
        reading.drop(WRONG_SHAPE, at, f"`{key}` takes {self.wanted}, not {given}")
        return None


class Verbatim(ValueReader[Text | None]):
    """A value that opgen only shows and compares, as one line with uniform spacing."""

    absent = None

    def __init__(self, checked_by: ValueReader[Any] | None = None) -> None:
        self._check = checked_by

    def read(self, node: Node, key: Text, reading: Reading) -> Text | None:
        if self._check and self._check.read(node, key, reading) is None:
            return None
        items = node if isinstance(node, Items) and node else [node]
        return spanning(_one_line(node), start_of(items[0]), start_of(items[-1]))

    def schema(self) -> Schema:
        return self._check.schema() if self._check else {}


def _one_line(node: Node) -> str:
    if isinstance(node, Text):
        return ", ".join(part.strip() for part in node.split(","))
    if isinstance(node, Items):
        return ", ".join(map(_one_line, node))
    pairs = (f"{key}: {_one_line(node[key])}" for key in sorted(node))
    return f"{{{', '.join(pairs)}}}"


class Prose(ValueReader[Text | None]):
    wanted = "text"
    absent = None

    def read(self, node: Node, key: Text, reading: Reading) -> Text | None:
        return node if isinstance(node, Text) else self._refuse(node, key, reading)

    def schema(self) -> Schema:
        return {"type": _SCALAR}


class Parsed(ValueReader[T]):
    """Text in one of the dialect's small grammars.

    Most values are a single name. `of_name` converts that without running the parser.
    """

    def __init__(
        self,
        wanted: str,
        grammar: Callable[[Cursor], T],
        absent: T,
        of_name: Callable[[Text], T] | None = None,
    ) -> None:
        self.wanted = wanted
        self.absent = absent
        self._grammar = grammar
        self._of_name = of_name

    def read(self, node: Node, key: Text, reading: Reading) -> T | None:
        if not (isinstance(node, Text) and node):
            return self._refuse(node, key, reading)
        if self._of_name and is_name(node):
            return self._of_name(node)
        return _parse(node, key, reading, self._grammar)

    def schema(self) -> Schema:
        return {"type": _SCALAR}


def parsed(
    wanted: str,
    grammar: Callable[[Cursor], T],
    of_name: Callable[[Text], T] | None = None,
) -> Parsed[T | None]:
    """A `Parsed` whose value is None where the key is not given."""
    return Parsed(wanted, grammar, None, of_name)


def commas(item: Callable[[Cursor], T]) -> Callable[[Cursor], tuple[T, ...]]:
    """The grammar of several items with commas between them."""
    return lambda cursor: cursor.separated(item)


class Several(ValueReader[tuple[T, ...]]):
    """Values in a YAML list, in one text with commas, or in both."""

    absent = ()

    def __init__(
        self,
        wanted: str,
        grammar: Callable[[Cursor], tuple[T, ...]],
        of_name: Callable[[Text], T] | None = None,
        *,
        may_be_empty: bool = True,
    ) -> None:
        self.wanted = wanted
        self._grammar = grammar
        self._of_name = of_name
        self._may_be_empty = may_be_empty

    def read(self, node: Node, key: Text, reading: Reading) -> tuple[T, ...] | None:
        values: list[T] = []
        for part in node if isinstance(node, Items) else [node]:
            if not isinstance(part, Text):
                return self._refuse(part, key, reading)
            if self._of_name and is_name(part):
                values.append(self._of_name(part))
            elif (read := _parse(part, key, reading, self._grammar)) is None:
                return None
            else:
                values += read
        if values or self._may_be_empty:
            return tuple(values)
        return self._refuse(key.piece(""), key, reading)

    def schema(self) -> Schema:
        return {"type": [*_SCALAR, "array"], "items": {"type": _SCALAR}}


def _parse(
    text: Text, key: Text, reading: Reading, grammar: Callable[[Cursor], T]
) -> T | None:
    try:
        if len(text) > MAX_PARSED_CHARACTERS:
            message = f"the value has more than {MAX_PARSED_CHARACTERS:,} characters"
            raise Malformed(text, message, LIMIT_EXCEEDED)
        cursor = Cursor(in_ascii(text, reading.findings), reading.findings)
        value = grammar(cursor)
        if cursor.word:
            raise cursor.unexpected("nothing more")
    except Malformed as error:
        reading.drop(error.rule, error.at, f"in `{key}`: {error.message}")
        return None
    return value


class NamesArguments(ValueReader[T]):
    """One name or several, each of which must be an argument of the op."""

    def __init__(self, names: ValueReader[T], wanted: Wanted) -> None:
        self.absent = names.absent
        self._names = names
        self._arguments = wanted

    def read(self, node: Node, key: Text, reading: Reading) -> T | None:
        if value := self._names.read(node, key, reading):
            names = cast(tuple[Text, ...], (value,) if type(value) is Text else value)
            reading.references.append(Reference(key, names, self._arguments))
        return value

    def schema(self) -> Schema:
        return self._names.schema()


class OneOf(ValueReader[Text | None]):
    """One of a few words. `hints` maps common wrong words to the right ones."""

    absent = None

    def __init__(
        self,
        *words: str,
        broken: Rule = MALFORMED_VALUE,
        hints: Mapping[str, str] | None = None,
    ) -> None:
        self.wanted = f"one of {', '.join(words)}"
        self._words = words
        self._broken = broken
        self._hints = hints or {}

    def read(self, node: Node, key: Text, reading: Reading) -> Text | None:
        if not (isinstance(node, Text) and node):
            return self._refuse(node, key, reading)
        word = in_ascii(node, reading.findings)
        if word in self._words:
            return word
        meant = self._hints.get(word)
        meant = meant if meant in self._words else nearest(word, self._words)
        hint = f"; did you mean `{meant}`?" if meant else ""
        message = f"`{key}` takes {self.wanted}, not `{word}`{hint}"
        reading.drop(self._broken, word, message)
        return None

    def schema(self) -> Schema:
        return {"enum": list(self._words)}


class Flag(ValueReader[bool]):
    wanted = "true or false"
    absent = False

    def read(self, node: Node, key: Text, reading: Reading) -> bool | None:
        word = node.lower() if isinstance(node, Text) else ""
        if word in ("true", "yes", "on", "false", "no", "off"):
            return word in ("true", "yes", "on")
        return self._refuse(node, key, reading)

    def schema(self) -> Schema:
        return {"type": "boolean"}


class ByName(ValueReader[Mapping[Text, T]]):
    """A mapping whose keys are names that the spec chose."""

    def __init__(
        self, wanted: str, value: ValueReader[T] | ValueReader[T | None]
    ) -> None:
        self.wanted = wanted
        self.absent = {}
        self._value = value

    def read(self, node: Node, key: Text, reading: Reading) -> Mapping[Text, T] | None:
        if not isinstance(node, Pairs):
            return {} if node == "" else self._refuse(node, key, reading)
        values = {}
        for written, inner in node.items():
            name = in_ascii(written, reading.findings)
            if not is_name(name):
                message = f"`{name}` is not a valid name; `{key}` takes {self.wanted}"
                reading.drop(INVALID_NAME, name, message)
            elif (value := self._value.read(inner, name, reading)) is not None:
                values[name] = value
        return values

    def schema(self) -> Schema:
        values = self._value.schema()
        return {"type": ["object", "null"], "additionalProperties": values}

    def inner_keys(self) -> Mapping[str, ValueReader[Any]]:
        return self._value.inner_keys()
