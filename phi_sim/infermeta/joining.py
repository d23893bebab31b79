"""concat and split."""

from __future__ import annotations

from phi_sim.core import UNKNOWN, TensorMeta, register_infer_meta
from phi_sim.core.meta import Shape

from .checks import normalize_axis, total


@register_infer_meta("ConcatInferMeta")
def concat(x: list[TensorMeta], axis: int) -> TensorMeta:
    first = x[0]
    _require_axes(first)
    for index, each in enumerate(x):
        given = f"got {first} at 0 and {each} at {index}"
        if each.dtype != first.dtype:
            raise TypeError(f"the tensors of x must have one dtype; {given}")
        if each.ndim != first.ndim:
            raise ValueError(f"the tensors of x must have one rank; {given}")
    if axis is UNKNOWN:
        return TensorMeta((-1,) * first.ndim, first.dtype)
    axis = normalize_axis(axis, first.ndim)
    shape = []
    for other, sizes in enumerate(zip(*(each.shape for each in x), strict=True)):
        if other != axis and len(set(sizes) - {-1}) > 1:
            raise ValueError(
                f"the tensors of x may differ only on axis {axis};"
                f" got sizes {list(sizes)} on axis {other}"
            )
        shape.append(total(sizes) if other == axis else max(sizes))
    return TensorMeta(tuple(shape), first.dtype)


def resolve_sections(sections: Shape, size: int) -> Shape:
    """The sections of an axis of this size, with their -1 worked out if it can be."""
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


@register_infer_meta("SplitInferMeta")
def split(x: TensorMeta, sections: Shape, axis: int) -> list[TensorMeta]:
    return _parts(x, resolve_sections(sections, _size(x, axis)), axis)


@register_infer_meta("SplitWithNumInferMeta")
def split_with_num(x: TensorMeta, num: int, axis: int) -> list[TensorMeta]:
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
