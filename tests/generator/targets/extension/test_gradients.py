"""A gradient is right or an error: at every order, and in each way of running."""

import gc
import weakref

import numpy as np
import pytest

from tests.support.extensions import (
    MODES,
    assert_close,
    converted,
    needs_paddle,
    run,
    tensor,
)

paddle = pytest.importorskip("paddle")
pytestmark = [needs_paddle, pytest.mark.filterwarnings("ignore:Tensor do not have")]

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])
W = X[::-1] + 3
# SOT leaves its graph for paddle.grad, and Paddle differentiates a converted function
# only once from outside, whatever its ops.
INNER_MODES = [mode for mode in MODES if mode != "sot"]
REFUSED = (RuntimeError, OSError)  # a PyLayer turns any exception into an OSError


def grad(outputs, inputs, seeds=None):
    if paddle.in_dynamic_mode():
        return paddle.grad(outputs, inputs, seeds, create_graph=True)
    return paddle.static.gradients(outputs, inputs, seeds)


def derivatives(function, order):
    """The gradient of the sum of the squares of the gradient of ..., as a function."""

    def differentiate(*inputs):
        values, found = [function(*inputs)], []
        for _ in range(order):
            values = grad(sum((each * each).sum() for each in values), list(inputs))
            found += values
        return [each.detach() for each in found]

    return differentiate


def backward(mode, function, *arrays):
    """The gradients that backward() leaves, from outside a converted function."""
    if mode == "program":
        return run(
            mode, lambda *xs: grad(function(*xs).sum(), xs), *arrays, learns=True
        )
    inputs = [tensor(each, learns=True) for each in arrays]
    converted(mode, function)(*inputs).sum().backward()
    return [each.grad for each in inputs]


@pytest.mark.parametrize("mode", INNER_MODES)
@pytest.mark.parametrize(
    "repeat_times",
    [
        lambda: [2, 1, 3],
        lambda: paddle.to_tensor([2, 1, 3]),
        lambda: [paddle.full([], 2, "int64"), 1, paddle.full([1], 3, "int32")],
    ],
    ids=["list", "tensor", "mixed"],
)
def test_tile_equals_paddles_to_the_second_gradient(ops, mode, repeat_times):
    ours = derivatives(lambda x: ops.tile(x * x, repeat_times()), 2)
    paddles = derivatives(lambda x: paddle.tile(x * x, [2, 1, 3]), 2)
    assert_close(run(mode, ours, X, learns=True), run("eager", paddles, X, learns=True))


@pytest.mark.parametrize("mode", INNER_MODES)
@pytest.mark.parametrize(
    "linear",
    [
        lambda module, x: module.tile(x, [3]),
        lambda module, x: module.concat([x, x, -x], 1),
        lambda module, x: module.scale(x, paddle.full([1], 2.0, "float64")),
    ],
    ids=["tile", "concat", "scale"],
)
def test_a_chain_that_closes_has_every_order(ops, mode, linear):
    """A linear op's gradient, differentiated by its seed, is the op again."""
    seed = linear(paddle, tensor(X)).numpy() + 1

    def fourth(x, first, second, third, last):
        value = linear(ops, x)
        for by, weights in [
            (x, first),
            (first, second),
            (second, third),
            (third, last),
        ]:
            (value,) = grad(value, [by], [weights])
        return value

    found = run(mode, fourth, X, seed, X, seed, W, learns=True)
    assert_close(found, [linear(paddle, tensor(W))])


@pytest.mark.parametrize("mode", INNER_MODES)
def test_a_chain_that_ends_is_right_to_there_and_then_an_error(ops, mode):
    expected = run("eager", derivatives(paddle.tanh, 2), X, learns=True)
    assert_close(run(mode, derivatives(ops.tanh, 2), X, learns=True), expected)
    with pytest.raises(REFUSED, match="gives `tanh_double_grad` no grad"):
        run(mode, derivatives(ops.tanh, 3), X, learns=True)


@pytest.mark.parametrize("mode", INNER_MODES)
def test_a_second_gradient_without_a_double_grad_op_is_an_error(ops, mode):
    twice = derivatives(lambda x: ops.exp(x) + x * x, 2)
    with pytest.raises(REFUSED, match="gives `exp_grad` no gradient"):
        run(mode, twice, X, learns=True)


@pytest.mark.parametrize("mode", MODES)
def test_a_gradient_that_the_yaml_lacks_is_an_error(ops, mode):
    with pytest.raises(REFUSED, match="`sign` no gradient through `out`"):
        backward(mode, lambda x: ops.sign(x) + x, X)
    with pytest.raises(REFUSED, match="`blend` no gradient through `half`"):
        backward(mode, lambda x: sum(ops.blend(x)[:3]), X)
    assert_close(backward(mode, lambda x: ops.sign(x).detach() * x, X), [X / 2])


def test_a_converted_function_may_return_what_has_no_gradient(ops):
    function = converted("ast", lambda x: (*ops.blend(x)[1:4], ops.sign(x)))
    x = tensor(X, learns=True)
    function(x)[0].sum().backward()
    assert_close([x.grad], [2 * X])


def test_a_gradient_penalty_inside_a_converted_function(ops):
    def penalty(tanh):
        return lambda x: paddle.grad(tanh(x) + x * x, x, create_graph=True)[0] ** 2

    expected = backward("eager", penalty(paddle.tanh), X)
    assert_close(backward("ast", penalty(ops.tanh), X), expected)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("x", [X, np.array(3.0), X[:0]], ids=["2-d", "0-d", "empty"])
def test_absent_inputs_lists_and_unused_outputs(ops, mode, x):
    def whole(x, w, a):
        out, square, _, count, _ = ops.blend(x, w, [a, x, a], gain=3)
        return out * count.astype("float64") + square

    w, ones = x + 2, np.ones_like(x)
    expected = [3 * (3 * w + 2) + 2 * x, 9 * x, 12 * ones]
    assert_close(backward(mode, whole, x, w, x), expected)
    assert_close(backward(mode, lambda x: ops.blend(x)[0], x), [ones])
    assert_close(backward(mode, lambda x: ops.blend(x)[1], x), [2 * x])


@pytest.mark.parametrize("mode", MODES)
def test_an_input_without_a_gradient_keeps_those_of_its_other_uses(ops, mode):
    def function(x, w):
        mask = w * 2
        return ops.blend(x, mask=mask)[0] + mask

    assert_close(backward(mode, function, X, W), [2 * W, np.full_like(W, 2)])


@pytest.mark.parametrize("mode", ["eager", "program"])
def test_the_gradient_of_one_input_among_several(ops, mode):
    def function(x, w):
        joined = ops.concat([w, paddle.ones_like(x), x * 1], 0)
        return grad((joined * joined).sum() + ops.blend(w, x, [x])[0].sum(), [x])

    assert_close(run(mode, function, X, W, learns=True), [2 * X + W + 1])


@pytest.mark.parametrize("mode", MODES)
def test_in_place(ops, mode):
    def function(x):
        y = x + 1
        ops.tanh_(y)
        return ops.scale_(y + x, 3)

    assert_close(backward(mode, function, X), [3 * (2 - np.tanh(X + 1) ** 2)])


def test_in_place_on_a_programs_input_says_to_use_the_result(ops):
    with pytest.warns(UserWarning, match="use the result"):
        found = backward("program", lambda x: ops.scale_(x, 3), X)
    assert_close(found, [np.full_like(X, 3)])


def test_in_place_has_the_higher_orders_and_spares_leaves(ops):
    found = run("eager", derivatives(lambda x: ops.tanh_(x * 1), 2), X, learns=True)
    assert_close(found, run("eager", derivatives(paddle.tanh, 2), X, learns=True))
    leaf = tensor(X, learns=True)
    with pytest.raises(ValueError, match="leaf tensor"):
        ops.tanh_(leaf)
    with paddle.no_grad():
        ops.scale_(leaf, 2)
    assert_close([leaf], [2 * X])
    assert not leaf.stop_gradient


@pytest.mark.parametrize("change", ["paddle", "ours"])
def test_what_a_gradient_reads_must_not_have_changed(ops, change):
    x = tensor(X, learns=True) * 1
    square, out = ops.blend(x)[1], ops.tanh(x)
    for each in (x, out):
        each.scale_(2) if change == "paddle" else ops.scale_(each, 2)
    with pytest.raises(RuntimeError, match="inplace"):
        square.sum().backward()
    with pytest.raises(REFUSED, match="needs `out`, which has since"):
        out.sum().backward()


def test_a_second_gradient_does_not_follow_a_changed_inputs_new_history(ops):
    x = tensor(X, learns=True)
    y = x * 1
    out = ops.tanh(y)
    y.scale_(2)
    assert_close(paddle.grad(out, x, retain_graph=True), [1 - np.tanh(X) ** 2])
    with pytest.raises(REFUSED, match="comes from a tensor that has"):
        grad(out, x)


@pytest.mark.parametrize("mode", ["eager", "ast"])
def test_a_tensor_that_stands_for_an_attribute_cannot_learn(ops, mode):
    with pytest.raises(ValueError, match="an attribute has no gradient"):
        backward(mode, lambda x, gain: ops.scale(x, gain), X, np.array(2.0))


def test_backward_twice(ops):
    x = tensor(X, learns=True)
    square = ops.blend(x)[1].sum()
    square.backward(retain_graph=True)
    square.backward()
    assert_close([x.grad], [4 * X])
    tiled = ops.tile(x, [2]).sum()
    for _ in range(2):
        assert_close(paddle.grad(tiled, x, retain_graph=True), [np.full_like(X, 2)])
    tiled.backward(retain_graph=True)
    with pytest.raises(REFUSED, match="only once"):
        tiled.backward()


def test_nothing_is_recorded_without_need_or_kept_without_a_use(ops):
    x = tensor(X, learns=True)
    with paddle.no_grad():
        assert ops.tanh(x).stop_gradient
        assert ops.blend(x)[0].stop_gradient
        assert ops.exp(x).stop_gradient
    y = x * 1
    kept = weakref.ref(y)
    paddle.grad(ops.tanh(y), x, create_graph=True)
    del y
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize("x", [X, -X])
def test_a_branch_in_a_converted_function(ops, x):
    def function(x):
        return ops.tile(ops.exp(x), [1]) if x.sum() > 0 else ops.tanh(x)

    static = paddle.jit.to_static(function, full_graph=True)
    assert_close(backward("eager", static, x), backward("eager", function, x))


@pytest.mark.parametrize("mode", MODES)
def test_no_grad(ops, mode):
    def function(x):
        with paddle.no_grad():
            factor = ops.exp(x) + ops.tanh(x)
            direct = ops.exp(x)
        return factor * x + direct * x

    assert_close(backward(mode, function, X), [2 * np.exp(X) + np.tanh(X)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("total", "x"), [(X, X.astype("float32")), (X + 1j, X)], ids=["float32", "real"]
)
def test_an_input_that_is_cast_gets_a_gradient_of_its_own_dtype(ops, mode, total, x):
    def function(total, x):
        return ops.accumulate(total, x).abs() ** 2

    found = backward(mode, function, total, x)
    assert_close(found, [2 * (total + x), (4 * X).astype(x.dtype)])


@pytest.mark.parametrize("name", ["scale", "negate", "tanh", "exp"])
def test_a_loop_in_a_program(ops, name):
    """Under to_static, Paddle cannot run the gradient of a loop, whatever its ops."""
    op = getattr(ops, name)

    def function(x):
        _, result = paddle.static.nn.while_loop(
            lambda count, x: count > 0,
            lambda count, x: (count - 1, op(x)),
            [paddle.full([], 2, "int64"), x * 1],
        )
        return result

    expected = backward("eager", lambda x: op(op(x)), X)
    assert_close(backward("program", function, X), expected)
