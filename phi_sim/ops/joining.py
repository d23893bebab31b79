"""concat and split, each of which is the other's gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import ALL_DTYPES, UNKNOWN, Array, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.meta import Shape

from . import library
from ._broadcasting import broadcast_copy
from ._checks import normalize_axis
from ._sampling import uniform


@library.register_infer_meta("ConcatInferMeta")
def concat_meta(x: list[TensorMeta], axis: int) -> TensorMeta:
    first = x[0]
    _require_axes(first)
    for index, meta in enumerate(x):
        given = f"got {first} at 0 and {meta} at {index}"
        if meta.dtype != first.dtype:
            raise TypeError(f"the tensors of x must have one dtype; {given}")
        if meta.ndim != first.ndim:
            raise ValueError(f"the tensors of x must have one rank; {given}")
    if axis is UNKNOWN:
        return TensorMeta((-1,) * first.ndim, first.dtype)
    axis = normalize_axis(axis, first.ndim)
    shape = []
    for other, sizes in enumerate(zip(*(meta.shape for meta in x), strict=True)):
        if other != axis and len(set(sizes) - {-1}) > 1:
            raise ValueError(
                f"the tensors of x may differ only on axis {axis};"
                f" got sizes {list(sizes)} on axis {other}"
            )
        shape.append(_total(sizes) if other == axis else max(sizes))
    return TensorMeta(tuple(shape), first.dtype)


def _total(sizes: Shape) -> int:
    return -1 if -1 in sizes else sum(sizes)


@library.register_kernel("concat", ALL_DTYPES)
def concat(x: list[Array], axis: int) -> Array:
    return np.concatenate(x, axis)


@library.register_kernel("concat_grad", ALL_DTYPES)
def concat_grad(x: list[TensorMeta], out_grad: Array, axis: int) -> list[Array]:
    return split(out_grad, tuple(meta.shape[axis] for meta in x), axis)


@register_reference("concat")
def concat_reference(x: list[Array], axis: int = 0) -> Array:
    slices = [row for array in x for row in np.moveaxis(array, axis, 0)]
    return np.stack(slices, axis) if slices else x[0]


@register_samples("concat")
def concat_samples() -> Samples:
    yield {"x": [uniform(2, 1), uniform(2, 3), uniform(2, 0)], "axis": -1}
    yield {"x": [uniform(2)]}


def resolve_sections(sections: Shape, size: int) -> Shape:
    """The sections of an axis of this size, with -1 resolved if possible."""
    known = [section for section in sections if section is not UNKNOWN]
    if not sections or known.count(-1) > 1 or min(known, default=0) < -1:
        raise ValueError(
            f"sections must be sizes, of which one may be -1; got {list(sections)}"
        )
    if size == -1:
        return sections
    rest = size - sum(section for section in sections if section > 0)
    if rest < 0 or (rest and -1 not in sections):
        raise ValueError(
            f"sections must add up to the size of the axis, {size};"
            f" got {list(sections)}"
        )
    if len(known) < len(sections):
        return sections
    return tuple(rest if section == -1 else section for section in sections)


@library.register_infer_meta("SplitInferMeta")
def split_meta(x: TensorMeta, sections: Shape, axis: int) -> list[TensorMeta]:
    return _parts(x, resolve_sections(sections, _size(x, axis)), axis)


@library.register_infer_meta("SplitWithNumInferMeta")
def split_with_num_meta(x: TensorMeta, num: int, axis: int) -> list[TensorMeta]:
    size = _size(x, axis)
    if num < 1:
        raise ValueError(f"num must be positive; got {num}")
    if size != -1 and size % num:
        raise ValueError(f"num must divide the size of the axis, {size}; got {num}")
    return _parts(x, (-1 if size == -1 else size // num,) * num, axis)


def _require_axes(x: TensorMeta) -> None:
    if not x.ndim:
        raise ValueError(f"x must have at least one axis; got {x}")


def _size(x: TensorMeta, axis: int) -> int:
    _require_axes(x)
    return -1 if axis is UNKNOWN else x.shape[normalize_axis(axis, x.ndim)]


def _parts(x: TensorMeta, sections: Shape, axis: int) -> list[TensorMeta]:
    if axis is UNKNOWN:
        return [TensorMeta((-1,) * x.ndim, x.dtype)] * len(sections)
    axis %= x.ndim
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    return [TensorMeta((*before, size, *after), x.dtype) for size in sections]


@library.register_kernel("split", ALL_DTYPES)
def split(x: Array, sections: Shape, axis: int) -> list[Array]:
    stops = np.cumsum(resolve_sections(sections, x.shape[axis]))
    return [broadcast_copy(part, part.shape) for part in np.split(x, stops[:-1], axis)]


@library.register_kernel("split_with_num", ALL_DTYPES)
def split_with_num(x: Array, num: int, axis: int) -> list[Array]:
    return split(x, (x.shape[axis] // num,) * num, axis)


@register_reference("split")
def split_reference(x: Array, sections: Shape, axis: int = 0) -> list[Array]:
    rest = x.shape[axis] - sum(size for size in sections if size != -1)
    sizes = [rest if size == -1 else size for size in sections]
    part_numbers = np.repeat(range(len(sizes)), sizes)
    return [x.compress(part_numbers == part, axis) for part in range(len(sizes))]


@register_reference("split_with_num")
def split_with_num_reference(x: Array, num: int, axis: int = 0) -> list[Array]:
    return np.split(x, num, axis)


@register_samples("split")
def split_samples() -> Samples:
    yield {"x": uniform(2, 4), "sections": [1, 3], "axis": 1}
    yield {"x": uniform(5), "sections": [2, -1, 1]}
    yield {"x": uniform(2), "sections": [1, 0, 0, 1]}


@register_samples("split_with_num")
def split_with_num_samples() -> Samples:
    yield {"x": uniform(2, 4), "num": 2, "axis": 1}
    yield {"x": uniform(3), "num": 3}
