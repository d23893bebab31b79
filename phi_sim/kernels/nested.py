"""to_padded_tensor and its gradient."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, NestedArray, TensorMeta, register_kernel
from phi_sim.core.dtypes import Number
from phi_sim.core.meta import Shape

from .copying import copy_into, fill
from .layout import ALL, cut
from .scalars import constant
from .threads import for_each, share_count

_LARGE_SLOT = 1 << 17  # bytes
_TINY_SLOT = 1 << 10
_MANY_MEMBERS = 512
_SCATTER_BLOCKS = 16


@register_kernel("to_padded_tensor", ALL_DTYPES)
def to_padded_tensor(x: NestedArray, padding: Number, output_size: Shape) -> Array:
    value = constant(padding, x.dtype)
    out = np.empty(output_size or x.shape, x.dtype)
    if not out.size:
        return out
    members = x.members
    slot_bytes = out.nbytes // len(out)
    if slot_bytes >= _LARGE_SLOT:
        _write_once(out, members, value)
        return out
    fill(out, value)
    sizes = _ragged_sizes(x.meta, out.shape)
    if len(sizes) == 1 and slot_bytes <= _TINY_SLOT and len(members) >= _MANY_MEMBERS:
        _scatter_rows(out, members)
    else:
        for index, member in zip(_places(sizes), members, strict=False):
            out[index] = member
    return out


@register_kernel("to_padded_tensor_grad", ALL_DTYPES)
def to_padded_tensor_grad(x: TensorMeta, out_grad: Array) -> NestedArray:
    places = _places(_ragged_sizes(x, out_grad.shape))
    return NestedArray([out_grad[index].copy() for index in places], out_grad.dtype)


def _ragged_sizes(x: TensorMeta, padded: Shape) -> list[Iterator[int]]:
    """The members' sizes on each axis, less the last axes that they all fill."""
    for rank in range(x.ndim - 1, 0, -1):
        if rank == 1 or min(_sizes(x, rank - 1)) < padded[rank]:
            break
    return [_sizes(x, axis) for axis in range(rank)]


def _sizes(x: TensorMeta, axis: int) -> Iterator[int]:
    return map(itemgetter(axis), x.members or ())


def _places(sizes: list[Iterator[int]]) -> Iterator[tuple[int | slice, ...]]:
    """Where each member lies in the padded array."""
    return zip(itertools.count(), *(map(slice, axis) for axis in sizes))


def _write_once(out: Array, members: Sequence[Array], value: Array) -> None:
    """Large members: write each one and the margins around it, on several threads."""

    def write(indices: slice) -> None:
        for slot, member in zip(out[indices], members[indices], strict=False):
            for axis, size in enumerate(member.shape):
                before = (ALL,) * axis
                if size < slot.shape[axis]:
                    slot[(*before, slice(size, None))] = value
                    slot = slot[(*before, slice(size))]
            copy_into(slot, member)

    for_each(write, cut(len(members), share_count(out.nbytes)))
    fill(out[len(members) :], value)


def _scatter_rows(out: Array, members: Sequence[Array]) -> None:
    """Many tiny members, ragged on one axis: join them, and assign through a mask."""
    row = np.dtype((np.void, out[0, 0].nbytes))
    rows = out.reshape(len(out), -1).view(row)
    positions = np.arange(out.shape[1])
    for block in cut(len(members), _SCATTER_BLOCKS):
        lengths = np.fromiter(map(len, members[block]), np.intp)
        mask = positions < lengths[:, None]
        rows[block][mask] = np.concatenate(members[block]).reshape(-1).view(row)
