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
_LONG_SLOT = 1 << 14  # bytes of the output for each member
_SHARED_SLOT = 1 << 16  # with smaller ones, threads would only queue for the GIL


def to_padded_tensor(
    x: NestedArray, padding: Number, output_size: Shape
) -> Array | None:
    members, out = x.members, np.empty(output_size or x.shape, x.dtype)
    if not out.size or (len(members) < _MANY and out[0].nbytes < _LONG_SLOT):
        return None
    value, slots = constant(padding, x.dtype), out[: len(members)]
    out[len(members) :] = value
    if x.meta.members and {shape[1:] for shape in x.meta.members} != {out.shape[2:]}:
        write = _fill_and_copy
    else:
        write = (
            _join_with_padding if out[0].nbytes >= _LONG_SLOT else _copy_leading_rows
        )
    count = share_count(slots.nbytes) if out[0].nbytes >= _SHARED_SLOT else 1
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
def _copy_leading_rows(out: Array, members: Sequence[Array], value: Array) -> None:
    """For members that are ragged on their first axis alone."""
    out[...] = value
    for index, member in enumerate(members):
        out[index, : len(member)] = member


@strategy
def _join_with_padding(out: Array, members: Sequence[Array], value: Array) -> None:
    """Long members of that kind alternate with padding, so all is written once."""
    padding = np.broadcast_to(value, out.shape[1:])
    parts = [part for member in members for part in (member, padding[len(member) :])]
    np.concatenate(parts, out=out.reshape(-1, *out.shape[2:]))
