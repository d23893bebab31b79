from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim import static
from phi_sim.framework import ArgumentContext, get_signature
from tests.support.arrays import (
    arrays,
    assert_same,
    inexact_dtypes,
    shapes,
    whole_numbers,
)
from tests.support.references import adjoint
from tests.support.running import (
    FRONT_ENDS,
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
)

repeat_times = shapes(max_size=3)


def ints(values):
    return phi_sim.to_tensor(values, "int32")


def through_attribute(x, repeats):
    """The form that only a program has: the attribute holds a variable."""
    if not isinstance(x, static.Variable):
        return phi_sim.tile(x, ints(repeats))
    held = phi_sim.cast(ints(repeats), "int64")
    out = x.block.create_var(name="out")
    x.block.append_op("tile", {"X": [x]}, {"Out": [out]}, {"repeat_times": held})
    return out


FORMS = {
    "tuple": phi_sim.tile,
    "array": lambda x, repeats: phi_sim.tile(x, np.array(repeats, "int64")),
    "tensor": lambda x, repeats: phi_sim.tile(x, ints(repeats)),
    "tensors": lambda x, repeats: phi_sim.tile(x, [ints([each]) for each in repeats]),
    "mixed": lambda x, repeats: phi_sim.tile(
        x, [each if i % 2 else ints(each) for i, each in enumerate(repeats)]
    ),
    "attribute": through_attribute,
}


@pytest.mark.parametrize("form", FORMS)
@given(front_ends, arrays(), repeat_times)
def test_matches_numpy(form, front_end, x, repeats):
    function = lambda x: FORMS[form](x, repeats)  # noqa: E731
    assert_computes(front_end, function, [x], np.tile(x, repeats))


@pytest.mark.parametrize("form", FORMS)
@given(front_ends, shapes(max_rank=3, max_size=3), shapes(max_rank=3, max_size=3))
def test_three_derivatives(form, front_end, shape, repeats):
    assert_derivatives(
        front_end,
        lambda x: FORMS[form](x, repeats),
        lambda x: np.tile(x, repeats),
        [shape],
    )


def tile_grad(shape, repeats, out_grad, front_end="eager"):
    x = np.zeros(shape, out_grad.dtype)
    function = partial(phi_sim.tile, repeat_times=repeats)
    return gradients(front_end, function, [x], out_grad)[0]


@given(front_ends, shapes(), repeat_times, st.data())
def test_gradient_in_every_dtype_and_layout(front_end, shape, repeats, data):
    tile = partial(np.tile, reps=repeats)
    out_grad = data.draw(arrays(tile(np.empty(shape)).shape, inexact_dtypes))
    expected = adjoint(tile, shape, out_grad)
    assert_same(tile_grad(shape, repeats, out_grad, front_end), expected)


def test_the_grad_kernel_refuses_a_gradient_of_another_shape():
    kernel = phi_sim.get_kernel("tile_grad", "float64")
    with pytest.raises(ValueError, match=r"out_grad.*\[4, 6\]; got \[6, 4\]"):
        kernel(phi_sim.TensorMeta((2, 3), "float64"), np.ones((6, 4)), (2, 2))


def test_one_int_repeats_the_last_axis():
    assert phi_sim.tile([[1, 2]], 2).tolist() == [[1, 2, 1, 2]]


@pytest.mark.parametrize("front_end", FRONT_ENDS)
@pytest.mark.parametrize("rank", [16, 40, 64])
def test_high_rank(front_end, rank):
    shape = ((2, 1, 1, 1) * 4 + (1,) * rank)[:rank][::-1]
    repeats = ((2, 2, 1) * 4 + (1,) * rank)[:rank][::-1]
    x = whole_numbers(shape)
    out = np.tile(x.reshape(shape[-16:]), repeats[-16:])
    out = out.reshape((1,) * (rank - 16) + out.shape)
    assert_computes(front_end, lambda x: phi_sim.tile(x, repeats), [x], out)
    assert_same(tile_grad(shape, repeats, out, front_end), x * 2**8)


LARGE = [
    ((256, 256), (4, 4)),
    ((1, 1024), (1100, 1)),
    ((1100, 1), (1, 1024)),
    ((20001, 3), (1, 17)),
    ((70, 300, 2), (1, 1, 9)),
    ((100003, 1), (2, 3)),
    ((3,), (400001,)),
    ((4, 16, 8, 32), (2, 2, 2, 2)),
    ((9, 1, 64, 64), (1, 16, 1, 1)),
    ((300, 700), (2, 3)),
    ((), (1100000,)),
]


@pytest.mark.parametrize(("shape", "repeats"), LARGE)
def test_large(threads, shape, repeats):
    x = whole_numbers(shape)
    out = np.tile(x, repeats)
    assert np.array_equal(phi_sim.tile(x, repeats), out)
    assert_same(tile_grad(shape, repeats, out), x * int(np.prod(repeats)))


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "complex64"])
@pytest.mark.parametrize(
    ("shape", "repeats"),
    [((2, 3), (2, 2)), ((3000, 3), (1, 16)), ((5, 40), (7, 9)), ((3,), (9000,))],
)
def test_inf_and_nan_stay_in_their_cell(shape, repeats, dtype):
    tile = partial(np.tile, reps=repeats)
    out_grad = whole_numbers(tile(np.empty(shape)).shape, dtype)
    out_grad.flat[[0, -1]] = np.inf, np.nan
    x_grad = tile_grad(shape, repeats, out_grad)
    assert_same(x_grad, adjoint(tile, shape, out_grad))
    assert np.isfinite(x_grad).sum() == x_grad.size - 2


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("shape", [(1,), (2,), (100,)])
def test_16_bit_floats_are_summed_in_float32(shape, dtype):
    out_grad = np.ones(shape[0] * 8192, dtype)
    assert_same(tile_grad(shape, [8192], out_grad), np.full(shape, 8192, dtype))


def test_a_float16_sum_overflows_only_if_its_result_does():
    out_grad = np.array([6e4, 6e4, 6e4, 6e4, -6e4, 0], "float16")
    assert tile_grad((2,), [3], out_grad).tolist() == [6e4, np.inf]


@pytest.mark.parametrize("shape", [(3, 5), (1000, 3), (1000, 1)])
def test_bits_are_copied_unchanged(shape):
    patterns = [0x7F800001, 0xFFC12345, 0x80000000, 1]  # NaNs, -0.0 and a denormal
    bits = np.resize(np.array(patterns, "uint32"), shape)
    out = phi_sim.tile(bits.view("float32"), [4, 16]).numpy()
    assert_same(out.view("uint32"), np.tile(bits, [4, 16]))


TENSOR, LIST, ATTRIBUTE = "RepeatTimes", "repeat_times_tensor", "repeat_times"


@pytest.mark.parametrize(
    ("op", "given", "is_runtime", "expected"),
    [
        ("tile", [TENSOR, LIST], True, TENSOR),
        ("tile", [TENSOR, LIST], False, TENSOR),
        ("tile", [LIST], True, LIST),
        ("tile", [LIST], False, ATTRIBUTE),
        ("tile", [], True, ATTRIBUTE),
        ("tile_grad", [TENSOR, LIST], False, TENSOR),
        ("tile_grad", [LIST], False, LIST),
        ("tile_grad", [], True, ATTRIBUTE),
    ],
)
def test_which_form_of_repeat_times_is_read(op, given, is_runtime, expected):
    context = ArgumentContext(dict.fromkeys(given, "dense"), is_runtime=is_runtime)
    assert get_signature(op)(context).attrs == [expected]
