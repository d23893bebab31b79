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
_STRIP = 1 << 14  # elements


def sum_rows(out: Array, matrices: Array) -> None:
    """`out[b] = matrices[b].sum(0)`, in float32 or float64. `out` is contiguous."""
    batch, rows, width = matrices.shape
    is_dense = matrices.strides[1] == width * matrices.itemsize
    if width == 1 and rows > _SERIAL_PRODUCT // 16:
        np.add.reduce(matrices, 1, out=out)  # pairwise, so the error stays small
    elif is_dense and (
        (width <= 8 and rows * width <= 64) or (width == 1 and batch > 500)
    ):
        _sum_by_selection(out, matrices)
    elif width < 64 and rows * width >= 16 * _WIDE and is_dense:
        _sum_folded(out, matrices)
    elif rows == 2 and width >= 256:
        np.add(matrices[:, 0], matrices[:, 1], out=out)
    elif 256 <= rows * width <= _SERIAL_PRODUCT and width > 1:
        np.matmul(_ones(rows, out.dtype), matrices, out=out)
    elif rows * width > _SERIAL_PRODUCT and width <= _STRIP:
        _sum_in_bands(out, matrices)
    elif rows * width > _SERIAL_PRODUCT and rows * _STRIP <= _SERIAL_PRODUCT:
        _sum_in_strips(out, matrices)
    else:
        np.einsum("brw->bw", matrices, out=out)


@strategy
def _sum_by_selection(out: Array, matrices: Array) -> None:
    """Tiny matrices: a product with zeros and ones sums thousands of them at once."""
    batch, rows, width = matrices.shape
    flat, selection = matrices.reshape(batch, -1), _selection(rows, width, out.dtype)
    step = _SERIAL_PRODUCT // selection.size
    whole = batch // step * step
    np.matmul(
        flat[:whole].reshape(-1, step, rows * width),
        selection,
        out=out[:whole].reshape(-1, step, width),
    )
    np.matmul(flat[whole:], selection, out=out[whole:])
    if width > 1 and np.isnan(out.max()):  # a zero may have met another cell's inf
        np.einsum("brw->bw", matrices, out=out)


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
    np.add.reduce(_ones(band, out.dtype) @ bands, 1, out=out)
    if whole < rows:
        out += _ones(rows - whole, out.dtype) @ matrices[:, whole:]


@strategy
def _sum_in_strips(out: Array, matrices: Array) -> None:
    """Few, very wide rows: one product for each strip of columns."""
    batch, rows, width = matrices.shape
    ones, whole = _ones(rows, out.dtype), width // _STRIP * _STRIP
    strips = matrices[:, :, :whole].reshape(batch, rows, -1, _STRIP).swapaxes(1, 2)
    np.matmul(ones, strips, out=out[:, :whole].reshape(batch, -1, _STRIP))
    if whole < width:
        np.matmul(ones, matrices[:, :, whole:], out=out[:, whole:])


@lru_cache(maxsize=32)
def _ones(count: int, dtype: DType) -> Array:
    return np.ones(count, dtype)


@lru_cache(maxsize=64)
def _selection(rows: int, width: int, dtype: DType) -> Array:
    return np.tile(np.eye(width, dtype=dtype), (rows, 1))
