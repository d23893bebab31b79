"""The checks that front ends, attribute forms and subsets of gradients all agree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from phi_sim.running.front_end import Outputs
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.proto import AttrKind, AttrProto, VarProto
from phi_sim.values.meta import Buffer

from .case import Case
from .ladder import Apply, Driver, EagerDriver, Ladder, StaticDriver, apply_plainly
from .report import FAULTS, Mismatch, error_text
from .values import difference, rounding


def check_front_ends(ladder: Ladder) -> None:
    expected = ladder.climb(EagerDriver())
    for driver in (StaticDriver(), StaticDriver(known_sizes=False)):
        _compare(ladder, expected, driver, apply_plainly, driver.name)


def check_forms(ladder: Ladder) -> None:
    expected = ladder.climb(EagerDriver())
    for form, apply, in_eager in _forms(ladder.case):
        drivers: list[Driver] = [StaticDriver()]
        for driver in [*drivers, EagerDriver()] if in_eager else drivers:
            _compare(ladder, expected, driver, apply, f"{driver.name}, with {form}")


def check_subsets(ladder: Ladder) -> None:
    """Each gradient is the same when no other is wanted."""
    expected = ladder.climb(EagerDriver())
    for order in range(1, ladder.order + 1):
        count = ladder.counts[order]
        for index in range(count) if count > 1 else ():
            theirs, label = expected[order][index], ladder.label(order, index)
            for driver in (EagerDriver(), StaticDriver()):
                how = f"{driver.name}, asked for {label} alone"
                with _described(how):
                    ours = ladder.climb(driver, order, only=index)[order][index]
                if found := difference(ours, theirs, rounding(theirs.dtype)):
                    raise Mismatch(
                        f"{how}: it has {found}\n(expected: with all gradients wanted)"
                    )


@contextmanager
def _described(how: str) -> Iterator[None]:
    try:
        yield
    except Mismatch as mismatch:
        raise Mismatch(f"{how}: {mismatch}") from mismatch
    except FAULTS as error:
        raise Mismatch(f"{how}: {error_text(error)}") from error


def _compare(
    ladder: Ladder, expected: list[list[Buffer]], driver: Driver, apply: Apply, how: str
) -> None:
    with _described(how):
        levels = ladder.climb(driver, apply=apply)
    for order, level in enumerate(expected):
        for index, (ours, theirs) in enumerate(zip(levels[order], level, strict=True)):
            if found := difference(ours, theirs, rounding(theirs.dtype)):
                raise Mismatch(
                    f"{how}: {ladder.label(order, index)} has {found}\n"
                    "(expected: eager, with plain attributes)"
                )


def _forms(case: Case) -> Iterator[tuple[str, Apply, bool]]:
    """A description of each form, how to apply the op in it, and whether eager can."""
    for attr in case.info.proto.attrs.values():
        value = case.attrs[attr.name]
        has_forms = attr.kind in (AttrKind.SCALAR, AttrKind.INT_ARRAY)
        if not has_forms or value is None or isinstance(value, str):
            continue
        carriers = case.info.proto.carriers(attr.name)
        for rank, carrier in enumerate(carriers):
            if carrier.duplicable and not value:
                continue
            form = f"{attr.arg} in {carrier.name}"
            yield form, partial(_by_argument, attr, carrier.duplicable), True
            decoyed = partial(_by_input, attr, carriers[rank:])
            yield f"{form} and other values in the forms below it", decoyed, True
        if attr.support_tensor:
            form = f"a variable in attribute {attr.name}"
            yield form, partial(_by_attribute, attr, False), False
            if isinstance(value, tuple) and value:
                form = f"a list with variables in attribute {attr.name}"
                yield form, partial(_by_attribute, attr, True), False


def _holder(driver: Driver, value: Any) -> Any:
    return driver.leaf(np.asarray(value, np.int64 if value == () else None))


def _held(driver: Driver, value: Any, as_list: bool) -> Any:
    """One tensor, or a list that ends in a tensor and alternates with ints."""
    if not as_list:
        return _holder(driver, value)
    return tuple(
        _holder(driver, (entry,)) if (len(value) - index) % 2 else entry
        for index, entry in enumerate(value)
    )


def _by_argument(
    attr: AttrProto, as_list: bool, case: Case, driver: Driver, operands: list[Any]
) -> Outputs[Any]:
    """As a user passes a tensor to the op's function."""
    inputs: dict[str, Any] = {}
    for slot, operand in zip(case.slots, operands, strict=True):
        is_list = case.info.proto.inputs[slot].duplicable
        inputs[slot] = [*inputs.get(slot, ()), operand] if is_list else operand
    held = _held(driver, case.attrs[attr.name], as_list)
    return case.info.call(inputs, {**case.attrs, attr.name: held})


def _by_input(
    attr: AttrProto,
    carriers: list[VarProto],
    case: Case,
    driver: Driver,
    operands: list[Any],
) -> Outputs[Any]:
    """The value in the first of `carriers`, and a decoy wherever priority is lower."""
    value = case.attrs[attr.name]
    decoy = (*(n + 2 for n in value), 2) if isinstance(value, tuple) else value + 1
    if isinstance(value, bool):
        decoy = not value
    slots, operands = list(case.slots), list(operands)
    for carrier in carriers:
        given = value if carrier is carriers[0] else decoy
        for entry in given if carrier.duplicable else [given]:
            slots.append(carrier.name)
            operands.append(_holder(driver, entry))
    attrs = {**case.attrs, attr.name: decoy}
    return driver.front_end.apply(case.info, slots, operands, attrs)


def _by_attribute(
    attr: AttrProto, as_list: bool, case: Case, driver: Driver, operands: list[Any]
) -> Outputs[Any]:
    attrs = {
        **case.attrs,
        attr.name: TensorAttr(_held(driver, case.attrs[attr.name], as_list)),
    }
    return driver.front_end.apply(case.info, case.slots, operands, attrs)
