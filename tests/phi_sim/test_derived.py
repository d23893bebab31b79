import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim import static, to_tensor

X = np.arange(24.0).reshape(2, 3, 4)

bounds = st.none() | st.integers(-6, 6) | st.sampled_from([-(10**30), 10**30])
steps = st.sampled_from([None, 1, 2, -1, -3])
entries = (
    st.integers(-4, 4)
    | st.builds(slice, bounds, bounds, steps)
    | st.sampled_from([None, ...])
)


@given(st.lists(entries, max_size=5).map(tuple))
def test_indexing_is_numpys(key):
    x = to_tensor(X, stop_gradient=False)
    try:
        expected = X[key]
    except IndexError:
        with pytest.raises(IndexError):
            x[key]
        return
    np.testing.assert_array_equal(x[key].numpy(), expected, strict=True)
    x[key].backward()
    np.testing.assert_array_equal(x.grad.numpy(), np.isin(X, expected))


@pytest.mark.parametrize("key", [[0], True, 1.0, to_tensor([0]), slice(0.5), X > 1])
def test_other_indices_are_refused(key):
    with pytest.raises(TypeError, match="an index must be an int"):
        to_tensor(X)[key]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.__setitem__(0, 1), TypeError, "cannot be assigned"),
        (lambda x: x[::0], ValueError, "step cannot be 0"),
        (lambda x: list(x[0, 0, 0]), TypeError, "0-d"),
        (lambda x: len(static.data("rows", [-1])), TypeError, "only at run time"),
        (lambda x: x @ x, ValueError, "matmul: x has 4 columns"),
        (lambda x: x @ 2, ValueError, "matmul: x and y must be matrices"),
        (lambda x: x.transpose([0, 0, 1]), ValueError, "transpose: perm must"),
        (lambda x: x < 1j, TypeError, "less_than: complex numbers have no order"),
        (lambda x: (x > 0) - (x > 1), TypeError, "subtract: bool"),
        (lambda x: phi_sim.arange(0, 1, 0), ValueError, "step cannot be 0"),
        (lambda x: phi_sim.randn([-1]), ValueError, "randn: shape"),
        (lambda x: phi_sim.randn([1], "int32"), TypeError, "randn: dtype"),
        (lambda x: phi_sim.tanh, AttributeError, "'tanh'.*docs/operators.md"),
    ],
)
def test_refusals(program, call, error, message):
    with pytest.raises(error, match=message):
        call(to_tensor(X))


def test_a_seed_repeats_the_draws():
    draws = []
    for seed in 1, 1, 2:
        phi_sim.seed(seed)
        draws.append(phi_sim.randn([2000]).tolist())
    assert draws[0] == draws[1] != draws[2]
    assert abs(np.mean(draws[0])) < 0.1 and abs(np.std(draws[0]) - 1) < 0.1


def test_a_mean_does_not_overflow_its_dtype():
    mean = phi_sim.full([70000], 1000, "float16").mean()
    assert (mean.item(), mean.dtype) == (1000, phi_sim.float16)
    assert np.isnan(phi_sim.zeros([0]).mean().item())


def test_a_power_of_zero_has_finite_derivatives():
    x = to_tensor([0.0], stop_gradient=False)
    y, found = x**2, []
    for _ in range(3):
        (y,) = phi_sim.grad(y, x, create_graph=True)
        found.append(y.item())
    assert found == [0, 2, 0]


def test_mixed_derivatives_of_a_power_are_right_at_a_whole_exponent():
    x, y = (to_tensor(v, "float64", stop_gradient=False) for v in (3, 1))
    out = x**y
    for source in x, x, y:
        (out,) = phi_sim.grad(out, source, create_graph=True)
    assert out.item() == pytest.approx(1 / 3)


def test_an_integer_to_a_negative_power_is_truncated():
    assert (to_tensor([-1, 1, 2, 0]) ** -3).tolist() == [-1, 1, 0, 0]


def test_a_clone_has_memory_of_its_own():
    x = to_tensor([1.0])
    x.clone().add_(1)
    assert x.tolist() == [1]


def test_a_retained_gradient_adds_up_and_follows_a_write():
    x = to_tensor([1.0], stop_gradient=False)
    hidden, other = x * 2, x * 3
    hidden.retain_grads()
    hidden.scale_(5)
    for _ in range(2):
        (hidden * 7 + other).backward(retain_graph=True)
    assert (hidden.grad.item(), other.grad, x.grad.item()) == (14, None, 146)
