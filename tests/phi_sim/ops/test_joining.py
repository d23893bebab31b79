import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import arrays, dtypes, shapes
from tests.support.running import (
    FRONT_ENDS,
    assert_computes,
    assert_derivatives,
    front_ends,
)

forms = st.sampled_from([lambda value: value, lambda v: phi_sim.to_tensor(v, "int64")])
sections = st.lists(st.integers(0, 3), min_size=1, max_size=3)


@st.composite
def parts(draw):
    """Shapes that differ on one axis alone, and that axis."""
    shape = draw(shapes(1, 3, max_size=3))
    axis = draw(st.integers(-len(shape), len(shape) - 1))
    at = axis % len(shape)
    return [(*shape[:at], size, *shape[at + 1 :]) for size in draw(sections)], axis


@given(front_ends, parts(), dtypes, forms, st.booleans(), st.data())
def test_concat_and_split_match_numpy(front_end, parts, dtype, form, infer, data):
    members, axis = [data.draw(arrays(shape, dtype)) for shape in parts[0]], parts[1]
    whole = np.concatenate(members, axis)
    assert_computes(front_end, lambda *x: phi_sim.concat(x, form(axis)), members, whole)
    sizes = [member.shape[axis] for member in members]
    sizes[0] = -1 if infer else sizes[0]
    split = lambda x: phi_sim.split(x, form(sizes), form(axis))  # noqa: E731
    assert_computes(front_end, split, [whole], members)


@given(front_ends, arrays(shapes(1, 3)), st.integers(1, 3))
def test_split_into_equal_parts(front_end, part, count):
    x = np.concatenate([part, *[np.flip(part)] * (count - 1)], -1)
    split = lambda x: phi_sim.split(x, count, -1)  # noqa: E731
    assert_computes(front_end, split, [x], np.split(x, count, -1))


@given(front_ends, parts(), forms)
def test_three_derivatives_of_concat(front_end, parts, form):
    member_shapes, axis = parts
    assert_derivatives(
        front_end,
        lambda *x: phi_sim.concat(x, form(axis)),
        lambda *x: np.concatenate(x, axis),
        member_shapes,
    )


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@pytest.mark.parametrize("how", [3, [2, -1, 2]])
def test_three_derivatives_of_split_with_a_part_unused(front_end, how):
    def outer_parts(x):
        first, _, last = phi_sim.split(x, how, axis=1)
        return first + last * 2

    reference = lambda x: x[:, :2] + x[:, 4:] * 2  # noqa: E731
    assert_derivatives(front_end, outer_parts, reference, [(2, 6)])
