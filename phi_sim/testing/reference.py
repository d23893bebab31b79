"""Calling a function that says what an op should return."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from phi_sim.values.convert import read_array, show
from phi_sim.values.meta import Buffer, NestedArray

from .case import Case
from .errors import Mismatch
from .standalone.evaluation import labelled, name_in
from .standalone.serving import restart_time_limit
from .values import converted, seed_generators, widest

Reference: TypeAlias = Callable[..., Any]


def in_double_precision(case: Case) -> Case:
    """The case with the same numbers, its floats in their widest dtype."""
    data = {label: converted(d, widest(d.dtype)) for label, d in case.tensors.items()}
    return case.with_data(data, dtype=widest(case.dtype))


def call_reference(reference: Reference, case: Case) -> list[Any]:
    """An array, or a list of arrays, for each output that exists."""
    restart_time_limit()
    seed_generators(case.seed)
    arguments = case.with_data({k: d.copy() for k, d in case.tensors.items()}).arguments
    with warnings.catch_warnings():
        # It would go on with the real parts, and seem to contradict a correct kernel.
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        if _takes_names(reference, arguments):
            returned = reference(**arguments)
        else:
            returned = reference(*arguments.values())
    entries = returned if isinstance(returned, tuple) else [returned]
    return [entry for entry in entries if entry is not None]


def expected_outputs(
    reference: Reference, case: Case, labels: list[str]
) -> dict[str, Buffer]:
    """The reference's array for each of the op's outputs, which have these labels."""
    entries = call_reference(reference, case)
    names = list(dict.fromkeys(map(name_in, labels)))
    is_one_list = len(names) == 1 and names != labels
    if is_one_list and not (entries and isinstance(entries[0], list)):
        entries = [entries]  # it was returned as a tuple
    if len(entries) > len(names):  # an empty list of outputs has no label
        entries = [e for e in entries if not (isinstance(e, list) and not e)]
    if len(entries) == len(names):
        found = labelled(
            {
                name: as_data(entry) if name in labels else list(map(as_data, entry))
                for name, entry in zip(names, entries, strict=True)
            }
        )
        if list(found) == labels:
            return found
    raise Mismatch(
        f"the op returns ({', '.join(labels)}), but the reference returns"
        f" ({', '.join(map(show, entries))})"
    )


def _takes_names(function: Reference, arguments: Mapping[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(**arguments)
    except (TypeError, ValueError):  # it has other names, or is written in C
        return False
    return True


def as_data(value: Any) -> Buffer:
    if isinstance(value, NestedArray):
        return value
    return read_array(value, "the reference's result")
