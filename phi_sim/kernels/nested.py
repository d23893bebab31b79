"""to_padded_tensor and its gradient."""

from __future__ import annotations

from phi_sim.core import ALL_DTYPES, Array, NestedArray, TensorMeta, register_kernel
from phi_sim.core.dtypes import Number
from phi_sim.core.meta import Shape

from .copying import copy_into, copy_of
from .scalars import constant


@register_kernel("to_padded_tensor", ALL_DTYPES)
def to_padded_tensor(x: NestedArray, padding: Number, output_size: Shape) -> Array:
    out = copy_of(constant(padding, x.dtype), output_size or x.shape)
    for slot, member in zip(out, x.members, strict=False):
        copy_into(slot[tuple(map(slice, member.shape))], member)
    return out


@register_kernel("to_padded_tensor_grad", ALL_DTYPES)
def to_padded_tensor_grad(x: TensorMeta, out_grad: Array) -> NestedArray:
    members = [
        copy_of(slot[tuple(map(slice, shape))], shape)
        for slot, shape in zip(out_grad, x.members or (), strict=False)
    ]
    return NestedArray(members, out_grad.dtype)
