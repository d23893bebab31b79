"""get_item, the op behind `x[...]`, and its gradient."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.meta import Shape

from . import library
from ._checks import normalize_axis
from ._sampling import uniform


def _key(
    starts: Shape, ends: Shape, steps: Shape, decrease_axes: Shape
) -> tuple[Any, ...]:
    """NumPy's index, without new axes. The ellipsis keeps one element an array."""
    slices = enumerate(map(slice, starts, ends, steps))
    return (*(s.start if axis in decrease_axes else s for axis, s in slices), ...)


@library.register_infer_meta("GetItemInferMeta")
def get_item_meta(
    x: TensorMeta,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    decrease_axes: Shape,
    none_axes: Shape,
) -> TensorMeta:
    if not len(starts) == len(ends) == len(steps) == x.ndim:
        raise ValueError(
            f"starts, ends and steps must have an entry for each axis of {x}"
        )
    if 0 in steps:
        raise ValueError("a slice's step cannot be 0")
    shape = []
    key = _key(starts, ends, steps, decrease_axes)
    for axis, (size, entry) in enumerate(zip(x.shape, key, strict=False)):
        if isinstance(entry, slice):
            shape.append(-1 if size == -1 else len(range(size)[entry]))
        elif size != -1 and not -size <= entry < size:
            raise IndexError(f"index {entry} is out of range for axis {axis} of {x}")
    rank = len(shape) + len(none_axes)
    for axis in sorted(normalize_axis(index, rank) for index in none_axes):
        shape.insert(axis, 1)
    return TensorMeta(tuple(shape), x.dtype)


@library.register_kernel("get_item", ALL_DTYPES)
def get_item(
    x: Array,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    decrease_axes: Shape,
    none_axes: Shape,
) -> Array:
    return np.expand_dims(x[_key(starts, ends, steps, decrease_axes)], none_axes).copy()


@library.register_kernel("get_item_grad", INEXACT_DTYPES)
def get_item_grad(
    x: TensorMeta,
    out_grad: Array,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    decrease_axes: Shape,
    none_axes: Shape,
) -> Array:
    x_grad = np.zeros(x.shape, x.dtype)
    x_grad[_key(starts, ends, steps, decrease_axes)] = out_grad.squeeze(none_axes)
    return x_grad


@register_reference("get_item")
def get_item_reference(
    x: Array,
    starts: Shape,
    ends: Shape,
    steps: Shape,
    decrease_axes: Shape = (),
    none_axes: Shape = (),
) -> Array:
    for axis in reversed(range(x.ndim)):
        places = np.arange(x.shape[axis])[starts[axis] : ends[axis] : steps[axis]]
        x = np.take(x, starts[axis] if axis in decrease_axes else places, axis)
    return np.expand_dims(x, tuple(none_axes))


@register_samples("get_item")
def get_item_samples() -> Samples:
    slices = {"starts": [1, -1], "ends": [9, -9], "steps": [1, -2]}
    yield {"x": uniform(3, 4), **slices}
    yield {"x": uniform(3, 4), **slices, "decrease_axes": [0], "none_axes": [1]}
    yield {"x": uniform(2, 2), **slices, "decrease_axes": [0, 1]}
