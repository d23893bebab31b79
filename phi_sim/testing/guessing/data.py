"""Input data from a description such as `[N,2] int64 0..S`."""

from __future__ import annotations

import math
import re
from typing import TypeAlias

import numpy as np

from phi_sim.values.dtypes import Array, DType

Shape: TypeAlias = tuple[int, ...]


def tensors(
    text: str, first: Shape, dtype: DType, span: str, rng: np.random.Generator
) -> list[Array]:
    """An array for each shape in the description.

    `first` is the shape of the op's first input. `dtype` and `span` apply where the
    description names no dtype and no range.
    """
    known = first or (1,)
    sizes = {"N": known[0], "C": known[:2][-1], "L": known[-1], "S": min(known)}
    text = re.sub("[NCLS]", lambda letter: str(sizes[letter[0]]), text)
    words = text.replace("...", ",".join(map(str, first))).split()
    dtype = next((np.dtype(word) for word in words if word in np.sctypeDict), dtype)
    span = next((word for word in words if ".." in word or "=" in word), "") or (
        span if dtype.kind in "fc" else "0..2" if dtype.kind == "b" else "1..7"
    )
    shapes = [tuple(map(int, re.findall(r"\d+", w))) for w in words if w[0] == "["]
    return [_data(shape, dtype, span, words, rng) for shape in shapes]


def _data(
    shape: Shape, dtype: DType, span: str, words: list[str], rng: np.random.Generator
) -> Array:
    if span.startswith("="):
        return np.array(span[1:].split(","), float).reshape(shape).astype(dtype)
    low, high = map(float, span.split(".."))
    size = math.prod(shape)

    def spread() -> Array:
        """One number from each of equal intervals, so that none are nearly tied."""
        places = rng.permutation(size) + rng.uniform(0.2, 0.8, size)
        return (low + (high - low) * places / size).round(3).reshape(shape)

    data = spread() + 1j * spread() if dtype.kind == "c" else spread()
    if "whole" in words or dtype.kind in "biu":
        data = np.floor(data.real)
    if "sorted" in words:
        data = np.sort(data)
    if "dominant" in words:
        data = data + high * shape[-1] * np.eye(shape[-1])
    if "hermitian" in words:
        data = (data + data.swapaxes(-1, -2).conj()) / 2
    return np.asarray(data, dtype)
