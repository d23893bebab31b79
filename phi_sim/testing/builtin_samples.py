"""Sample inputs for the built-in ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core.dtypes import Array
from phi_sim.core.meta import NestedArray

_rng = np.random.default_rng(0)


def _x(*shape: int) -> Array:
    return np.asarray(_rng.uniform(0.5, 9.5, shape))


def _nested(*shapes: tuple[int, ...]) -> NestedArray:
    return NestedArray([_x(*shape) for shape in shapes])


_PAIRS = [
    {"x": _x(2, 3), "y": _x(2, 3)},
    {"x": _x(2, 1), "y": _x(3)},
    {"x": _x(), "y": _x(0, 2)},
]

BUILTIN_SAMPLES: dict[str, list[dict[str, Any]]] = {
    "tile": [
        {"x": _x(2, 3), "repeat_times": [2, 3]},
        {"x": _x(2), "repeat_times": [2, 1, 2]},
        {"x": _x(2, 2), "repeat_times": [0]},
        {"x": _x()},
    ],
    "add": _PAIRS,
    "multiply": _PAIRS,
    "equal": [*_PAIRS, {"x": np.arange(6.0).reshape(2, 3) % 2, "y": np.ones(3)}],
    "scale": [
        {"x": _x(2, 3), "scale": 2.0, "bias": 5.0},
        {"x": _x(3), "scale": -0.5, "bias": 1.5, "bias_after_scale": False},
        {"x": _x(2) + 1j * _x(2), "scale": 2 - 1j, "bias": 3j},
    ],
    "sum": [
        {"x": _x(2, 3)},
        {"x": _x(2, 1, 3), "axis": [0, -1], "keepdim": True},
        {"x": _x(2, 3), "axis": [1], "dtype": "float32"},
    ],
    "reshape": [
        {"x": _x(2, 3), "shape": [3, 2]},
        {"x": _x(2, 1, 3), "shape": [0, -1]},
        {"x": _x(1), "shape": []},
    ],
    "concat": [
        {"x": [_x(2, 1), _x(2, 3), _x(2, 0)], "axis": -1},
        {"x": [_x(2)]},
    ],
    "split": [
        {"x": _x(2, 4), "sections": [1, 3], "axis": 1},
        {"x": _x(5), "sections": [2, -1, 1]},
    ],
    "split_with_num": [{"x": _x(2, 4), "num": 2, "axis": 1}],
    "cast": [
        {"x": _x(2, 3), "dtype": "float32"},
        {"x": _x(3), "dtype": "complex128"},
        {"x": _x(3), "dtype": "int32"},
    ],
    "full": [
        {"shape": [2, 3], "value": 1},
        {"shape": [], "value": 2.5, "dtype": "float64"},
    ],
    "pad_v2": [
        {"x": _x(2, 3), "paddings": [1, 0, 2, -1], "constant_values": _x()},
        {"x": _x(3), "paddings": [1, 2]},
        *(
            {"x": _x(2, 3), "paddings": [1, 0, 2, 4], "mode": mode}
            for mode in ("reflect", "symmetric", "edge", "circular")
        ),
    ],
    "circular_pad": [
        {"x": _x(2, 3), "padding": [1, 4]},
        {"x": _x(1, 2, 3), "padding": [-1, 1, 2, 0]},
    ],
    "to_padded_tensor": [
        {"x": _nested((2,), (0,), (3,)), "padding": 1},
        {"x": _nested((1, 3), (2, 2)), "padding": 0, "output_size": [3, 2, 4]},
    ],
}
