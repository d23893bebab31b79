"""Comparing two ways to compute an op's outputs and gradients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import Buffer

from ..case import Case
from ..comparing import Comparison, Computation
from ..errors import Evidence, Mismatch
from ..examination import Examination
from ..orders import Orders, label_of
from ..standalone.evaluation import name_in
from ..values import converted, flat, is_half, largest, limits


def require_agreement(
    exam: Examination,
    actual: Orders,
    expected: Orders,
    how: str,
    *,
    lowest: int = 0,
    top: int | None = None,
    **options: Any,
) -> None:
    """Compare the orders from `lowest` to `top`. `options` change the actual request.

    `expected` has the same numbers, in the same dtype or in a wider one.
    """
    case = actual.case
    # Above the first order, 16 bits are too few to tell a fault from rounding.
    highest = min(actual.top, expected.top, 1 if is_half(case.dtype) else actual.top)
    top = highest if top is None else min(top, highest)
    if list(actual.outputs) != list(expected.outputs):
        ours, theirs = ", ".join(actual.outputs), ", ".join(expected.outputs)
        raise Mismatch(f"{how}, the op returns ({ours}), where ({theirs}) is expected")
    if actual.weights[:top] != expected.weights[:top]:
        top = 0  # as when an output is a float in only one of the dtypes
    if any(map(_overflows, actual.outputs.values(), expected.outputs.values())):
        if is_half(case.dtype):
            return  # so may any step or constant inside the kernel
        top = 0
    data = actual.request(top).data
    same = {name: converted(data[name], expected.data[name].dtype) for name in data}
    runs = computation(actual, top, data, options), computation(expected, top, same, {})
    places = [(k, name) for k in range(top + 1) for name in actual.values[k]]
    is_exact = case.dtype == expected.case.dtype
    for index, (order, name) in enumerate(places):
        if order >= lowest:
            tolerance = exam.tolerance(case, order)
            comparison = Comparison(*runs, tolerance, exam.rng(), is_exact=is_exact)
            op = exam.subject.op.op_of_order(order) if not lowest else ""
            requests = actual.request(top, **options), expected.request(top, same)
            evidence = Evidence(requests[0], order, name, requests[1])
            judge(exam, case, comparison, index, how, evidence, op)
            if exam.subject.only_compares and case.device != expected.case.device:
                exam.confirmed[order, name_in(name)] += flat(
                    actual.values[order][name]
                ).size


def _overflows(narrow: Buffer, wide: Buffer) -> bool:
    is_float = narrow.dtype in DIFFERENTIABLE
    return is_float and largest(flat(wide)) > limits(narrow.dtype)[1]


def judge(
    exam: Examination,
    case: Case,
    comparison: Comparison,
    index: int,
    how: str,
    evidence: Evidence,
    op: str = "",
) -> None:
    """Raise a Mismatch if a result differs. Add a note if only rounding excuses it."""
    what = f"{how}, {label_of(evidence.order, evidence.name)}"
    if found := comparison.difference(index):
        raise Mismatch(f"{what} has {found}", evidence, op=op)
    if case.derivation or exam.provided.guessed or "excused" in exam.notes:
        return
    if found := comparison.excused(index):
        exam.notes["excused"] = (
            f"in {case.source} ({case.dtype}), {what} has {found}. Rounding inside the"
            " kernel can explain that; to forbid it, write"
            f' register_tolerance("{exam.subject.op.name}", atol=0)'
        )


def computation(
    orders: Orders, top: int, data: Mapping[str, Buffer], options: Mapping[str, Any]
) -> Computation:
    """The outputs and the gradients up to order `top`, as a function of `data`."""

    def compute(arrays: Sequence[Buffer]) -> list[Buffer]:
        values = orders.compute(top, dict(zip(data, arrays, strict=True)), **options)
        return [array for order in values for array in order.values()]

    return Computation(compute, list(data.values()))
