import numpy as np
import pytest
from hypothesis import given

import phi_sim
from tests.support.arrays import arrays, assert_same, dtypes
from tests.support.running import (
    FRONT_ENDS,
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
)


@given(front_ends, arrays(), dtypes)
def test_cast_matches_numpy(front_end, x, dtype):
    if dtype.kind == "u":  # C leaves a negative float's unsigned value undefined
        x = np.asarray(abs(x))
    kept = x if dtype.kind in "cb" else x.real
    assert_computes(
        front_end, lambda x: phi_sim.cast(x, dtype), [x], kept.astype(dtype)
    )


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_three_derivatives_of_cast(front_end):
    there_and_back = lambda x: x.astype("complex64").astype("float64")  # noqa: E731
    assert_derivatives(front_end, there_and_back, lambda x: x, [(2, 3)])


def test_the_gradient_of_cast_has_the_dtype_of_x():
    x = np.ones(2, "bfloat16")
    out_grad = np.array([2 + 1j, 3])
    (x_grad,) = gradients("eager", lambda x: x.astype("complex128"), [x], out_grad)
    assert_same(x_grad, np.array([2, 3], "bfloat16"))
