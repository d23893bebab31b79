"""A sample with one input that must be broadcast, if infer-meta would do that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from phi_sim.values.meta import Shape, meta_of

from ..case import Case
from ..errors import FAULTS
from ..examination import Examination


def broadcast(exam: Examination, case: Case) -> Iterator[Case]:
    """Each input in turn, with the first and then the last of its long axes cut to 1.

    Infer-meta must restore that size whichever input lacks it. One that only copies a
    shape has not promised to broadcast, and its kernel may not be safe to run so.
    """
    arrays = {k: d for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
    shapes = [data.shape for data in arrays.values()]
    has_indices = case.has_integers and len(case.typed_tensors) < len(case.tensors)
    for shape in dict.fromkeys(shape for shape in shapes if shapes.count(shape) > 1):
        long_axes = [axis for axis, size in enumerate(shape) if size > 1]
        for axis in dict.fromkeys(long_axes[:1] + long_axes[-1:]):
            cut = {k: d.take([0], axis) for k, d in arrays.items() if d.shape == shape}
            cases = [
                case.with_data(
                    {label: data},
                    derivation=f"with {label} cut to {list(data.shape)}",
                    in_doubt=True,
                )
                for label, data in cut.items()
            ]
            restores = partial(_infers, shape=shape)
            if all(exam.attempt("runs", restores, other) for other in cases):
                yield from (replace(other, in_doubt=has_indices) for other in cases)


def _infers(exam: Examination, case: Case, shape: Shape) -> bool:
    metas = {label: meta_of(data) for label, data in case.tensors.items()}
    with suppress(*FAULTS):
        outputs = exam.subject.infer(case.request()._replace(tensors=metas))[0]
        return any(meta.shape == shape for meta in outputs.values())
    return False
