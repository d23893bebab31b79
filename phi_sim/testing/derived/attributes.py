"""A sample with other values for its attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..case import Case
from ..errors import FAULTS
from ..subject import Subject


def other_attrs(subject: Subject, case: Case, cases: Sequence[Case]) -> Iterator[Case]:
    if case.tensors and not case.size:
        return
    seen = [repr(other.attrs) for other in cases if other.size >= case.size]
    for attrs, in_doubt in _attr_changes(subject, case, cases):
        try:
            arguments = subject.arguments({**case.arguments, **attrs})
            dtype = subject.dtype(arguments)
        except FAULTS:
            continue
        how = f"with {', '.join(f'{k}={v!r}' for k, v in attrs.items())}"
        changed = replace(case, arguments=arguments, dtype=dtype, derivation=how)
        if dtype == case.dtype and repr(changed.attrs) not in seen:
            seen.append(repr(changed.attrs))
            yield replace(changed, in_doubt=in_doubt)


def _attr_changes(
    subject: Subject, case: Case, cases: Sequence[Case]
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Other values for some attributes, each with whether it is in doubt."""
    attrs = {k: v for k, v in case.attrs.items() if v is not None}
    defaults = {}
    for name, value in attrs.items():
        with suppress(*FAULTS):  # it has no default
            others = {k: v for k, v in case.arguments.items() if k != name}
            if (default := subject.arguments(others)[name]) != value:
                defaults[name] = default
    # The default of a list or an axis may not suit the sample's shapes.
    is_plain = all(
        isinstance(v, (bool, float, str)) for v in (attrs | defaults).values()
    )
    if defaults:
        yield defaults, not is_plain
    for name, value in attrs.items():
        if isinstance(value, bool):
            yield {name: not value}, False
            continue
        values = [other.attrs.get(name) for other in cases]
        if isinstance(value, (int, float)):
            values += [type(value)(number) for number in (0, 1, -1, -value, 2 * value)]
        # What one sample gives an op's only number suits the others too.
        numbers = [v for v in attrs.values() if not isinstance(v, (bool, str))]
        is_free = isinstance(value, float) and len(numbers) == 1
        for index, other in enumerate(values):
            if isinstance(other, (int, float, str)):
                yield {name: other}, not (is_free and index < len(cases))
