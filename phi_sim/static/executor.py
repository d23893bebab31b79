"""Running a program."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from phi_sim.eager.tensor import Tensor, copy_as, wrap
from phi_sim.registry.devices import current_device, device_guard, find_device
from phi_sim.running.in_place import in_place_pairs, is_view
from phi_sim.running.kernel_call import prepare
from phi_sim.schema.attributes import TensorAttr
from phi_sim.values.convert import convert, is_literal, read_array, show
from phi_sim.values.dtypes import category
from phi_sim.values.errors import hint, naming_the_op
from phi_sim.values.meta import Buffer, NestedArray, TensorMeta, arrays_of, meta_of

from .append_arguments import listed
from .building import default_main_program
from .operator import Operator
from .program import Block, Program
from .variable import Variable

# An op, the outputs whose data is used, and the variables that it is the last to read.
Task = tuple[Operator, set[str], list[Variable]]


class Executor:
    """Runs programs on the device `place`, or on the one that is current."""

    def __init__(self, place: str | None = None) -> None:
        if place is not None:
            find_device(place, current_device().strict)
        self.place = place

    def run(
        self,
        program: Program | None = None,
        feed: Mapping[str, Any] | None = None,
        fetch_list: Any = None,
        *,
        return_numpy: bool = True,
    ) -> list[Any]:
        """Run the ops that `fetch_list` depends on, and return its values.

        They are NumPy arrays, or tensors without `return_numpy`; a nested value is
        always a tensor.
        """
        program = default_main_program() if program is None else program
        if not isinstance(program, Program):
            raise TypeError(f"Executor.run needs a Program; got {show(program)}")
        block = program.global_block()
        fetches = [block._own(variable) for variable in listed(fetch_list)]
        for variable in fetches:
            variable._require_current()
        values = {**block._constants, **_read_feed(block, {} if feed is None else feed)}
        foreign = [array for data in values.values() for array in arrays_of(data)]
        tasks, sources = _schedule(block, fetches)
        _require_fed(
            block, [variable for variable in sources if variable not in values]
        )
        with nullcontext() if self.place is None else device_guard(self.place):
            for op, wanted, spent in tasks:
                _run(op, wanted, spent, values)
        results = []
        for variable in fetches:
            data = values[variable]
            if any(np.may_share_memory(a, b) for a in arrays_of(data) for b in foreign):
                data = data.copy()
            foreign += arrays_of(data)
            as_array = return_numpy and not isinstance(data, NestedArray)
            results.append(data if as_array else wrap(data))
        return results


def _schedule(
    block: Block, fetches: list[Variable]
) -> tuple[list[Task], list[Variable]]:
    """The ops that the fetches need, in order, and the variables they start from."""
    needs_data = dict.fromkeys(fetches, True)
    tasks = []
    for op in reversed(block.ops):
        if not any(result in needs_data for result in op.results):
            continue
        results = zip(op.use.output_slots, op.results, strict=True)
        wanted = {slot for slot, result in results if needs_data.get(result)}
        reads = [
            (operand, slot not in op.use.info.no_need_buffer)
            for slot, operand in zip(op.use.slots, op.operands, strict=True)
        ] + [(variable, True) for variable in op.held_variables]
        touched = {*op.results, *(variable for variable, _ in reads)}
        tasks.append(
            (
                op,
                wanted,
                [variable for variable in touched if variable not in needs_data],
            )
        )
        for result in op.results:
            needs_data.pop(result, None)
        for variable, with_data in reads:
            needs_data[variable] = with_data or needs_data.get(variable, False)
    return tasks[::-1], list(needs_data)


def _run(
    op: Operator, wanted: set[str], spent: list[Variable], values: dict[Variable, Any]
) -> None:
    info, attrs = op.use.info, dict(op.use.attrs)
    with naming_the_op(info.name):
        for name, value in attrs.items():
            if isinstance(value, TensorAttr):
                attrs[name] = value.read(info.attrs[name], values.__getitem__)
    data = [values[operand] for operand in op.operands]
    call = prepare(info, op.use.slots, data, attrs)
    pairs = in_place_pairs(call.op) if op.in_place else []
    if call.op.output_slots != op.use.output_slots:
        raise ValueError(
            f"{info.name}: the program has {len(op.results)} results for the op, and"
            f" these inputs give {len(call.op.output_slots)}"
        )
    results = call.run(data, None if op.in_place or call.op.depends_on_data else wanted)
    for place, output in pairs:
        if not is_view(call.op, place) and isinstance(results[output], np.ndarray):
            results[output] = convert(results[output], data[place].dtype)
    values.update(zip(op.results, results, strict=True))
    for variable in spent:
        del values[variable]


def _read_feed(block: Block, feed: Any) -> dict[Variable, Buffer]:
    if not isinstance(feed, Mapping):
        raise TypeError(f"feed must map names to values; got {show(feed)}")
    fed = {variable.name: variable for variable in block._feeds}
    values = {}
    for key, value in feed.items():
        name = block._own(key).name if isinstance(key, Variable) else key
        if name not in fed:
            raise ValueError(
                f"feed {name!r} is not one of the program's data variables,"
                f" {list(fed)}{hint(name, fed)}"
            )
        values[fed[name]] = _feed_data(f"feed {name!r}", block._feeds[fed[name]], value)
    return values


def _feed_data(what: str, meta: TensorMeta, value: Any) -> Buffer:
    data: Buffer
    if isinstance(value, Tensor):
        data = value._data
    else:
        data = read_array(value, what, meta.dtype)
        fits = category(data.dtype) <= category(meta.dtype) or not data.size
        if is_literal(value) and fits:
            data = copy_as(value, meta.dtype, what)
    given = meta_of(data)
    if not meta.describes(given):
        same_type = (given.dtype, given.kind) == (meta.dtype, meta.kind)
        problem = "shape" if same_type else "dtype or kind"
        raise (ValueError if same_type else TypeError)(
            f"{what} has the wrong {problem}: it must be {meta}; got {given}"
        )
    return data


def _require_fed(block: Block, lacking: list[Variable]) -> None:
    for variable in lacking:
        if variable not in block._feeds:
            raise ValueError(f"no op writes variable {variable.name!r} before its use")
    if lacking:
        listing = ", ".join(f"{v.name!r} ({block._feeds[v]})" for v in lacking)
        raise ValueError(f"the feed is missing {listing}")
