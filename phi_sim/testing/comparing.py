"""Whether two computations of the same numbers differ by more than rounding explains.

No fixed tolerance suits both `1e-6 * x` and `1 - cos(x)`. So where results differ, the
computations are run again on inputs that are moved a little, which shows how much
each element depends on rounding.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from phi_sim.samples import Tolerance
from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, category
from phi_sim.values.meta import Buffer, meta_of

from .errors import FAULTS
from .values import (
    SINGLE_EPSILON,
    coarsest_epsilon,
    epsilon,
    flat,
    from_flat,
    largest,
    limits,
    number,
    position,
    random_direction,
)

_NUDGES = 6  # directions in which inputs are moved, each both ways
# Unevenly spaced, so that they do not fall in step with the roundings of the op.
_NODES = np.sin(np.linspace(-1.3, 1.4, 16))
_QUINTICS = np.vander(_NODES, 6)
_ROUGH_PART = np.eye(len(_NODES)) - _QUINTICS @ np.linalg.pinv(_QUINTICS)


@dataclass(frozen=True, eq=False)
class Computation:
    """A function from some inputs to some results, and the inputs to give it."""

    function: Callable[[Sequence[Buffer]], Sequence[Buffer]]
    inputs: Sequence[Buffer]

    @cached_property
    def results(self) -> Sequence[Buffer]:
        return self.function(self.inputs)

    def sensitivity(self, index: int, step: float, rng: np.random.Generator) -> Array:
        """How far each element of a result moves if the inputs are off by `step`."""
        own = _numbers(self.results[index])
        moves = [np.zeros(own.size)]
        for direction in [None, *[rng] * _NUDGES]:
            near = self._near(index, [-step, step], direction)
            moves += [np.nan_to_num(np.abs(other - own), nan=np.inf) for other in near]
        return np.asarray(np.max(moves, axis=0))

    def noise(self, index: int, step: float, rng: np.random.Generator) -> Array:
        """The rounding error of each element: what a smooth curve leaves unexplained.

        It is infinite where the element does not move at all, as roundings may have
        swallowed the whole of it.
        """
        own = _numbers(self.results[index])
        moves = [other - own for other in self._near(index, list(step * _NODES), rng)]
        if len(moves) < len(_NODES):
            return np.zeros(own.size)
        rough = np.nan_to_num(np.abs(_ROUGH_PART @ moves).max(axis=0))
        return np.where(np.any(moves, axis=0), rough, np.inf)

    def _near(
        self, index: int, steps: list[float], rng: np.random.Generator | None
    ) -> Iterator[Array]:
        """A result at these relative steps along one direction, random if `rng`."""
        vectors = [flat(data) for data in self.inputs]
        slopes = [v * random_direction(v.size, rng) if rng else v for v in vectors]
        for step in steps:
            moved = [
                from_flat(v + step * s, own) if own.dtype in DIFFERENTIABLE else own
                for own, v, s in zip(self.inputs, vectors, slopes, strict=True)
            ]
            try:
                result = self.function(moved)[index]
            except FAULTS:  # the inputs have left the op's domain
                continue
            if _extent(result) == _extent(self.results[index]):
                yield _numbers(result)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`expected` is at least as precise as `actual`, and has equal inputs."""

    actual: Computation
    expected: Computation
    tolerance: Tolerance
    rng: np.random.Generator
    # The two are different formulas, and not one formula in two precisions.
    is_independent: bool = False
    # The author chose these inputs, so a tie, a jump or a NaN must come out the same.
    is_exact: bool = False

    def difference(self, index: int) -> str | None:
        """The worst element of a result, in words, if any is wrong."""
        actual, expected = self.actual.results[index], self.expected.results[index]
        if _extent(actual) != _extent(expected):
            return f"{meta_of(actual)}, where {meta_of(expected)} is expected"
        if np.array_equal(flat(actual), flat(expected)):
            return None
        if actual.dtype in DIFFERENTIABLE:
            return worst_difference(actual, expected, self._wrong_floats(index))
        return worst_difference(actual, expected, self._wrong_integers(index))

    def excused(self, index: int) -> str | None:
        """An element that has no right digit, and yet passes for rounding."""
        is_float = self.actual.results[index].dtype in DIFFERENTIABLE
        if self.tolerance.is_set or not is_float:
            return None
        return replace(self, tolerance=Tolerance(rtol=0.5, atol=0)).difference(index)

    def _epsilon(self, index: int) -> float:
        results = self.actual.results[index], self.expected.results[index]
        return coarsest_epsilon([*self.actual.inputs, *results])

    def _wrong_floats(self, index: int) -> Array:
        actual, expected = self.actual.results[index], self.expected.results[index]
        ours, theirs, eps = flat(actual), _numbers(expected), self._epsilon(index)
        judged = ~((ours == theirs) | (np.isnan(ours) & np.isnan(theirs)))
        if not self.is_exact:
            judged &= np.abs(theirs) < limits(actual.dtype)[1] * (1 - 4 * eps)
        gap = np.abs(ours - theirs)
        if self.tolerance.atol == 0:
            return self._wrong_by_own_size(index, judged, gap)
        allowed = self._allowed(theirs, eps) + limits(actual.dtype)[0]
        allowed[~np.isfinite(theirs)] = 0
        for allowance in self._rounding(index, eps):
            if not (judged & ~(gap <= allowed)).any():
                break
            allowed = allowed + allowance()
        return np.asarray(judged & ~(gap <= allowed))

    def _wrong_by_own_size(self, index: int, judged: Array, gap: Array) -> Array:
        """Allowing for the rounding of the inputs, and for none inside the kernel."""
        sizes = np.abs(_numbers(self.expected.results[index]))
        eps, tiny = self._epsilon(index), limits(self.actual.results[index].dtype)[0]
        allowed = np.where(np.isfinite(sizes), self._rtol(eps) * sizes + tiny, 0)
        wrong: Array = judged & ~(gap <= allowed)
        if not wrong.any():
            return wrong
        moves = self.expected.sensitivity(index, self._drift(eps), self.rng)
        return np.asarray(wrong & ~(gap <= allowed + 2 * moves))

    def _rtol(self, eps: float) -> float:
        if self.tolerance.rtol is not None:
            return self.tolerance.rtol
        if eps > SINGLE_EPSILON:
            return 8 * eps
        return max(1e-6, 1024 * eps, self._drift(eps))

    def _drift(self, eps: float) -> float:
        """How far off the inputs may seem: a long sum loses a little with each term."""
        terms = max((flat(data).size for data in self.actual.inputs), default=0)
        return eps * (4 if eps > SINGLE_EPSILON else min(max(4, terms / 8), 16384))

    def _allowed(self, expected: Array, eps: float) -> Array:
        sizes, atol = np.abs(expected), self.tolerance.atol or 0
        allowed: Array = self._rtol(eps) * sizes + atol + 2 * eps * largest(sizes)
        if self.is_independent and not self.tolerance.is_set:
            allowed += approximation(sizes, largest(sizes), 1e-6)
        return allowed

    def _rounding(self, index: int, eps: float) -> Iterator[Callable[[], Array]]:
        """What rounding may add to each element's error, each measured on demand."""
        actual, expected, rng = self.actual, self.expected, self.rng
        result = expected.results[index]
        scale = max(1, *(largest(flat(data)) for data in (result, *actual.inputs)))
        cancellation = 4 * eps * scale  # what is left of terms that should cancel
        most = eps**0.5 * scale if self.is_exact else np.inf
        ratio = eps / (coarsest_epsilon([*expected.inputs, result]) or eps)

        def noise(of: Computation, step: float, if_still: float) -> Array:
            found = of.noise(index, step, rng)
            return np.asarray(8 * np.where(np.isinf(found), if_still, found))

        drift = self._drift(eps)
        yield lambda: np.minimum(2 * expected.sensitivity(index, drift, rng), most)
        # The wide result's noise, scaled up, is there even if the narrow one is flat.
        if coarsest_epsilon(expected.inputs) < SINGLE_EPSILON:
            yield lambda: np.minimum(ratio * noise(expected, 1e-5, 0), most)
        lost = np.inf if self.is_independent else 0
        yield lambda: np.minimum(noise(actual, 1e-3, lost), cancellation)

    def _wrong_integers(self, index: int) -> Array:
        actual, expected = self.actual.results[index], self.expected.results[index]
        ours, theirs = flat(actual), flat(expected)
        wrong: Array = ours != theirs
        if ours.dtype != theirs.dtype and not self.is_exact:
            # Only what both dtypes can hold is judged.
            wrong &= convert(theirs, actual.dtype) == theirs
            wrong &= np.abs(_numbers(expected)) * epsilon(expected.dtype) < 0.5
        if self.tolerance.is_set:
            rtol, atol = (bound or 0 for bound in self.tolerance)
            gap = np.abs(_numbers(actual) - _numbers(expected))
            wrong &= gap > atol + rtol * np.abs(_numbers(expected))
        step = 4 * coarsest_epsilon(self.actual.inputs)
        if wrong.any() and step and not self.is_exact:
            wrong &= self.expected.sensitivity(index, step, self.rng) == 0
        return wrong


def approximation(sizes: Array, scale: float, precision: float) -> Array:
    """The error that a polynomial approximation or a cut-off may cause, as for erf.

    Its error is a fraction of the op's `scale`, but seldom the whole of a small value.
    """
    unit = min(scale, 1)
    return np.asarray(np.minimum(precision * unit, sizes / 4) + SINGLE_EPSILON * unit)


def rerun_difference(
    actual: Buffer, expected: Buffer, *, exact: bool = False
) -> str | None:
    """How two runs of the same kernels differ, beyond another order of additions."""
    if meta_of(actual) != meta_of(expected):
        return f"{meta_of(actual)}, where {meta_of(expected)} is expected"
    ours, theirs = flat(actual), flat(expected)
    if np.array_equal(ours, theirs):
        return None
    if expected.dtype not in DIFFERENTIABLE:
        return worst_difference(actual, expected, ours != theirs)
    atol = 0 if exact else min(256 * epsilon(expected.dtype), 0.03) * largest(theirs)
    same = np.isclose(ours, theirs, 0, atol, equal_nan=True)
    return worst_difference(actual, expected, ~same)


def worst_difference(actual: Buffer, expected: Buffer, wrong: Array) -> str | None:
    """Of the elements that are `wrong`, the one that is furthest off, in words."""
    if not wrong.any():
        return None
    gaps = np.abs(_numbers(actual) - _numbers(expected))
    worst = int(np.argmax(np.where(wrong, gaps, -1)))  # a NaN, if there is one
    return (
        f"{number(flat(actual)[worst])} at {position(expected, worst)}, where"
        f" {number(flat(expected)[worst])} is expected ({np.count_nonzero(wrong)} of"
        f" {wrong.size} elements differ)"
    )


def _extent(data: Buffer) -> tuple[object, ...]:
    return data.shape, meta_of(data).members


def _numbers(data: Buffer) -> Array:
    return flat(data) if category(data.dtype) > 1 else flat(data).astype(np.float64)
