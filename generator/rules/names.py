"""What the rules share: an entry's names by role, and finding repeats among them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from generator.reading.signatures import Argument
from generator.reading.spec import Entry

T = TypeVar("T")

INPUT, ATTRIBUTE, OUTPUT = "input", "attribute", "output"


def roles(entry: Entry) -> Iterator[tuple[str, Argument]]:
    """Each argument of an op, with its role."""
    for arg in entry.fields.get("args", ()):
        yield INPUT if arg.type.is_tensor else ATTRIBUTE, arg
    for arg in entry.fields.get("output", ()):
        yield OUTPUT, arg


def repeats(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[tuple[T, T]]:
    """Each item whose key came before, with the first item that had it."""
    firsts: dict[Hashable, T] = {}
    for item in items:
        if (name := key(item)) in firsts:
            yield item, firsts[name]
        else:
            firsts[name] = item


def either(words: Iterable[str]) -> str:
    return " or ".join(words)
