"""What the rules share: facts about an entry, and finding repeats among names."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.fitting import Misfit, fit
from generator.dialect.reading.value_readers import ATTRIBUTE, INPUT, OUTPUT
from generator.dialect.views import SETS_OF
from generator.findings import Finding, finding
from generator.findings.common import REPEATED_NAME
from generator.model.names import EAGER, PROGRAM
from generator.model.ops import Op
from generator.model.signatures import Argument, Constant
from generator.model.types import Type
from generator.source import Text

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
    firsts: dict[Hashable, T] = {}
    found = []
    for item in items:
        name = key(item) if key else item
        if name in firsts:
            found.append((item, firsts[name]))
        else:
            firsts[name] = item
    return found


def named_twice(
    key: str, names: Iterable[Text], same: Callable[[Text], Hashable] | None = None
) -> Iterator[Finding]:
    for name, first in repeats(names, same):
        message = f"`{key}` names `{name}` twice"
        yield finding(REPEATED_NAME, name, message, first, "first here")


def fits(value: Constant | None, type: Type) -> bool:
    try:
        return value is not None and fit(value, type) is not None
    except Misfit:
        return False
