"""One walk over the fields of an op. `explain` prints its facts; `diff` compares them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple, TypeAlias

from generator.model.compat import Compat
from generator.model.names import REVIEW_VIEWS
from generator.model.ops import Op
from generator.source import Text

from .op_text import Names
from .rules import Rule


class Fact(NamedTuple):
    rule: Rule  # reports a change to it
    label: str  # the YAML key, if it has one
    owner: str  # the argument that it is about, if any
    text: str  # empty if the op has no such thing
    at: Text
    # A change to a grad op's fact may be reported for its forward op.
    is_of_forward: bool = False
    # `explain` omits a detail, and `diff` compares it only if both sides have it.
    is_detail: bool = False


class Visit(NamedTuple):
    """One field of one record, which is `root` or a part of it."""

    root: Any  # an op, or the compat entry of a hand-written op
    record: Any
    field: str
    value: Any
    owner: str
    names: Names
    views: Set[str]  # those whose facts are wanted

    def where(self, *keys: str) -> Text:
        """The first of these keys that the op or its compat entry has."""
        root: Op | Compat = self.root
        compat = root.compat if isinstance(root, Op) else root
        for key in keys:
            if found := root.keys_at.get(key) or compat.keys_at.get(key):
                return found
        return root.declared_name


class FieldRule(NamedTuple):
    facts: Callable[[Visit], Iterable[Fact]]
    views: Collection[str] = REVIEW_VIEWS


# A field's text; or a text for each of several arguments; or None for no fact.
Printer: TypeAlias = Callable[[Visit], str | Mapping[str, str] | None]


def field_names(record_type: Any) -> tuple[str, ...]:
    """Those that hold meaning. A field that is not compared holds only positions."""
    if dataclasses.is_dataclass(record_type):
        return tuple(f.name for f in dataclasses.fields(record_type) if f.compare)
    return tuple(record_type._fields)


def as_written(visit: Visit) -> str | Mapping[str, str]:
    value = visit.value
    return value if isinstance(value, Mapping) else visit.names.of(value)


def shown(
    rule: Rule,
    printer: Printer = as_written,
    *,
    label: str = "",
    under: str = "",
    views: Collection[str] = REVIEW_VIEWS,
    **options: Any,
) -> FieldRule:
    """The field is a fact. Its label is its name, and `under` is its top-level key."""

    def facts(visit: Visit) -> Iterator[Fact]:
        name, printed = label or visit.field, printer(visit)
        texts = {visit.owner: printed} if isinstance(printed, str) else printed or {}
        for owner, text in texts.items():
            at = text if text and isinstance(text, Text) else visit.where(name, under)
            yield Fact(rule, name, owner, text, at, **options)

    return FieldRule(facts, views)
