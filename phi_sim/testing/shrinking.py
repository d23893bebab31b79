"""Making a failing input small and plain, so that a person can follow it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array

from .case import Case
from .values import PERIOD, flat

_LONG = 100  # elements; a longer array is made periodic, which is short to write


def shrunk(case: Case, fails: Callable[[Case], bool], tries: int) -> Case:
    """A simpler case that still `fails`, which is called at most `tries` times."""
    while True:
        for candidate in _simpler(case):
            if (tries := tries - 1) < 0:
                return case
            if fails(candidate):
                case = candidate
                break
        else:
            return case


def _simpler(case: Case) -> Iterator[Case]:
    arrays = {k: d for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
    sizes = {size for data in arrays.values() for size in data.shape if size > 2}
    # Indices and lengths may not fit a shorter axis.
    if case.is_enlarged or not (case.has_integers and len(arrays) > 1):
        for size in sorted(sizes, reverse=True)[: 1 if case.has_integers else None]:
            for length in dict.fromkeys([2, max(2, size // 8), (size + 1) // 2]):
                cut = {k: _cut(data, size, length) for k, data in arrays.items()}
                yield case.with_data(cut, is_shrunk=True)
    floats = {k: d for k, d in arrays.items() if d.dtype in DIFFERENTIABLE}
    for simplify in _periodic, _rounded:
        simple = {label: simplify(data) for label, data in floats.items()}
        if any(simple[k].tobytes() != data.tobytes() for k, data in floats.items()):
            yield case.with_data(simple, is_shrunk=True)
    if not case.is_shrunk:
        yield replace(case, is_shrunk=True)


def _cut(data: Array, size: int, length: int) -> Array:
    """Axes of one size are likely related, so all of them are cut."""
    return np.array(data[tuple(slice(length if n == size else n) for n in data.shape)])


def _periodic(data: Array) -> Array:
    if data.size < _LONG:
        return data
    return np.resize(data.ravel()[:: data.size // PERIOD][:PERIOD], data.shape)


def _rounded(data: Array) -> Array:
    """To two significant digits."""
    numbers = np.char.mod("%.2g", flat(data).view(np.float64)).astype(np.float64)
    return convert(numbers.view(flat(data).dtype), data.dtype).reshape(data.shape)
