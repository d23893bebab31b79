"""Each strategy runs on the case that names it, and gives the plain kernel's result."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phi_sim.core import NestedArray
from phi_sim.ops._broadcasting import broadcast_copy, sum_to
from phi_sim.ops.comparison import equal
from phi_sim.ops.nested import to_padded_tensor
from phi_sim.ops.padding import (
    MODES,
    add_copies_back,
    add_rows_at,
    pad_from_x,
    pad_with_value,
)
from phi_sim.ops.tile import tile
from phi_sim.ops.tuned.choice import STRATEGIES
from tests.support.arrays import (
    arrays,
    assert_fresh,
    assert_same,
    broadcasting_to,
    large_shapes,
    whole_numbers,
)

COPIES = [
    ("repeat", (1, 30, 1, 7), (3, 30, 5, 7)),
    ("repeat", (100003, 1), (100003, 9)),
    ("copy_rows", (300, 1, 700), (300, 5, 700)),
    ("copy_rows", (1100, 1), (1100, 1024)),
    ("copy_columns", (100003, 1), (100003, 3)),
    ("widen_rows", (20001, 1, 3), (20001, 17, 3)),
    ("widen_rows", (3,), (400001, 3)),
    ("widen_rows", (1, 9001, 1, 4), (2, 9001, 7, 4)),
    ("widen_rows", (1, 3, 1, 5, 1, 7), (2, 3, 2, 5, 999, 7)),
]
TILES = [
    ("gather", (2, 3), (3, 1, 2)),
    ("repeat", (20, 30), (2, 3)),
    ("copy_rows", (300, 700), (1, 1, 1)),
    ("widen_rows", (20001, 3), (1, 17)),
]
SUMS = [
    ("sum_by_selection", (40001, 8, 3), (40001, 1, 3)),
    ("sum_by_einsum", (300, 1000), (300, 1)),
    ("sum_by_products", (3, 20, 30, 7, 9), (20, 1, 7, 1)),
    ("sum_by_product", (200, 30, 100), (200, 1, 100)),
    ("sum_two_rows", (3, 2, 50000), (3, 1, 50000)),
    ("sum_folded", (2, 90001, 3), (2, 1, 3)),
    ("sum_in_bands", (2, 601, 500), (2, 1, 500)),
    ("sum_in_strips", (2, 5, 70001), (2, 1, 70001)),
    ("sum_pieces", (1700, 1000), (1700, 1)),  # each with its own rows of the result
    ("sum_pieces", (1700, 1000), (1000,)),  # each with a partial sum
    ("sum_longest_axis_first", (2, 9, 3, 160, 33), (9, 1, 160, 1)),
    ("sum_axis_by_axis", (5, 40, 6, 30, 4, 5), (40, 1, 30, 1, 5)),
]
COMPARISONS = [
    ("compare_rows", (900, 1), (700,)),
    ("compare_columns", (200000, 3), (200000, 1)),
    ("reuse_tail", (200003, 3), (3,)),
    ("sandwich", (200, 700, 4), (700, 1)),
]
IMAGES = (3, 50, 60, 60), ((0, 0), (0, 0), (1, 2), (3, 1))
VOLUME = (9, 8, 7, 2), ((8, 8), (0, 7), (6, 0), (0, 0))  # the widest slices there are
SIGNALS = (3, 9000), ((1, 0), (5, 600))
PADS = [
    ("copy_borders", *IMAGES),
    ("copy_borders", *VOLUME),
    ("gather_planes", (41, 300, 7, 7), ((0, 0), (0, 0), (1, 2), (0, 3))),
]
FILLS = [("fill_borders", *case) for case in (IMAGES, VOLUME, SIGNALS)]
UNPADS = [("add_borders", *case) for case in (IMAGES, VOLUME, SIGNALS)]
RUNS = [("add_runs", [3, 4, 0, 1, 2, 3, 4, 4, 4, 3, 2])]
NESTS = [
    ("fill_and_copy", [(3, 130, 99), (1, 5, 130), (2, 0, 7)] * 6, (19, 4, 130, 131)),
    ("scatter_rows", [(5, 3), (0, 3), (2, 3)] * 99, ()),
    ("join_with_padding", [(300, 256), (0, 256), (7, 256)] * 3, (10, 301, 256)),
]


@pytest.fixture
def assert_takes(traced, threads):
    def check(strategy, function, *arguments):
        expected = inspect.unwrap(function)(*arguments)
        traced.clear()
        actual = function(*arguments)
        assert f"  strategy: {strategy}" in traced.messages
        assert_same(actual, expected)
        assert_fresh(actual, *(a for a in arguments if isinstance(a, np.ndarray)))

    return check


def test_every_strategy_has_a_case():
    cases = COPIES + TILES + SUMS + COMPARISONS + PADS + FILLS + UNPADS + RUNS + NESTS
    assert sorted({case[0] for case in cases}) == sorted(STRATEGIES)


@pytest.mark.parametrize(("strategy", "source", "shape"), COPIES)
def test_copies(assert_takes, strategy, source, shape):
    assert_takes(strategy, broadcast_copy, whole_numbers(source), shape)


@pytest.mark.parametrize(("strategy", "shape", "repeats"), TILES)
def test_tiles(assert_takes, strategy, shape, repeats):
    assert_takes(strategy, tile, whole_numbers(shape), repeats)


@pytest.mark.parametrize(("strategy", "source", "shape"), SUMS)
def test_sums(assert_takes, strategy, source, shape):
    assert_takes(strategy, sum_to, whole_numbers(source), shape)


@pytest.mark.parametrize("dtype", ["float16", "complex128"])
@pytest.mark.parametrize(("source", "shape"), [case[1:] for case in SUMS])
def test_sums_in_dtypes_that_blas_lacks(assert_takes, source, shape, dtype):
    assert_takes("sum_axis_by_axis", sum_to, whole_numbers(source, dtype), shape)


@pytest.mark.parametrize(("strategy", "x", "y"), COMPARISONS)
def test_comparisons(assert_takes, strategy, x, y):
    assert_takes(strategy, equal, whole_numbers(x), whole_numbers(y, seed=1))


@pytest.mark.parametrize("mode", MODES[1:])
@pytest.mark.parametrize(("strategy", "shape", "pairs"), PADS)
def test_pads(assert_takes, strategy, shape, pairs, mode):
    assert_takes(strategy, pad_from_x, whole_numbers(shape), pairs, mode)


@pytest.mark.parametrize(("strategy", "shape", "pairs"), FILLS)
def test_constant_pads(assert_takes, strategy, shape, pairs):
    value = np.array(-9, "float32")
    assert_takes(strategy, pad_with_value, whole_numbers(shape), pairs, value)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("mode", MODES[1:])
@pytest.mark.parametrize(("strategy", "shape", "pairs"), UNPADS)
def test_gradients_of_pads(assert_takes, strategy, shape, pairs, mode, dtype):
    out_grad = whole_numbers(np.add(shape, np.sum(pairs, 1)), dtype)
    assert_takes(strategy, add_copies_back, out_grad, shape, pairs, mode)


@pytest.mark.parametrize(("strategy", "origins"), RUNS)
def test_adding_rows(assert_takes, strategy, origins):
    copies = whole_numbers((len(origins), 700), layout="transposed")
    assert_takes(strategy, add_rows_at, copies, np.array(origins), 6)


@pytest.mark.parametrize(("strategy", "shapes", "size"), NESTS)
def test_nests(assert_takes, strategy, shapes, size):
    x = NestedArray(whole_numbers(shape, seed=i) for i, shape in enumerate(shapes))
    assert_takes(strategy, to_padded_tensor, x, -9, size)


@settings(max_examples=150)
@given(large_shapes, st.data())
def test_any_copy_in_any_dtype_and_layout(shape, data):
    source = data.draw(arrays(broadcasting_to(shape)))
    out = broadcast_copy(source, shape)
    assert out.tobytes() == inspect.unwrap(broadcast_copy)(source, shape).tobytes()
    assert out.shape == shape
    assert_fresh(out, source)
