"""The check of each order of gradient.

In the widest dtype it is held to finite differences of the order below. Narrower
dtypes are too coarse for good differences, so they are held to the widest.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from phi_sim.values.dtypes import Array, DType, category
from phi_sim.values.meta import Buffer

from .case import (
    Case,
    by_width,
    differentiable,
    is_accepted,
    name_in,
    same_numbers,
    variants,
)
from .comparing import Comparison, Computation, worst_difference
from .derived import SIZES
from .differences import Claim, Effort, Refutation, Verdict, WeightedSum
from .examination import Examination
from .orders import Orders
from .reference import expected_outputs, widened
from .report import FAULTS, Mismatch
from .values import (
    SINGLE_EPSILON,
    all_finite,
    coarsest_epsilon,
    converted,
    epsilon,
    flat,
    from_flat,
    is_half,
    largest,
    limits,
    number,
    position,
    widest,
)

# By whether the order is the first, and whether the sample is the author's own.
_EFFORTS = {
    (True, True): Effort(groups=32, spot_checks=4),
    (True, False): Effort(groups=2, spot_checks=2),
    (False, True): Effort(groups=4, spot_checks=4),
    (False, False): Effort(groups=1, spot_checks=1),
}


def check_gradients(
    exam: Examination, case: Case, dtypes: Collection[DType], top: int
) -> None:
    """Check the orders up to `top`, in the real and the complex among `dtypes`."""
    subject = exam.subject
    floats = differentiable(case.tensors, subject.grad_inputs)
    if floats and all(case.tensors[label].dtype != case.dtype for label in floats):
        families = [[case]]  # the kernel key is that of another input, such as indices
    else:
        kinds = [by_width(d for d in dtypes if category(d) == c) for c in (2, 3)]
        families = [list(variants(subject, case, each)) for each in kinds]
    for family in families:
        accepted = filter(partial(is_accepted, subject), family)
        found = [Orders(subject, each, exam.seed, top) for each in accepted]
        if not found or not found[0].top:
            continue
        wide, *narrower = found
        _against_differences(exam, wide)
        for narrow in narrower:
            if exam.provided.compare_dtypes:
                _against_wider(exam, narrow, wide)
            else:
                _against_differences(exam, narrow)
        for each in () if case.derivation else (wide, *narrower):
            _check_proportional(each)


def _against_differences(exam: Examination, orders: Orders) -> None:
    case, values = orders.case, orders.compute()
    for order in range(1, orders.top + 1):
        for index, gradient in enumerate(values[order]):
            summed = orders.summed(order, values[order - 1])
            if order > 1 and not all_finite(summed):
                return
            verdict = _judge(exam, orders, order, index, summed, gradient)
            if verdict.refuted and _may_have_overflowed(orders, order, verdict.refuted):
                verdict = Verdict(undecided=[each.place for each in verdict.refuted])
            elif verdict.refuted:
                text = _refutation_text(orders, order, index, verdict.refuted)
                raise Mismatch(text, input=str(case))
            exam.confirmed[order, name_in(orders.names[index])] += verdict.confirmed
            if verdict.undecided and not case.derivation:
                where = _position(orders.points[index], min(verdict.undecided))
                more = len(verdict.undecided) - 1
                exam.notes.setdefault(
                    ("undecided", case.source),
                    f"in {case.source} ({case.dtype}), finite differences cannot decide"
                    f" {orders.label(order, index)} at {where}"
                    f"{f' and {more} more' if more else ''}: the op has a kink, a jump"
                    " or an edge there, or the dtype is too narrow",
                )


def _may_have_overflowed(orders: Orders, order: int, refuted: list[Refutation]) -> bool:
    """Leaving the range gives 0, an infinity or a NaN; in float16, any number."""
    is_telling = all(not 0 < abs(each.claimed) < np.inf for each in refuted)
    is_float16 = orders.case.dtype == np.float16
    return (is_telling or is_float16) and _computation(orders, order).may_leave_range()


def _judge(
    exam: Examination,
    orders: Orders,
    order: int,
    index: int,
    summed: list[Buffer],
    gradient: Buffer,
) -> Verdict:
    def below(points: Sequence[Buffer]) -> list[Buffer]:
        return orders.summed(order, orders.compute(order - 1, points)[-1])

    weights = orders.points[orders.weights(order)]
    function = _weighted_sum(below, orders.points, index, summed, weights)
    tolerance = exam.provided.tolerance(orders.case.dtype).gradients
    eps = function.epsilon
    default = 8 * eps if eps > SINGLE_EPSILON else max(2e-5, 4096 * eps)
    rtol = default if tolerance.rtol is None else tolerance.rtol
    effort = _EFFORTS[order == 1, not orders.case.derivation]
    claim = Claim(function, _reals([gradient]), rtol, tolerance, effort, exam.rng())
    verdict = claim.judge()
    is_narrow, is_own = eps >= SINGLE_EPSILON, not orders.case.derivation
    if order > 1 or not is_narrow:
        return verdict
    if verdict.refuted:
        second = _judge_by_reference(exam, orders, index, claim)
        is_long = not is_own and orders.case.size >= SIZES[0]
        return _on_appeal(verdict, second, is_long)
    if verdict.undecided and is_own:
        second = _judge_by_reference(exam, orders, index, claim)
        # They only confirm here: they might refute the rounding of a sound grad kernel.
        undecided = second.undecided + [each.place for each in second.refuted]
        second = Verdict(second.confirmed, undecided)
        return max(verdict, second, key=lambda each: each.confirmed)
    return verdict


def _on_appeal(verdict: Verdict, by_reference: Verdict, is_long: bool) -> Verdict:
    """What stands of refutations that a narrow forward kernel's rounding may explain."""
    if by_reference.refuted:
        return verdict
    places = {each.place for each in verdict.refuted}
    if by_reference.confirmed and places.isdisjoint(by_reference.undecided):
        return by_reference
    if is_long and all(map(_is_near, verdict.refuted)):
        return Verdict(verdict.confirmed, [*verdict.undecided, *places])
    return verdict


def _is_near(refutation: Refutation) -> bool:
    """As near as differences come when a long sum rounds away the change of one term."""
    return abs(refutation.claimed - refutation.measured) < abs(refutation.measured) / 10


def _judge_by_reference(
    exam: Examination, orders: Orders, index: int, claim: Claim
) -> Verdict:
    """By differences of the reference, which has all the digits of float64."""
    if (reference := exam.provided.reference) is None:
        return Verdict()
    case, labels = widened(orders.case), list(orders.case.run(exam.subject))

    def precisely(points: Sequence[Buffer]) -> list[Buffer]:
        moved = case.arguments_with(dict(zip(orders.inputs, points, strict=True)))
        outputs = expected_outputs(reference, replace(case, arguments=moved), labels)
        return orders.summed(1, outputs)

    points = [case.tensors[label] for label in orders.inputs]
    weights = orders.points[orders.weights(1)]
    try:
        function = _weighted_sum(precisely, points, index, precisely(points), weights)
    except FAULTS:  # which the check `reference` reports
        return Verdict()
    return replace(claim, function=function).judge()


def _weighted_sum(
    compute: Callable[[Sequence[Buffer]], list[Buffer]],
    points: Sequence[Buffer],
    index: int,
    values: list[Buffer],
    weights: list[Buffer],
) -> WeightedSum:
    """The sum of `values`, which `compute` gives, as a function of one point."""
    point = points[index]

    def evaluate(reals: Array) -> Array | None:
        moved = from_flat(reals.view(widest(point.dtype)), point)
        try:
            return _reals(compute([*points[:index], moved, *points[index + 1 :]]))
        except FAULTS:
            return None

    dtype = np.empty(0, point.dtype).real.dtype
    eps = coarsest_epsilon([*points, *values])
    return WeightedSum(
        evaluate, _reals([point]), _reals(values), _reals(weights), dtype, eps
    )


def _reals(data: Sequence[Buffer]) -> Array:
    """All elements in one vector, a complex one as its two parts."""
    return np.concatenate([flat(each).view(np.float64) for each in data])


def _position(point: Buffer, place: int) -> str:
    """Where an element of `_reals([point])` is."""
    if point.dtype.kind != "c":
        return str(position(point, place))
    return f"{position(point, place // 2)} ({('real', 'imaginary')[place % 2]} part)"


def _refutation_text(
    orders: Orders, order: int, index: int, refuted: list[Refutation]
) -> str:
    worst = refuted[int(np.argmax([abs(r.claimed - r.measured) for r in refuted]))]
    point = orders.points[index]
    shows = worst.error > 1e-8 * max(abs(worst.measured), abs(worst.claimed))
    error = f" (to within {worst.error:.0e})" if shows else ""
    return (
        f"{orders.label(order, index)} is {number(worst.claimed)} at"
        f" {_position(point, worst.place)}, where {orders.names[index]} is"
        f" {number(_reals([point])[worst.place])}, and finite differences give"
        f" {number(worst.measured)}{error}"
    )


def _computation(orders: Orders, top: int) -> Computation:
    """All gradients up to order `top`, from the points."""

    def gradients(points: Sequence[Buffer]) -> list[Buffer]:
        return [each for values in orders.compute(top, points)[1:] for each in values]

    return Computation(gradients, orders.points[: orders.counts[top + 1]])


def _against_wider(exam: Examination, narrow: Orders, wide: Orders) -> None:
    if narrow.names != wide.names:
        return
    # Above the first order, 16 bits are too few to tell a fault from rounding.
    top = 1 if is_half(narrow.case.dtype) else narrow.top
    subject, actual = exam.subject, _computation(narrow, top)
    same = same_numbers(subject, narrow.case, wide.case.dtype)
    fit = [all_finite(each.run(subject).values()) for each in (narrow.case, same)]
    if fit == [False, True]:
        return  # a result overflows, which the check `dtypes` judges
    wide = Orders(subject, same, exam.seed, top)
    points = zip(actual.inputs, wide.points, strict=True)
    rounded = [converted(own, like.dtype) for own, like in points]
    comparison = Comparison(
        actual,
        replace(_computation(wide, top), inputs=rounded),
        exam.provided.tolerance(narrow.case.dtype).gradients,
        exam.rng(),
    )
    places = [(k, i) for k in range(1, top + 1) for i in range(narrow.counts[k])]
    labels = {index: narrow.label(*place) for index, place in enumerate(places)}
    exam.require_agreement(comparison, labels, narrow.case, str(wide.case.dtype))


def _check_proportional(orders: Orders) -> None:
    """A gradient is proportional to those that come in, of any sign and size."""
    values = orders.compute()
    has_half = coarsest_epsilon(orders.points) > SINGLE_EPSILON
    for order in range(1, orders.top + 1):
        weights = orders.weights(order)
        for factor in [-1.0] if has_half else [-(2.0**10), 2.0**-20]:  # all exact
            points = list(orders.points)
            points[weights] = [from_flat(factor * flat(w), w) for w in points[weights]]
            for index, actual in enumerate(orders.compute(order, points)[order]):
                own = values[order][index]
                expected = factor * flat(own)
                allowed = epsilon(own.dtype) ** 0.5 * largest(expected)
                allowed += limits(own.dtype)[0] ** 0.5
                gap = np.abs(flat(actual) - expected)
                wrong = np.isfinite(gap) & (gap > allowed)
                if found := worst_difference(actual, from_flat(expected, own), wrong):
                    raise Mismatch(
                        f"with {', '.join(orders.names[weights])} times {factor:.4g},"
                        f" {orders.label(order, index)} has {found}",
                        input=str(orders.case),
                    )
