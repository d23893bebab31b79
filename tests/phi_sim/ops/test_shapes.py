"""What a program knows of each op's result before run time."""

import logging

import pytest

import phi_sim
from phi_sim import add, circular_pad, concat, equal, pad_v2, reshape, split, tile
from tests.support.running import in_program
from tests.support.running import unknown_ints as unknown

CASES = [
    (lambda x: tile(x, [2, 2]), [[-1, 3]], [-1, 6]),
    (lambda x: tile(x, [2, unknown()]), [[2, 3]], [4, -1]),
    (lambda x: tile(x, unknown(2)), [[2, 3]], [-1, -1]),
    (lambda x: tile(x, unknown(1)), [[2, 3]], [2, -1]),
    (lambda x: tile(x, unknown(3)), [[2, 0]], [-1, -1, 0]),
    (lambda x: tile(x, [0, 1]), [[-1, -1]], [0, -1]),
    (equal, [[-1, 3], [2, 1]], [2, 3]),
    (equal, [[-1, 1], [1, -1]], [-1, -1]),
    (equal, [[-1], [0, -1]], [0, -1]),
    (add, [[5, -1], [0]], [5, 0]),
    (lambda x: pad_v2(x, [1, 1, -1, -1]), [[-1, 3]], [-1, 1]),
    (lambda x: pad_v2(x, [1, 1, unknown(), -9]), [[2, 3]], [4, -1]),
    (lambda x: circular_pad(x, unknown(2)), [[2, 3]], [2, -1]),
    (lambda x: circular_pad(x, [1, 2]), [[0, 3]], [0, 6]),
    (lambda x: reshape(x, [0, -1]), [[-1, 3, 4]], [-1, 12]),
    (lambda x: reshape(x, [-1, 2]), [[-1, 4]], [-1, 2]),
    (lambda x: reshape(x, [0, unknown(), -1]), [[2, 12]], [2, -1, -1]),
    (lambda x: reshape(x, [3, 0]), [[0, 3]], [3, 0]),
    (lambda x: reshape(x, [0, -1]), [[0, 3, 4]], [0, 12]),
    (lambda x: reshape(x, [-1, 5]), [[0, 3]], [0, 5]),
    (lambda x: reshape(x, [2, unknown()]), [[0, 3]], [2, -1]),
    (lambda x: reshape(x, [2, 0]), [[-1]], [2, 0]),
    (lambda x: reshape(x, []), [[1, 1]], []),
    (lambda x: phi_sim.sum(x, -1), [[-1, 3]], [-1]),
    (lambda x: phi_sim.sum(x, [0, unknown()]), [[2, 3, 4]], [-1]),
    (lambda x: phi_sim.sum(x, [0, unknown()], None, True), [[2, 1, 4]], [1, 1, -1]),
    (lambda x: phi_sim.sum(x, unknown(2), None, True), [[2, 3]], [1, 1]),
    (lambda *x: concat(x, -1), [[-1, 2], [5, 3]], [5, 5]),
    (lambda *x: concat(x, 0), [[-1, 2], [5, -1]], [-1, 2]),
    (lambda *x: concat(x, unknown()), [[1, 2], [1, 2]], [-1, -1]),
    (lambda x: split(x, [1, -1], -1), [[-1, 4]], [[-1, 1], [-1, 3]]),
    (lambda x: split(x, [1, -1]), [[-1, 4]], [[1, 4], [-1, 4]]),
    (lambda x: split(x, [unknown(), -1]), [[4]], [[-1], [-1]]),
    (lambda x: split(x, 2, unknown()), [[2, 4]], [[-1, -1], [-1, -1]]),
    (lambda x: reshape(x, [0, -1, 0]), [[-1]], [0, -1, 0]),
    (lambda x: split(x, 2), [[-1, 4]], [[-1, 4], [-1, 4]]),
    (lambda: phi_sim.full([2, unknown()], unknown(), "uint8"), [], [2, -1]),
]


@pytest.mark.parametrize(("function", "shapes", "expected"), CASES)
def test_shape(function, shapes, expected):
    assert in_program(function, *shapes) == expected


def test_tile_is_traced_axis_by_axis(caplog):
    with caplog.at_level(logging.DEBUG, "phi_sim"):
        in_program(lambda x: tile(x, [4, 2, 5]), [-1, 3])
    assert [line.strip() for line in caplog.messages if "multiplier" in line] == [
        "axis 0: size 1, multiplier 4, result 4",
        "axis 1: size -1, multiplier 2, result -1",
        "axis 2: size 3, multiplier 5, result 15",
    ]
