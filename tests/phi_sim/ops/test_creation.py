import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import dtypes, shapes
from tests.support.running import (
    assert_computes,
    front_ends,
)

forms = st.sampled_from([lambda value: value, lambda v: phi_sim.to_tensor(v, "int64")])


@given(front_ends, shapes(), dtypes, st.sampled_from([0, 1, 2.5, True]), forms)
def test_full_matches_numpy(front_end, shape, dtype, value, form):
    full = lambda: phi_sim.full(form(shape), value, dtype)  # noqa: E731
    assert_computes(front_end, full, [], np.full(shape, value, dtype))


@pytest.mark.parametrize("value", [0, 2**60 + 1])
def test_a_large_full(threads, value):
    expected = np.full((700, 801), value)
    assert np.array_equal(phi_sim.full([700, 801], value, "int64"), expected)
