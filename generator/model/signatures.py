"""Declarations and calls as the spec writes them, before any renaming."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from generator.source import Text

from .types import Type, Value


@dataclass(frozen=True, slots=True)
class Symbol:
    """A name or a call that has no value outside C++, or an enumerator."""

    name: str
    is_call: bool = False


Constant: TypeAlias = "bool | int | float | str | Symbol | tuple[Constant, ...]"


class Literal(NamedTuple):
    text: Text  # as written, in C++
    value: Value
    kind: str = "PLAIN"  # of its type, if it is an enumerator that a key passes


class Argument(NamedTuple):
    name: Text
    type: Type
    default: Literal | None = None
    size: Text | None = None  # a C++ expression for the length of an output list
    is_guess: bool = False  # its type or default was a mistake, already reported

    def __str__(self) -> str:
        default = f" = {self.default.text}" if self.default else ""
        return f"{self.type} {self.name}{default}"

    def as_output(self) -> str:
        return f"{self.type}({self.name})" + (f"{{{self.size}}}" if self.size else "")


class Prototype(NamedTuple):
    """A grad op's `forward` line."""

    name: Text
    args: tuple[Argument, ...]
    outputs: tuple[Argument, ...]

    def __str__(self) -> str:
        outputs = ", ".join(output.as_output() for output in self.outputs)
        return f"{self.name} ({', '.join(map(str, self.args))}) -> {outputs}"


class Term(NamedTuple):
    """An argument's name, `name.dtype()`, or a constant."""

    text: Text
    name: Text | None = None
    is_dtype: bool = False
    value: Constant | None = None


class Call(NamedTuple):
    name: Text
    terms: tuple[Term, ...]
