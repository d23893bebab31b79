import numpy as np
import pytest

import phi_sim
from phi_sim import static
from phi_sim.static import append_backward, data, gradients
from tests.support.projects import ROOT

FEED = {"x": [1.0, 2.0], "w": [3.0, 4.0]}


@pytest.fixture
def xw(program):
    return [data(name, [-1], stop_gradient=False) for name in FEED]


def values(*fetches):
    results = static.Executor().run(feed=FEED, fetch_list=fetches)
    return [result.tolist() for result in results]


def test_append_backward_pairs_data_with_named_gradients(xw):
    x, w = xw
    data("label", [2])
    pairs = append_backward((x * w + x).sum())
    assert [(p.name, g.name) for p, g in pairs] == [("x", "x@GRAD"), ("w", "w@GRAD")]
    assert values("x@GRAD", "w@GRAD") == [[4, 5], [1, 2]]


def test_only_the_gradients_asked_for_are_made(program, xw):
    x, w = xw
    append_backward(x * w, parameter_list=["w"])
    assert program.global_block().ops[-1].outputs == {"Y@GRAD": ["w@GRAD"]}


def test_targets_are_weighted_and_summed(xw):
    x, w = xw
    assert values(*gradients([x * x, x], [x], [w, [10, 20]])) == [[16, 36]]
    with pytest.raises(
        ValueError, match="target_gradients: a weight must have the shape"
    ):
        gradients(x, x, np.ones((1, 1)))


def test_a_weight_of_unknown_shape_is_checked_when_it_is_fed(program, xw):
    grads = gradients(xw[0] * 2, xw[0], xw[1])
    with pytest.raises(ValueError, match=r"shape of float32\[2\]; got float32\[1\]"):
        static.Executor().run(program, FEED | {"w": [1.0]}, grads)


def test_what_is_unused_or_cut_off_has_no_gradient(xw):
    x, w = xw
    cut, skipped = x * 2, x * 3
    cut.stop_gradient = True
    with phi_sim.no_grad():
        untracked = x * 4
    count = data("count", [], "int64")
    total = cut + skipped + untracked + x * count
    found = gradients(total, [x, w, count], no_grad_set={skipped})
    assert found[1:] == [None, None]
    feed = FEED | {"count": 7}
    assert static.Executor().run(None, feed, found[:1])[0].tolist() == [7, 7]


def test_a_second_order_fills_the_gradient_that_the_first_left_out(xw):
    x, w = xw
    (first,) = gradients(x + np.ones((3, 1), "float32"), x, phi_sim.tile(w, [3, 1]))
    assert values(*gradients(first, w)) == [[3, 3]]


def test_gradients_use_the_values_from_before_an_in_place_op(xw):
    x, w = xw
    inner = x * 1
    square = inner * inner
    inner.multiply_(w).reshape_([-1, 1])
    first = gradients([square, inner], [x, w])
    assert values(*first, *gradients(first[0], x)) == [[5, 8], [1, 2], [2, 2]]


def test_an_undeclared_order_leaves_the_program_as_it_was(program, xw):
    multiply = phi_sim.load_ops(ROOT / "generated").package.multiply  # no composites
    x = xw[0]
    y = multiply(multiply(x, x), multiply(x, x))
    for _ in range(3):
        (y,) = gradients(y, x)
    before = str(program)
    with pytest.raises(phi_sim.GradientError, match="no gradient of this order"):
        gradients(y, x)
    assert str(program) == before and values(y) == [[24, 48]]


def test_a_long_chain_needs_no_recursion(xw):
    x = y = xw[0]
    for _ in range(3000):
        y = phi_sim.tile(y, [1])
    assert values(*gradients(y, x)) == [[1, 1]]


def test_each_front_end_points_to_the_other(xw):
    with pytest.raises(TypeError, match=r"phi_sim\.grad"):
        gradients(phi_sim.to_tensor(1.0), xw)
    with pytest.raises(TypeError, match=r"static\.gradients"):
        phi_sim.grad(*xw)


def test_iterators_are_read_like_lists(program):
    x = static.data("x", [2], stop_gradient=False)
    grads = static.gradients(iter([phi_sim.tile(x, [3])]), iter([x]), None, iter([]))
    (result,) = static.Executor().run(program, {"x": [1, 2]}, iter(grads))
    assert result.tolist() == [3, 3]
