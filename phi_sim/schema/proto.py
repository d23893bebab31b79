"""An op's proto: the inputs, outputs and attributes that its OpMaker declares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Final


class AttrType(Enum):
    """How an attribute is stored."""

    INT = auto()
    LONG = auto()
    FLOAT = auto()
    FLOAT64 = auto()
    STRING = auto()
    BOOLEAN = auto()
    INTS = auto()
    LONGS = auto()
    FLOATS = auto()
    FLOAT64S = auto()
    STRINGS = auto()
    BOOLEANS = auto()
    SCALARS = auto()


class AttrKind(Enum):
    """What an attribute means, if its type is not enough."""

    PLAIN = auto()
    SCALAR = auto()
    INT_ARRAY = auto()
    DATA_TYPE = auto()
    PLACE = auto()
    DATA_LAYOUT = auto()


class _Required:
    def __repr__(self) -> str:
        return "REQUIRED"

    def __reduce__(self) -> str:
        return "REQUIRED"  # so that it is the same object after pickling


# The default of an argument that has no default.
REQUIRED: Final[Any] = _Required()


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal among the names of an op's arguments."""

    value: Any


@dataclass(frozen=True, slots=True)
class VarProto:
    """An input or an output. `arg` is its name in the YAML."""

    name: str
    arg: str
    duplicable: bool = False
    dispensable: bool = False
    intermediate: bool = False
    extra: bool = False
    carries: str | None = None  # the attribute whose value this input gives

    def to_dict(self) -> dict[str, Any]:
        flags = ("duplicable", "dispensable", "intermediate", "extra")
        return {"name": self.name, **{f: True for f in flags if getattr(self, f)}}


@dataclass(frozen=True, slots=True)
class AttrProto:
    """An attribute. A default of None is one that only C++ can compute."""

    name: str
    arg: str
    type: AttrType
    kind: AttrKind = AttrKind.PLAIN
    default: Any = REQUIRED
    support_tensor: bool = False

    def to_dict(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": self.name, "type": self.type.name}
        if self.default is not REQUIRED:
            is_list = isinstance(self.default, (list, tuple))
            entry["default"] = list(self.default) if is_list else self.default
        if self.support_tensor:
            entry["support_tensor"] = True
        return entry


@dataclass(frozen=True, slots=True)
class OpProto:
    """Each part maps registered names to their declarations, in order."""

    inputs: dict[str, VarProto]
    outputs: dict[str, VarProto]
    attrs: dict[str, AttrProto]

    def carriers(self, attr: str) -> list[VarProto]:
        """The inputs that can give `attr`: the tensor, then the list."""
        found = [var for var in self.inputs.values() if var.carries == attr]
        return sorted(found, key=lambda var: var.duplicable)

    def to_dict(self) -> dict[str, Any]:
        return {
            "inputs": [var.to_dict() for var in self.inputs.values()],
            "outputs": [var.to_dict() for var in self.outputs.values()],
            "attrs": [attr.to_dict() for attr in self.attrs.values()],
        }


class OpMaker:
    """Declares an op's proto in `make`."""

    def __init__(self) -> None:
        self.proto = OpProto({}, {}, {})
        self.make()

    def make(self) -> None:
        raise NotImplementedError

    def add_input(
        self,
        name: str,
        *,
        arg: str | None = None,
        duplicable: bool = False,
        dispensable: bool = False,
        extra: bool = False,
        carries: str | None = None,
    ) -> None:
        declared = VarProto(
            name, arg or name, duplicable, dispensable, extra=extra, carries=carries
        )
        self._declare(self.proto.inputs, name, declared)

    def add_output(
        self,
        name: str,
        *,
        arg: str | None = None,
        duplicable: bool = False,
        dispensable: bool = False,
        intermediate: bool = False,
        extra: bool = False,
    ) -> None:
        flags = (duplicable, dispensable, intermediate, extra)
        self._declare(self.proto.outputs, name, VarProto(name, arg or name, *flags))

    def add_attr(
        self,
        name: str,
        type: AttrType,
        *,
        arg: str | None = None,
        kind: AttrKind = AttrKind.PLAIN,
        default: Any = REQUIRED,
        support_tensor: bool = False,
    ) -> None:
        declared = AttrProto(name, arg or name, type, kind, default, support_tensor)
        self._declare(self.proto.attrs, name, declared)

    def _declare(self, part: dict[str, Any], name: str, declared: object) -> None:
        if name in part:
            raise ValueError(f"{type(self).__name__} declares {name!r} twice")
        part[name] = declared


def spans(slots: Sequence[str]) -> dict[str, slice]:
    """The range of each slot's values, given the slot of each value."""
    found: dict[str, slice] = {}
    for place, slot in enumerate(slots):
        found[slot] = slice(found[slot].start if slot in found else place, place + 1)
    return found
