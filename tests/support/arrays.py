"""Hypothesis strategies for arrays, and comparisons that also check the dtype."""

import math

import numpy as np
from hypothesis import strategies as st

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES

dtypes = st.sampled_from(ALL_DTYPES)
inexact_dtypes = st.sampled_from(INEXACT_DTYPES)
LAYOUTS = ["contiguous", "transposed", "reversed", "strided", "broadcast"]


def shapes(min_rank=0, max_rank=4, min_size=0, max_size=4):
    # Sizes of 0 are kept rare, or most arrays would be empty.
    sizes = st.sampled_from([*range(1, max_size + 1)] * 3 + [min_size])
    return st.lists(sizes, min_size=min_rank, max_size=max_rank).map(tuple)


# Large enough for the kernels to plan, with sizes on both sides of their thresholds.
large_shapes = (
    st.lists(
        st.sampled_from([1, 2, 3, 4, 5, 9, 16, 33, 70, 300, 1100, 9000]),
        min_size=1,
        max_size=5,
    )
    .map(tuple)
    .filter(lambda shape: 512 <= math.prod(shape) <= 600_000)
)


def whole_numbers(shape, dtype="float32", seed=0, layout="contiguous"):
    """Small whole numbers, which add up exactly in any order."""
    dtype, random = np.dtype(dtype), np.random.default_rng(seed)
    values = random.integers(0 if dtype.kind in "bu" else -4, 5, shape)
    if dtype.kind == "b":
        values = values % 2
    if dtype.kind == "c":
        values = values + 1j * random.integers(-4, 5, shape)
    return laid_out(np.asarray(values).astype(dtype), layout)


def laid_out(array, layout):
    """The same values in other strides. "broadcast" repeats the first row instead."""
    if not array.ndim or layout == "contiguous":
        return array
    if layout == "transposed":
        return array.T.copy().T
    if layout == "reversed":
        return np.flip(np.flip(array).copy())
    if layout == "strided":
        return np.repeat(array, 2, axis=-1)[..., ::2]
    return np.broadcast_to(array[:1], array.shape)


@st.composite
def arrays(draw, shape=None, dtype=dtypes):
    """`shape` and `dtype` are values or strategies."""
    shape, dtype = (
        draw(each) if isinstance(each, st.SearchStrategy) else each
        for each in (shapes() if shape is None else shape, dtype)
    )
    seed, layout = draw(st.integers(0, 999)), draw(st.sampled_from(LAYOUTS))
    return whole_numbers(shape, dtype, seed, layout)


@st.composite
def broadcasting_to(draw, shape):
    """A shape that broadcasts to `shape`."""
    sizes = [draw(st.sampled_from([size, 1])) for size in shape]
    return tuple(sizes[draw(st.sampled_from([0, *range(len(shape) + 1)])) :])


def widened(array):
    array = np.asarray(array)
    return array.astype("complex128" if array.dtype.kind == "c" else "float64")


def assert_same(actual, expected):
    """The same dtype, shape and values. NaN matches NaN."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if actual.dtype.kind == "c":
        np.testing.assert_array_equal(actual.imag, expected.imag)
        actual, expected = actual.real, expected.real
    if actual.dtype.kind not in "iub":
        actual, expected = widened(actual), widened(expected)
    np.testing.assert_array_equal(actual, expected)


def assert_fresh(result, *inputs):
    result = np.asarray(result)
    assert result.flags.writeable
    assert not any(np.shares_memory(result, each) for each in inputs)
