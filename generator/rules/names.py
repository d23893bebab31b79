"""What the rules share: facts about an entry, and finding repeats among names."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.value_readers import ATTRIBUTE, INPUT, OUTPUT
from generator.dialect.views import SETS_OF
from generator.model.names import EAGER, PROGRAM
from generator.model.ops import Op
from generator.model.signatures import Argument

T = TypeVar("T")


def roles(op: OpEntry | Op) -> list[tuple[str, Argument]]:
    """Each argument of an op, with its role."""
    if isinstance(op, Op):
        args = [parameter.declared for parameter in op.parameters]
        outputs = [var.declared for var in op.outputs]
    else:
        args, outputs = [*op.args], [*op.output]
    found = [(INPUT if arg.type.is_tensor else ATTRIBUTE, arg) for arg in args]
    return found + [(OUTPUT, arg) for arg in outputs]


def is_pir_only(entry: OpEntry | Op) -> bool:
    return entry.set not in (*SETS_OF[PROGRAM], *SETS_OF[EAGER])


def invokes_cpp(entry: OpEntry) -> bool:
    """Whether it invokes a hand-written function, as only eager and PIR ops can."""
    return bool(entry.invoke and entry.invoke.name.endswith("_impl"))


def repeats(
    items: Iterable[T], key: Callable[[T], Hashable] | None = None
) -> list[tuple[T, T]]:
    """Each item whose key came before, with the first item that had it."""
    items = list(items)
    keys: list[Any] = list(map(key, items)) if key else items
    if len(set(keys)) == len(keys):
        return []
    firsts = {name: index for index, name in reversed(list(enumerate(keys)))}
    later = (index for index, name in enumerate(keys) if firsts[name] != index)
    return [(items[index], items[firsts[keys[index]]]) for index in later]
