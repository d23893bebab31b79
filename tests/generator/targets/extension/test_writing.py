"""Kernels that write into an input see its values, in each way of running."""

import numpy as np
import pytest

from tests.support.extensions import (
    MODES,
    assert_close,
    converted,
    needs_paddle,
    predictor,
    run,
    save,
    tensor,
)

paddle = pytest.importorskip("paddle")
pytestmark = [needs_paddle, pytest.mark.filterwarnings("ignore:Tensor do not have")]

X = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])
ROW = np.array([5.0, 6.0, 7.0])
WRITTEN = np.stack([X[0], ROW])


@pytest.mark.parametrize("mode", MODES)
def test_a_kernel_may_write_one_row(ops, mode):
    def function(cache, row):
        local = cache * 1
        copy = ops.write_row(cache, row, 1, EOF=1)
        before = cache * 1
        ops.write_row_(local, row, 1)
        ops.write_row_(cache, row, 1)
        return copy, before, local * 1, cache * 1

    expected = [np.stack([X[0], ROW + 1]), X, WRITTEN, WRITTEN]
    assert_close(run(mode, function, X.copy(), ROW), expected)


@pytest.mark.parametrize("mode", ["eager", "sot", "ast"])
@pytest.mark.parametrize("x", [X, np.array(2.0)], ids=["2-d", "0-d"])
@pytest.mark.parametrize("learns", [False, True])
def test_the_caller_sees_each_write(ops, mode, x, learns):
    def function(total, x):
        ops.accumulate_(total, x)
        ops.accumulate_(total, x * 2)
        return total * 3

    total, addend = tensor(x), tensor(x, learns)
    result = converted(mode, function)(total, addend)
    assert_close([total, result], [4 * x, 12 * x])
    if learns:
        result.sum().backward()
        assert_close([addend.grad], [np.full_like(x, 9)])


def test_writes_keep_their_order_in_code_that_is_not_converted(ops):
    def function(*inputs):
        total, x = inputs
        seen = []
        for factor in range(2, 8):
            ops.accumulate_(total, x.exp().log())
            seen.append(total * factor)
        return seen

    assert_close(run("ast", function, X, X), [n * n * X for n in range(2, 8)])


def test_a_strided_target_is_read_and_written(ops):
    whole = tensor(X)
    ops.accumulate_(whole[:, 1], tensor(ROW[:2]))
    assert_close([whole], [X + np.outer(ROW[:2], [0, 1, 0])])


@pytest.mark.parametrize("mode", MODES)
def test_memory_that_a_kernel_shares_without_a_view_is_copied(ops, mode):
    def function(x):
        first, second = ops.alias(x)
        first = ops.scale_(first, 2)
        return first + (second + 100) + x

    assert_close(run(mode, function, X.copy()), [4 * X + 100])


@pytest.mark.parametrize("mode", ["sot", "ast", "program"])
@pytest.mark.parametrize("is_view_written", [True, False])
@pytest.mark.parametrize(
    "view_of",
    [
        lambda ops, x: x[0],
        lambda ops, x: x.reshape([-1]),
        lambda ops, x: x.unbind()[1],
        lambda ops, x: x.detach(),
        lambda ops, x: ops.track(x, x * 0),
    ],
    ids=["slice", "reshape", "unbind", "detach", "own view"],
)
def test_a_program_refuses_a_write_that_a_view_would_miss(
    ops, mode, is_view_written, view_of
):
    def function(x):
        whole = x * 2
        view = view_of(ops, whole)
        ops.scale_(view if is_view_written else whole, 3)
        return whole + view.sum()

    with pytest.raises(ValueError, match="scale: cannot write x in place: it is a"):
        run(mode, function, X)


@pytest.mark.parametrize("mode", ["sot", "ast", "program"])
def test_a_program_refuses_a_write_into_a_slice_of_its_input(ops, mode):
    with pytest.raises(ValueError, match="cannot write total in place"):
        run(mode, lambda cache, row: ops.accumulate_(cache[1], row), X, ROW)


def test_paddle_refuses_a_kernel_that_may_write_through_a_slice(ops):
    with pytest.raises(ValueError, match="is a viewed Tensor"):
        run("ast", lambda totals, row: ops.track(totals[1], row), X, ROW)


@pytest.mark.parametrize("mode", MODES)
def test_views_of_a_clone_and_later_views_do_not_prevent_a_write(ops, mode):
    def function(x):
        whole = x * 2
        before = whole.clone()[0]
        whole = ops.scale_(whole, 3)
        return before, whole[0]

    assert_close(run(mode, function, X), [2 * X[0], 6 * X[0]])


def test_a_parameter_is_updated_under_no_grad_or_by_an_entry_like_an_optimizer(ops):
    parameter = tensor(X, learns=True)
    with pytest.raises(ValueError, match=r"write_row: cannot write cache .* a leaf"):
        ops.write_row_(parameter, tensor(ROW), 1)
    assert_close([parameter], [X])
    with paddle.no_grad():
        assert ops.write_row_(parameter, tensor(ROW), 1) is parameter
    ops.count_([parameter])
    assert_close([parameter], [WRITTEN + 1])
    assert parameter.is_leaf
    assert not parameter.stop_gradient


@pytest.mark.parametrize("mode", MODES)
def test_lists(ops, mode):
    def function(x, row):
        copies, no_spares = ops.count([x, row])
        assert no_spares is None
        zeros = [paddle.zeros([2], "float64"), paddle.zeros([2], "float64")]
        ops.count_(zeros)
        ops.count_([x], [row])
        assert ops.count_([x, row])[1] is None
        return *copies, *zeros, x * 1, row * 1

    expected = [X + 1, ROW + 1, np.ones(2), np.ones(2), X + 2, ROW + 2]
    assert_close(run(mode, function, X.copy(), ROW.copy()), expected)


@pytest.mark.parametrize("mode", MODES)
def test_a_view_is_written_in_program_order_and_only_by_its_kernel(ops, mode):
    def function(total, x):
        before = (total + 1).exp().log() - 1
        negated = paddle.nn.functional.relu(-ops.track(total, x))
        return before, negated, total * 1

    expected = [X, np.maximum(-3 * X, 0), 3 * X]
    assert_close(run(mode, function, X.copy(), 2 * X), expected)


def test_a_loop_writes_its_variable(ops):
    def function(total, x, count):
        while count > 0:
            ops.accumulate_(total, x)
            count = count - 1
        return total * 1

    assert_close(run("ast", function, X, X, np.array(3)), [4 * X])


@pytest.mark.parametrize("count", [0, 3])
def test_a_saved_loop_and_branch_keep_the_writes_whose_results_they_use(
    ops, count, tmp_path
):
    def function(total, x, count):
        if count > 0:
            total = ops.scale_(total, 2)
        while count > 0:
            total = ops.accumulate_(total, x)
            count = count - 1
        return total * 2

    arrays = [X, X, np.array([count])]
    specs = [paddle.static.InputSpec(x.shape, x.dtype) for x in arrays]
    static = paddle.jit.to_static(function, specs, full_graph=True)
    paddle.jit.save(static, str(tmp_path / "model"))
    found = predictor(tmp_path / "model").run(list(map(tensor, arrays)))
    assert_close(found, [10 * X if count else 2 * X])


def test_a_program_warns_of_a_write_that_an_earlier_gradient_may_need(ops):
    def function(cache, weight):
        product = cache * weight
        ops.scale_(cache, 2)
        return product

    with pytest.warns(UserWarning, match="scale overwrites a tensor that an earlier"):
        converted("ast", function)(tensor(X), tensor(X, learns=True))


def test_the_predictor_updates_a_cache_without_a_copy(ops, tmp_path):
    class Model(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.gain = self.create_parameter([], dtype="float64")
            self.gain.set_value(np.array(2.0))
            self.register_buffer("total", tensor(X))

        def forward(self, x):
            ops.accumulate_(self.total, x * self.gain)
            ops.write_row_(self.total, x[0], 1)
            # The last reader of a value is one that Paddle may run in place.
            return paddle.nn.functional.relu(self.total) * 1

    path = tmp_path / "model"
    paddle.jit.save(Model(), str(path), [paddle.static.InputSpec([2, 3], "float64")])
    program = path.with_suffix(".json").read_text()
    assert program.count("_InPlace_") == 2
    assert "assign" not in program
    served = predictor(path)
    for sign, factor in [(1, 3), (-1, 1), (-1, -1)]:
        expected = np.maximum([factor * X[0], sign * X[0]], 0)
        assert_close(served.run([tensor(sign * X)]), [expected])


def test_the_predictor_keeps_state_that_depends_on_no_input_unless_it_is_folded(
    ops, tmp_path
):
    class Model(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            for name in "count", "total", "step":
                self.register_buffer(name, tensor(X))

        def forward(self, x):
            before = self.count * 2
            counts, _ = ops.count_([self.count])
            return x + before, counts[0], x + ops.track(self.total, self.step)

    paddle.jit.save(Model(), str(tmp_path / "model"), [tensor(X)])
    served = predictor(tmp_path / "model", without=["constant_folding_pass"])
    for done in range(3):
        expected = [3 * X + 2 * done, X + done + 1, (3 + done) * X]
        assert_close(served.run([tensor(X)]), expected)


def test_a_saved_model_keeps_writes_to_its_own_values(ops, tmp_path):
    def function(x):
        square = x * x
        square = ops.scale_(square, 2)
        first, second = paddle.zeros([2, 3], "float64"), paddle.zeros([2, 3], "float64")
        with paddle.no_grad():
            ops.accumulate_(first, x)
            ops.count_([second])
        return square, first, second

    save(function, [X], tmp_path / "model")
    served = predictor(tmp_path / "model")
    for _ in range(2):
        assert_close(served.run([tensor(X)]), [2 * X * X, X, np.ones_like(X)])
