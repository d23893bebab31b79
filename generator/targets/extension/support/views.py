"""Tensors that share memory eagerly, and are separate copies in a program.

A write into one would miss the others, so it is refused, as for Paddle's own ops.
"""

from __future__ import annotations

import os
from typing import Any
from weakref import WeakKeyDictionary, finalize

from paddle.autograd.backward_utils import ValueDict
from paddle.base.framework import stride_ops
from paddle.jit.dy2static.pir_partial_program import PartialProgramLayer

REFUSAL = (
    "it is a slice or another view, or has one, and a program does not share their"
    " memory. Write into the whole tensor, and take views afterwards or of a clone()"
)
# Their results are views of their first input.
_VIEW_OPS = {
    *stride_ops,
    *("pd_op.as_complex", "pd_op.as_strided", "pd_op.share_data_"),
    *("pd_op.tensor_unfold", "pd_op.view_dtype", "pd_op.view_shape"),
} - {"pd_op.index_select"}
# Each source and view of this package's ops, by the ids of the ops that define them.
_own_views: dict[int, list[tuple[Any, Any]]] = {}
# For the id of each live copy that SOT made, the tensor that it should be a view of.
_copied_from: dict[int, Any] = {}


def record(source: Any, view: Any) -> None:
    for op in filter(None, [source.get_defining_op(), view.get_defining_op()]):
        _own_views.setdefault(op.id(), []).append((source, view))


def _source(value: Any) -> Any:
    """What a value is a view of, or None."""
    if not (op := value.get_defining_op()):
        return None
    if op.name() == "builtin.split":  # an item of a list, as from unbind
        return _source(op.operand_source(0))
    if op.name() in _VIEW_OPS:
        return op.operand_source(0)
    pairs = _own_views.get(op.id(), ())
    return next((source for source, view in pairs if view.is_same(value)), None)


def is_shared(value: Any) -> bool:
    """Whether a value of a program is a view, or has one."""
    ops = list(filter(None, [value.get_defining_op(), *value.all_used_ops()]))
    sources = [op.operand_source(0) for op in ops if op.name() in _VIEW_OPS]
    sources += [source for op in ops for source, _ in _own_views.get(op.id(), ())]
    has_view = any(map(value.is_same, sources))
    return _is_checked() and (has_view or _source(value) is not None)


def was_shared(tensor: Any) -> bool:
    """Whether an eager tensor is a view that SOT made as a copy, or has such a view."""
    is_source = any(tensor is source for source in list(_copied_from.values()))
    return (is_source or id(tensor) in _copied_from) and _is_checked()


def track_copies_of_sot() -> None:
    """SOT ends its graph before an in-place call, which then sees only eager tensors."""
    sot_call = PartialProgramLayer.sot_call
    pairs: WeakKeyDictionary[Any, dict[int, int]] = WeakKeyDictionary()

    def call_and_track(graph: Any, inputs: Any) -> Any:
        if graph not in pairs:
            outputs = graph._outputs.quick_restore(graph._outputs.var_list)
            values = [*graph._inputs.var_list, *graph._param_values, *outputs]
            pairs[graph] = _sharing(values)
        results = sot_call(graph, inputs)
        for view, source in pairs[graph].items():
            tensors = [*inputs, *graph._params, *results]
            _copied_from[id(tensors[view])] = tensors[source]
            finalize(tensors[view], _copied_from.pop, id(tensors[view]), None)
        return results

    PartialProgramLayer.sot_call = call_and_track


def _sharing(values: list[Any]) -> dict[int, int]:
    """From each value's index to that of an earlier one whose memory it would share."""
    firsts, found = ValueDict(), {}
    for index, value in enumerate(values):
        root = _root(value)
        if root not in firsts:
            firsts[root] = index
        elif not value.is_same(values[firsts[root]]):
            found[index] = firsts[root]
    return found


def _root(value: Any) -> Any:
    source = _source(value)
    return value if source is None else _root(source)


def _is_checked() -> bool:
    """The variable is Paddle's, for the same check of its own ops."""
    return os.environ.get("stride_in_no_check_dy2st_diff") != "1"  # noqa: SIM112
