"""What the built-in ops should compute, in slow and plain NumPy."""

import numpy as np

from tests.support.arrays import widened


def pad(x, pairs, mode="constant", value=0):
    """`numpy.pad` by the positive pads, cropped by the negative ones."""
    if not x.ndim:
        return x.copy()
    grow = [(max(before, 0), max(after, 0)) for before, after in pairs]
    if mode == "constant":
        padded = np.pad(x, grow)
        padded[np.pad(np.zeros(x.shape, bool), grow, constant_values=True)] = value
    else:
        padded = np.pad(x, grow, "wrap" if mode == "circular" else mode)
    keep = [
        slice(max(-before, 0), length - max(-after, 0))
        for length, (before, after) in zip(padded.shape, pairs, strict=True)
    ]
    return padded[tuple(keep)]


def adjoint(copy, shape, out_grad):
    """The gradient of `copy`, a function that only moves elements and inserts zeros.

    Run on the elements' numbers, it tells where each cell of `out_grad` came from.
    """
    count = int(np.prod(shape))
    origins = copy(np.arange(1, count + 1).reshape(shape))
    values = widened(out_grad)
    total = np.zeros(count + 1, values.dtype)
    with np.errstate(all="ignore"):
        np.add.at(total, np.ravel(origins), values.ravel())
        return total[1:].reshape(shape).astype(out_grad.dtype)


def sum_to(array, shape):
    """`array` summed over the axes on which `shape` broadcasts to it."""
    aligned = (1,) * (np.ndim(array) - len(shape)) + tuple(shape)
    axes = tuple(axis for axis, size in enumerate(aligned) if size == 1)
    return np.asarray(np.sum(array, axes)).reshape(shape)
