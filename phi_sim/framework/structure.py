"""The private ops that the front ends need whatever the YAML declares.

They pack and unpack nested tensors, copy, and make the seeds of gradients. Being ops,
they run in both front ends and differentiate to any order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from phi_sim.core.convert import is_literal, show
from phi_sim.core.dtypes import Array, as_dtype, category
from phi_sim.core.meta import Buffer, NestedArray, TensorMeta, nested_meta
from phi_sim.core.operand import Operand, require_constant
from phi_sim.core.registry import ANY, register_infer_meta, register_kernel
from phi_sim.core.tensor import Tensor, copy_as

from .desc import GradOpMaker, OpDesc
from .info import InferMeta, KernelChoice, OpInfo
from .proto import AttrType, OpMaker
from .registry import FORMAT_VERSION, OpRegistry
from .signature import KernelSignature

_registry = OpRegistry(format_version=FORMAT_VERSION)


def _declare(
    name: str,
    infer_meta: Callable[..., Any],
    kernel: Callable[..., Any],
    *,
    inverse: str | None = None,
    arg: str = "x",
    lists: str = "",
    models: Sequence[str] = (),
    ints: Sequence[str] = (),
    kind: str | None = None,
    **parts: Any,
) -> OpInfo:
    """An op from `X` to `Out`, whose gradient is the op `inverse`.

    `models` are further inputs, of which only the meta is read.
    """

    class Maker(OpMaker):
        def make(self) -> None:
            self.add_input("X", arg=arg, duplicable=lists == "X")
            for model in models:
                self.add_input(model)
            self.add_output("Out", arg="out", duplicable=lists == "Out")
            for attr in ints:
                self.add_attr(attr, AttrType.INT)

    class GradMaker(GradOpMaker):
        def apply(self, grad_op: OpDesc) -> None:
            grad_op.set_type(f"_{inverse}")
            grad_op.set_input("X", self.output_grad("Out"))
            grad_op.set_output("Out", self.input_grad("X", keep_empty=True))

    type, inputs = f"_{name}", ["X", *models]
    params = [*inputs, *ints]
    parts.setdefault("no_need_buffer", models)
    register_infer_meta(type)(infer_meta)
    register_kernel(type, backend=ANY)(kernel)
    return _registry.register(
        type,
        name=name,
        maker=Maker,
        grad_maker=GradMaker if inverse else None,
        infer_meta=InferMeta(type, params),
        kernel=KernelChoice([type], params, kinds={"X": kind} if kind else None),
        signature=lambda ctx: KernelSignature(type, inputs, list(ints), ["Out"]),
        **parts,
    )


def _infer_nested(members: list[TensorMeta]) -> TensorMeta:
    first = members[0]
    for index, meta in enumerate(members):
        both = f"member 0 is {first} and member {index} is {meta}"
        if not meta.ndim:
            raise ValueError(f"members must have rank 1 or more; member {index} is 0-d")
        if meta.ndim != first.ndim:
            raise ValueError(f"members must have one rank; {both}")
        if meta.dtype != first.dtype:
            raise TypeError(f"members must have one dtype; {both}")
    return nested_meta([meta.shape for meta in members], first.dtype)


def _infer_members(x: TensorMeta) -> list[TensorMeta]:
    if x.shape[0] == -1:
        raise ValueError(f"the count of members must be known; got {x}")
    shapes = x.members or [(-1,) * (x.ndim - 1)] * x.shape[0]
    return [TensorMeta(shape, x.dtype) for shape in shapes]


def _infer_weight(weight: TensorMeta, target: TensorMeta) -> TensorMeta:
    members = {weight.members, target.members} - {None}
    if (
        weight.kind != target.kind
        or not target.admits(weight.shape)
        or len(members) > 1
    ):
        raise ValueError(f"a weight must have the shape of {target}; got {weight}")
    return weight


def _copies(arrays: Iterable[Array]) -> list[Array]:
    return [array.copy() for array in arrays]


def filled(meta: TensorMeta, value: int) -> Buffer:
    if meta.members is None:
        return np.full(meta.shape, value, meta.dtype)
    return NestedArray([np.full(shape, value, meta.dtype) for shape in meta.members])


_NEST = _declare(
    "nested_tensor",
    _infer_nested,
    lambda members: NestedArray(_copies(members)),
    inverse="unbind",
    arg="members",
    lists="X",
    kind="dense",
)
_UNBIND = _declare(
    "unbind",
    _infer_members,
    lambda x: _copies(x.members),
    inverse="nested_tensor",
    lists="Out",
    kind="nested",
)
COPY = _declare("copy", lambda x: x, lambda x: x.copy(), inverse="copy")
_WEIGHT = _declare(
    "target_gradients",
    _infer_weight,
    lambda weight, target: weight,
    inverse="copy",
    models=["Target"],
    view={"X": "Out"},
)
_FILL_LIKE = _declare(
    "fill_like", lambda x, value: x, filled, ints=["value"], no_need_buffer=["X"]
)


def nested_tensor(
    members: Iterable[Any], dtype: Any = None, stop_gradient: bool | None = None
) -> Tensor:
    """A nested tensor with a copy of `members`: tensors of one rank and dtype.

    Gradients reach the members. With `stop_gradient=False` and constant members, the
    result is itself a leaf, whose gradient is nested.
    """
    if isinstance(members, (str, Operand)) or not isinstance(members, Iterable):
        raise TypeError(
            f"nested_tensor: members must be a list of tensors; got {show(members)}"
        )
    listed = list(members)
    for member in listed:
        require_constant(member, "nested_tensor: each member")
    if dtype is not None:
        wanted = as_dtype(dtype, "nested_tensor: dtype")
        listed = [_in_dtype(member, wanted) for member in listed]
    nested = _NEST.call({"X": _type_literals(listed)}, {}).tensor("Out")
    if stop_gradient is not None:
        nested.stop_gradient = stop_gradient
    return nested


def _in_dtype(member: Any, dtype: Any) -> Any:
    if isinstance(member, Operand):
        return member if member.dtype == dtype else member.astype(dtype)
    return copy_as(member, dtype, "nested_tensor: members")


def _type_literals(members: list[Any]) -> list[Any]:
    """Lists of Python numbers take the others' dtype, if it can hold their kind."""
    read = {
        index: copy_as(member, None, "nested_tensor: members")
        for index, member in enumerate(members)
        if is_literal(member)
    }
    if not read:
        return members
    typed = [each.dtype for each in members if isinstance(each, (Operand, np.ndarray))]
    written = [array.dtype for array in read.values() if array.size]
    dtype = max([*typed[:1], *written], key=category, default=as_dtype("float32"))
    return [_in_dtype(m, dtype) if i in read else m for i, m in enumerate(members)]


def unbind(x: Any) -> list[Any]:
    return _UNBIND.call({"X": x}, {}).tensors("Out")


def copy(x: Any) -> Any:
    return COPY.call({"X": x}, {}).tensor("Out")


def fill_like(x: Any, value: int) -> Any:
    return _FILL_LIKE.call({"X": x}, {"value": value}).tensor("Out")


def checked_weight(weight: Any, target: Any) -> Any:
    """`weight`, checked against the target's shape now and when a program runs."""
    return _WEIGHT.call({"X": weight, "Target": target}, {}).tensor("Out")
