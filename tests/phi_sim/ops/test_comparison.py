import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import (
    arrays,
    assert_same,
    broadcasting_to,
    shapes,
    whole_numbers,
)
from tests.support.running import assert_computes, front_ends


@given(front_ends, shapes(), st.data())
def test_matches_numpy_for_any_two_dtypes(front_end, shape, data):
    x, y = (data.draw(arrays(broadcasting_to(shape))) for _ in range(2))
    expected = x.astype("complex128") == y.astype("complex128")
    assert_computes(front_end, phi_sim.equal, [x, y], expected)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64", "complex64"])
def test_special_floats(dtype):
    x = np.array([np.nan, 0.0, np.inf, np.inf, 1e-7], dtype)
    y = np.array([np.nan, -0.0, np.inf, -np.inf, 0], dtype)
    assert phi_sim.equal(x, y).tolist() == [False, True, True, False, False]


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (np.int64(2**53 + 1), np.int64(2**53), False),
        (np.int64(2**53 + 1), np.uint64(2**53), False),
        (np.int64(-1), np.uint64(2**64 - 1), False),
        (np.int64(2**53 + 1), np.float64(2**53), True),
        (np.float32(0.1), np.float64(0.1), False),
        (np.float32(0.1), 0.1, True),
        (np.int8(44), 300, False),
    ],
)
def test_promotes_as_numpy_2(x, y, expected):
    assert phi_sim.equal(np.array(x), y).item() is expected is bool(x == y)


PLANS = [
    ((600, 1, 1000), (600, 1, 1000), "CONTIGUOUS, [600000] against [600000]"),
    ((), (1,), "CONTIGUOUS, [] against []"),
    ((1, 1), (300, 50), "X1_SCALAR, [1] against [15000]"),
    ((900, 700), (), "X2_SCALAR, [630000] against [1]"),
    ((20, 10, 700, 2, 2), (700, 1, 1), "SANDWICH, [200, 700, 4] against [1, 700, 1]"),
    ((1, 5, 1), (3, 5, 600), "SANDWICH, [1, 5, 1] against [3, 5, 600]"),
    ((200003, 3), (3,), "TAIL_REUSE, [200003, 3] against [1, 3]"),
    ((2, 500), (7, 100, 2, 500), "TAIL_REUSE, [1, 1000] against [700, 1000]"),
    ((200000, 3), (200000, 1), "GENERAL, [200000, 3] against [200000, 1]"),
    ((900, 1), (700,), "GENERAL, [900, 1] against [1, 700]"),
]


@pytest.mark.parametrize(("x_shape", "y_shape", "plan"), PLANS)
def test_the_trace_shows_the_plan(caplog, x_shape, y_shape, plan):
    with caplog.at_level(logging.DEBUG, "phi_sim"):
        phi_sim.equal(np.zeros(x_shape, "int8"), np.zeros(y_shape, "int8"))
    assert f"plan: {plan}" in caplog.text


@pytest.mark.parametrize(
    ("layout", "y_dtype"),
    [("contiguous", "float32"), ("contiguous", "int16"), ("reversed", "float32")],
)
@pytest.mark.parametrize(("x_shape", "y_shape"), [plan[:2] for plan in PLANS])
def test_each_path(threads, x_shape, y_shape, layout, y_dtype):
    x, y = whole_numbers(x_shape, layout=layout), whole_numbers(y_shape, y_dtype, 1)
    buffer_size = np.getbufsize()
    assert np.array_equal(phi_sim.equal(x, y), x == y)
    assert np.getbufsize() == buffer_size


@given(arrays(), st.data())
def test_in_place_keeps_the_dtype(x, data):
    y = data.draw(arrays(broadcasting_to(x.shape), x.dtype))
    tensor = phi_sim.to_tensor(x)
    assert phi_sim.equal_(tensor, y) is tensor
    assert_same(tensor, np.asarray(x == y).astype(x.dtype))


def test_in_place_refuses_a_larger_result():
    x = phi_sim.to_tensor([1, 2])
    with pytest.raises(ValueError, match=r"equal.*\[2, 2\]"):
        phi_sim.equal_(x, [[1], [2]])
    assert x.tolist() == [1, 2]
