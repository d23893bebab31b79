import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phi_sim
from phi_sim import static
from tests.support.arrays import arrays, assert_same, dtypes, shapes, whole_numbers
from tests.support.running import (
    assert_computes,
    assert_derivatives,
    front_ends,
    gradients,
)


@st.composite
def nests(draw, max_rank=3):
    """The shapes of some members, and an output size for them or None."""
    rank = draw(st.integers(1, max_rank))
    members = draw(st.lists(shapes(rank, rank, max_size=3), min_size=1, max_size=3))
    extra = draw(st.none() | st.tuples(*[st.integers(0, 2)] * (rank + 1)))
    least = [len(members), *np.max(members, axis=0)]
    return members, None if extra is None else np.add(least, extra).tolist()


def padded(members, padding, size=None):
    size = size or [len(members), *np.max([each.shape for each in members], axis=0)]
    out = np.full(size, padding, members[0].dtype)
    for i, member in enumerate(members):
        out[(i, *map(slice, member.shape))] = member
    return out


def pad_members(padding, size):
    return lambda *members: phi_sim.to_padded_tensor(
        phi_sim.nested_tensor(members), padding, size
    )


@given(front_ends, nests(), dtypes, st.sampled_from([0, 1]), st.data())
def test_matches_numpy(front_end, nest, dtype, padding, data):
    members, size = [data.draw(arrays(shape, dtype)) for shape in nest[0]], nest[1]
    expected = padded(members, padding, size)
    assert_computes(front_end, pad_members(padding, size), members, expected)


@given(front_ends, nests(max_rank=2))
def test_three_derivatives(front_end, nest):
    member_shapes, size = nest
    assert_derivatives(
        front_end,
        pad_members(2.0, size),
        lambda *members: padded(members, 2.0, size),
        member_shapes,
    )


@pytest.mark.parametrize(
    ("count", "largest", "ragged", "size"),
    [
        (9, (300, 256), 1, None),
        (5, (3, 130, 130), 3, [7, 4, 130, 131]),
        (7, (100, 64), 1, [8, 101, 64]),
        (600, (20,), 1, [603, 21]),
        (600, (5, 3), 1, None),
        (600, (5, 3), 1, [600, 5, 4]),
    ],
)
def test_large_members_and_many(threads, count, largest, ragged, size):
    random = np.random.default_rng(0)
    sizes = random.integers(0, np.add(largest, 1), (count, len(largest)))
    sizes[:, ragged:] = largest[ragged:]
    members = [
        whole_numbers(shape, seed=i) for i, shape in enumerate([*sizes[1:], largest])
    ]
    function, out = pad_members(-9, size), padded(members, -9, size)
    assert_same(function(*members), out)
    for grad, member in zip(
        gradients("eager", function, members, out), members, strict=True
    ):
        assert np.array_equal(grad, member)


def test_a_nested_feed():
    members = [whole_numbers((2, 1)), whole_numbers((1, 3))]
    program = static.Program()
    with static.program_guard(program):
        x = static.data("x", [-1, -1, 3], "float32", nested=True)
        out = phi_sim.to_padded_tensor(x, 0.5)
    assert out.shape == [-1, -1, 3]
    feed = {"x": phi_sim.nested_tensor(members)}
    assert_same(static.Executor().run(program, feed, [out])[0], padded(members, 0.5))


@pytest.mark.parametrize(
    ("dtype", "padding"),
    [
        ("int8", -128),
        ("int32", 3.0),
        ("uint64", 2**64 - 1),
        ("int64", 2**60 + 1),
        ("float16", -np.inf),
        ("bfloat16", np.nan),
        ("float64", 0.1),
        ("complex64", 1 - 2j),
        ("bool", True),
    ],
)
def test_paddings_at_the_limits(dtype, padding):
    members = [np.ones(1, dtype), np.ones(0, dtype)]
    assert_same(pad_members(padding, None)(*members), padded(members, padding))
