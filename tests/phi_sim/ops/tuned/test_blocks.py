import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phi_sim.ops.tuned.blocks import blocks, merge_axes
from tests.support.arrays import arrays, assert_same, broadcasting_to, shapes


@given(shapes(min_size=1), st.data())
def test_merged_axes_broadcast_alike_and_are_views(shape, data):
    x, y = (data.draw(arrays(broadcasting_to(shape), "int64")) for _ in range(2))
    x_shape, y_shape = merge_axes((x.shape, y.shape), (x.strides, y.strides))
    merged_x, merged_y = x.reshape(x_shape), y.reshape(y_shape)
    assert np.shares_memory(merged_x, x) and np.shares_memory(merged_y, y)
    assert_same((merged_x * 10 + merged_y).ravel(), (x * 10 + y).ravel())


@given(shapes(min_size=1, max_size=13), st.integers(1, 9), st.floats(0, 0.5))
def test_blocks_cover_each_element_once(shape, count, lead):
    visits = np.zeros(shape, int)
    for block in blocks(shape, count, lead):
        assert visits[block].size
        visits[block] += 1
    assert (visits == 1).all()


def test_a_short_odd_axis_is_passed_over_for_a_fair_cut():
    array = np.empty((3, 100))
    assert [array[block].size for block in blocks(array.shape, 2)] == [150, 150]
