"""The cases of ops.py: one computation, as each library would write it."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch  # before Paddle, whose import limits OpenMP to one thread
from tile_shapes import Shape, draw_tiles

import phi_sim

import paddle  # isort: skip

TILE_COUNT = 36
COMPARISONS = [
    ((2048, 2048), (2048, 2048)),
    ((512, 512), (512, 512)),
    ((2048, 2048), ()),
    ((64, 256, 256), (1, 256, 1)),
    ((4096, 256, 4), (1, 256, 1)),
    ((4096, 1024), (1, 1024)),
    ((1000000, 3), (1, 3)),
    ((1000000, 3), (1000000, 1)),
    ((2048, 1), (1, 2048)),
    ((32, 1, 64, 8), (1, 128, 1, 8)),
]
# A shape, and the pad on each side of its last axes.
PADS = [
    ((32, 64, 56, 56), (1, 1)),
    ((8, 3, 224, 224), (3, 3)),
    ((1, 3, 224, 224), (2, 2)),
    ((64, 256, 7, 7), (1, 1)),
    ((1, 1, 2048, 2048), (16, 16)),
    ((16, 64, 4096), (8,)),
    ((2, 8, 32, 32, 32), (2, 2, 2)),
]
# A count of members, their largest shape, and how many leading axes are ragged.
NESTS = [
    (32, (512, 256), 1),
    (256, (128, 64), 1),
    (16, (3, 256, 256), 3),
    (64, (100, 100), 2),
    (4096, (32,), 1),
    (1000, (20, 8), 1),
]
_NUMPY_MODES = {"circular": "wrap"}
_PEER_MODES = {"edge": "replicate"}

_random = np.random.default_rng(0)


class Case(NamedTuple):
    label: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    bare_sum: Callable[[], Any] | None = None  # the arithmetic of a gradient, alone


def _array(shape: Shape) -> Any:
    """Small whole numbers, which add up exactly in any order."""
    return np.asarray(_random.integers(-2, 3, shape, "int8"), "float32")


def _tensors(array: Any, differentiable: bool = False) -> tuple[Any, Any, Any]:
    return (
        phi_sim.to_tensor(array, stop_gradient=not differentiable),
        paddle.to_tensor(array, stop_gradient=not differentiable),
        torch.from_numpy(array).clone().requires_grad_(differentiable),
    )


def _peers(numpy: Any, paddle: Any, torch: Any) -> dict[str, Callable[[], Any]]:
    calls = {"numpy": numpy, "paddle": paddle, "torch": torch}
    return {name: call for name, call in calls.items() if call is not None}


def tile(table: Iterable[tuple[Shape, Shape]]) -> Iterator[Case]:
    for shape, repeats in table:
        array = _array(shape)
        ours, paddles, torchs = _tensors(array)
        peers = _peers(
            partial(np.tile, array, repeats),
            partial(paddle.tile, paddles, list(repeats)),
            partial(torch.tile, torchs, repeats),
        )
        label = f"{shape} by {repeats}"
        yield Case(label, partial(phi_sim.tile, ours, list(repeats)), peers)


def small_tile() -> Iterator[Case]:
    for case in tile([((2, 3), (2, 2))]):
        yield case._replace(peers={"paddle": case.peers["paddle"]})


def _gradients(array: Any, *functions: Callable[[Any], Any]) -> list[Any]:
    """Calls that take the gradient of each library's function, through its `grad`."""
    inputs = _tensors(array, differentiable=True)
    outputs = [function(x) for function, x in zip(functions, inputs, strict=True)]
    out_grad = _array(tuple(outputs[0].shape))
    grads = phi_sim.grad, paddle.grad, torch.autograd.grad
    rows = zip(grads, outputs, inputs, _tensors(out_grad), strict=True)
    return [out_grad] + [
        partial(grad, [out], [x], [seed], retain_graph=True)
        for grad, out, x, seed in rows
    ]


def tile_grad(table: Iterable[tuple[Shape, Shape]]) -> Iterator[Case]:
    for shape, repeats in table:
        out_grad, ours, *theirs = _gradients(
            _array(shape),
            partial(phi_sim.tile, repeat_times=repeats),
            partial(paddle.tile, repeat_times=repeats),
            partial(torch.tile, dims=repeats),
        )
        split = out_grad.reshape(np.ravel([repeats, shape], order="F"))
        bare_sum = partial(split.sum, tuple(range(0, split.ndim, 2)))
        yield Case(f"{shape} by {repeats}", ours, _peers(None, *theirs), bare_sum)


def equal() -> Iterator[Case]:
    for shapes in COMPARISONS:
        arrays = [_array(shape) for shape in shapes]
        ours, paddles, torchs = zip(*map(_tensors, arrays), strict=True)
        peers = _peers(
            partial(np.equal, *arrays),
            partial(paddle.equal, *paddles),
            partial(torch.eq, *torchs),
        )
        label = "{} with {}".format(*shapes)
        yield Case(label, partial(phi_sim.equal, *ours), peers)


class _Pad(NamedTuple):
    pairs: list[tuple[int, int]]  # for every axis
    last_first: list[int]
    paddle: Callable[[Any], Any]
    torch: Callable[[Any], Any]


def _pad(shape: Shape, widths: Shape, mode: str) -> _Pad:
    pairs = [(0, 0)] * (len(shape) - len(widths)) + [(width, width) for width in widths]
    flat = [width for width in reversed(widths) for _ in range(2)]
    options = {"pad": flat, "mode": _PEER_MODES.get(mode, mode)}
    layout = ["NCL", "NCHW", "NCDHW"][len(widths) - 1]
    return _Pad(
        pairs,
        flat,
        partial(paddle.nn.functional.pad, **options, data_format=layout),
        partial(torch.nn.functional.pad, **options),
    )


def pads(*modes: str) -> Iterator[Case]:
    for mode in modes:
        for shape, widths in PADS:
            pad, array = _pad(shape, widths, mode), _array(shape)
            ours, paddles, torchs = _tensors(array)
            if mode == "circular":
                call = partial(phi_sim.circular_pad, ours, pad.last_first)
            else:
                call = partial(phi_sim.pad_v2, ours, pad.pairs, mode=mode)
            peers = _peers(
                partial(np.pad, array, pad.pairs, _NUMPY_MODES.get(mode, mode)),
                partial(pad.paddle, paddles),
                partial(pad.torch, torchs),
            )
            yield Case(f"{shape} by {widths}, {mode}", call, peers)


def circular_pad_grad() -> Iterator[Case]:
    for shape, widths in PADS:
        pad = _pad(shape, widths, "circular")
        function = partial(phi_sim.circular_pad, padding=pad.last_first)
        _, ours, *theirs = _gradients(_array(shape), function, pad.paddle, pad.torch)
        yield Case(f"{shape} by {widths}", ours, _peers(None, *theirs))


def _pad_by_hand(members: list[Any], shape: Shape, ragged: int) -> Any:
    out = np.full(shape, -1.0, "float32")
    if ragged == 1:
        for i, member in enumerate(members):
            out[i, : len(member)] = member
    else:
        for i, member in enumerate(members):
            out[(i, *map(slice, member.shape))] = member
    return out


def to_padded_tensor() -> Iterator[Case]:
    for count, largest, ragged in NESTS:
        shapes = [
            tuple(
                math.ceil(size * _random.uniform(0.25, 1)) if axis < ragged else size
                for axis, size in enumerate(largest)
            )
            for _ in range(count - 1)
        ]
        members = [_array(shape) for shape in [largest, *shapes]]
        torchs = torch.nested.nested_tensor(list(map(torch.from_numpy, members)))
        peers = _peers(
            partial(_pad_by_hand, members, (count, *largest), ragged),
            None,
            partial(torch.nested.to_padded_tensor, torchs, -1.0),
        )
        ours = partial(phi_sim.to_padded_tensor, phi_sim.nested_tensor(members), -1.0)
        yield Case(f"{count} members up to {largest}", ours, peers)


def groups(seed: int) -> dict[str, Iterator[Case]]:
    """The cases of each group. Their arrays are made as they are reached."""
    return {
        "tile": tile(draw_tiles(seed, TILE_COUNT)),
        "tile_grad": tile_grad(draw_tiles(seed, TILE_COUNT)),
        "tile_small": small_tile(),
        "equal": equal(),
        "pad_v2": pads("constant", "reflect", "edge"),
        "circular_pad": pads("circular"),
        "circular_pad_grad": circular_pad_grad(),
        "to_padded_tensor": to_padded_tensor(),
    }
