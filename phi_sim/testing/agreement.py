"""The checks that front ends, attribute forms and subsets of gradients all agree."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from phi_sim.framework import OpInfo
from phi_sim.running.front_end import Outputs
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.proto import AttrKind, AttrProto, VarProto
from phi_sim.values.meta import Buffer

from .comparing import rerun_difference
from .drivers import Apply, EagerDriver, FrontEndDriver, StaticDriver
from .op_call import OpCall
from .orders import Orders
from .report import FAULTS, Mismatch, error_text


def check_front_ends(info: OpInfo, orders: Orders) -> None:
    expected = orders.compute()
    for driver in (StaticDriver(info), StaticDriver(info, known_sizes=False)):
        _compare(orders, expected, driver, driver.mode)


def check_forms(info: OpInfo, orders: Orders) -> None:
    expected = orders.compute()
    for form, apply, in_eager in _forms(OpCall.of(info, orders.case.arguments)):
        for kind in (StaticDriver, EagerDriver) if in_eager else (StaticDriver,):
            driver = kind(info, apply)
            _compare(orders, expected, driver, f"{driver.mode}, with {form}")


def check_subsets(info: OpInfo, orders: Orders) -> None:
    """Each gradient is the same when no other is wanted."""
    expected = orders.compute()
    for order in range(1, orders.top + 1):
        count = orders.counts[order]
        for index in range(count) if count > 1 else ():
            for driver in (EagerDriver(info), StaticDriver(info)):
                how = f"{driver.mode}, asked for {orders.label(order, index)} alone"
                with _described(how):
                    alone = orders.compute(order, driver=driver, only=index)[order]
                if found := rerun_difference(alone[index], expected[order][index]):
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
    orders: Orders, expected: list[list[Buffer]], driver: FrontEndDriver, how: str
) -> None:
    with _described(how):
        actual = orders.compute(driver=driver)
    for order, values in enumerate(expected):
        for index, (ours, theirs) in enumerate(zip(actual[order], values, strict=True)):
            if found := rerun_difference(ours, theirs):
                raise Mismatch(
                    f"{how}: {orders.label(order, index)} has {found}\n"
                    "(expected: eager, with plain attributes)"
                )


def _forms(call: OpCall) -> Iterator[tuple[str, Apply, bool]]:
    """A description of each form, how to apply the op in it, and whether eager can."""
    for attr in call.info.proto.attrs.values():
        value = call.attrs[attr.name]
        has_forms = attr.kind in (AttrKind.SCALAR, AttrKind.INT_ARRAY)
        if not has_forms or value is None or isinstance(value, str):
            continue
        carriers = call.info.proto.carriers(attr.name)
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


def _holder(driver: FrontEndDriver, value: Any) -> Any:
    return driver.tensor(
        np.asarray(value, np.int64 if value == () else None), varies=False
    )


def _held(driver: FrontEndDriver, value: Any, as_list: bool) -> Any:
    """One tensor, or a list that ends in a tensor and alternates with ints."""
    if not as_list:
        return _holder(driver, value)
    return tuple(
        _holder(driver, (entry,)) if (len(value) - index) % 2 else entry
        for index, entry in enumerate(value)
    )


def _by_argument(
    attr: AttrProto, as_list: bool, driver: FrontEndDriver, call: OpCall
) -> Outputs[Any]:
    """As a user passes a tensor to the op's function."""
    inputs: dict[str, Any] = {}
    for slot, operand in zip(call.slots, call.data, strict=True):
        is_list = call.info.proto.inputs[slot].duplicable
        inputs[slot] = [*inputs.get(slot, ()), operand] if is_list else operand
    held = _held(driver, call.attrs[attr.name], as_list)
    return call.info.call(inputs, {**call.attrs, attr.name: held})


def _by_input(
    attr: AttrProto,
    carriers: list[VarProto],
    driver: FrontEndDriver,
    call: OpCall,
) -> Outputs[Any]:
    """The value in the first of `carriers`, and a decoy wherever priority is lower."""
    value = call.attrs[attr.name]
    decoy = (*(n + 2 for n in value), 2) if isinstance(value, tuple) else value + 1
    if isinstance(value, bool):
        decoy = not value
    slots, operands = list(call.slots), list(call.data)
    for carrier in carriers:
        given = value if carrier is carriers[0] else decoy
        for entry in given if carrier.duplicable else [given]:
            slots.append(carrier.name)
            operands.append(_holder(driver, entry))
    attrs = {**call.attrs, attr.name: decoy}
    return driver.front_end.apply(call.info, slots, operands, attrs)


def _by_attribute(
    attr: AttrProto, as_list: bool, driver: FrontEndDriver, call: OpCall
) -> Outputs[Any]:
    attrs = {
        **call.attrs,
        attr.name: TensorAttr(_held(driver, call.attrs[attr.name], as_list)),
    }
    return driver.front_end.apply(call.info, call.slots, list(call.data), attrs)
