"""Each view's ops as JSON."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from generator.evidence.cpp import Place
from generator.lowerings.eager import EagerFunction
from generator.lowerings.pir import PirOp, PirValue
from generator.model.names import EAGER, PROGRAM
from generator.model.ops import Attr, Op, Var
from generator.model.types import Value

from .subjects import Subject

Json = dict[str, object]


def as_json(subjects: Sequence[Subject], names_views: bool) -> str:
    """Each op says its `view`, unless the user has chosen one."""
    rows = [
        ({"view": view} if names_views else {}) | row | _cpp(subject, op)
        for subject in subjects
        for view, op, row in _ops(subject)
    ]
    return json.dumps(rows, indent=2) + "\n"


def _ops(subject: Subject) -> Iterator[tuple[str, Op, Json]]:
    for op, _ in subject.chain.registered() if PROGRAM in subject.views else ():
        yield PROGRAM, op, _program_op(op)
    yield from ((EAGER, f.op, _function(f)) for f in subject.functions)
    for view, ops in subject.pir_ops.items():
        yield from ((view, op.op, _pir_op(op)) for op in ops)


def _cpp(subject: Subject, first: Op) -> Json:
    """That of an op and of its grad ops, which not every view lists."""
    names = [
        {
            "op": op.api_name,
            "kind": kind,
            "name": name,
            "places": [*map(_place, places)],
        }
        for op in dropwhile(lambda op: op.name != first.name, subject.chain.ops)
        for (kind, name, *_), places in subject.cpp(op)
    ]
    return {"cpp": names} if subject.sources else {}


def _place(place: Place) -> Json:
    return {
        "name": place.name,
        "role": place.role,
        "path": place.location.path,
        "line": place.location.line,
        "backend": place.backend,
        "dtypes": place.dtypes and sorted(place.dtypes),
    }


def _program_op(op: Op) -> Json:
    return {
        "op": op.type,
        "inputs": [_slot(v) | {"attribute": bool(v.carries)} for v in op.proto_inputs],
        "attrs": [{"name": a.name, "type": a.stored} | _default(a) for a in op.attrs],
        "outputs": list(map(_slot, op.outputs)),
        "kernels": (
            [variant.func for variant in op.kernel.variants] if op.kernel else []
        ),
    }


def _slot(var: Var) -> Json:
    return {"name": var.name, "list": var.duplicable, "optional": var.dispensable}


def _default(attr: Attr) -> Json:
    return {"default": _finite(attr.default.value)} if attr.default else {}


def _finite(value: Value) -> object:
    """JSON has no number for infinity or NaN."""
    if isinstance(value, tuple):
        return list(map(_finite, value))
    return (
        str(value) if isinstance(value, float) and not math.isfinite(value) else value
    )


def _function(function: EagerFunction) -> Json:
    return {
        "op": function.name,
        "parameters": list(map(_parameter, function.op.parameters)),
        "results": list(map(_parameter, function.signature.results)),
    }


def _parameter(argument: Var | Attr) -> Json:
    name, type, default, *_ = argument.declared
    fields: Json = {"name": name, "type": str(type)}
    if isinstance(argument, Var):
        return fields | {"optional": argument.dispensable}
    return fields | ({"default": _finite(default.value)} if default else {})


def _pir_op(op: PirOp) -> Json:
    return {
        "op": op.name,
        "inputs": [
            _value(v) | {"attribute": isinstance(v.of, Attr)} for v in op.inputs
        ],
        "attrs": [{"name": attr.name, "type": attr.type} for attr in op.attrs],
        "outputs": list(map(_value, op.outputs)),
        "kernel": op.kernel,
    }


def _value(value: PirValue) -> Json:
    return {"name": value.name, "list": value.is_list, "optional": value.is_optional}
