"""to_padded_tensor and its gradient."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, NestedArray, TensorMeta, register_kernel
from phi_sim.core.dtypes import Number
from phi_sim.core.meta import Shape

from .copying import fill
from .layout import cut
from .scalars import constant
from .threads import for_each, share_count

_Members: TypeAlias = Sequence[Array]
_Sizes: TypeAlias = list[list[int]]

_LARGE_SLOT = 1 << 16  # bytes of the output for each member
_MEDIUM_SLOT = 1 << 14
_TINY_SLOT = 1 << 10
_MANY = 512
_SCATTER_BLOCKS = 16


@register_kernel("to_padded_tensor", ALL_DTYPES)
def to_padded_tensor(x: NestedArray, padding: Number, output_size: Shape) -> Array:
    value = constant(padding, x.dtype)
    out = np.empty(output_size or x.shape, x.dtype)
    if not out.size:
        return out
    members, sizes = x.members, _ragged_sizes(x.meta, out.shape)
    slot_bytes = out.nbytes // len(out)
    slots = out[: len(members)]
    fill(out[len(members) :], value)
    write, count = _fill_and_copy, 1
    if slot_bytes >= _LARGE_SLOT:  # smaller ones would have threads queue for the GIL
        count = share_count(slots.nbytes)
    if len(sizes) == 1 and slot_bytes >= _MEDIUM_SLOT:
        write = _concatenate
    elif len(sizes) == 1 and slot_bytes <= _TINY_SLOT and len(members) >= _MANY:
        write = _scatter_rows
    if count == 1:
        write(slots, members, sizes, value)
        return out
    for_each(
        lambda part: write(slots[part], members[part], [n[part] for n in sizes], value),
        cut(len(members), count),
    )
    return out


@register_kernel("to_padded_tensor_grad", ALL_DTYPES)
def to_padded_tensor_grad(x: TensorMeta, out_grad: Array) -> NestedArray:
    places = _places(_ragged_sizes(x, out_grad.shape))
    return NestedArray([out_grad[index].copy() for index in places], out_grad.dtype)


def _ragged_sizes(x: TensorMeta, padded: Shape) -> _Sizes:
    """The members' sizes on each axis, less the last axes that they all fill."""
    sizes = [list(map(itemgetter(axis), x.members or ())) for axis in range(x.ndim - 1)]
    while len(sizes) > 1 and sizes[-1].count(padded[len(sizes)]) == x.shape[0]:
        sizes.pop()
    return sizes


def _places(sizes: _Sizes) -> Iterator[tuple[int | slice, ...]]:
    """Where each member lies in the padded array."""
    return zip(itertools.count(), *(map(slice, axis) for axis in sizes))


def _fill_and_copy(out: Array, members: _Members, sizes: _Sizes, value: Array) -> None:
    fill(out, value)
    for index, member in zip(_places(sizes), members, strict=False):
        out[index] = member


def _concatenate(out: Array, members: _Members, sizes: _Sizes, value: Array) -> None:
    """Ragged on one axis: members and padding take turns, and all is written once."""
    padding = np.broadcast_to(value, out.shape[1:])
    parts = [part for member in members for part in (member, padding[len(member) :])]
    np.concatenate(parts, out=out.reshape(-1, *out.shape[2:]))


def _scatter_rows(out: Array, members: _Members, sizes: _Sizes, value: Array) -> None:
    """Many tiny members, ragged on one axis: join them, and assign through a mask."""
    fill(out, value)
    row = np.dtype((np.void, out[0, 0].nbytes))
    rows = out.reshape(len(out), -1).view(row)
    positions = np.arange(out.shape[1], dtype=np.int16)
    lengths = np.array(sizes[0], np.int16)[:, None]
    for block in cut(len(members), _SCATTER_BLOCKS):
        joined = np.concatenate(members[block]).reshape(-1).view(row)
        rows[block][positions < lengths[block]] = joined
