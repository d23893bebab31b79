"""A sample as one call of an op, and the same call in other dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from phi_sim.samples import Sample
from phi_sim.values.convert import show
from phi_sim.values.dtypes import DIFFERENTIABLE, DType, category
from phi_sim.values.meta import Buffer

from .errors import FAULTS, Crashed, Refused
from .standalone.evaluation import Request, grouped, name_in
from .subject import Subject, split
from .values import converted, epsilon, flat, in_dtype, is_half, text


@dataclass(frozen=True, eq=False)
class Case:
    arguments: Mapping[str, Any]
    dtype: DType  # of the kernel key
    typed: tuple[str, ...]  # the inputs that take this dtype, unlike an index
    device: str
    source: str  # such as "sample 2"
    seed: int | None = None  # for a random op
    derivation: str = ""  # such as "with x negated"; empty for a sample itself
    in_doubt: bool = False  # the derivation may have made the input invalid
    is_rescaled: bool = False  # it is in doubt until the reference confirms it
    is_enlarged: bool = False
    is_converted: bool = False  # to another dtype than the sample's
    is_shrunk: bool = False

    @cached_property
    def tensors(self) -> dict[str, Buffer]:
        return split(self.arguments)[0]

    @cached_property
    def attrs(self) -> dict[str, Any]:
        return split(self.arguments)[1]

    @property
    def size(self) -> int:
        """The number of elements in the largest input."""
        return max((int(np.prod(d.shape)) for d in self.tensors.values()), default=0)

    @property
    def has_integers(self) -> bool:
        """Integers may be indices or lengths, which must fit the other arguments."""
        return any(category(data.dtype) == 1 for data in self.tensors.values())

    @property
    def may_be_invalid(self) -> bool:
        """A conversion to integers can also do that, by turning a divisor into 0."""
        is_rounded = self.is_converted and self.dtype not in DIFFERENTIABLE
        return self.in_doubt or (
            is_rounded and not all(flat(d).all() for d in self.typed_tensors.values())
        )

    @property
    def typed_tensors(self) -> dict[str, Buffer]:
        return {k: d for k, d in self.tensors.items() if name_in(k) in self.typed}

    @property
    def origin(self) -> str:
        return f"{self.source} {self.derivation}".strip() + ", shrunk" * self.is_shrunk

    def with_data(self, tensors: Mapping[str, Buffer], **fields: Any) -> Case:
        """The case with other data for some labels, and with other `fields`."""
        arguments = {**self.arguments, **grouped({**self.tensors, **tensors})}
        return replace(self, arguments=arguments, **fields)

    def request(self) -> Request:
        return Request(self.tensors, self.attrs, device=self.device, seed=self.seed)

    def run(self, subject: Subject) -> dict[str, Buffer]:
        """The outputs, by label."""
        return subject.evaluate(self.request())[0]

    @cached_property
    def _text(self) -> str:
        return describe(self.arguments)

    def __str__(self) -> str:
        return self._text


def describe(arguments: Mapping[str, Any]) -> str:
    tensors, attrs = split(arguments)
    words = [f"{label}={text(data)}" for label, data in tensors.items()]
    for name, value in attrs.items():
        shown = list(value) if isinstance(value, tuple) else value
        words.append(f"{name}={shown if isinstance(shown, np.dtype) else repr(shown)}")
    return "; ".join(words)


def read_sample(
    subject: Subject, sample: Sample, source: str, seed: int | None = None
) -> Case:
    """The sample's case. If the op lacks its dtype, in the nearest one that it has."""
    if not isinstance(sample, Mapping):
        raise TypeError(f"a sample must be a dict of arguments; got {show(sample)}")
    arguments, device = subject.arguments(sample), subject.devices[0]
    tensors, dtypes = split(arguments)[0], subject.dtypes(device)

    def in_own(dtype: DType) -> Case:
        names = [name_in(k) for k, data in tensors.items() if data.dtype == dtype]
        case = Case(arguments, dtype, tuple(dict.fromkeys(names)), device, source, seed)
        return _without_indices(subject, case)

    with suppress(Refused):
        if (dtype := subject.dtype(arguments)) in dtypes:
            return in_own(dtype)
    for own in dict.fromkeys(data.dtype for data in tensors.values()):
        fitting = [dtype for dtype in dtypes if category(dtype) >= category(own)]
        for case in variants(subject, in_own(own), by_width(fitting)):
            if subject.dtype(case.arguments) == case.dtype:
                return replace(case, is_converted=False)
    return in_own(subject.dtype(arguments))


def _without_indices(subject: Subject, case: Case) -> Case:
    """Tell the data from the indices, in a sample where both have one integer dtype.

    The data is what can be converted to floats without a change in the results.
    """
    floats = by_width(d for d in subject.dtypes(case.device) if category(d) == 2)
    if category(case.dtype) != 1 or len(case.typed) < 2 or not floats:
        return case
    choices = [tuple(name for name in case.typed if name in subject.op.grad_inputs)]
    for count in range(len(case.typed), 0, -1):
        choices += combinations(case.typed, count)

    def results(typed: tuple[str, ...], dtype: DType) -> list[float] | None:
        with suppress(*FAULTS, Crashed):
            outputs = variant(subject, replace(case, typed=typed), dtype).run(subject)
            return [number for data in outputs.values() for number in flat(data)]
        return None

    expected, accepted = results(case.typed, case.dtype), []
    for typed in filter(None, choices):
        if (found := results(typed, floats[0])) is not None:
            accepted.append(typed)
            if found == expected:
                return replace(case, typed=typed)
    return replace(case, typed=accepted[0]) if accepted else case


def by_width(dtypes: Iterable[DType]) -> list[DType]:
    """Bool, integers, floats, complex numbers; within each, the most precise first."""
    return sorted(dtypes, key=lambda d: (category(d), epsilon(d), -d.itemsize, d.kind))


def variant(subject: Subject, case: Case, dtype: DType) -> Case:
    """The case in another dtype. It may raise `Refused`."""
    if dtype == case.dtype:
        return case
    data = {label: in_dtype(d, dtype) for label, d in case.typed_tensors.items()}
    changed = case.with_data(data, dtype=dtype, is_converted=True)
    with suppress(Refused):
        if subject.dtype(changed.arguments) == dtype:
            return changed
    arguments = {  # an attribute gives the kernel key, or must equal it
        name: dtype if isinstance(value, np.dtype) and value == case.dtype else value
        for name, value in changed.arguments.items()
    }
    if subject.dtype(arguments) != dtype:
        raise Refused(f"the sample cannot be converted to {dtype}")
    return replace(changed, arguments=arguments)


def variants(subject: Subject, case: Case, dtypes: Iterable[DType]) -> Iterator[Case]:
    """The case in each of `dtypes` for which the op accepts it."""
    for dtype in dtypes:
        with suppress(Refused):  # as an integer may be, with a scale of 0.5
            yield variant(subject, case, dtype)


def widened(subject: Subject, case: Case) -> Case | None:
    """The same numbers in the most precise dtype that the op accepts, if it is wider.

    Integers are compared with floats, or else with the widest integers.
    """
    registered = by_width(subject.dtypes(case.device))
    if case.dtype in DIFFERENTIABLE:
        peers = [d for d in registered if category(d) == category(case.dtype)]
        peers = [d for d in peers if epsilon(d) < epsilon(case.dtype)]
    else:
        peers = [d for d in registered if category(d) == 2 and not is_half(d)]
        peers += [d for d in registered if d.kind == "i" and d.itemsize >= 4]
    for wide in variants(subject, case, peers):
        if wide is case:
            break
        data = {k: converted(d, wide.dtype) for k, d in case.typed_tensors.items()}
        with suppress(*FAULTS):  # the check `runs` reports an error in that dtype
            (same := wide.with_data(data)).run(subject)
            return same
    return None
