"""The check of each order of gradient.

In the widest dtype it is compared with finite differences of the previous order.
Narrower dtypes are too coarse for good differences, so they are compared with the widest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from phi_sim.values.dtypes import Array
from phi_sim.values.meta import Buffer

from ..case import Case, widened
from ..comparing import worst_difference
from ..differences import Claim, Effort, Refutation, Verdict, WeightedSum
from ..errors import FAULTS, Evidence, Mismatch
from ..examination import Examination
from ..orders import Orders, label_of
from ..reference import expected_outputs, in_double_precision
from ..standalone.evaluation import name_in
from ..values import (
    SINGLE_EPSILON,
    all_finite,
    coarsest_epsilon,
    epsilon,
    flat,
    from_flat,
    largest,
    limits,
    number,
    position,
    widest,
)
from .agreement import require_agreement
from .ranges import unless_out_of_range

# By whether the order is the first, and whether the sample is the author's own.
_EFFORTS = {
    (True, True): Effort(groups=32, spot_checks=4),
    (True, False): Effort(groups=2, spot_checks=2),
    (False, True): Effort(groups=4, spot_checks=4),
    (False, False): Effort(groups=1, spot_checks=1),
}


@unless_out_of_range
def check_gradients(exam: Examination, case: Case) -> None:
    orders = exam.orders(case)
    # The kernel key may be that of another input, such as indices.
    follows_key = not case.typed_tensors.keys().isdisjoint(orders.inputs)
    if not orders.top or (case.is_converted and not follows_key):
        return
    is_compared = follows_key and exam.provided.compare_dtypes
    wide = widened(exam.subject, case) if is_compared else None
    if wide and exam.orders(wide).top:
        how = f"against {wide.dtype}"
        require_agreement(exam, orders, exam.orders(wide), how, lowest=1)
    else:
        _require_numbers(orders)
        _against_differences(exam, orders)
    if not case.derivation:
        _require_proportion(orders)


def _require_numbers(orders: Orders) -> None:
    """Differences cannot decide a gradient at a kink, but even there NaN is wrong."""
    if not all_finite([*orders.case.tensors.values(), *orders.outputs.values()]):
        return
    for name, gradient in orders.values[1].items():
        places = np.flatnonzero(np.isnan(flat(gradient)) & ~np.isinf(flat(gradient)))
        for place in filter(partial(_is_interior, orders, name), places[:16].tolist()):
            raise Mismatch(
                f"{label_of(1, name)} is nan at {position(gradient, place)}, where"
                f" {name} is {number(flat(orders.data[name])[place])}, though all"
                " inputs and outputs are finite",
                Evidence(orders.request(1), 1, name),
            )


def _is_interior(orders: Orders, name: str, place: int) -> bool:
    """Whether the op is defined on both sides of an element, unlike `(-2) ** y`."""
    for sign in -1, 1:
        moved = flat(orders.data[name])
        moved[place] += sign * (abs(moved[place]) or 1) / 61
        try:
            outputs = orders.compute(0, {name: from_flat(moved, orders.data[name])})[0]
        except FAULTS:
            return False
        if not all_finite(outputs.values()):
            return False
    return True


def _against_differences(exam: Examination, orders: Orders) -> None:
    case = orders.case
    for order in range(1, orders.top + 1):
        if order > 1 and not all_finite(orders.values[order - 1].values()):
            return
        for name in orders.values[order]:
            verdict = _judge(exam, orders, order, name)
            if verdict.refuted:
                raise _refutation(orders, order, name, verdict.refuted)
            exam.confirmed[order, name_in(name)] += verdict.confirmed
            if verdict.undecided and not case.derivation:
                where = _position(orders.data[name], min(verdict.undecided))
                more = len(verdict.undecided) - 1
                exam.notes.setdefault(
                    ("undecided", case.source),
                    f"in {case.source} ({case.dtype}), finite differences cannot decide"
                    f" {label_of(order, name)} at {where}"
                    f"{f' and {more} more' if more else ''}: the op has a kink, a jump"
                    " or an edge there, or the dtype is too narrow",
                )


def _judge(exam: Examination, orders: Orders, order: int, name: str) -> Verdict:
    def below(moved: Buffer) -> list[Buffer]:
        return orders.weighted(order, orders.compute(order - 1, {name: moved})[-1])

    case, gradient = orders.case, _reals([orders.values[order][name]])
    function = _weighted_sum(below, orders.data[name], orders, order)
    tolerance, eps = exam.tolerance(case, order), function.epsilon
    default = 8 * eps if eps > SINGLE_EPSILON else max(2e-5, 4096 * eps)
    rtol = default if tolerance.rtol is None else tolerance.rtol
    effort = _EFFORTS[order == 1, not case.derivation]
    claim = Claim(function, gradient, rtol, tolerance, effort, exam.rng())
    verdict = claim.judge()
    is_open = verdict.refuted or (verdict.undecided and not case.derivation)
    if order > 1 or eps < SINGLE_EPSILON or not is_open:
        return verdict
    # The rounding of a narrow forward kernel may have spoilt the differences.
    precise = _judge_by_reference(exam, orders, name, claim)
    if precise.refuted or precise.confirmed:
        return verdict if precise.refuted else precise
    # A long sum rounds away part of the change of one term.
    near = [
        r.place
        for r in verdict.refuted
        if abs(r.claimed - r.measured) < abs(r.measured) / 10
    ]
    if case.is_enlarged and len(near) == len(verdict.refuted):
        return Verdict(verdict.confirmed, verdict.undecided + near)
    return verdict


def _judge_by_reference(
    exam: Examination, orders: Orders, name: str, claim: Claim
) -> Verdict:
    """By differences of the reference, which has all the digits of float64."""
    if (reference := exam.reference) is None:
        return Verdict()
    case = in_double_precision(orders.case)

    def precisely(moved: Buffer) -> list[Buffer]:
        given = case.with_data({name: moved})
        return orders.weighted(1, expected_outputs(reference, given, [*orders.outputs]))

    try:
        function = _weighted_sum(precisely, case.tensors[name], orders, 1)
    except FAULTS:  # which the check `reference` reports
        return Verdict()
    return replace(claim, function=function).judge()


def _weighted_sum(
    compute: Callable[[Buffer], list[Buffer]], point: Buffer, orders: Orders, order: int
) -> WeightedSum:
    """The results of `compute` near `point`, weighted as for this order."""

    def evaluate(reals: Array) -> Array | None:
        try:
            return _reals(compute(from_flat(reals.view(widest(point.dtype)), point)))
        except FAULTS:
            return None

    values = compute(point)
    weights = _reals([orders.data[name] for name in orders.weights[order - 1]])
    dtype = np.empty(0, point.dtype).real.dtype
    eps = coarsest_epsilon([point, *values])
    return WeightedSum(evaluate, _reals([point]), _reals(values), weights, dtype, eps)


def _reals(data: Sequence[Buffer]) -> Array:
    """All elements in one vector, a complex one as its two parts."""
    return np.concatenate([flat(array).view(np.float64) for array in data])


def _position(point: Buffer, place: int) -> str:
    """Where an element of `_reals([point])` is."""
    if point.dtype.kind != "c":
        return str(position(point, place))
    return f"{position(point, place // 2)} ({('real', 'imaginary')[place % 2]} part)"


def _refutation(
    orders: Orders, order: int, name: str, refuted: list[Refutation]
) -> Mismatch:
    worst = refuted[int(np.argmax([abs(r.claimed - r.measured) for r in refuted]))]
    point = orders.data[name]
    shows = worst.error > 1e-8 * max(abs(worst.measured), abs(worst.claimed))
    error = f" (to within {worst.error:.0e})" if shows else ""
    return Mismatch(
        f"{label_of(order, name)} is {number(worst.claimed)} at"
        f" {_position(point, worst.place)}, where {name} is"
        f" {number(_reals([point])[worst.place])}, and finite differences give"
        f" {number(worst.measured)}{error}",
        Evidence(orders.request(order), order, name, worst.place),
    )


def _require_proportion(orders: Orders) -> None:
    """A gradient is proportional to the incoming gradients, of any sign and size."""
    has_half = coarsest_epsilon(orders.data.values()) > SINGLE_EPSILON
    for order, names in enumerate(orders.weights, 1):
        for factor in [-1.0] if has_half else [-(2.0**10), 2.0**-20]:  # all exact
            weights = {name: orders.data[name] for name in names}
            scaled = {k: from_flat(factor * flat(w), w) for k, w in weights.items()}
            for name, actual in orders.compute(order, scaled)[order].items():
                own = orders.values[order][name]
                expected = factor * flat(own)
                allowed = epsilon(own.dtype) ** 0.5 * largest(expected)
                allowed += limits(own.dtype)[0] ** 0.5
                gap = np.abs(flat(actual) - expected)
                wrong = np.isfinite(gap) & (gap > allowed)
                right = from_flat(expected, own)
                if found := worst_difference(actual, right, wrong):
                    raise Mismatch(
                        f"with {', '.join(names)} times {factor:.4g},"
                        f" {label_of(order, name)} has {found}",
                        Evidence(orders.request(order, scaled), order, name, right),
                    )
