"""A sample as one call of an op, and the same call in other dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from phi_sim.samples import Sample
from phi_sim.values.convert import show
from phi_sim.values.dtypes import DIFFERENTIABLE, DType, category
from phi_sim.values.meta import Buffer, NestedArray

from .subject import Driver, Refused, Subject
from .values import converted, epsilon, in_dtype, text


@dataclass(frozen=True, eq=False)
class Case:
    """All arguments of an op. `dtype` is that of its kernel key."""

    arguments: Mapping[str, Any]
    dtype: DType
    source: str  # such as "sample 2"
    derivation: str = ""  # such as "with x negated"; empty for the author's own

    @cached_property
    def tensors(self) -> dict[str, Buffer]:
        """The data of the inputs, by labels such as `x` and `x[0]`."""
        return labelled({k: v for k, v in self.arguments.items() if _is_data(v)})

    @property
    def attrs(self) -> dict[str, Any]:
        return {k: v for k, v in self.arguments.items() if not _is_data(v)}

    @property
    def size(self) -> int:
        """The count of elements in the largest input."""
        return max((int(np.prod(d.shape)) for d in self.tensors.values()), default=0)

    def arguments_with(self, tensors: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, with these in place of the inputs that have their labels."""
        return {
            name: (
                [tensors.get(f"{name}[{i}]", each) for i, each in enumerate(value)]
                if isinstance(value, list)
                else tensors.get(name, value)
            )
            for name, value in self.arguments.items()
        }

    def with_data(self, data: Iterable[Buffer]) -> Case:
        tensors = dict(zip(self.tensors, data, strict=True))
        return replace(self, arguments=self.arguments_with(tensors))

    def run(self, driver: Driver) -> dict[str, Buffer]:
        """The outputs, by their labels."""
        tensors = {k: driver.tensor(d, varies=False) for k, d in self.tensors.items()}
        outputs = labelled(driver.call(self.arguments_with(tensors)))
        return dict(zip(outputs, driver.read(list(outputs.values())), strict=True))

    def __str__(self) -> str:
        return describe(self.tensors, self.attrs)


def describe(tensors: Mapping[str, Buffer], attrs: Mapping[str, Any]) -> str:
    words = [f"{label}={text(data)}" for label, data in tensors.items()]
    for name, value in attrs.items():
        shown = list(value) if isinstance(value, tuple) else value
        words.append(f"{name}={shown if isinstance(shown, np.dtype) else repr(shown)}")
    return "; ".join(words)


def labelled(values: Mapping[str, Any]) -> dict[str, Any]:
    """One entry for each tensor: a list `x` gives `x[0]`, `x[1]`, and None nothing."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, (list, tuple)):
            found |= {f"{name}[{index}]": each for index, each in enumerate(value)}
        elif value is not None:
            found[name] = value
    return found


def name_in(label: str) -> str:
    return label.partition("[")[0]


def _is_data(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, (np.ndarray, NestedArray))


def read_sample(subject: Subject, sample: Sample, source: str) -> Case:
    """The sample's case. If the op lacks its dtype, in the nearest one that it has."""
    if not isinstance(sample, Mapping):
        raise TypeError(f"a sample must be a dict of arguments; got {show(sample)}")
    arguments = subject.arguments(sample)
    with suppress(Refused):
        if (dtype := subject.dtype(arguments)) in subject.dtypes:
            return Case(arguments, dtype, source)
    data = labelled({k: v for k, v in arguments.items() if _is_data(v)}).values()
    for own in dict.fromkeys(each.dtype for each in data):
        fitting = [each for each in subject.dtypes if category(each) >= category(own)]
        for case in variants(subject, Case(arguments, own, source), by_width(fitting)):
            if subject.dtype(case.arguments) == case.dtype:
                return case
    return Case(arguments, subject.dtype(arguments), source)


def by_width(dtypes: Iterable[DType]) -> list[DType]:
    """Bool, integers, floats, complex numbers; within each, the most precise first."""
    return sorted(dtypes, key=lambda d: (category(d), epsilon(d), -d.itemsize, d.kind))


def variant(subject: Subject, case: Case, dtype: DType) -> Case:
    """The case with `dtype` wherever it has its own. It may raise `Refused`."""
    if dtype == case.dtype:
        return case
    data = case.tensors.values()
    changed = case.with_data(
        in_dtype(each, dtype) if each.dtype == case.dtype else each for each in data
    )
    with suppress(Refused):
        if subject.dtype(changed.arguments) == dtype:
            return replace(changed, dtype=dtype)
    arguments = {  # an attribute gives the kernel key, or must equal it
        name: dtype if isinstance(value, np.dtype) and value == case.dtype else value
        for name, value in changed.arguments.items()
    }
    subject.dtype(arguments)
    return replace(case, arguments=arguments, dtype=dtype)


def variants(subject: Subject, case: Case, dtypes: Sequence[DType]) -> Iterator[Case]:
    """The case in each of `dtypes` in which the op accepts it."""
    for dtype in dtypes:
        with suppress(Refused):  # as an integer may be, with a scale of 0.5
            yield variant(subject, case, dtype)


def is_accepted(subject: Subject, case: Case) -> bool:
    """Whether the kernel, too, takes the case: rounding may have made a 0 of 1e-9."""
    try:
        case.run(subject)
    except Refused:
        return False
    return True


def same_numbers(subject: Subject, case: Case, dtype: DType) -> Case:
    """The case in a wider dtype. Raises `Refused` if the op does."""
    wide = variant(subject, case, dtype)
    pairs = zip(case.tensors.values(), wide.tensors.values(), strict=True)
    return wide.with_data(converted(own, like.dtype) for own, like in pairs)


def differentiable(tensors: Mapping[str, Buffer], names: Iterable[str]) -> list[str]:
    """The labels of the floats among the tensors that have these names."""
    return [
        label
        for label, data in tensors.items()
        if name_in(label) in names and data.dtype in DIFFERENTIABLE
    ]
