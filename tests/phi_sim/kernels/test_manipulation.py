import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import arrays, assert_same, dtypes, shapes, whole_numbers
from tests.support.running import (
    FRONT_ENDS,
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
    run,
)

forms = st.sampled_from([lambda value: value, lambda v: phi_sim.to_tensor(v, "int64")])
sections = st.lists(st.integers(0, 3), min_size=1, max_size=3)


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


@given(front_ends, shapes(), dtypes, st.sampled_from([0, 1, 2.5, True]), forms)
def test_full_matches_numpy(front_end, shape, dtype, value, form):
    full = lambda: phi_sim.full(form(shape), value, dtype)  # noqa: E731
    assert_computes(front_end, full, [], np.full(shape, value, dtype))


@pytest.mark.parametrize("value", [0, 2**60 + 1])
def test_a_large_full(threads, value):
    expected = np.full((700, 801), value)
    assert np.array_equal(phi_sim.full([700, 801], value, "int64"), expected)
