"""An op in a program."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from phi_sim.running.inference import InferredOp
from phi_sim.schema.attributes import TensorAttr, to_stored
from phi_sim.schema.desc import OpDesc
from phi_sim.schema.proto import REQUIRED, AttrKind
from phi_sim.values.meta import UNKNOWN

from .variable import Variable


@dataclass(eq=False, repr=False)
class Operator:
    """`operands` and `results` stand as `use.slots` and `use.output_slots`.

    A result that nothing has asked for is a variable without a name.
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
        declared = self.use.info.attrs
        return {
            name: to_stored(declared[name], value)
            for name, value in self.use.attrs.items()
            if value is not REQUIRED
        }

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
        """The variables that stand in attributes."""
        held = [
            value for value in self.use.attrs.values() if isinstance(value, TensorAttr)
        ]
        return [variable for each in held for variable in each.operands]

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
        return f"[{', '.join(_text(each, as_text) for each in value)}]"
    return "-1" if value is UNKNOWN else str(as_text(value))
