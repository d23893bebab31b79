"""Everyday expressions give what they give in Paddle, eagerly and in a program."""

import numpy as np
import pytest

import phi_sim
from phi_sim import static

X = np.array([[0.5, -1.5, 2.0], [1.25, 0.75, -0.5]])
Y = np.array([1.5, 0.75, 2.0])

DIFFERENTIABLE = [
    "x / y",
    "2 / x + x / 2",
    "x**2",
    "x**3.0",
    "y**x",
    "2**x",
    "x @ y",
    "y @ x.T",
    "y @ y",
    "x @ x.T",
    "x[:, None] @ x[..., None]",
    "p.matmul(x, x * y, transpose_x=True)",
    "abs(x) + p.abs(-x)",
    "x[1]",
    "x[-1, 0]",
    "x[:, 1:]",
    "x[::-1, ::-2]",
    "x[None, ..., -1]",
    "x[p.to_tensor(1), -9:9]",
    "x.T",
    "p.transpose(x[None], [2, 0, 1])",
    "x.transpose([1, 0])",
    "x.mean()",
    "p.mean(x, axis=[-1], keepdim=True)",
    "x.mean(0)",
    "x.exp() + p.exp(y)",
    "y.log()",
    "p.subtract(x, y) - 1",
    "3 - x",
    "x.clone() + p.clone(y)",
    "x * y * x",
    "(x > 0).astype('float64') * x",
    "-(x.exp() / x.exp().sum(1, keepdim=True)).log()[:, 0].mean()",
]
CONSTANT = [
    *(f"x {operator} y" for operator in ("<", "<=", ">", ">=", "==", "!=")),
    "1 < x",
    "x[2:]",
    "n / 2",
    "3 / n",
    "n / n",
    "n**2",
    "n**0.5",
    "n < 1.5",
    "n @ n",
    "n.exp() + n.log()",
    "n.mean()",
    "abs(-n)",
    "p.ones([2, 1])",
    "p.zeros([2], 'int32')",
    "p.ones([1], p.bool)",
    "p.zeros_like(x)",
    "p.zeros_like(x, p.int8)",
    "p.arange(3)",
    "p.arange(5, 0, -2)",
    "p.arange(0, 1, 0.25)",
    "p.arange(3, 0)",
    "p.arange(1, 4, dtype=p.float64)",
    "p.randn([2, 3]) * 0 == 0",
]


def tensors(library):
    x, y = (library.to_tensor(each, stop_gradient=False) for each in (X, Y))
    return {"p": library, "x": x, "y": y, "n": library.to_tensor([1, 2, 4])}


def results(library, expression):
    """The value, and the gradients of its square."""
    names = tensors(library)
    out = eval(expression, names)
    if expression in CONSTANT:
        return [out.numpy()]
    loss = (out * out).sum() + (names["x"] * names["y"]).sum()
    grads = library.grad(loss, [names["x"], names["y"]])
    return [each.numpy() for each in (out, *grads)]


@pytest.mark.parametrize("expression", DIFFERENTIABLE + CONSTANT)
def test_it_is_paddles(paddle, expression):
    both = results(phi_sim, expression), results(paddle, expression)
    for ours, theirs in zip(*both, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, strict=True)


def derivatives(grad, out, inputs, order):
    """Each is the gradient of a function of the last that no order makes constant."""
    for _ in range(order):
        loss = ((out + 3) ** 2).mean() + (inputs[0] * inputs[1]).sum()
        first, second = grad(abs(loss), inputs)
        out = (first + second) / 20
        yield out


def eager(library, expression, arrays, order):
    if library is phi_sim:
        x, y = (phi_sim.to_tensor(each, stop_gradient=False) for each in arrays)
        grad = phi_sim.grad
    else:
        x, y = (library.tensor(each, requires_grad=True) for each in arrays)
        grad = library.autograd.grad
    out = eval(expression, {"x": x, "y": y})
    found = derivatives(lambda *a: grad(*a, create_graph=True), out, [x, y], order)
    return [each.detach().numpy() for each in found]


@pytest.mark.parametrize("imaginary", [(0, 0), (0.5j, -0.25j), (0, 0.5j)])
@pytest.mark.parametrize(
    "expression",
    [
        "x * y * x",
        "x / y - y / x",
        "y ** (x / 3)",  # at a whole exponent, PyTorch's mixed derivatives lack a term
        "x**3",
        "(x * y) @ (x * y).T",
        "abs(x) * y",
        "(x / 4).exp() * y.log()",
        "x[1, 1:].mean() * y[None]",
    ],
)
def test_the_fourth_order_is_pytorchs(torch, expression, imaginary):
    arrays = X + imaginary[0], Y + imaginary[1]
    both = (eager(library, expression, arrays, 4) for library in (phi_sim, torch))
    np.testing.assert_allclose(*both, rtol=1e-8)


@pytest.mark.parametrize("expression", DIFFERENTIABLE)
def test_a_program_of_unknown_sizes_agrees_with_eager(expression):
    names, program = tensors(phi_sim), static.Program()
    inputs, out = [names["x"], names["y"]], eval(expression, names)
    expected = derivatives(
        lambda *a: phi_sim.grad(*a, create_graph=True), out, inputs, 2
    )
    with static.program_guard(program):
        x, y = static.data("x", [-1, -1], "float64"), static.data("y", [3], "float64")
        out = eval(expression, {"p": phi_sim, "x": x, "y": y})
        fetches = list(derivatives(static.gradients, out, [x, y], 2))
    found = static.Executor().run(program, {"x": X, "y": Y}, fetches)
    np.testing.assert_allclose(found, [each.numpy() for each in expected])


def test_len_iteration_and_retain_grads(paddle):
    def run(library):
        x = library.to_tensor(X, stop_gradient=False)
        hidden = x * 2
        hidden.retain_grads()
        first, second = hidden
        (first * second).sum().backward()
        return len(hidden), hidden.grad.tolist(), x.grad.tolist()

    assert run(phi_sim) == run(paddle)


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.ones(2, 3),
        lambda m: m.zeros(3, 4, 1, dtype="int32"),
        lambda m: m.randn(2, 3) * 0.0,
        lambda m: m.ones([2, 3]).reshape(-1, 2),
    ],
)
def test_sizes_may_be_given_one_by_one(paddle, call):
    ours, theirs = call(phi_sim).numpy(), call(paddle).numpy()
    np.testing.assert_array_equal(ours, theirs, strict=True)


def test_a_paddle_tensor_stands_where_an_array_does(paddle):
    x, two = phi_sim.ones([2]), paddle.to_tensor(2)
    assert (x == paddle.ones([2])).tolist() == [True, True]
    assert (x * paddle.to_tensor([1.0, 2.0])).tolist() == [1, 2]
    assert phi_sim.scale(x, two).tolist() == [2, 2]
    assert phi_sim.tile(x, two.reshape([1])).shape == [4]
    assert phi_sim.tile(x, [two, 1]).shape == [2, 2]


@pytest.mark.parametrize("given", [(1, 1.3, 0.1), (0.1, 0.4, 0.1), (-2.2, -1.6, 0.3)])
@pytest.mark.parametrize("dtype", [None, "float64"])
def test_arange_counts_as_paddle_does(paddle, given, dtype):
    ours, theirs = (m.arange(*given, dtype=dtype).numpy() for m in (phi_sim, paddle))
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, strict=True)
