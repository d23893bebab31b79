"""Summing the rows of each of a batch of matrices, as fast as their shape allows.

Each product is kept too small for OpenBLAS to start threads, which no setting of ours
would cap. NumPy loops over the batch, so few calls pass through Python.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from phi_sim.core import Array, DType

from .choice import strategy

_SERIAL_PRODUCT = 1 << 18  # multiplications
_WIDE = 1024  # elements


def sum_rows(out: Array, matrices: Array) -> None:
    """`out[b] = matrices[b].sum(0)`, in float32 or float64. `out` is contiguous."""
    _, rows, width = matrices.shape
    is_dense = matrices.strides[1] == width * matrices.itemsize
    size = rows * width
    if is_dense and width < 32 and size >= 64 * _WIDE:
        _sum_folded(out, matrices)
    elif is_dense and width <= 8 and size * width <= (64 if width == 1 else 1024):
        _sum_by_selection(out, matrices)
    elif size < 160 or width == 1:
        _sum_by_einsum(out, matrices)
    elif rows == 2 and width >= 256:
        _sum_two_rows(out, matrices)
    elif size <= _SERIAL_PRODUCT:
        _sum_by_product(out, matrices)
    elif width <= 16 * _WIDE:
        _sum_in_bands(out, matrices)
    elif rows <= 256:
        _sum_in_strips(out, matrices)
    else:
        _sum_by_einsum(out, matrices)


@strategy
def _sum_by_einsum(out: Array, matrices: Array) -> None:
    np.einsum("brw->bw", matrices, out=out)


@strategy
def _sum_two_rows(out: Array, matrices: Array) -> None:
    np.add(matrices[:, 0], matrices[:, 1], out=out)


@strategy
def _sum_by_product(out: Array, matrices: Array) -> None:
    np.matmul(ones_of(matrices.shape[1], out.dtype), matrices, out=out)


@strategy
def _sum_by_selection(out: Array, matrices: Array) -> None:
    """Tiny matrices: a product with zeros and ones sums thousands of them at once."""
    batch, rows, width = matrices.shape
    flat, selection = matrices.reshape(batch, -1), _selection(rows, width, out.dtype)
    step = _SERIAL_PRODUCT // selection.size
    whole = batch // step * step
    if whole:
        stacks = flat[:whole].reshape(-1, step, rows * width)
        np.matmul(stacks, selection, out=out[:whole].reshape(-1, step, width))
    np.matmul(flat[whole:], selection, out=out[whole:])
    if width > 1 and np.isnan(out.max()):  # a zero may have met another cell's inf
        _sum_by_einsum(out, matrices)


@strategy
def _sum_folded(out: Array, matrices: Array) -> None:
    """Tall, narrow matrices: read many rows as one wide row."""
    batch, rows, width = matrices.shape
    fold = _WIDE // width
    whole = rows // fold * fold
    sums = np.empty((batch, fold, width), out.dtype)
    wide = matrices[:, :whole].reshape(batch, -1, fold * width)
    sum_rows(sums.reshape(batch, -1), wide)
    sums[:, : rows - whole] += matrices[:, whole:]
    sum_rows(out, sums)


@strategy
def _sum_in_bands(out: Array, matrices: Array) -> None:
    """Large matrices: one product for each band of rows."""
    batch, rows, width = matrices.shape
    band = _SERIAL_PRODUCT // width
    whole = rows // band * band
    bands = matrices[:, :whole].reshape(batch, -1, band, width)
    np.add.reduce(ones_of(band, out.dtype) @ bands, 1, out=out)
    if whole < rows:
        out += ones_of(rows - whole, out.dtype) @ matrices[:, whole:]


@strategy
def _sum_in_strips(out: Array, matrices: Array) -> None:
    """Few, very wide rows: one product for each strip of columns."""
    batch, rows, width = matrices.shape
    ones, strip = ones_of(rows, out.dtype), min(_SERIAL_PRODUCT // rows, 16 * _WIDE)
    whole = width // strip * strip
    strips = matrices[:, :, :whole].reshape(batch, rows, -1, strip).swapaxes(1, 2)
    np.matmul(ones, strips, out=out[:, :whole].reshape(batch, -1, strip))
    if whole < width:
        np.matmul(ones, matrices[:, :, whole:], out=out[:, whole:])


@lru_cache(maxsize=32)
def ones_of(count: int, dtype: DType) -> Array:
    return np.ones(count, dtype)


@lru_cache(maxsize=64)
def _selection(rows: int, width: int, dtype: DType) -> Array:
    return np.tile(np.eye(width, dtype=dtype), (rows, 1))
