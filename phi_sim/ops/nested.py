"""to_padded_tensor and its gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, NestedArray, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.dtypes import Number
from phi_sim.values.meta import Shape

from . import library, tuned
from ._broadcasting import broadcast_copy
from ._checks import require_fit, require_sizes
from ._numbers import constant
from ._sampling import uniform
from .tuned import tuned_by


@library.register_infer_meta("ToPaddedTensorInferMeta")
def to_padded_tensor_meta(
    x: TensorMeta, padding: Number, output_size: Shape
) -> TensorMeta:
    require_fit("padding", padding, x.dtype)
    if not output_size:
        return TensorMeta(x.shape, x.dtype)
    require_sizes("output_size", output_size)
    given = f"{list(x.shape)}; got {list(output_size)}"
    if len(output_size) != x.ndim:
        raise ValueError(f"output_size must have the rank of the padded shape, {given}")
    if any(-1 < size < least for size, least in zip(output_size, x.shape, strict=True)):
        raise ValueError(f"output_size must be at least the padded shape, {given}")
    return TensorMeta(output_size, x.dtype)


@library.register_kernel("to_padded_tensor", ALL_DTYPES)
@tuned_by(tuned.nested.to_padded_tensor)
def to_padded_tensor(x: NestedArray, padding: Number, output_size: Shape) -> Array:
    out = broadcast_copy(constant(padding, x.dtype), output_size or x.shape)
    for index, member in enumerate(x.members):
        out[index][_leading(member.shape)] = member
    return out


@library.register_kernel("to_padded_tensor_grad", ALL_DTYPES)
def to_padded_tensor_grad(x: TensorMeta, out_grad: Array) -> NestedArray:
    members = [
        out_grad[index][_leading(shape)].copy()
        for index, shape in enumerate(x.members or ())
    ]
    return NestedArray(members, out_grad.dtype)


def _leading(shape: Shape) -> tuple[slice, ...]:
    return tuple(map(slice, shape))


@register_reference("to_padded_tensor")
def to_padded_tensor_reference(
    x: NestedArray, padding: Number, output_size: Shape = ()
) -> Array:
    def grow(array: Array, shape: Shape) -> Array:
        widths = [(0, extra) for extra in np.subtract(shape, array.shape)]
        return np.pad(array, widths, constant_values=padding)

    shape = output_size or x.shape
    return grow(np.stack([grow(member, shape[1:]) for member in x.members]), shape)


@register_samples("to_padded_tensor")
def to_padded_tensor_samples() -> Samples:
    yield {"x": NestedArray([uniform(2), uniform(0), uniform(3)]), "padding": 1}
    matrices = NestedArray([uniform(1, 3), uniform(2, 2)])
    yield {"x": matrices, "padding": 0, "output_size": [3, 2, 4]}
    yield {"x": NestedArray(uniform(n % 7, 2) for n in range(60)), "padding": 2}
