"""Finite differences that choose their own step and know their own error.

A claimed gradient is tried with one central difference, which is enough for most. If
that disagrees, differences are taken at every scale, from the rounding of the input
up to its own size. How they change from step to step gives the error of each, and the
best one confirms the claim, refutes it, or is too poor to decide.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phi_sim.samples import Tolerance
from phi_sim.values.dtypes import Array, DType

from .comparing import approximation
from .values import SINGLE_EPSILON, largest, limits, random_direction

_SAFETY = 4  # times the estimated error that a claim may be off
_NOISE = 1e-11  # relative; what cancellation may leave of a float64 result
_RATIO = math.e  # between steps; with a whole number, all could be periods of the op


@dataclass(frozen=True, eq=False)
class WeightedSum:
    """`weights @ evaluate(x)` near `point`. All are vectors of float64."""

    evaluate: Callable[[Array], Array | None]  # None outside the domain
    point: Array
    value: Array  # at `point`
    weights: Array
    dtype: DType  # to which x is rounded
    epsilon: float  # of the coarsest dtype on the way

    @cached_property
    def terms(self) -> Array:
        """Those of the sum at `point`, less any that is not finite."""
        return np.where(np.isfinite(self.value), self.weights * self.value, 0)

    @cached_property
    def scales(self) -> Array:
        """The unit in which each element is moved: its size, or else a usual one."""
        sizes = np.abs(self.point)
        usable = np.isfinite(sizes) & (sizes > 0)
        return np.where(usable, sizes, np.median(sizes[usable]) if usable.any() else 1)

    def change(self, places: Array, values: Array) -> Array | None:
        """How each term changes when the point has these values in these places."""
        point = self.point.copy()
        point[places] = values
        found = self.evaluate(point)
        if found is None or found.shape != self.value.shape:
            return None
        change = self.weights * (found - self.value)
        change[~np.isfinite(self.value)] = 0
        return change if np.isfinite(change).all() else None


class Refutation(NamedTuple):
    place: int
    claimed: float
    measured: float
    error: float


@dataclass
class Verdict:
    confirmed: int = 0  # elements
    undecided: list[int] = field(default_factory=list)
    refuted: list[Refutation] = field(default_factory=list)


class Effort(NamedTuple):
    groups: int  # into which the elements are split, each to be moved as one
    spot_checks: int  # elements that are tried alone, of a group that decides nothing


@dataclass(frozen=True, eq=False)
class Claim:
    """That `gradient` is the gradient of `function`."""

    function: WeightedSum
    gradient: Array
    rtol: float
    tolerance: Tolerance  # the author's
    effort: Effort
    rng: np.random.Generator

    def judge(self) -> Verdict:
        """Move every element: alone, or together with others whose gradient is alike.

        Only an element that is moved alone can refute the claim.
        """
        verdict = Verdict()
        usable = np.isfinite(self.function.point)
        finite = np.flatnonzero(usable & np.isfinite(self.gradient))
        sizes = np.abs(self.gradient * self.function.scales)[finite]
        for places in np.array_split(finite[np.argsort(sizes)], self.effort.groups):
            if places.size == 1:
                self._judge_alone(places, verdict)
            elif places.size and not verdict.refuted:
                self._judge_together(places, verdict)
        self._spot_check(np.flatnonzero(usable & ~np.isfinite(self.gradient)), verdict)
        return verdict

    def _judge_together(self, places: Array, verdict: Verdict) -> None:
        line = _Line(self, places)
        if line.is_confirmed():
            verdict.confirmed += places.size
            return
        suspects, step = places, line.best_step()
        while suspects.size > 1:
            halves = np.array_split(suspects, 2)
            suspects = max(halves, key=lambda half: _Line(self, half).gap(step))
        self._judge_alone(suspects, verdict)
        if not verdict.refuted:
            self._spot_check(places[places != suspects[0]], verdict)

    def _spot_check(self, places: Array, verdict: Verdict) -> None:
        shuffled, count = self.rng.permutation(places), self.effort.spot_checks
        for place in shuffled[:count]:
            self._judge_alone(np.array([place]), verdict)
        verdict.undecided += shuffled[count:].tolist()

    def _judge_alone(self, places: Array, verdict: Verdict) -> None:
        line, place = _Line(self, places), int(places[0])
        if line.is_confirmed():
            verdict.confirmed += 1
        elif found := line.refutation():
            slope, error = found.slope / line.direction[0], found.error / line.length
            verdict.refuted.append(
                Refutation(place, self.gradient[place], slope, error)
            )
        else:
            verdict.undecided.append(place)


class _Difference(NamedTuple):
    step: float
    slope: float
    bend: Array  # for each term, the slope to the right less that to the left
    moved: Array  # whether each term has changed


class _Estimate(NamedTuple):
    error: float
    slope: float
    step: float
    size: float  # of the terms that move, but at least 1

    def is_within_rounding(self, eps: float) -> bool:
        """Whether rounding the terms to `eps` explains the error."""
        return self.error * self.step <= 16 * eps * self.size

    @property
    def has_converged(self) -> bool:
        return self.error < abs(self.slope) / 10


class _Line:
    """The function along one direction, in which only `places` move."""

    def __init__(self, claim: Claim, places: Array) -> None:
        self._claim, self._function, self._places = claim, claim.function, places
        self._eps = claim.function.epsilon
        self.direction = self._function.scales[places]
        if places.size > 1:  # so that errors do not cancel
            self.direction *= random_direction(places.size, claim.rng)
        self.length = _norm(self.direction)
        gradient = claim.gradient[places]
        self._is_finite = bool(np.isfinite(gradient).all())
        self._gradient = gradient if self._is_finite else np.zeros(places.size)
        self._claimed = float(self._gradient @ self.direction)
        self._size = _norm(self._gradient * self.direction)
        # Small inputs are moved as far as those near 1, since exp(x) needs that.
        self._longest_step = 0.9 * max(1, 1 / largest(self.direction))
        self._usual_step = self._eps ** (1 / 3)

    def is_confirmed(self) -> bool:
        # A gradient of zero is tried with a step that no rounding could swallow.
        step = self._usual_step if self._size else self._longest_step / 16
        if self._is_finite and self.gap(step) <= self._claim.rtol * self._size:
            return True
        return any(self._fits(e) and self._can_decide(e) for e in self._estimates)

    def refutation(self) -> _Estimate | None:
        if any(map(self._fits, self._estimates)):
            return None
        for estimate in reversed(self._estimates):
            is_sound = estimate.has_converged or estimate.is_within_rounding(self._eps)
            if is_sound and not self._jumps(estimate):
                return (
                    estimate
                    if self._is_finite or self._must_be_finite(estimate)
                    else None
                )
        return None

    def _jumps(self, estimate: _Estimate) -> bool:
        """Whether the shortest step changes more than rounding the input would."""
        first = self._extrapolated[0]
        of_input = min(16 * self._eps * abs(estimate.slope), first.size / 32)
        eps = max(self._eps, _NOISE)
        return first.error * first.step > 16 * eps * first.size + of_input

    def _must_be_finite(self, estimate: _Estimate) -> bool:
        """Not so where it is 0 times an infinite result, or may overflow on the way."""
        bound = limits(self._function.dtype)[1] ** 0.5
        is_small = abs(estimate.slope) < bound * self.length
        return is_small and bool(np.isfinite(self._function.value).all())

    def best_step(self) -> float:
        return self._estimates[-1].step if self._estimates else self._usual_step

    def gap(self, step: float) -> float:
        found = self._difference(step)
        return abs(found.slope - self._claimed) if found else math.inf

    def _fits(self, estimate: _Estimate) -> bool:
        claim, size = self._claim, max(self._size, abs(estimate.slope))
        allowed = _SAFETY * estimate.error + claim.rtol * size
        if claim.tolerance.is_set:
            allowed += (claim.tolerance.atol or 0) * self.length
        else:
            scale, slope = largest(claim.gradient), np.asarray(size / self.length)
            allowed += float(approximation(slope, scale, 1e-5)) * self.length
        return self._is_finite and abs(estimate.slope - self._claimed) <= allowed

    def _can_decide(self, estimate: _Estimate) -> bool:
        """Whether a gradient of zero, or of the other sign, would have been refuted."""
        usual = largest(self._claim.gradient) * self.length / 16
        return (
            _SAFETY * estimate.error <= max(self._size, abs(estimate.slope), usual) / 2
        )

    @cached_property
    def _estimates(self) -> list[_Estimate]:
        """The best estimate of the finest steps that agree; then maybe a coarser one.

        An op that rounds on the way, as `1 + erf(x)` does in its tail, is a staircase:
        the fine steps see one tread, and only the coarser ones the slope.
        """
        finest: _Estimate | None = None
        coarser: list[_Estimate] = []
        eps, has_ended = max(self._eps, SINGLE_EPSILON), False
        for estimate in self._extrapolated:
            finest = finest or estimate
            if abs(estimate.slope - finest.slope) > _SAFETY * (
                estimate.error + finest.error
            ):
                has_ended = True
                if estimate.has_converged and estimate.is_within_rounding(eps):
                    coarser.append(estimate)
            elif not has_ended:
                finest = min(finest, estimate)
        return [*([finest] if finest else []), *sorted(coarser)[:1]]

    @cached_property
    def _extrapolated(self) -> list[_Estimate]:
        """Richardson's extrapolation at each step, with a bound on its error."""
        function, eps = self._function, self._eps
        steps, slopes, kinks, are_still = [], [], [], []
        moved = np.zeros(function.value.shape, bool)
        for near, far in pairwise(self._differences()):
            steps.append(near.step)
            slopes.append(near.slope + (near.slope - far.slope) / (_RATIO**2 - 1))
            # Curvature bends in proportion to the step; what is left is a kink.
            kinks.append(_norm(_RATIO * near.bend - far.bend) / (_RATIO - 1) / 2)
            are_still.append(not near.moved.any())
            moved |= far.moved
        rounding = eps * _norm(function.terms[moved])
        size = max(1, _norm(function.terms[moved]))
        # Where nothing moves, a term near 1 may have swallowed the change.
        swallowed = eps * max(1, largest(function.terms))
        roughness = 0.0  # what fine steps have seen of it is in the coarse ones too
        estimates = []
        for i in range(1, len(steps) - 1):
            before, slope, after = slopes[i - 1 : i + 2]
            drift = max(abs(slope - before), abs(slope - after) / _RATIO**2, kinks[i])
            roughness = max(roughness, drift * steps[i])
            error = (roughness + (swallowed if are_still[i] else rounding)) / steps[i]
            estimates.append(_Estimate(error, slope, steps[i], size))
        return estimates

    def _differences(self) -> Iterator[_Difference]:
        """From the shortest step up, until one leaves the op's domain."""
        count = math.log(self._longest_step / self._eps, _RATIO)
        for power in range(int(count), -1, -1):
            if not (found := self._difference(self._longest_step / _RATIO**power)):
                return
            yield found

    def _difference(self, step: float) -> _Difference | None:
        function = self._function
        middle = function.point[self._places]
        # The side away from zero is rounded, and the other then lies exactly opposite.
        outer = middle + np.copysign(step * self.direction, middle)
        reach = outer.astype(function.dtype).astype(np.float64) - middle
        offset = np.copysign(reach, self.direction)
        up = function.change(self._places, middle + offset)
        down = function.change(self._places, middle - offset)
        if up is None or down is None or not offset.any():
            return None
        # Measured against the claim, so that the rounding of the offsets drops out.
        excess = float((up - down).sum() / 2 - self._gradient @ offset)
        slope = self._claimed + excess / step
        return _Difference(step, slope, (up + down) / step, (up != 0) | (down != 0))


def _norm(vector: Array) -> float:
    """The Euclidean norm, also of numbers whose squares would overflow."""
    size = float(np.abs(vector).max(initial=0))
    return size * float(np.linalg.norm(vector / size)) if size else 0.0
