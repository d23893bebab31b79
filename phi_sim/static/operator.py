"""An op in a program."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from phi_sim.running.inference import InferredOp
from phi_sim.schema.attributes import TensorAttr, held_operands
from phi_sim.schema.desc import OpDesc
from phi_sim.schema.proto import REQUIRED, AttrKind
from phi_sim.values.meta import UNKNOWN

from .variable import Variable


@dataclass(eq=False, repr=False)
class Operator:
    """`operands` and `results` are in the order of `use.slots` and `use.output_slots`.

    An unused result is a variable without a name.
    """

    use: InferredOp
    operands: list[Variable]
    results: list[Variable]
    in_place: bool = False

    @property
    def type(self) -> str:
        return self.use.info.type

    @property
    def inputs(self) -> dict[str, list[str]]:
        return _names(self.use.slots, self.operands)

    @property
    def outputs(self) -> dict[str, list[str]]:
        return _names(self.use.output_slots, self.results)

    @property
    def attrs(self) -> dict[str, Any]:
        return self.use.stored_attrs()

    @property
    def desc(self) -> OpDesc:
        return OpDesc(self.type, self.inputs, self.outputs, self.attrs)

    def input(self, slot: str) -> list[str]:
        return self.inputs.get(slot, [])

    def output(self, slot: str) -> list[str]:
        return self.outputs.get(slot, [])

    def attr(self, name: str) -> Any:
        return self.attrs[name]

    @property
    def held_variables(self) -> list[Variable]:
        """The variables in the attributes."""
        return held_operands(self.use.attrs)

    def __repr__(self) -> str:
        proto = self.use.info.proto
        results = [
            f"{result.name}: {result.meta if self.in_place else meta}"
            for result, meta in zip(self.results, self.use.output_metas, strict=True)
            if result.name
        ]
        arguments = [
            f"{slot}={_text(names, str) if proto.inputs[slot].duplicable else names[0]}"
            for slot, names in self.inputs.items()
        ]
        for name, value in self.use.attrs.items():
            if value is not REQUIRED:
                is_dtype = self.use.info.attrs[name].kind is AttrKind.DATA_TYPE
                arguments.append(f"{name}={_text(value, str if is_dtype else repr)}")
        call = f"{self.type}{'_' if self.in_place else ''}({', '.join(arguments)})"
        return f"{', '.join(results)} = {call}"


def _names(slots: Sequence[str], variables: list[Variable]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for slot, variable in zip(slots, variables, strict=True):
        if variable.name:
            names.setdefault(slot, []).append(variable.name)
    return names


def _text(value: Any, as_text: Any) -> str:
    if isinstance(value, TensorAttr):
        return _text(value.value, as_text)
    if isinstance(value, Variable):
        return value.name
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(_text(entry, as_text) for entry in value)}]"
    return "-1" if value is UNKNOWN else str(as_text(value))
