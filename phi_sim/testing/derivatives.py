"""The check of each order of gradient against finite differences of the order below."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from phi_sim.registry.functions import kernels_in
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, DType
from phi_sim.values.kernel_key import ANY, CPU
from phi_sim.values.meta import Buffer

from .case import Case, grad_chain
from .ladder import EagerDriver, Ladder
from .report import Mismatch
from .values import (
    COMPLEX,
    REAL,
    difference,
    epsilon,
    flat,
    from_flat,
    in_dtype,
    number,
    position,
)

_MAX_ELEMENTS = 32  # of one input that are moved one at a time


def check_gradients(ladder: Ladder) -> None:
    case = ladder.case
    if not ladder.order:
        return
    checked = False
    for family in (REAL, COMPLEX):
        variants = list(_variants(case, family))
        if variants and (precise := Ladder(variants[0], ladder.order)).order:
            checked = True
            _against_finite_differences(precise)
            for variant in variants[1:]:
                _against_precise(Ladder(variant, ladder.order), precise)
    if not checked:  # the kernel key is not the dtype of what is differentiated
        _against_finite_differences(ladder)


def _variants(case: Case, dtypes: list[DType]) -> Iterator[Case]:
    """The case in each of `dtypes` that it and all its grad ops accept."""
    if case.dtype not in DIFFERENTIABLE:
        return
    available = [
        {
            key.dtype
            for name in i.kernel.funcs
            for key in kernels_in(name, i.registry.scope)
            if key.backend in (CPU, ANY)
        }
        for i in (case.info, *grad_chain(case.info))
        if i.kernel
    ]
    for dtype in dtypes:
        if all(dtype in each for each in available):
            variant = case.in_dtype(dtype)
            if not variant.refusal():
                yield variant


def _against_finite_differences(ladder: Ladder) -> None:
    levels = ladder.climb(EagerDriver())
    noise = max(epsilon(point.dtype) for point in ladder.points)
    for order in range(1, ladder.order + 1):
        weights = ladder.weights(order, ladder.points)
        below = _weighted(ladder, order, levels[order - 1], weights)
        for index, gradient in enumerate(levels[order]):
            point, claimed = ladder.points[index], flat(gradient)
            largest = np.abs(claimed).max(initial=0)
            for direction, where in _directions(point):
                size = max(1.0, float(np.abs(flat(point)[direction != 0]).max()))
                step = noise ** (1 / 3) * size
                moved = [
                    _loss(ladder, order, index, sign * step * direction)
                    for sign in (1, -1)
                ]
                measured = (moved[0] - moved[1]) / (2 * step)
                expected = np.vdot(direction, claimed).real
                allowed = (
                    max(1e-6, 100 * noise ** (2 / 3)) * max(largest, abs(measured))
                    + 4 * noise * np.abs(below).sum() / step
                    + 1e-9
                )
                if not abs(measured - expected) <= allowed:
                    raise Mismatch(
                        f"{ladder.label(order, index)} is {number(expected)} {where},"
                        f" and finite differences give {number(measured)}",
                        input=str(ladder.case),
                    )


def _directions(point: Buffer) -> Iterator[tuple[Array, str]]:
    """Each element of a small input; of a large one some, then all at once."""
    size = flat(point).size
    rng = np.random.default_rng(0)
    units = {1: "", 1j: " (imaginary part)"} if point.dtype.kind == "c" else {1: ""}
    for unit, part in units.items():
        for index in sorted(rng.permutation(size)[:_MAX_ELEMENTS]):
            direction = np.zeros(size, np.complex128)
            direction[index] = unit
            yield direction, f"at {position(point, index)}{part}"
        if size > _MAX_ELEMENTS:
            yield unit * rng.uniform(0, 1, size), f"along a random direction{part}"


def _loss(ladder: Ladder, order: int, index: int, offset: Array) -> float:
    """What level `order` is the gradient of, with one point moved."""
    points = list(ladder.points)
    points[index] = from_flat(flat(points[index]) + offset, points[index])
    below = ladder.climb(EagerDriver(), order - 1, points)[-1]
    return float(_weighted(ladder, order, below, ladder.weights(order, points)).sum())


def _weighted(
    ladder: Ladder, order: int, below: list[Buffer], weights: list[Buffer]
) -> Array:
    values = [below[i] for i in ladder.outputs] if order == 1 else below
    pairs = zip(values, weights, strict=True)
    return np.concatenate([(flat(v) * flat(w).conj()).real for v, w in pairs])


def _against_precise(ladder: Ladder, precise: Ladder) -> None:
    """A narrow dtype is too coarse for finite differences, so it follows the widest."""
    if len(ladder.points) != len(precise.points):
        return
    noise = max(epsilon(point.dtype) for point in ladder.points)
    is_half = noise > 1e-6  # too coarse for the higher orders
    top, tolerance = (1, 0.1) if is_half else (ladder.order, 0.01)
    pairs = zip(ladder.points, precise.points, strict=True)
    rounded = [in_dtype(narrow, wide.dtype) for narrow, wide in pairs]
    levels = ladder.climb(EagerDriver(), top)
    expected = precise.climb(EagerDriver(), top, rounded)
    for order in range(1, top + 1):
        for index, ours in enumerate(levels[order]):
            theirs = in_dtype(expected[order][index], ours.dtype)
            gap = np.abs(flat(ours) - flat(theirs)).max(initial=0)
            if gap < max(1e-5, 8 * noise) or (is_half and not np.isfinite(gap)):
                continue  # rounding near zero, or an overflow
            if found := difference(ours, theirs, tolerance):
                raise Mismatch(
                    f"against {precise.case.dtype}, {ladder.label(order, index)} has"
                    f" {found}",
                    input=str(ladder.case),
                )
