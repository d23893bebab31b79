"""Shapes and repeats for tile, drawn from a seed so that nobody chooses them."""

import math
from collections.abc import Iterator

import numpy as np

Shape = tuple[int, ...]

_LEAST_BYTES, _MOST_BYTES = 10_000, 100_000_000  # of the output, in float32
_RANKS = range(1, 7)
_PLACES = ("leading", "middle", "last", "several")
_SIZE_ONE = 0.3  # the chance that a repeated axis has size 1, as a column's last has


def draw_tiles(seed: int, count: int) -> Iterator[tuple[Shape, Shape]]:
    """Each (shape, repeats), from the smallest output to the largest.

    Every seed has the same mix: ranks and places take turns, and each case has its own
    stretch of the output sizes, which are even on a log scale.
    """
    random = np.random.default_rng(seed)
    ranks = random.permutation(np.resize(_RANKS, count))
    places = random.permutation(np.resize(_PLACES, count))
    edges = np.geomspace(_LEAST_BYTES / 4, _MOST_BYTES / 4, count + 1)
    for rank, place, least, most in zip(ranks, places, edges, edges[1:], strict=False):
        is_repeated = _repeated_axes(random, rank, place)
        while True:  # until rounding leaves the output in its stretch
            shape, repeats = _factors(random, is_repeated, random.uniform(least, most))
            if least <= math.prod(shape + repeats) <= most:
                yield shape, repeats
                break


def _repeated_axes(random: np.random.Generator, rank: int, place: str) -> np.ndarray:
    axes = range(rank)
    if place == "several" and rank > 1:
        chosen = random.choice(axes, random.integers(2, rank + 1), replace=False)
    else:
        chosen = {"leading": 0, "last": rank - 1}.get(place)
        if chosen is None:
            chosen = random.choice(axes[1:-1] or axes)
    return np.isin(axes, chosen)


def _factors(
    random: np.random.Generator, is_repeated: np.ndarray, elements: float
) -> tuple[Shape, Shape]:
    """Share out the elements among the sizes and the repeats, on a log scale."""
    rank = len(is_repeated)
    is_one = is_repeated & (random.random(rank) < _SIZE_ONE)
    weights = random.exponential(size=(2, rank)) * [~is_one, is_repeated]
    sizes, repeats = np.rint(elements ** (weights / weights.sum())).astype(int)
    return tuple(sizes.tolist()), tuple(np.maximum(repeats, 1 + is_repeated).tolist())
