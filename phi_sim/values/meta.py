"""What is known of a tensor without its data, and the data of a nested tensor."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NoReturn, TypeAlias

import numpy as np
from numpy import ndarray  # by name, as `np.ndarray` costs a look-up in hot paths

from .dtypes import Array, DType

Shape: TypeAlias = tuple[int, ...]


class _Unknown(int):
    """Equal to -1, but `is` distinguishes it from a literal -1."""

    def __repr__(self) -> str:
        return "?"  # so that a message does not show a -1 that nobody wrote

    def __reduce__(self) -> str:
        return "UNKNOWN"


UNKNOWN: Final[int] = _Unknown(-1)


@dataclass(frozen=True, slots=True)
class TensorMeta:
    """A tensor's shape, dtype and kind. A size of -1 is unknown.

    A nested tensor's `shape` is its number of members, then the largest size of each
    axis. `members` holds their shapes, or None before run time.
    """

    shape: Shape
    dtype: DType
    kind: str = "dense"
    members: tuple[Shape, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))
        object.__setattr__(self, "dtype", np.dtype(self.dtype))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements, or -1 if it is unknown."""
        if self.members is not None:
            return sum(map(math.prod, self.members))
        unknown = self.kind == "nested" or -1 in self.shape
        return -1 if unknown else math.prod(self.shape)

    def admits(self, shape: Shape) -> bool:
        """Whether `shape` can be this shape, once the unknown sizes are known."""
        return len(shape) == self.ndim and all(
            ours == theirs or -1 in (ours, theirs)
            for ours, theirs in zip(self.shape, shape, strict=True)
        )

    def describes(self, actual: TensorMeta) -> bool:
        """Whether `actual` matches everything that is known in this meta."""
        return (
            (self.dtype, self.kind) == (actual.dtype, actual.kind)
            and self.admits(actual.shape)
            and self.members in (None, actual.members)
        )

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            f"{self} has no data, because the input is under no_need_buffer"
        )

    def __str__(self) -> str:
        kind = "" if self.kind == "dense" else f"{self.kind} "
        return f"{kind}{self.dtype}{list(self.shape)}"


def nested_meta(shapes: Iterable[Shape], dtype: DType) -> TensorMeta:
    """The meta of a nested tensor whose members have these shapes."""
    members = tuple(shapes)
    axes = list(zip(*members, strict=True))
    largest = [-1 if -1 in sizes else max(sizes) for sizes in axes]
    known = None if -1 in largest else members
    return TensorMeta((len(members), *largest), dtype, "nested", known)


class NestedArray:
    """The data of a nested tensor: arrays of one rank and dtype."""

    __slots__ = ("dtype", "members", "meta", "shape")

    def __init__(self, members: Iterable[Array], dtype: DType | None = None) -> None:
        self.members: tuple[Array, ...] = tuple(members)
        self.dtype: DType = self.members[0].dtype if dtype is None else dtype
        self.meta = nested_meta([member.shape for member in self.members], self.dtype)
        self.shape = self.meta.shape

    def copy(self) -> NestedArray:
        return NestedArray([member.copy() for member in self.members], self.dtype)

    def __repr__(self) -> str:
        return f"NestedArray({list(self.members)})"


Buffer: TypeAlias = Array | NestedArray

_dense_meta = lru_cache(maxsize=1024)(TensorMeta)


def meta_of(data: Buffer | TensorMeta) -> TensorMeta:
    if isinstance(data, ndarray):
        return _dense_meta(data.shape, data.dtype)
    return data if isinstance(data, TensorMeta) else data.meta


def filled(meta: TensorMeta, value: int) -> Buffer:
    if meta.members is None:
        return np.full(meta.shape, value, meta.dtype)
    return NestedArray([np.full(shape, value, meta.dtype) for shape in meta.members])


def arrays_of(data: Buffer) -> tuple[Array, ...]:
    return data.members if isinstance(data, NestedArray) else (data,)
