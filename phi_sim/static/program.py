"""A program and its block. The block is the front end that appends ops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from phi_sim.eager.tensor import Tensor
from phi_sim.registry.ops import RegisteredOp, find_op
from phi_sim.running.front_end import Outputs, grad_enabled
from phi_sim.running.in_place import in_place_pairs, is_view
from phi_sim.running.inference import InferredOp, infer
from phi_sim.schema.attributes import TensorAttr, held_operands
from phi_sim.values.convert import show
from phi_sim.values.dtypes import as_dtype
from phi_sim.values.errors import hint, naming_the_op
from phi_sim.values.meta import Buffer, NestedArray, TensorMeta, meta_of

from .append_arguments import read_attrs, read_inputs, read_outputs
from .operator import Operator
from .variable import Variable

_PRINTED_ELEMENTS = 8


class Program:
    """A list of ops over named variables, in one block."""

    def __init__(self) -> None:
        self._block = Block(self)

    def global_block(self) -> Block:
        return self._block

    current_block = global_block

    def list_vars(self) -> list[Variable]:
        return list(self._block.vars.values())

    def __str__(self) -> str:
        block = self._block
        written_first: dict[Variable, bool] = {}
        for op in block.ops:
            for variable in (*op.operands, *op.held_variables):
                written_first.setdefault(variable, False)
            for variable in op.results:
                written_first.setdefault(variable, True)
        lines = [
            f"{variable.name}: {meta} = data()"
            for variable, meta in block._feeds.items()
            if not written_first.get(variable)
        ]
        for variable, value in block._constants.items():
            is_long = isinstance(value, NestedArray) or value.size > _PRINTED_ELEMENTS
            text = "..." if is_long else np.asarray(value).tolist()
            lines.append(f"{variable.name}: {meta_of(value)} = constant({text})")
        lines += map(repr, block.ops)
        return "\n".join(["program {", *(f"  {line}" for line in lines), "}"])

    def __repr__(self) -> str:
        return f"<Program of {len(self._block.ops)} ops>"


class Block:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.ops: list[Operator] = []
        self.vars: dict[str, Variable] = {}
        self._feeds: dict[Variable, TensorMeta] = {}
        self._constants: dict[Variable, Buffer] = {}
        self._counts: Counter[str] = Counter()
        self._differentiating = False

    def var(self, name: str) -> Variable:
        if name not in self.vars:
            raise ValueError(
                f"the program has no variable {name!r}{hint(name, self.vars)}"
            )
        return self.vars[name]

    def has_var(self, name: str) -> bool:
        return name in self.vars

    def create_var(
        self,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: Any = "float32",
        *,
        stop_gradient: bool | None = None,
        nested: bool = False,
    ) -> Variable:
        """A variable for `append_op` to write. With a shape it can be fed instead."""
        if name is None:
            name = self._unique("var")
        if not isinstance(name, str) or not name:
            raise TypeError(f"a variable's name must be a string; got {show(name)}")
        if name in self.vars:
            raise ValueError(f"the program already has a variable {name!r}")
        meta = None
        if shape is not None:
            dtype = as_dtype(dtype, f"the dtype of {name!r}")
            meta = TensorMeta(_sizes(name, shape), dtype, _kind(name, shape, nested))
        variable = self._name(Variable(self, meta), name)
        if meta is not None:
            self._feeds[variable] = meta
        if stop_gradient is not None:
            variable.stop_gradient = stop_gradient
        return variable

    def append_op(
        self,
        type: str | RegisteredOp,
        inputs: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
    ) -> Operator:
        """Append an op by its registered names, and infer its outputs.

        A slot takes a variable, a name, or a list of them. Outputs that are new names,
        or all of them without `outputs`, are created. `type` is an `OpInfo` where
        several generated packages have an op of one type.
        """
        info = type if isinstance(type, RegisteredOp) else find_op(type)
        with naming_the_op(info.name):
            slots, operands = read_inputs(self._own, info, inputs or {})
            values = read_attrs(info, attrs or {})
            inferred = self._infer(info, slots, operands, values)
            named = read_outputs(self._own, inferred, outputs) if outputs else None
        if named is None:
            return self._append(inferred, operands, {}, None)
        given = {
            index: self.vars[name] if name in self.vars else self.create_var(name)
            for index, name in named.items()
        }
        return self._append(inferred, operands, given, ())

    def apply(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs[Variable]:
        inferred = self._infer(info, slots, operands, attrs)
        return Outputs(
            inferred.output_slots, self._append(inferred, operands, {}, wanted).results
        )

    def apply_in_place(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> Outputs[Variable]:
        inferred = self._infer(info, slots, operands, attrs)
        pairs = in_place_pairs(inferred)
        if not all(isinstance(operands[place], Variable) for place, _ in pairs):
            raise TypeError(f"{info.name}_: a program can write only to its variables")
        targets = {output: operands[place] for place, output in pairs}
        op = self._append(inferred, operands, targets, None)
        op.in_place = True
        for place, _ in pairs:
            target = operands[place]
            if not is_view(inferred, place):
                target._meta = inferred.metas[place]
                for view in target._views:
                    view._overwritten_through = None if view is target else target
        return Outputs(inferred.output_slots, op.results)

    def _own(self, variable: Any) -> Variable:
        """The variable of this block that `variable` is or names."""
        if isinstance(variable, str):
            return self.var(variable)
        if not isinstance(variable, Variable):
            raise TypeError(f"expected a variable or its name; got {show(variable)}")
        if variable.block is not self:
            raise ValueError(f"variable {variable.name!r} belongs to another program")
        return variable

    def _infer(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
    ) -> InferredOp:
        with naming_the_op(info.name):
            for operand in (*operands, *held_operands(attrs)):
                if isinstance(operand, Variable):
                    self._own(operand)
                    if not self._differentiating:  # grad ops read the earlier values
                        operand._require_current()
            metas = [operand.meta for operand in operands]
            return infer(info, slots, metas, attrs, is_runtime=False)

    def _append(
        self,
        inferred: InferredOp,
        operands: list[Any],
        given: Mapping[int, Variable],
        wanted: Collection[str] | None,
    ) -> Operator:
        """Append the op. A result that is not in `given` gets a name if it is wanted."""
        for name, value in inferred.attrs.items():
            if isinstance(value, TensorAttr) and isinstance(value.value, tuple):
                inferred.attrs[name] = TensorAttr(
                    tuple(map(self._capture, value.value))
                )
        op = Operator(inferred, list(map(self._capture, operands)), [])
        needs_grad = any(not operand.stop_gradient for operand in op.operands)
        stem = self._unique(inferred.info.type.lstrip("_"))
        for index, slot in enumerate(inferred.output_slots):
            if index in given:
                result = given[index]
            else:
                result = Variable(self, None)
                result._blocks_grad = not grad_enabled.get()
                if wanted is None or slot in wanted:
                    self._name(result, f"{stem}.tmp_{index}")
            result._meta = inferred.output_metas[index]
            result._needs_grad |= needs_grad and not result._blocks_grad
            op.results.append(result)
            for source, base in zip(inferred.slots, op.operands, strict=True):
                if inferred.info.view.get(source) == slot and base is not result:
                    result._views = base._views
                    result._views.append(result)
        self.ops.append(op)
        return op

    def _capture(self, value: Any) -> Any:
        """Copy an eager tensor into a constant. Any other value is returned unchanged."""
        if not isinstance(value, Tensor):
            return value
        constant = self._name(Variable(self, value.meta), self._unique("constant"))
        constant.stop_gradient = True
        self._constants[constant] = value._data.copy()
        return constant

    def _unique(self, stem: str) -> str:
        self._counts[stem] += 1
        name = f"{stem}_{self._counts[stem] - 1}"
        return self._unique(stem) if name in self.vars else name

    def _name(self, variable: Variable, name: str) -> Variable:
        """Register the variable as `name`, with a suffix if that name is taken."""
        self.vars.pop(variable.name, None)
        variable.name = self._unique(name) if name in self.vars else name
        self.vars[variable.name] = variable
        return variable


def _sizes(name: str, shape: Any) -> tuple[int, ...]:
    message = f"the shape of {name!r} must list sizes, -1 or None; got {show(shape)}"
    if not isinstance(shape, (list, tuple)):
        raise TypeError(message)
    sizes = [-1 if size is None else size for size in shape]
    if any(isinstance(n, bool) or not hasattr(n, "__index__") for n in sizes):
        raise TypeError(message)
    if any(size < -1 for size in sizes):
        raise ValueError(message)
    return tuple(sizes)


def _kind(name: str, shape: Sequence[Any], nested: bool) -> str:
    if nested and len(shape) < 2:
        raise ValueError(
            f"the shape of nested {name!r} must give the count of members, then their"
            f" sizes; got {show(shape)}"
        )
    return "nested" if nested else "dense"
