"""Telling a fault from an overflow or an underflow inside a narrow kernel."""

from __future__ import annotations

from functools import wraps

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array
from phi_sim.values.meta import Buffer

from ..case import Case
from ..errors import FAULTS, Mismatch
from ..examination import Check, Examination
from ..values import (
    SINGLE_EPSILON,
    epsilon,
    flat,
    from_flat,
    limits,
    map_arrays,
)


def unless_out_of_range(check: Check) -> Check:
    """Excuse a mismatch that disappears when the inputs are moved towards 1."""

    @wraps(check)
    def run(exam: Examination, case: Case) -> None:
        try:
            check(exam, case)
        except Mismatch as mismatch:
            if not (data := _moderate_inputs(exam, case)):
                raise
            try:
                check(exam, case.with_data(data))
            except FAULTS:
                raise mismatch from None
            if not case.derivation and case.dtype in DIFFERENTIABLE:
                exam.notes.setdefault(
                    ("range", case.dtype),
                    f"in {case.dtype}, {case.source} was compared with its inputs moved"
                    " towards 1. As written it differs, but intermediate values may"
                    " leave the dtype's range",
                )

    return run


def _moderate_inputs(exam: Examination, case: Case) -> dict[str, Buffer]:
    """Inputs whose fourth power fits the dtype; none if the case's own do."""
    dtype, tensors = case.dtype, case.typed_tensors
    if dtype.kind == "u" or (dtype.kind == "i" and dtype.itemsize < 4):
        return {label: map_arrays(_one_to_three, d) for label, d in tensors.items()}
    if dtype not in DIFFERENTIABLE or not tensors:
        return {}
    values = [data for order in exam.orders(case).values for data in order.values()]
    # Then the product of all the elements must fit, as it must for `cumprod`.
    is_at_risk = (case.is_enlarged or dtype == np.float16) and any(
        map(_is_extreme, values)
    )
    if epsilon(dtype) < SINGLE_EPSILON and not is_at_risk:
        return {}
    logs = np.abs(np.log(np.abs(np.concatenate(list(map(flat, tensors.values()))))))
    logs = logs[np.isfinite(logs)]
    spread = logs.sum() if is_at_risk else logs.max(initial=0)
    power = np.log(limits(dtype)[1]) / 4 / spread
    if power >= 1:
        return {}
    return {
        label: from_flat(np.sign(flat(data)) * np.abs(flat(data)) ** power, data)
        for label, data in tensors.items()
    }


def _is_extreme(data: Buffer) -> bool:
    """Whether a result shows an overflow, or is at or near an underflow."""
    if data.dtype not in DIFFERENTIABLE:
        return False
    sizes = np.abs(flat(data))
    is_tiny = (sizes > 0) & (sizes < limits(data.dtype)[0] ** 0.75)
    return bool(is_tiny.any() or not sizes.any() or not np.isfinite(sizes).all())


def _one_to_three(array: Array) -> Array:
    return convert(np.arange(array.size).reshape(array.shape) % 3 + 1, array.dtype)
