import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phi_sim
from phi_sim import GradientError, grad, to_tensor
from tests.support.projects import ROOT, edit, generate, load


def leaf(data=(1.0, 2.0), dtype="float64"):
    return to_tensor(data, dtype, stop_gradient=False)


def test_gradients_add_up_over_uses_and_over_calls():
    x = leaf()
    for _ in range(2):
        (x * x + x).backward()
    assert x.grad.tolist() == [6, 10]
    x.clear_grad()
    assert x.grad is None


def test_grad_reaches_inner_tensors_and_leaves_grad_alone():
    x = leaf()
    inner = x * 3
    found = grad([inner * inner, x], [inner, x], [None, [10, 20]])
    assert [each.tolist() for each in found] == [[6, 12], [28, 56]]
    assert x.grad is None


def test_three_orders_of_a_polynomial():
    x = leaf()
    tiled = phi_sim.tile(x, [2])
    y = tiled * tiled * tiled
    for expected in ([6, 24], [12, 24], [12, 12]):
        (y,) = grad(y, x, create_graph=True)
        assert y.tolist() == expected


def test_a_closed_chain_has_every_order():
    source = leaf()
    y = phi_sim.tile(source, [3])
    for order in range(1, 10):
        weight = leaf(np.ones(y.shape))
        (y,) = grad(y, source, weight, create_graph=True)
        source = weight
        assert y.tolist() == ([3, 3] if order % 2 else [1] * 6)


def test_an_order_that_the_yaml_lacks_is_an_error():
    multiply = phi_sim.load_ops(ROOT / "generated").package.multiply  # no composites
    x = leaf()
    y = multiply(multiply(x, x), multiply(x, x))
    for _ in range(3):
        (y,) = grad(y, x, create_graph=True)
    with pytest.raises(GradientError, match=r"multiply_triple_grad: .* no gradient"):
        grad(y, x)


def test_a_gradient_has_the_dtype_of_its_tensor():
    narrow, wide = leaf(dtype="float16"), leaf()
    (narrow * wide).backward(np.ones(2, "int8"))
    assert (narrow.grad.dtype, wide.grad.dtype) == ("float16", "float64")


@pytest.mark.parametrize("op", [lambda x: x, lambda x: x.reshape([2]), lambda x: x + 0])
def test_a_gradient_has_memory_of_its_own(op):
    x, weight = leaf(), np.ones(2)
    assert not np.shares_memory(grad(op(x), x, weight)[0], weight)


def test_an_unused_input_is_an_error_that_frees_nothing():
    x, other = leaf(), leaf()
    y = x * x
    with pytest.raises(GradientError, match=r"inputs\[1\].*do not depend on it"):
        grad(y, [x, other])
    used, unused = grad(y, [x, other], allow_unused=True)
    assert (used.tolist(), unused) == ([2, 4], None)


@pytest.mark.parametrize(
    ("constant", "why"), [([1.0], "stop_gradient is True"), ([1], "dtype is int64")]
)
def test_a_constant_says_why_it_has_no_gradient(constant, why):
    constant = to_tensor(constant)
    with pytest.raises(GradientError, match=why):
        grad(leaf() * constant, constant)
    with pytest.raises(GradientError, match=why):
        constant.backward()


def test_integer_results_and_detach_end_the_graph():
    x = leaf()
    assert all(y.stop_gradient for y in (x.cast("int32"), x == x, x.detach() * 2))


def test_a_freed_graph_is_an_error_and_changes_no_gradient():
    x = leaf()
    y = x * x
    y.backward(retain_graph=True)
    y.backward()
    with pytest.raises(GradientError, match="retain_graph=True"):
        (y + x).backward()
    assert x.grad.tolist() == [4, 8]


@pytest.mark.parametrize(
    ("weights", "message"), [([None, None], "one entry"), (np.ones(3), "the shape")]
)
def test_wrong_grad_outputs_are_refused(weights, message):
    x = leaf()
    with pytest.raises(ValueError, match=f"grad_outputs must have {message}"):
        grad(x * 2, x, weights)


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def test_a_long_chain_needs_no_recursion_to_run_or_to_die(no_collector):
    x = y = leaf()
    one = to_tensor([1.0, 1.0], "float64")
    buffer = weakref.ref(one._data)
    for _ in range(10_000):
        y = y * one
    assert grad(y, x, retain_graph=True)[0].tolist() == [1, 1]
    del y, one
    assert buffer() is None


@pytest.mark.parametrize("create_graph", [False, True])
def test_no_need_buffer_frees_the_buffer(no_collector, create_graph):
    x = leaf()
    inner = phi_sim.tile(x, [2])
    buffer = weakref.ref(inner._data)
    y = phi_sim.tile(inner, [3])
    (found,) = grad(y, x, leaf(np.ones(12)), True, create_graph)
    del inner
    assert buffer() is None and found.tolist() == [6, 6]


def test_backward_frees_the_buffers_that_it_used(no_collector):
    inner = leaf() * 2
    buffer = weakref.ref(inner._data)
    y = inner * inner
    del inner
    assert buffer() is not None
    y.backward()
    assert buffer() is None


def test_a_later_write_to_an_array_does_not_reach_the_gradient():
    x, array, repeats = leaf(), np.array([3.0, 4.0]), to_tensor([2])
    y = phi_sim.tile(x * array, repeats)
    array[:] = 0
    repeats.add_(1)
    assert grad(y, x)[0].tolist() == [6, 8]


EXP = """
- op : exp
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : exp}
  inplace : (x -> out)
  backward : exp_grad
- backward_op : exp_grad
  forward : exp (Tensor x) -> Tensor(out)
  args : (Tensor out, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [out]}
  kernel : {func : exp_grad}
"""


@pytest.fixture
def exp_kernels(scratch_tables):
    phi_sim.register_kernel("exp")(lambda x: np.exp(x))
    phi_sim.register_kernel("exp_grad")(lambda out, out_grad: out * out_grad)


def test_a_saved_output_is_checked_and_makes_no_cycle(
    tmp_path, exp_kernels, no_collector
):
    ops, x = load(tmp_path, EXP).package, leaf()
    assert grad(ops.exp_(x * 0), x)[0].tolist() == [0, 0]
    y = ops.exp(phi_sim.tile(x, [2]))
    np.testing.assert_allclose(grad(y, x, retain_graph=True)[0], 2 * np.exp([1, 2]))
    with pytest.raises(GradientError, match="exp: the gradient needs out"):
        y.add_(1).backward()
    buffer = weakref.ref(y._data)
    del y
    assert buffer() is None


def test_gradients_come_from_the_generated_maker(tmp_path, exp_kernels):
    package = generate(tmp_path, EXP)
    edit(package / "exp_op.py", 'self.output("out")', 'self.input("x")')
    x = leaf()
    assert grad(phi_sim.load_ops(package).package.exp(x), x)[0].tolist() == [1, 2]


def test_threads_add_to_one_leaf_without_loss():
    x = phi_sim.to_tensor(np.ones(2000), stop_gradient=False)

    def train(_):
        for _ in range(100):
            (x * 2).sum().backward()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(train, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert set(x.grad.tolist()) == {800}
