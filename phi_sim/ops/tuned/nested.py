"""to_padded_tensor, with few calls through Python for each member."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from phi_sim.core import Array, NestedArray
from phi_sim.values.dtypes import Number
from phi_sim.values.meta import Shape

from .._numbers import constant
from .blocks import cut
from .choice import strategy
from .threads import for_each, share_count

_MANY = 16  # members
_TINY_SLOT = 1 << 10  # bytes of the output for each member
_LONG_SLOT = 1 << 14
_SHARED_SLOT = 1 << 16  # with smaller ones, threads would only queue for the GIL


def to_padded_tensor(
    x: NestedArray, padding: Number, output_size: Shape
) -> Array | None:
    members, out = x.members, np.empty(output_size or x.shape, x.dtype)
    if not out.size or (len(members) < _MANY and out[0].nbytes < _LONG_SLOT):
        return None
    value, slots = constant(padding, x.dtype), out[: len(members)]
    out[len(members) :] = value
    slot_bytes, write = out[0].nbytes, _fill_and_copy
    if out.ndim == 2 or {member.shape[1:] for member in members} == {out.shape[2:]}:
        if slot_bytes >= _LONG_SLOT:
            write = _join_with_padding
        elif slot_bytes <= _TINY_SLOT:
            write = _scatter_rows
    count = share_count(slots.nbytes) if slot_bytes >= _SHARED_SLOT else 1
    for_each(
        lambda part: write(slots[part], members[part], value), cut(len(slots), count)
    )
    return out


@strategy
def _fill_and_copy(out: Array, members: Sequence[Array], value: Array) -> None:
    out[...] = value
    sizes = zip(*(member.shape for member in members), strict=True)
    places = zip(itertools.count(), *(map(slice, axis) for axis in sizes))
    for place, member in zip(places, members, strict=True):
        out[place] = member


@strategy
def _scatter_rows(out: Array, members: Sequence[Array], value: Array) -> None:
    """Tiny members, ragged on their first axis alone: join them, and use a mask."""
    out[...] = value
    row = np.dtype((np.void, out[0, 0].nbytes))
    rows = out.reshape(len(out), -1).view(row)
    positions = np.arange(out.shape[1], dtype=np.int16)
    lengths = np.fromiter(map(len, members), np.int16)[:, None]
    for part in cut(len(members), min(len(members) // 64, 16)):  # for little scratch
        joined = np.concatenate(members[part]).reshape(-1).view(row)
        rows[part][positions < lengths[part]] = joined


@strategy
def _join_with_padding(out: Array, members: Sequence[Array], value: Array) -> None:
    """Long members, ragged on their first axis: write each element only once."""
    padding = np.broadcast_to(value, out.shape[1:])
    parts = [part for member in members for part in (member, padding[len(member) :])]
    np.concatenate(parts, out=out.reshape(-1, *out.shape[2:]))
