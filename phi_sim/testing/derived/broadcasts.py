"""A sample with one input that must be broadcast, if infer-meta would do that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..case import Case
from ..report import FAULTS
from ..subject import Subject
from .domain import Derived


def broadcast(subject: Subject, case: Case) -> Iterator[Derived]:
    """Each input in turn, with the first and then the last of its long axes cut to 1.

    Infer-meta must restore that size whichever input lacks it: one that only copies a
    shape has not promised to broadcast, and its kernel may not be safe to run so.
    """
    arrays = {k: d for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
    shapes = [data.shape for data in arrays.values()]
    for shape in dict.fromkeys(each for each in shapes if shapes.count(each) > 1):
        long_axes = [axis for axis, size in enumerate(shape) if size > 1]
        for axis in dict.fromkeys(long_axes[:1] + long_axes[-1:]):
            cut = {k: d.take([0], axis) for k, d in arrays.items() if d.shape == shape}
            cases = [
                replace(
                    case,
                    arguments=case.arguments_with({label: data}),
                    derivation=f"with {label} cut to {list(data.shape)}",
                )
                for label, data in cut.items()
            ]
            if all(_infers(subject, each, shape) for each in cases):
                yield from map(Derived, cases)


def _infers(subject: Subject, case: Case, shape: tuple[int, ...]) -> bool:
    try:
        return shape in subject.inferred_shapes(case.arguments)
    except FAULTS:
        return False
