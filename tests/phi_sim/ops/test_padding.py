import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim.ops.padding import MODES
from tests.support import references
from tests.support.arrays import (
    arrays,
    assert_same,
    inexact_dtypes,
    shapes,
    whole_numbers,
)
from tests.support.running import (
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
)


@st.composite
def paddings(draw, shape, mode, widths=(0, 0, 1, 2, 3, -1, -2, -5, 7, 19)):
    def fits(size, pair):
        return size + sum(pair) >= 0 and (size or mode == "constant" or not any(pair))

    pairs = [(before, after) for before in widths for after in widths]
    return [
        draw(st.sampled_from([pair for pair in pairs if fits(size, pair)]))
        for size in shape
    ]


def last_axis_first(pairs):
    return [width for pair in reversed(pairs) for width in pair]


@pytest.mark.parametrize("mode", MODES)
@given(front_ends, arrays(shapes(max_rank=3)), st.data())
def test_pad_v2_matches_numpy(mode, front_end, x, data):
    pairs = data.draw(paddings(x.shape, mode))
    table = np.array(pairs, "int64").reshape(-1, 2)
    forms = pairs, table, table.ravel().tolist(), phi_sim.to_tensor(table)
    form = data.draw(st.sampled_from(forms))
    assert_computes(
        front_end,
        lambda x: phi_sim.pad_v2(x, form, 1, mode),
        [x],
        references.pad(x, pairs, mode, 1),
    )


@pytest.mark.parametrize("mode", MODES)
@given(front_ends, shapes(max_rank=2, max_size=3), st.data())
def test_three_derivatives_in_x_and_the_constant(mode, front_end, shape, data):
    pairs = data.draw(paddings(shape, mode))
    assert_derivatives(
        front_end,
        lambda x, value: phi_sim.pad_v2(x, pairs, value, mode),
        lambda x, value: references.pad(x, pairs, mode, value.item()),
        [shape, data.draw(st.sampled_from([(), (1,), (1, 1)]))],
    )


def assert_pads_and_unpads(x, pairs, mode, out_grad=None):
    expected = references.pad(x, pairs, mode)
    assert_same(phi_sim.pad_v2(x, pairs, mode=mode), expected)
    if out_grad is None:
        out_grad = whole_numbers(expected.shape, x.dtype, seed=1)
    (x_grad,) = gradients(
        "eager", lambda x: phi_sim.pad_v2(x, pairs, mode=mode), [x], out_grad
    )
    pad = lambda origins: references.pad(origins, pairs, mode)  # noqa: E731
    assert_same(x_grad, references.adjoint(pad, x.shape, out_grad))


@given(st.sampled_from(MODES), arrays(shapes(max_rank=3), inexact_dtypes), st.data())
def test_gradient_in_every_dtype_and_layout(mode, x, data):
    pairs = data.draw(paddings(x.shape, mode))
    out_grad = data.draw(arrays(references.pad(x, pairs, mode).shape, x.dtype))
    assert_pads_and_unpads(x, pairs, mode, out_grad)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "pairs"),
    [
        ((3, 50, 60, 60), [(0, 0), (0, 0), (1, 2), (3, 1)]),
        ((2, 40, 33, 3), [(0, 0), (2, 2), (1, 0), (0, 0)]),
        ((41, 30, 7, 7), [(0, 0), (0, 0), (1, 2), (-1, 3)]),
        ((700, 800), [(5, -3), (16, 9)]),
        ((2, 40, 40, 40), [(0, 0), (2, 1), (0, 2), (-1, 2)]),
        ((3,), [(50000, 70001)]),
        ((2,) * 7, [(1, 1)] * 6 + [(-1, 2)]),
        ((1,) * 12 + (2, 3, 2, 3), [(0, 0)] * 10 + [(1, 2)] * 6),
    ],
)
def test_large_and_many_axes(threads, shape, pairs, mode):
    assert_pads_and_unpads(whole_numbers(shape), pairs, mode)


@pytest.mark.parametrize("mode", ["edge", "circular"])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bit_gradients_are_summed_in_float32(dtype, mode):
    x, out_grad = np.zeros(2, dtype), np.ones(8192, dtype)
    assert_pads_and_unpads(x, [(4095, 4095)], mode, out_grad)


def test_a_nan_in_the_interior_does_not_reach_the_constant():
    x, value = np.zeros(2), np.zeros(())
    out_grad = np.array([1, np.nan, 2, 4])
    x_grad, value_grad = gradients(
        "eager", lambda x, value: phi_sim.pad_v2(x, [1, 1], value), [x, value], out_grad
    )
    assert_same(x_grad, out_grad[1:3])
    assert value_grad == 5


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [
        ("float64", 0.1, 0.1),
        ("int64", 2**60 + 1, 2**60 + 1),
        ("complex128", 0.1 + 2j, 0.1 + 2j),
        ("int32", np.array([[2.9]]), 2),
        ("float32", np.array(3 + 1j), 3),
        ("float16", np.array(1e9), np.inf),
        ("bool", 2, True),
        ("float32", None, 0),
    ],
)
def test_the_constant_is_converted(dtype, value, expected):
    out = phi_sim.pad_v2(np.ones(1, dtype), [1, 0], value)
    assert_same(out, np.array([expected, 1], dtype))


def test_a_constant_of_minus_zero_keeps_its_sign():
    out = phi_sim.pad_v2(np.ones((40, 40)), [1, 1, 1, 1], -0.0).numpy()
    assert np.signbit(out[0]).all()


def test_no_paddings_give_a_copy():
    x = whole_numbers((2, 3))
    assert_computes("eager", lambda x: phi_sim.pad_v2(x, [], mode="edge"), [x], x)
    assert_computes("eager", lambda x: phi_sim.circular_pad(x, []), [x], x)


def wrap(x, pairs):
    for axis, (before, after) in enumerate(pairs, x.ndim - len(pairs)):
        size = x.shape[axis]
        x = x.take((np.arange(before + size + after) - before) % max(size, 1), axis)
    return x


@given(front_ends, arrays(), st.integers(0, 3), st.data())
def test_circular_pad_and_its_grad_op(front_end, x, axes, data):
    pairs = data.draw(paddings(x.shape[::-1][:axes][::-1], "circular"))
    padding, out = last_axis_first(pairs), wrap(x, pairs)
    assert_computes(front_end, lambda x: phi_sim.circular_pad(x, padding), [x], out)
    out_grad = data.draw(arrays(out.shape, st.sampled_from(["int64", "complex64"])))
    assert_computes(
        front_end,
        lambda x, out_grad: phi_sim.circular_pad_grad(x, out_grad, padding),
        [x, out_grad],
        references.adjoint(lambda origins: wrap(origins, pairs), x.shape, out_grad),
    )


@given(front_ends, shapes(1, 3, max_size=3), st.data())
def test_three_derivatives_of_circular_pad(front_end, shape, data):
    pairs = data.draw(paddings(shape[-2:], "circular"))
    padding = phi_sim.to_tensor(last_axis_first(pairs))
    assert_derivatives(
        front_end,
        lambda x: phi_sim.circular_pad(x, padding),
        lambda x: wrap(x, pairs),
        [shape],
    )


def test_what_is_cropped_can_still_be_wrapped_around():
    assert phi_sim.circular_pad([1, 2, 3], (-1, 1)).tolist() == [2, 3, 1]
