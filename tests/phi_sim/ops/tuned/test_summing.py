import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim.ops._broadcasting import sum_to
from tests.support import references
from tests.support.arrays import (
    arrays,
    assert_fresh,
    assert_same,
    broadcasting_to,
    inexact_dtypes,
    large_shapes,
    widened,
)


def assert_sums(source, shape):
    total = sum_to(source, shape)
    assert_same(total, references.sum_to(widened(source), shape).astype(source.dtype))
    assert_fresh(total, source)


@given(arrays(large_shapes, inexact_dtypes), st.data())
def test_matches_numpy(source, data):
    assert_sums(source, data.draw(broadcasting_to(source.shape)))


@pytest.mark.parametrize("shape", [(1, 1), (1, 1200), (1900, 1)])
def test_the_count_of_threads_changes_no_bit(threads, shape):
    source = np.random.default_rng(0).random((1900, 1200), "float32")
    total = sum_to(source, shape)
    phi_sim.set_num_threads(2)
    assert_same(sum_to(source, shape), total)


@pytest.mark.parametrize("width", [1, 2, 100])
def test_rounding_errors_do_not_build_up(width):
    rows = 4_000_000 // width
    total = sum_to(np.full((rows, width), 0.1, "float32"), (width,))
    np.testing.assert_allclose(total, rows * 0.1, rtol=2e-5)
