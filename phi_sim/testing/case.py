"""A sample as one run of an op, and the runs that follow from it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from phi_sim.differentiating.grad_rule import grad_rule
from phi_sim.eager.tensor import Tensor, wrap
from phi_sim.framework import OpInfo
from phi_sim.registry.devices import current_device
from phi_sim.registry.ops import RegisteredOp
from phi_sim.running.dispatch import kernel_key
from phi_sim.running.front_end import Outputs, guarded_front_end
from phi_sim.running.inference import InferredOp, infer
from phi_sim.running.kernel_call import prepare
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.desc import OpDesc
from phi_sim.schema.proto import AttrKind
from phi_sim.values.convert import show
from phi_sim.values.dtypes import DType
from phi_sim.values.errors import hint
from phi_sim.values.meta import Buffer, NestedArray, meta_of

from .values import in_dtype, random_like, text


@dataclass(frozen=True, eq=False)
class Case:
    """An op with data for its inputs, and plain values for its attributes."""

    info: OpInfo
    slots: tuple[str, ...]
    data: tuple[Buffer, ...]
    attrs: dict[str, Any]

    @cached_property
    def use(self) -> InferredOp:
        return infer(self.info, self.slots, self.data, self.attrs, is_runtime=True)

    def refusal(self) -> Exception | None:
        """The error with which infer-meta refuses the case, if it does."""
        try:
            _ = self.use
        except (TypeError, ValueError) as error:
            return error
        return None

    def run(self, data: list[Any] | None = None) -> list[Any]:
        """The results on the current device, from `data` or a copy of the case's."""
        data = [each.copy() for each in self.data] if data is None else data
        return prepare(self.info, self.slots, data, self.attrs).run(data)

    @property
    def dtype(self) -> DType:
        """The dtype in the kernel key."""
        return kernel_key(self.use, current_device()).dtype

    def in_dtype(self, dtype: DType) -> Case:
        """The case with `dtype` wherever it has the dtype of its kernel key."""
        own, info = self.dtype, self.info
        attrs = dict(self.attrs)
        for name in info.kernel.data_type if info.kernel else ():
            if isinstance(name, str) and attrs.get(name) is not None:
                attrs[name] = dtype
        data = [in_dtype(d, dtype) if d.dtype == own else d for d in self.data]
        return replace(self, data=tuple(data), attrs=attrs)

    def grad_case(self, results: list[Buffer]) -> Case | None:
        """The run of the grad op that follows, with random gradients for `results`."""
        rule = grad_rule(self.use)
        if rule is None:
            return None
        rng = np.random.default_rng(0)
        values = [*self.data, *results]
        data = [
            random_like(meta_of(values[r.place]), rng) if r.is_grad else values[r.place]
            for r in rule.reads
        ]
        slots = tuple(read.slot for read in rule.reads)
        return Case(self.info.registry[rule.info.type], slots, tuple(data), rule.attrs)

    def input_name(self, place: int) -> str:
        declared = self.info.proto.inputs[self.slots[place]]
        index = place - self.slots.index(declared.name)
        return f"{declared.arg}[{index}]" if declared.duplicable else declared.arg

    def __str__(self) -> str:
        declared = self.info.attrs
        arguments = [f"{self.input_name(i)}={text(d)}" for i, d in enumerate(self.data)]
        for name, value in self.attrs.items():
            is_dtype = declared[name].kind is AttrKind.DATA_TYPE
            shown = list(value) if isinstance(value, tuple) else value
            arguments.append(
                f"{declared[name].arg}={shown if is_dtype else repr(shown)}"
            )
        return "; ".join(arguments)


def read_sample(info: OpInfo, sample: Any) -> Case:
    """The case that a dict of arguments describes, read as the op's function would."""
    if not isinstance(sample, Mapping):
        raise TypeError(f"a sample must be a dict of arguments; got {show(sample)}")
    inputs = {v.arg: v.name for v in info.proto.inputs.values() if not v.carries}
    attrs = {attr.arg: attr.name for attr in info.proto.attrs.values()}
    for name in sample.keys() - inputs.keys() - attrs.keys():
        raise TypeError(f"there is no argument {name!r}{hint(name, [*inputs, *attrs])}")
    given = {inputs[k]: _operand(v) for k, v in sample.items() if k in inputs}
    values = {attrs[k]: v for k, v in sample.items() if k in attrs}
    for name, value in values.items():
        attr, check = info.checks[name]
        if isinstance(held := check(attr, value), TensorAttr):
            values[name] = held.read(attr, np.asarray)
    recorder = _Recorder()
    token = guarded_front_end.set(recorder)
    try:
        info.call(given, values)
    finally:
        guarded_front_end.reset(token)
    return recorder.case


def _operand(value: Any) -> Any:
    return wrap(value) if isinstance(value, NestedArray) else value


class _Recorder:
    """A front end that only notes the checked arguments."""

    def apply(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Tensor],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs[Any]:
        data = tuple(tensor._data.copy() for tensor in operands)
        self.case = Case(info.registry[info.type], tuple(slots), data, attrs)
        return Outputs((), [])

    apply_in_place = apply


def grad_chain(info: OpInfo) -> Iterator[OpInfo]:
    """The op of each order of gradient, up to the first that comes again."""
    seen = {info}
    while info.grad_maker is not None:
        attrs = dict.fromkeys(info.proto.attrs)
        info = info.registry[info.grad_ops(OpDesc(info.type, attrs=attrs))[0].type]
        yield info
        if info in seen:
            return
        seen.add(info)


def declared_order(info: OpInfo) -> int:
    """The highest order of gradient. For a chain that closes, once round, or 3."""
    chain = list(grad_chain(info))
    closes = bool(chain) and chain[-1].grad_maker is not None
    return max(len(chain), 3) if closes else len(chain)
