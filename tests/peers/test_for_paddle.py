import collections
import dataclasses
import gc
import types
import warnings
import weakref

import numpy as np
import pytest

import generated
import phi_sim
from phi_sim import for_paddle
from tests.support.projects import load

SINE = """
- op : sine
  args : (Tensor x, Tensor weight)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : sine, data_type : x}
  optional : weight
  backward : sine_grad

- backward_op : sine_grad
  forward : sine (Tensor x, Tensor weight) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : sine_grad}
"""


@pytest.fixture
def sine(paddle, tmp_path):
    with phi_sim.temporary_registrations():
        phi_sim.register_kernel("sine")(lambda x, weight: np.sin(x))
        phi_sim.register_kernel("sine_grad")(lambda x, dout: np.cos(x) * dout)
        yield for_paddle(load(tmp_path, SINE).package.sine)


@pytest.fixture
def x(paddle):
    return paddle.to_tensor([1.0, 2.0], "float64", stop_gradient=False)


def derivatives(paddle, y, x, order):
    found = [y.tolist()]
    for left in reversed(range(order)):
        (y,) = paddle.grad(y, x, retain_graph=True, create_graph=left > 0)
        found.append(y.tolist())
    return found


def test_every_order_is_right_beside_paddles_own_ops(paddle, x):
    tile, multiply = for_paddle(phi_sim.tile), for_paddle(phi_sim.multiply)
    y = multiply(tile(multiply(x, x), [2]), paddle.tile(x * x, [2]))  # twice x^4
    expected = [[1, 16, 1, 16], [8, 64], [24, 96], [48, 96]]
    assert derivatives(paddle, y, x, 3) == expected


def test_a_gradient_penalty_reaches_the_weight(paddle, x):
    weight = paddle.to_tensor([3.0, 4.0], "float64", stop_gradient=False)
    y = for_paddle(phi_sim.multiply)(weight, x)
    (slope,) = paddle.grad(y, x, create_graph=True)
    (slope * slope).sum().backward()
    assert (slope.tolist(), weight.grad.tolist()) == ([3, 4], [6, 8])


def test_an_order_that_the_yaml_lacks_is_an_error(paddle, sine, x):
    _, first = derivatives(paddle, sine(x), x, 1)
    np.testing.assert_allclose(first, np.cos([1, 2]))
    with pytest.raises(Exception, match="sine_grad: the YAML declares no gradient"):
        derivatives(paddle, sine(x) * x, x, 2)


def test_a_model_trains(paddle, sine):
    paddle.seed(0)
    layer, data = paddle.nn.Linear(2, 1), paddle.randn([32, 2])
    target = paddle.sin(0.5 * data[:, :1] - 0.3 * data[:, 1:])
    optimizer = paddle.optimizer.SGD(0.5, layer.parameters())
    for _ in range(100):
        ((sine(layer(data)) - target) ** 2).mean().backward()
        optimizer.step()
        optimizer.clear_grad()
    np.testing.assert_allclose(layer.weight.numpy(), [[0.5], [-0.3]], atol=1e-3)


def test_lists_keywords_unused_outputs_and_constants(paddle, x):
    concat, split = for_paddle(phi_sim.concat), for_paddle(phi_sim.split)
    joined = concat([x, x.detach(), x], axis=paddle.to_tensor(0))
    first, _, _ = split(joined, [3, paddle.to_tensor(2), -1])
    first.sum().backward()
    assert (first.tolist(), x.grad.tolist()) == ([1, 2, 1], [1, 1])
    assert for_paddle(phi_sim.equal)(x, 2).tolist() == [False, True]


def test_an_input_that_the_op_gives_no_gradient_gets_none(paddle, sine, x):
    weight = paddle.to_tensor([1.0], stop_gradient=False)
    sine(x, weight * 2).sum().backward()
    assert x.grad is not None and weight.grad is None


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "complex64", "int8", "bool"])
def test_dtypes_are_kept(paddle, dtype):
    given = paddle.to_tensor([3, 0]).astype(dtype)
    out = for_paddle(phi_sim.multiply)(given, given)
    assert out.dtype == given.dtype
    assert out.astype("float32").tolist() == [1 if dtype == "bool" else 9, 0]


def test_a_result_is_a_constant_under_no_grad(paddle, sine, x):
    with paddle.no_grad():
        assert sine(x).stop_gradient
    with phi_sim.no_grad():
        assert not sine(x).stop_gradient


def test_a_later_write_to_an_input_leaves_the_gradient_right(paddle, sine, x):
    hidden = x * 1
    y = sine(hidden)
    hidden.scale_(5)
    with pytest.raises(Exception, match="changed in place"):
        paddle.grad(y, x, create_graph=True)
    np.testing.assert_allclose(paddle.grad(y, x)[0], np.cos([1, 2]))


def test_a_second_backward_is_an_error_and_no_crash(sine, x):
    y = sine(x).sum()
    y.backward(retain_graph=True)
    with pytest.raises(Exception, match="only once"):
        y.backward()


def test_the_tape_is_freed_with_the_result(x):
    tapes = []

    def square(x):
        tapes.append(weakref.ref(x))
        return x * x

    for_paddle(square)(x)
    gc.collect()
    assert tapes[0]() is None


def test_it_says_that_it_cannot_be_saved(paddle, sine, tmp_path):
    spec = [paddle.static.InputSpec([2], "float32")]

    def forward(x):
        return sine(x) * 2

    assert paddle.jit.to_static(forward)(paddle.zeros([2])).tolist() == [0, 0]
    static = paddle.jit.to_static(forward, spec, full_graph=True)
    with pytest.raises(RuntimeError, match="cannot be saved"):
        paddle.jit.save(static, str(tmp_path / "model"))


def test_what_paddle_cannot_take_is_refused(paddle, x):
    with pytest.raises(ValueError, match="add_ works in place"):
        for_paddle(phi_sim.add_)
    with pytest.raises(TypeError, match="cast: the result is uint16"):
        for_paddle(phi_sim.cast)(x, "uint16")


def test_without_it_a_lost_gradient_is_warned_of(paddle, x):
    for call in lambda: phi_sim.tile(x, 2), lambda: phi_sim.sum([x, x]):
        with pytest.warns(UserWarning, match=r"phi_sim\.for_paddle") as caught:
            call()
        assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        phi_sim.tile(x.detach(), 2)
        with paddle.no_grad():
            phi_sim.tile(x, 2)


def test_the_warning_points_past_a_generated_function(x):
    with pytest.warns(UserWarning, match="for_paddle") as caught:
        generated.tile(x, 2)
    assert caught[0].filename == __file__


def test_a_scalar_and_an_unused_argument_get_no_gradient(paddle, x):
    factor, unused = (paddle.to_tensor(2.0, stop_gradient=False) for _ in range(2))
    scale = phi_sim.for_paddle(lambda x, factor, unused: phi_sim.scale(x, factor))
    scale(x, factor, unused).sum().backward()
    assert (x.grad == 2).all()
    assert factor.grad is None and unused.grad is None


Pair = collections.namedtuple("Pair", "tensor label")


@dataclasses.dataclass(frozen=True)
class Box:
    tensor: object


class Row(list):
    pass


CONTAINERS = {
    "dict": (lambda t: {"t": t, "n": 1}, lambda c: c["t"]),
    "ordered": (lambda t: collections.OrderedDict(t=t), lambda c: c["t"]),
    "default": (lambda t: collections.defaultdict(list, t=t), lambda c: c["t"]),
    "namedtuple": (lambda t: Pair(t, "a"), lambda c: c.tensor),
    "dataclass": (Box, lambda c: c.tensor),
    "subclass": (lambda t: Row([t]), lambda c: c[0]),
    "mixed": (lambda t: [{"k": Box(Pair(t, None))}], lambda c: c[0]["k"].tensor.tensor),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_gradients_pass_through_containers(paddle, x, kind):
    pack, unpack = CONTAINERS[kind]
    given = pack(x)
    result = for_paddle(lambda c: pack(phi_sim.tile(unpack(c), [3])))(c=given)
    assert type(result) is type(given) and unpack(given) is x
    assert isinstance(unpack(result), paddle.Tensor)
    unpack(result).sum().backward()
    assert x.grad.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("pack", "holder"),
    [
        (lambda t: [types.SimpleNamespace(t=[t])], "SimpleNamespace"),
        (lambda t: collections.deque([t]), "deque"),
        (lambda t: {t}, "set"),
        (lambda t: {t: 1}, "container"),
        (lambda t: (item for item in [t]), "generator"),
        (lambda t: lambda: t, "function"),
    ],
)
def test_a_result_that_cannot_be_converted_is_refused(x, pack, holder):
    with pytest.raises(TypeError, match=f"a tensor inside a {holder}"):
        for_paddle(lambda x: pack(phi_sim.tile(x, [2])))(x)


def test_other_objects_pass_unchanged(x):
    settings = types.SimpleNamespace(repeats=[2], report=print)
    y, same = for_paddle(lambda x, s: (phi_sim.tile(x, s.repeats), s))(x, settings)
    assert y.tolist() == [1, 2, 1, 2] and same is settings


def test_an_input_that_was_not_converted_is_refused(x):
    tile = for_paddle(lambda holder: phi_sim.tile(holder.x, [2]))
    with pytest.raises(TypeError, match="tile: x is a Paddle tensor that needs a grad"):
        tile(types.SimpleNamespace(x=x))
    assert tile(types.SimpleNamespace(x=x.detach())).tolist() == [1, 2, 1, 2]
