"""The private ops that the front ends need, whatever the YAML declares.

They pack and unpack nested tensors, copy, and make the seeds of gradients. They are
ops, so they run in both front ends and differentiate to any order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from phi_sim.registry.library import BUILT_IN
from phi_sim.registry.ops import RegisteredOp, Registry
from phi_sim.running.front_end import FrontEnd
from phi_sim.schema.desc import GradOpMaker, OpDesc
from phi_sim.schema.op import InferMeta, KernelChoice
from phi_sim.schema.proto import AttrType, OpMaker
from phi_sim.schema.signature import KernelSignature
from phi_sim.values.dtypes import Array
from phi_sim.values.kernel_key import ANY
from phi_sim.values.meta import NestedArray, TensorMeta, filled, nested_meta

_registry = Registry(RegisteredOp)
_registry.library = BUILT_IN


def _declare(
    name: str,
    infer_meta: Callable[..., Any],
    kernel: Callable[..., Any],
    *,
    inverse: str | None = None,
    arg: str = "x",
    list_slot: str = "",
    meta_inputs: Sequence[str] = (),
    int_attrs: Sequence[str] = (),
    kind: str | None = None,
    **parts: Any,
) -> RegisteredOp:
    """An op from `X` to `Out`, whose gradient is the op `inverse`.

    `meta_inputs` are further inputs, of which only the meta is read.
    """

    class Maker(OpMaker):
        def make(self) -> None:
            self.add_input("X", arg=arg, duplicable=list_slot == "X")
            for slot in meta_inputs:
                self.add_input(slot)
            self.add_output("Out", arg="out", duplicable=list_slot == "Out")
            for attr in int_attrs:
                self.add_attr(attr, AttrType.INT)

    class GradMaker(GradOpMaker):
        def apply(self, grad_op: OpDesc) -> None:
            grad_op.set_type(f"_{inverse}")
            grad_op.set_input("X", self.output_grad("Out"))
            grad_op.set_output("Out", self.input_grad("X", keep_empty=True))

    type, inputs = f"_{name}", ["X", *meta_inputs]
    params = [*inputs, *int_attrs]
    parts.setdefault("no_need_buffer", meta_inputs)
    BUILT_IN.register_infer_meta(type)(infer_meta)
    BUILT_IN.register_kernel(type, backend=ANY)(kernel)
    return _registry.register(
        type,
        name=name,
        maker=Maker,
        grad_maker=GradMaker if inverse else None,
        infer_meta=InferMeta(type, params),
        kernel=KernelChoice(
            [type], params, data_type=["X"], kinds={"X": kind} if kind else None
        ),
        signature=lambda ctx: KernelSignature(type, inputs, list(int_attrs), ["Out"]),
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


NEST = _declare(
    "nested_tensor",
    _infer_nested,
    lambda members: NestedArray(_copies(members)),
    inverse="unbind",
    arg="members",
    list_slot="X",
    kind="dense",
)
UNBIND = _declare(
    "unbind",
    _infer_members,
    lambda x: _copies(x.members),
    inverse="nested_tensor",
    list_slot="Out",
    kind="nested",
)
COPY = _declare("copy", lambda x: x, lambda x: x.copy(), inverse="copy")
_WEIGHT = _declare(
    "target_gradients",
    _infer_weight,
    lambda weight, target: weight,
    inverse="copy",
    meta_inputs=["Target"],
    view={"X": "Out"},
)
FILL_LIKE = _declare(
    "fill_like", lambda x, value: x, filled, int_attrs=["value"], no_need_buffer=["X"]
)


def nest(front: FrontEnd, members: list[Any]) -> Any:
    return front.apply(NEST, ["X"] * len(members), members, {}).tensor("Out")


def unbind(front: FrontEnd, x: Any) -> list[Any]:
    return front.apply(UNBIND, ["X"], [x], {}).values


def copy(front: FrontEnd, x: Any) -> Any:
    return front.apply(COPY, ["X"], [x], {}).tensor("Out")


def fill_like(front: FrontEnd, x: Any, value: int) -> Any:
    return front.apply(FILL_LIKE, ["X"], [x], {"value": value}).tensor("Out")


def checked_weight(front: FrontEnd, weight: Any, target: Any) -> Any:
    """`weight`, checked against the target's shape now and when a program runs."""
    return front.apply(_WEIGHT, ["X", "Target"], [weight, target], {}).tensor("Out")
