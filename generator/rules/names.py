"""What the rules share: an entry's names by role, and finding repeats among them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from generator.reading.signatures import Argument
from generator.reading.spec import Entry

T = TypeVar("T")

INPUT, ATTRIBUTE, OUTPUT = "input", "attribute", "output"


@lru_cache(maxsize=16)  # the rules ask about one chain many times running
def roles(entry: Entry) -> list[tuple[str, Argument]]:
    """Each argument of an op, with its role."""
    args, outputs = entry.fields.get("args", ()), entry.fields.get("output", ())
    found = [(INPUT if arg.type.is_tensor else ATTRIBUTE, arg) for arg in args]
    return found + [(OUTPUT, arg) for arg in outputs]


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


def either(words: Iterable[str]) -> str:
    return " or ".join(words)
