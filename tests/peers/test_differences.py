"""Each row of the table of differences in docs/operators.md, on both sides."""

import numpy as np
import pytest

import phi_sim

REFUSED = "refused"


def ones(module, shape=(1,), dtype="float32"):
    return module.to_tensor(np.ones(shape, dtype))


def after_a_write(x, through):
    through(x).scale_(2)
    return x.item()


def reflect_beyond_the_axis(module):
    x = module.to_tensor([[[1.0, 2.0]]])
    if module is phi_sim:
        return module.pad_v2(x, [0, 0, 0, 0, 2, 0], mode="reflect").tolist()
    return module.nn.functional.pad(x, [2, 0], "reflect", data_format="NCL").tolist()


def after_two_passes(module):
    y = module.to_tensor([1.0], stop_gradient=False) * 2.0
    y.retain_grads()
    for _ in range(2):
        y.sum().backward(retain_graph=True)
    return y.grad.item()


# A call, what it gives in phi_sim, and what it gives in Paddle.
DIFFERENCES = {
    "tile above rank 7": (lambda m: m.tile(ones(m), [1] * 8).ndim, 8, REFUSED),
    "a long reflection": (reflect_beyond_the_axis, [[[1, 2, 1, 2]]], REFUSED),
    "equal of an int and a float": (
        lambda m: m.equal(ones(m), ones(m, dtype="int32")).item(),
        True,
        REFUSED,
    ),
    "equal_ of floats": (
        lambda m: m.equal_(ones(m), ones(m)).numpy().dtype.name,
        "float32",
        "bool",
    ),
    "tile of uint32": (
        lambda m: m.tile(ones(m, dtype="uint32"), [1]).item(),
        1,
        REFUSED,
    ),
    "add of two kinds of int": (
        lambda m: m.add(ones(m, dtype="int32"), ones(m, dtype="int64")).item(),
        2,
        REFUSED,
    ),
    "ints times a Python float": (
        lambda m: (m.to_tensor([1]) * 2.5).numpy().dtype.name,
        "float64",
        "float32",
    ),
    "float32 times a float64 scalar": (
        lambda m: (ones(m) * ones(m, (), "float64")).numpy().dtype.name,
        "float64",
        "float32",
    ),
    "a retained gradient": (after_two_passes, 2, 1),
    "scale of ints by a fraction": (
        lambda m: m.scale(m.to_tensor([4]), 0.5).item(),
        REFUSED,
        0,
    ),
    "scale of reals by an imaginary": (
        lambda m: m.scale(ones(m), 1j).item(),
        REFUSED,
        0,
    ),
    "scale of -0.0": (
        lambda m: str(m.scale(m.to_tensor([-0.0])).item()),
        "-0.0",
        "0.0",
    ),
    "sum of int8": (lambda m: m.sum(ones(m, (200,), "int8")).item(), 200, -56),
    "full out of range": (lambda m: m.full([1], 300, "int8").item(), REFUSED, 44),
    "split with nothing left": (
        lambda m: [list(part.shape) for part in m.split(ones(m), [-1, 1])],
        [[0], [1]],
        REFUSED,
    ),
    "reshape of an empty tensor": (
        lambda m: list(m.reshape(ones(m, (2, 0, 4)), [0, 0, 2, -1]).shape),
        [0, 0, 2, 4],
        REFUSED,
    ),
    "a row": (lambda m: after_a_write(ones(m, (1, 1)), lambda x: x[0]), 1, 2),
    "x.T": (lambda m: after_a_write(ones(m, (1, 1)), lambda x: x.T), 1, 2),
}


def outcome(call, module):
    try:
        return call(module)
    except (TypeError, ValueError):
        return REFUSED


@pytest.mark.parametrize("name", DIFFERENCES)
def test_our_side(name):
    call, ours, _ = DIFFERENCES[name]
    assert outcome(call, phi_sim) == ours


@pytest.mark.parametrize("name", DIFFERENCES)
def test_paddles_side(paddle, name):
    call, _, theirs = DIFFERENCES[name]
    assert outcome(call, paddle) == theirs


def test_torch_crops_before_it_wraps(torch):
    x = [[[1.0, 2.0, 3.0]]]
    theirs = torch.nn.functional.pad(torch.tensor(x), [-1, 1], "circular")
    assert theirs.tolist() == [[[2, 3, 2]]]
    assert phi_sim.circular_pad(x, [-1, 1]).tolist() == [[[2, 3, 1]]]
