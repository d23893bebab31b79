"""Calling the function that says what an op should return."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from phi_sim.registry.library import Function
from phi_sim.values.convert import read_array, show
from phi_sim.values.meta import Buffer, NestedArray

from .case import Case, labelled, name_in
from .report import Mismatch
from .values import converted, widest


def widened(case: Case) -> Case:
    """The case with the same numbers, its floats in their widest dtype."""
    wide = case.with_data(converted(d, widest(d.dtype)) for d in case.tensors.values())
    return replace(wide, dtype=widest(case.dtype))


def call_reference(reference: Function, case: Case) -> list[Any]:
    """What it returns, as one entry for each output that is there."""
    arguments = case.with_data(each.copy() for each in case.tensors.values()).arguments
    with warnings.catch_warnings():
        # It would go on with the real parts, and seem to contradict a sound kernel.
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        if _takes_names(reference, arguments):
            returned = reference(**arguments)
        else:
            returned = reference(*arguments.values())
    entries = returned if isinstance(returned, tuple) else [returned]
    return [each for each in entries if each is not None]


def expected_outputs(
    reference: Function, case: Case, labels: list[str]
) -> list[Buffer]:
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
            return list(found.values())
    raise Mismatch(
        f"the op returns ({', '.join(labels)}), but the reference returns"
        f" ({', '.join(map(show, entries))})"
    )


def _takes_names(function: Function, arguments: Mapping[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(**arguments)
    except (TypeError, ValueError):  # it has other names, or is written in C
        return False
    return True


def as_data(value: Any) -> Buffer:
    if isinstance(value, NestedArray):
        return value
    return read_array(value, "the reference's result")
