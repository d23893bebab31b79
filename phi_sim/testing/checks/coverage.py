"""A check that has compared nothing has not passed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..case import Case
from ..examination import Examination
from ..standalone.evaluation import name_in
from ..values import flat


def gaps_in_results(exam: Examination, cases: Sequence[Case]) -> Iterator[str]:
    """NaN equals NaN whatever the kernel computes, so only finite results count."""
    is_finite: dict[str, bool] = defaultdict(bool)
    for case in cases:
        for label, data in exam.orders(case).outputs.items():
            if (numbers := flat(data)).size:
                is_finite[name_in(label)] |= bool(np.isfinite(numbers).any())
    if not is_finite:
        yield "every result is empty, so nothing was compared. Add a sample with data"
    for name in (name for name, found in is_finite.items() if not found):
        yield (
            f"every element of {name} is NaN or infinite, so nothing was compared. Add"
            " a sample inside the op's domain"
        )


def gaps_in_gradients(exam: Examination, cases: Sequence[Case]) -> Iterator[str]:
    """Lesser gaps become notes."""
    subject = exam.subject
    device = subject.devices[-1] if subject.only_compares else cases[0].device
    highest = max(subject.order(dtype, device) for dtype in subject.dtypes(device))
    if not highest:
        return
    if not any(order for order, _ in exam.confirmed):
        yield "the op has a grad op, and no sample has floats to differentiate"
        return
    for name in subject.op.grad_inputs:
        if (1, name) not in exam.confirmed:
            note = f"no sample gives {name} as floats, so its gradient is not checked"
            exam.notes[name] = note
        elif not exam.confirmed[1, name]:
            yield (
                f"no element of the gradient for {name} was compared: in each sample it"
                " is empty, or finite differences cannot decide it. Add a sample with"
                " data, away from any kink or jump"
            )
    if 0 < (reached := order_reached(exam)) < highest:
        exam.notes["order"] = f"no gradient of order {reached + 1} could be compared"


def order_reached(exam: Examination) -> int:
    decided = {order for (order, _), count in exam.confirmed.items() if count}
    return next(order for order in range(len(decided) + 1) if order + 1 not in decided)
