"""transpose and its gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.meta import Shape

from . import library
from ._sampling import uniform


def _inverse(perm: Shape) -> Shape:
    return tuple(np.argsort([axis % len(perm) for axis in perm]).tolist())


@library.register_infer_meta("TransposeInferMeta")
def transpose_meta(x: TensorMeta, perm: Shape) -> TensorMeta:
    axes = [axis + x.ndim if axis < 0 else axis for axis in perm]
    if sorted(axes) != list(range(x.ndim)):
        raise ValueError(f"perm must name each axis of {x} once; got {list(perm)}")
    return TensorMeta(tuple(x.shape[axis] for axis in axes), x.dtype)


@library.register_infer_meta("TransposeGradInferMeta")
def transpose_grad_meta(out_grad: TensorMeta, perm: Shape) -> TensorMeta:
    return transpose_meta(out_grad, _inverse(perm))


@library.register_kernel("transpose", ALL_DTYPES)
def transpose(x: Array, perm: Shape) -> Array:
    return x.transpose(perm).copy()


@library.register_kernel("transpose_grad", INEXACT_DTYPES)
def transpose_grad(out_grad: Array, perm: Shape) -> Array:
    return transpose(out_grad, _inverse(perm))


@register_reference("transpose")
def transpose_reference(x: Array, perm: Shape) -> Array:
    return np.moveaxis(x, perm, range(x.ndim))


@register_samples("transpose")
def transpose_samples() -> Samples:
    yield {"x": uniform(2, 3, 2), "perm": [1, -1, 0]}
    yield {"x": uniform(), "perm": []}
