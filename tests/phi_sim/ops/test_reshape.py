import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import arrays, assert_same, shapes, whole_numbers
from tests.support.running import (
    assert_derivatives,
    front_ends,
    run,
)

forms = st.sampled_from([lambda value: value, lambda v: phi_sim.to_tensor(v, "int64")])


@st.composite
def new_shapes(draw, shape):
    sizes = draw(st.permutations(shape))
    sizes[:2] = [int(np.prod(sizes[:2]))]
    if 0 not in sizes and draw(st.booleans()):
        sizes[-1] = -1
    return sizes


@given(st.sampled_from(["eager", "static"]), arrays(), forms, st.data())
def test_reshape_matches_numpy(front_end, x, form, data):
    shape = data.draw(new_shapes(x.shape))
    (out,) = run(front_end, lambda x: phi_sim.reshape(x, form(shape)), x)
    assert_same(out, x.reshape(shape))


@given(front_ends, shapes(max_rank=3, min_size=1), forms, st.data())
def test_three_derivatives_of_reshape(front_end, shape, form, data):
    new = data.draw(new_shapes(shape))
    function = lambda x: phi_sim.reshape(x, form(new))  # noqa: E731
    assert_derivatives(front_end, function, lambda x: x.reshape(new), [shape])


def test_reshape_is_a_view():
    x = phi_sim.to_tensor(whole_numbers((2, 3)))
    assert np.shares_memory(phi_sim.reshape(x, [3, 2]), x)
