"""In-place ops and views."""

import numpy as np
import pytest

import phi_sim
from phi_sim import GradientError, grad, no_grad, to_tensor


def leaf():
    return to_tensor([1.0, 2.0], stop_gradient=False)


def test_a_write_is_seen_through_views():
    x = to_tensor([1, 2])
    view = x.reshape([2, 1])
    assert view.add_(1) is view
    assert x.tolist() == [2, 3]


def test_an_in_place_view_changes_only_the_shape():
    x = leaf()
    inner = x * 1
    square = inner * inner
    assert inner.reshape_([2, 1]).shape == [2, 1]
    assert grad([square, inner], x)[0].tolist() == [3, 5]


def test_gradients_follow_in_place_ops():
    x, w = leaf(), leaf()
    y = (x * 2).multiply_(w).add_(x).scale_(3.0)
    assert [each.tolist() for each in grad(y, [x, w])] == [[9, 15], [6, 12]]


def test_a_target_may_also_be_the_other_input():
    x = leaf()
    inner = x * 1
    assert grad(inner.multiply_(inner), x)[0].tolist() == [2, 4]


def test_a_constant_target_gains_a_gradient():
    w = leaf()
    assert grad(to_tensor([5.0, 6.0]).multiply_(w), w)[0].tolist() == [5, 6]


def test_an_op_without_a_gradient_ends_that_of_its_target():
    y = (leaf() * 1).equal_([1.0, 0.0])
    assert (y.tolist(), y.dtype, y.stop_gradient) == ([1, 0], "float32", True)


@pytest.mark.parametrize(
    "write",
    [
        lambda t: t.add_(1),
        lambda t: t.equal_(1),
        lambda t: t.reshape([1, 2]).reshape([2, 1]).scale_(2.0),
        lambda t: t.detach().add_(1),
        lambda t: t.detach().set_value([0, 0]),
        no_grad(lambda t: t.reshape([2]).add_(1)),
    ],
)
def test_changing_what_a_gradient_needs_is_an_error(write):
    inner = leaf() * 1
    y = inner * inner
    write(inner)
    with pytest.raises(GradientError, match=r"multiply: .* changed in place"):
        y.backward()


def test_changing_what_no_gradient_needs_is_fine():
    x = leaf()
    inner = x * 1
    y = phi_sim.tile(inner, [2])
    inner.add_(1)
    assert grad(y, x)[0].tolist() == [2, 2]


@pytest.mark.parametrize("through", [lambda t: t, lambda t: t.reshape([2, 1])])
def test_a_leaf_is_changed_only_under_no_grad(through):
    x = leaf()
    y = phi_sim.tile(x, [2])
    with pytest.raises(GradientError, match="leaf that needs a gradient"):
        through(x).add_(1)
    with no_grad():
        through(x).add_(1)
    assert x.tolist() == [2, 3] and grad(y, x)[0].tolist() == [2, 2]


@pytest.mark.parametrize("base_is_constant", [False, True])
def test_a_gradient_does_not_follow_a_write_through_another_view(base_is_constant):
    w = leaf()
    base = to_tensor([1.0, 2.0]) if base_is_constant else leaf() * 1
    view = base.reshape([1, 2]).multiply_(w)
    total = base.sum()
    assert total.item() == 5
    with pytest.raises(GradientError, match="through a view"):
        grad(total, w, retain_graph=True)
    assert grad(view, w)[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("other", "error"), [(np.ones((2, 2), "int64"), ValueError), (0.5, TypeError)]
)
def test_a_result_that_does_not_fit_changes_nothing(other, error):
    x = to_tensor([1, 2])
    with pytest.raises(error, match=r"add_: the result, .* does not fit x"):
        x.add_(other)
    assert x.tolist() == [1, 2]


def test_a_read_only_array_is_not_written():
    with pytest.raises(ValueError, match=r"add_: .*read-only"):
        phi_sim.add_(np.broadcast_to(1.0, 2), 1)
