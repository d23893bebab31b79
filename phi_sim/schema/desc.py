"""One use of an op, described by variable names, and its grad op maker."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .proto import REQUIRED, OpProto

GRAD = "@GRAD"
EMPTY = "@EMPTY@"


@dataclass(init=False, slots=True)
class OpDesc:
    """An op type, the variable names in each slot, and the attributes."""

    type: str
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    attrs: dict[str, Any]

    def __init__(
        self,
        type: str = "",
        inputs: Mapping[str, Iterable[str]] | None = None,
        outputs: Mapping[str, Iterable[str]] | None = None,
        attrs: Mapping[str, Any] | None = None,
    ) -> None:
        self.type = type
        self.inputs = _copy_slots(inputs) if inputs else {}
        self.outputs = _copy_slots(outputs) if outputs else {}
        self.attrs = dict(attrs) if attrs else {}

    def set_type(self, type: str) -> None:
        self.type = type

    def set_input(self, slot: str, names: Iterable[str]) -> None:
        self.inputs[slot] = list(names)

    def set_output(self, slot: str, names: Iterable[str]) -> None:
        self.outputs[slot] = list(names)

    def set_attr(self, name: str, value: Any) -> None:
        self.attrs[name] = value

    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        self.attrs.update(attrs)


def _copy_slots(slots: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    return {
        slot: [names] if isinstance(names, str) else list(names)
        for slot, names in slots.items()
    }


@dataclass(frozen=True, slots=True)
class DTypeOf:
    """An attribute that the front end resolves to the dtype of a variable."""

    variable: str | None


class GradOpMaker:
    """Describes, in `apply`, the grad op of one use of a forward op."""

    def __init__(self, op: OpDesc, proto: OpProto, no_grad: Collection[str]) -> None:
        self._op = op
        self._proto = proto
        self._no_grad = no_grad

    def apply(self, grad_op: OpDesc) -> None:
        raise NotImplementedError

    def input(self, slot: str) -> list[str]:
        return list(self._op.inputs.get(slot, ()))

    def output(self, slot: str) -> list[str]:
        return list(self._op.outputs.get(slot, ()))

    def output_grad(self, slot: str) -> list[str]:
        return [name if name == EMPTY else name + GRAD for name in self.output(slot)]

    def input_grad(self, slot: str, *, keep_empty: bool = False) -> list[str]:
        """The input's gradients. One in `no_grad` is dropped, or kept as `@EMPTY@`."""
        names = [name + GRAD for name in self.input(slot)]
        if keep_empty:
            return [EMPTY if name in self._no_grad else name for name in names]
        return [name for name in names if name not in self._no_grad]

    def attrs(self) -> dict[str, Any]:
        return dict(self._op.attrs)

    def attr(self, name: str) -> Any:
        """The forward op's value, else its default."""
        declared = self._proto.attrs.get(name)
        value = self._op.attrs.get(name, declared.default if declared else REQUIRED)
        if value is REQUIRED:
            raise ValueError(f"{self._op.type}: attribute {name!r} is not set")
        return value

    def dtype_of(self, names: list[str]) -> DTypeOf:
        return DTypeOf(names[0] if names else None)
