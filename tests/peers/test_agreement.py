"""The same calls in phi_sim and in a peer give the same values and gradients."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from tests.support.arrays import assert_same, broadcasting_to, shapes, whole_numbers

filled_shapes = shapes(1, 4, min_size=1)
floats = st.sampled_from(["float32", "float64", "complex64", "complex128"])


def derivatives(library, function, arrays, order):
    """The result, then `order` gradients: each of the last, along fixed directions."""
    is_torch = library.__name__ == "torch"
    grad = library.autograd.grad if is_torch else library.grad

    def tensor(array, differentiable=False):
        if is_torch:
            return library.tensor(array, requires_grad=differentiable)
        return library.to_tensor(array, stop_gradient=not differentiable)

    def as_array(value):
        return value.numpy(force=True) if is_torch else value.numpy()

    inputs = [tensor(array, order > 0) for array in arrays]
    outputs = function(*inputs)
    outputs = list(outputs) if isinstance(outputs, (list, tuple)) else [outputs]
    found = [as_array(each) for each in outputs]
    for seed in range(order):
        last = found[-len(outputs) :]
        seeds = [tensor(whole_numbers(each.shape, each.dtype, seed)) for each in last]
        outputs = grad(outputs, inputs, seeds, create_graph=seed < order - 1)
        found += [as_array(each) for each in outputs]
    return found


def assert_agree(peer, ours, theirs, arrays, order=1):
    actual = derivatives(phi_sim, ours, arrays, order)
    expected = derivatives(peer, theirs, arrays, order)
    for each, wanted in zip(actual, expected, strict=True):
        assert_same(each, wanted)


def cubed(function):
    def cube(*inputs):
        out = function(*inputs)
        return out * out * out

    return cube


@given(shapes(), shapes(1, 4, max_size=3), floats)
def test_tile_as_paddle(paddle, shape, repeats, dtype):
    x = whole_numbers(shape, dtype)
    calls = [lambda x, m=m: m.tile(x, repeats) for m in (phi_sim, paddle)]
    assert_agree(paddle, *calls, [x], order=int(0 not in shape + repeats))


# No repeat is 0, after which PyTorch has no second derivative.
@given(
    shapes(max_rank=3),
    shapes(max_rank=3, min_size=1),
    st.sampled_from(["float64", "complex128"]),
)
def test_three_derivatives_of_tile_as_torch(torch, shape, repeats, dtype):
    calls = [cubed(lambda x, m=m: m.tile(x, repeats)) for m in (phi_sim, torch)]
    assert_agree(torch, *calls, [whole_numbers(shape, dtype)], order=3)


@given(shapes(max_rank=3), st.data())
def test_three_derivatives_of_complex_arithmetic_as_torch(torch, shape, data):
    dtypes = st.sampled_from(["float64", "complex128"])
    arrays = [
        whole_numbers(data.draw(broadcasting_to(shape)), data.draw(dtypes), seed)
        for seed in range(2)
    ]
    assert_agree(
        torch,
        cubed(lambda x, y: phi_sim.scale(x * y + x + 1j, 2 - 1j, 1j)),
        cubed(lambda x, y: (x * y + x + 1j) * (2 - 1j) + 1j),
        arrays,
        order=3,
    )


SHARED_CALLS = {
    "add": lambda m, x, y: m.add(x, y),
    "multiply": lambda m, x, y: m.multiply(x, y),
    "scale": lambda m, x, y: m.scale(x, 2.5, 1.0, bias_after_scale=False) + y,
    "sum": lambda m, x, y: m.sum(x * y, axis=-1, keepdim=True) + m.sum(y),
    "reshape": lambda m, x, y: m.reshape(x * y, [0, -1]),
    "concat": lambda m, x, y: m.concat([x, x * y], axis=-1),
    "split": lambda m, x, y: m.split(m.concat([x, x * y]), [1, -1]),
    "cast": lambda m, x, y: m.cast(x * y, "float64"),
    "full": lambda m, x, y: m.full(x.shape, 2.5) * x * y,
}


@pytest.mark.parametrize("op", SHARED_CALLS)
@given(filled_shapes, st.data())
def test_supporting_ops_as_paddle(paddle, op, shape, data):
    x, y = whole_numbers(shape), whole_numbers(
        data.draw(broadcasting_to(shape)), seed=1
    )
    calls = [lambda x, y, m=m: SHARED_CALLS[op](m, x, y) for m in (phi_sim, paddle)]
    assert_agree(paddle, *calls, [x, y])


@given(filled_shapes, st.sampled_from(["bool", "int64", "float32"]), st.data())
def test_equal_as_both(paddle, torch, shape, dtype, data):
    arrays = [
        whole_numbers(data.draw(broadcasting_to(shape)), dtype, i) for i in (0, 1)
    ]
    assert_agree(paddle, phi_sim.equal, paddle.equal, arrays, order=0)
    assert_agree(torch, phi_sim.equal, torch.eq, arrays, order=0)


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "circular"])
@given(st.lists(st.integers(-1, 3), min_size=4, max_size=4))
def test_pad_v2_as_both(paddle, torch, mode, padding):
    x, peer_mode = whole_numbers((2, 2, 4, 5)), mode.replace("edge", "replicate")
    value = 2.0 if mode == "constant" else 0.0

    def ours(x):
        return phi_sim.pad_v2(x, [0] * 4 + padding[2:] + padding[:2], value, mode)

    # PyTorch's circular mode crops first, which test_differences.py shows.
    for peer in [paddle] if mode == "circular" and -1 in padding else [paddle, torch]:
        pad = peer.nn.functional.pad
        assert_agree(peer, ours, lambda x, f=pad: f(x, padding, peer_mode, value), [x])


@given(st.lists(st.integers(-1, 9), min_size=6, max_size=6))
def test_circular_pad_as_paddle(paddle, padding):
    assert_agree(
        paddle,
        lambda x: phi_sim.circular_pad(x, padding),
        lambda x: paddle.nn.functional.pad(x, padding, "circular", data_format="NCDHW"),
        [whole_numbers((2, 1, 3, 4, 3))],
    )


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@given(st.lists(shapes(2, 2, min_size=1), min_size=1, max_size=4), st.booleans())
def test_to_padded_tensor_as_torch(torch, member_shapes, larger):
    size = [len(member_shapes), 5, 6] if larger else None
    assert_agree(
        torch,
        lambda *x: phi_sim.to_padded_tensor(phi_sim.nested_tensor(x), -2.5, size),
        lambda *x: torch.nested.as_nested_tensor(list(x)).to_padded_tensor(-2.5, size),
        [whole_numbers(shape, seed=i) for i, shape in enumerate(member_shapes)],
    )
