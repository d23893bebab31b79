import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import arrays, assert_same, shapes, widened
from tests.support.running import (
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
)

forms = st.sampled_from([list, lambda axes: phi_sim.to_tensor(axes, "int64")])


@st.composite
def axes_of(draw, rank):
    axes = draw(st.permutations(range(rank)))[: draw(st.integers(0, rank))]
    return tuple(axis - rank * draw(st.booleans()) for axis in axes)


@given(front_ends, arrays(), st.booleans(), forms, st.data())
def test_matches_numpy(front_end, x, keepdim, form, data):
    axes = data.draw(axes_of(x.ndim))
    total = widened(x).sum(axes or None, keepdims=keepdim)
    assert_computes(
        front_end,
        lambda x: phi_sim.sum(x, form(axes), keepdim=keepdim),
        [x],
        np.asarray(total).astype(np.sum(x).dtype),
    )


@given(front_ends, shapes(max_rank=3), st.booleans(), forms, st.data())
def test_three_derivatives(front_end, shape, keepdim, form, data):
    axes = data.draw(axes_of(len(shape)))
    assert_derivatives(
        front_end,
        lambda x: phi_sim.sum(x, form(axes), keepdim=keepdim),
        lambda x: x.sum(axes or None, keepdims=keepdim),
        [shape],
    )


@pytest.mark.parametrize("axis", [0, -1])
def test_a_0_d_tensor_has_one_axis_to_name(axis):
    function = lambda x: phi_sim.sum(x, axis, keepdim=True)  # noqa: E731
    assert_derivatives("eager", function, lambda x: x, [()])


def test_dtype_converts_before_the_sum():
    assert_same(phi_sim.sum([1.5, 1.5], dtype="int32"), np.int32(2))
    assert_same(phi_sim.sum(np.ones(300, "int8"), dtype="uint8"), np.uint8(44))


def test_the_gradient_has_the_dtype_of_x():
    x = np.ones(2, "float16")
    (x_grad,) = gradients("eager", lambda x: x.sum(dtype="complex64"), [x], 2 + 1j)
    assert_same(x_grad, 2 * x)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bit_floats_are_summed_in_float32(dtype):
    assert_same(phi_sim.sum(np.ones((8192, 2), dtype), 0), np.full(2, 8192, dtype))
