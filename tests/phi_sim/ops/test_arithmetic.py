import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim.core import NUMBER_DTYPES, promote_types
from tests.support.arrays import (
    arrays,
    assert_same,
    broadcasting_to,
    inexact_dtypes,
    shapes,
    whole_numbers,
    widened,
)
from tests.support.references import sum_to
from tests.support.running import (
    FRONT_ENDS,
    assert_computes,
    assert_derivatives,
    front_ends,
    grad,
    gradients,
    run,
)


@pytest.mark.parametrize("op", ["add", "multiply"])
@given(front_ends, shapes(), st.data())
def test_matches_numpy_for_any_two_dtypes(op, front_end, shape, data):
    x, y = (data.draw(arrays(broadcasting_to(shape))) for _ in range(2))
    dtype = promote_types(x.dtype, y.dtype)
    expected = getattr(np, op)(x.astype(dtype), y.astype(dtype))
    assert_computes(front_end, getattr(phi_sim, op), [x, y], expected)


def gradient_for(x, value):
    value = sum_to(value, x.shape)
    return np.asarray(value if x.dtype.kind == "c" else value.real).astype(x.dtype)


@given(front_ends, shapes(max_rank=3, max_size=2), st.data())
def test_gradients_take_the_conjugate_and_the_inputs_dtype(front_end, shape, data):
    x, y = (data.draw(arrays(broadcasting_to(shape), inexact_dtypes)) for _ in "xy")
    out_shape = np.broadcast_shapes(x.shape, y.shape)
    out_grad = data.draw(arrays(out_shape, promote_types(x.dtype, y.dtype)))
    for function, factors in (phi_sim.add, (1, 1)), (phi_sim.multiply, (y, x)):
        grads = gradients(front_end, function, [x, y], out_grad)
        for actual, like, factor in zip(grads, (x, y), factors, strict=True):
            terms = widened(out_grad) * widened(factor).conj()
            assert_same(actual, gradient_for(like, terms))


@given(front_ends, shapes(max_rank=3, max_size=3), st.data())
def test_three_derivatives_of_add(front_end, shape, data):
    operands = [data.draw(broadcasting_to(shape)) for _ in range(2)]
    assert_derivatives(front_end, phi_sim.add, np.add, operands)


@given(front_ends, shapes(max_rank=3, max_size=3), st.data())
def test_three_derivatives_of_a_broadcast_product(front_end, shape, data):
    """Of x * x * y: for y, then for x twice."""
    x, y = (data.draw(arrays(broadcasting_to(shape), "float64")) for _ in range(2))
    u, v = whole_numbers(y.shape, "float64", 1), whole_numbers(x.shape, "float64", 2)
    w = whole_numbers((x * y).shape, "float64", 3)

    def derivatives(x, y):
        first = grad(x * y * x, y, w)
        second = grad(first, x, u)
        return first + second + grad(second, x, v)

    results = run(front_end, derivatives, x, y, differentiable=True)
    assert_same(results[0], sum_to(w * x * x, y.shape))
    assert_same(results[1], sum_to(2 * w * x * u, x.shape))
    assert_same(results[2], sum_to(2 * w * u * v, x.shape))


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_an_integer_operand_passes_no_gradient_but_stops_none(front_end):
    counts = np.array([[1], [2]])
    assert_derivatives(
        front_end, lambda x: x * counts + counts, lambda x: x * counts + counts, [(3,)]
    )


@given(
    front_ends,
    arrays(dtype=st.sampled_from(NUMBER_DTYPES)),
    st.integers(0, 5),
    st.integers(0, 5),
    st.booleans(),
    st.sampled_from([float, phi_sim.to_tensor]),
)
def test_scale_matches_numpy(front_end, x, scale, bias, after, form):
    exact = widened(x) * scale + bias if after else (widened(x) + bias) * scale
    assert_computes(
        front_end,
        lambda x: phi_sim.scale(x, form(scale), form(bias), after),
        [x],
        np.asarray(exact).astype(x.dtype),
    )


@given(front_ends, shapes(), st.booleans(), st.sampled_from([float, phi_sim.to_tensor]))
def test_three_derivatives_of_scale(front_end, shape, after, form):
    assert_derivatives(
        front_end,
        lambda x: phi_sim.scale(x, form(2.0), form(7.0), after),
        lambda x: 2 * x + 7 if after else 2 * (x + 7),
        [shape],
    )


def test_the_gradient_of_a_complex_scale_takes_its_conjugate():
    x = np.array(1 + 1j)
    assert gradients("eager", lambda x: phi_sim.scale(x, 2j), [x], 3 + 0j)[0] == -6j


@pytest.mark.parametrize(
    ("x", "scale", "bias", "expected"),
    [
        (np.int64(2**60 + 1), 1.0, 2, 2**60 + 3),
        (np.uint8(200), -1, 0, 56),
        (np.float16(1e-3), 1e5, 0, 100.06),
        (np.float16(6e4), 2, 0, np.inf),
        (np.float64(1), 0.1, 0, 0.1),
        (np.float32(0), np.inf, 0, np.nan),
        (np.float64(1), -(10**400), 0, -np.inf),
        (np.True_, 0, 0, False),
    ],
)
def test_scale_at_the_limits(x, scale, bias, expected):
    assert_same(phi_sim.scale(x, scale, bias), np.array(expected, x.dtype))


def test_scale_keeps_the_sign_of_zero():
    assert np.signbit(phi_sim.scale([0.0], -1.0).numpy()).all()


def test_overflow_and_nan_raise_no_warning():
    x = np.array([6e4, np.inf], "float16")
    assert_same(phi_sim.add(x, x * [1, -1]), np.array([1.2e5, np.nan]))
    assert_same(phi_sim.multiply(x, x), np.full(2, np.inf, "float16"))
