"""Calls of Paddle's own ops, and a project made of their entries in ../shared."""

import re
from collections import ChainMap
from functools import cache

import numpy as np
import paddle

from tests.support.specs import SHARED

SPEC = SHARED / "paddle" / "3.0-dev"
FILES = {
    "ops.yaml": ["ops.yaml", "inconsistent/dygraph_ops.yaml"],
    "backward.yaml": ["backward.yaml", "inconsistent/dygraph_backward.yaml"],
    "fused_ops.yaml": ["fused_ops.yaml"],
    "fused_backward.yaml": ["fused_backward.yaml"],
    "op_compat.yaml": ["op_compat.yaml"],
}
OP_FILES = [file for file in FILES if file != "op_compat.yaml"]
SETTINGS = """\
[tool.opgen]
target = "extension"
extension-name = "paddles"
extension-cxx-flags = ["-O0"]  # the kernels are Paddle's, so only the build is affected
"""
_RANDOM = np.random.default_rng(0)


def real(*shape, dtype="float64"):
    return _RANDOM.uniform(0.5, 2, shape).astype(dtype)


def single(*shape):
    return real(*shape, dtype="float32")


def ints(*values, dtype="int64"):
    return np.array(values, dtype)


CPU = paddle.CPUPlace()
MATRIX = (3, 4)
# The arguments of `paddle._C_ops.NAME`. Text after a colon only names the case.
CALLS = {
    "abs": [real(*MATRIX) - 1],
    "add:broadcast": [real(*MATRIX), real(4)],
    "batch_norm": [
        *(real(4, 3, 2, 2), real(3), real(3), real(3), real(3)),
        *(False, 0.9, 1e-5, "NCHW", False, False),
    ],
    "cast": [real(*MATRIX), paddle.float32],
    "check_finite_and_unscale_": [[single(3), single(2, 2)], single(1)],
    "concat": [[real(2, 4), real(3, 4)], 0],
    "crop:infer-meta gives the gradient a wrong shape": [real(*MATRIX), [2, 2], [1, 1]],
    "cross_entropy_with_softmax": [
        *(real(*MATRIX), ints([1], [0], [3])),
        *(False, True, True, -100, -1),
    ],
    "diagonal": [real(*MATRIX), 1, 0, 1],
    "fft_r2c": [real(*MATRIX), [1], "backward", True, True],
    "fill_diagonal": [real(3, 3), 7.0, 0, False],
    "flatten": [real(2, 3, 2), 1, 2],
    "flip": [real(*MATRIX), [1]],
    "full": [[2, 3], 1.5, paddle.float64, CPU],
    "full_like": [real(*MATRIX), 2, paddle.int32, CPU],
    "graph_sample_neighbors:an output is left out": [
        *(ints(1, 0, 1), ints(0, 1, 3), ints(1, 0), None, None),
        *(5, False, False),
    ],
    "hsigmoid_loss:infer-meta leaves an output unset": [
        *(real(*MATRIX), ints([1], [0], [3]), real(4, 4), None, None, None),
        *(5, False),
    ],
    "increment:0-d": [real(), 2.0],
    "index_add": [real(*MATRIX), ints(2, 0), real(2, 4), 0],
    "index_select": [real(*MATRIX), ints(3, 3, 0), 1],
    "kron:real and complex": [real(2, 2), real(2, 2) + 1j * real(2, 2)],
    "layer_norm": [real(*MATRIX), real(4), real(4), 1e-5, 1],
    "layer_norm:no scale": [real(*MATRIX), None, None, 1e-5, 1],
    "less_than": [real(*MATRIX), real(*MATRIX)],
    "merged_momentum_": [
        *([single(3), single(2, 2)] for _ in range(3)),
        *([single(1)], None, 0.9, False, [], [], False, 1.0),
    ],
    "multiply": [real(*MATRIX), real(*MATRIX)],
    "numel": [real(*MATRIX)],
    "ones_like": [real(*MATRIX), paddle.float32, CPU],
    "reshape": [real(*MATRIX), [2, -1]],
    "scale": [real(*MATRIX), 2.0, 1.0, False],
    "scatter": [real(*MATRIX), ints(1), real(1, 4), True],
    "sgd_": [real(*MATRIX), real(1), real(*MATRIX), None, False],
    "sgd_:float32 rate": [real(*MATRIX), single(1), real(*MATRIX), None, False],
    "sum:another dtype": [real(*MATRIX), [1], paddle.float32, False],
    "tanh": [real(*MATRIX)],
    "topk": [real(*MATRIX), 2, -1, True, True],
    "transpose": [real(3, 3), [1, 0]],
    "where": [real(*MATRIX) > 1, real(*MATRIX), real(*MATRIX)],
}
NAMES = sorted({case.partition(":")[0] for case in CALLS})


@cache
def entries(file):
    """The text of each entry, by its name."""
    texts = [(SPEC / source).read_text() for source in FILES[file]]
    found = re.finditer(r"(?ms)^- \w+ ?: *(\w+).*?(?=^- |\Z)", "\n".join(texts))
    return {entry[1]: entry[0] for entry in found}


def needed_by(name):
    """An op, and the entries that it leads to through `backward` and `invoke`."""
    known = ChainMap(*map(entries, OP_FILES))
    names = [name]
    for user in names:
        named = re.findall(r"(?m)^ +(?:backward|invoke) ?: *(\w+)", known[user])
        names += [other for other in named if other in known and other not in names]
    return names


def write_project(folder, names, files=FILES):
    """An extension project with copies of these ops' entries, and no C++."""
    needed = dict.fromkeys(entry for name in names for entry in needed_by(name))
    for file in files:
        texts = entries(file)
        chosen = [texts[name] for name in needed if name in texts]
        (folder / file).write_text("\n".join(chosen) or "[]")
    (folder / "pyproject.toml").write_text(SETTINGS)
