"""What `explain` and `diff` do with each field of the model.

A field that is missing here is still shown, and is compared as `other-key-changed`.
A test then fails until the field has its own rule.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from types import MappingProxyType
from typing import Any

from generator.model.compat import Compat, Form
from generator.model.names import EAGER, EXTENSION, PIR, PROGRAM, REVIEW_VIEWS
from generator.model.ops import Attr, InferMeta, Kernel, Op, Var, attr_as_declared
from generator.model.signatures import Argument

from . import op_text
from .facts import Fact, FieldRule, Visit, field_names, shown
from .op_text import Names
from .rules import Common, Program

# The "view" of an op of which the spec has only a compat entry.
HAND_WRITTEN = "hand-written"
BACKWARD, LEGACY_NAME, REGISTERED_TYPE = "backward", "legacy name", "registered type"

_PROGRAM, _GENERATED = (PROGRAM,), (PROGRAM, EXTENSION)
_SETS_OF_CLASSES = ("traits", "interfaces")  # of a PIR op
_VIEWS_OF_OTHER_KEYS = {
    "python_api": (EAGER,),
    **dict.fromkeys(_SETS_OF_CLASSES, (PIR,)),
}


def facts_of(root: Op | Compat, names: Names, *views: str) -> Iterator[Fact]:
    """Those that any of the views has."""
    return _walk(root, root, "", names, frozenset(views))


def _walk(
    root: Op | Compat, record: Any, owner: str, names: Names, views: frozenset[str]
) -> Iterator[Fact]:
    for field, rule in _rules_of(record.__class__, views):
        value = getattr(record, field)
        if rule is not _PARTS:
            yield from rule.facts(
                Visit(root, record, field, value, owner, names, views)
            )
        elif type(value) is tuple:
            for argument in value:
                if names.is_shared(argument.declared.name):
                    yield from _walk(root, argument, names.of(argument), names, views)
        elif isinstance(value, MappingProxyType):
            for name, part in value.items():
                yield from _walk(root, part, name, names, views)
        elif value is not None:
            yield from _walk(root, value, owner, names, views)


@cache
def _rules_of(kind: type, views: frozenset[str]) -> list[tuple[str, FieldRule]]:
    rules = ((field, FIELDS[kind].get(field, _UNKNOWN)) for field in field_names(kind))
    return [(field, rule) for field, rule in rules if rule and views & {*rule.views}]


def _elsewhere(*fields: str) -> dict[str, None]:
    """These give no fact: they are derived, part of another fact, or in the signature.

    Each view has its own rules for the signature, and its own way to show it.
    """
    return dict.fromkeys(fields)


def _unordered(visit: Visit) -> str:
    return visit.names.unordered(visit.value)


def _sorted(visit: Visit) -> str:
    return ", ".join(sorted(visit.value))


def _pairs(visit: Visit) -> str:
    return visit.names.pairs(visit.value)


def _var_types(visit: Visit) -> dict[str, str]:
    texts = {}
    for output, like, flag in visit.value:
        if len(shared := visit.names.shared((output, like))) == 2:
            condition = f", selected rows if {flag}" if flag else ""
            texts[shared[0]] = f"like {shared[1]}{condition}"
    return texts


def _other_keys(visit: Visit) -> Iterator[Fact]:
    for key, text in visit.value:
        if not visit.views.isdisjoint(_VIEWS_OF_OTHER_KEYS.get(key, (EAGER, PIR))):
            items = {*text.split(", ")} - {""} if key in _SETS_OF_CLASSES else {text}
            yield Fact(Common.OTHER_KEY, key, "", ", ".join(sorted(items)), key)


def _wiring(visit: Visit) -> Iterator[Fact]:
    op, names = visit.root, visit.names
    if not op.is_grad:
        return
    fact = partial(Fact, Common.GRAD_WIRING, is_of_forward=True)
    at = op.where("invoke" if op.invoke else "args")
    yield fact(BACKWARD, "", op_text.wiring(op, names), at)
    optional = names.unordered(v for v in (*op.inputs, *op.outputs) if v.dispensable)
    yield Fact(Common.GRAD_WIRING, "optional", "", optional, op.where("optional"))
    if op.wiring and op.kernel and PROGRAM in visit.views:
        kept = names.unordered(w.slot for w in op.wiring.outputs if w.keep_empty)
        yield fact("drop_empty_grad", op.name, kept, op.type, is_detail=True)


def _composite(visit: Visit) -> str | None:
    rule = visit.value
    return rule and visit.names.call(rule.func, rule.terms)


def _of_registered_grad(visit: Visit) -> dict[str, str]:
    """A legacy name. Those of a forward op are in its proto."""
    op = visit.root
    owner = " in ".join(filter(None, (visit.owner, op.name)))
    return {owner: visit.value} if op.is_grad and op.kernel else {}


def _extra_attrs_of_grad(visit: Visit) -> dict[str, str]:
    op = visit.root
    could_have_some = op.is_grad and op.kernel and op.compat.extra_attrs
    return {op.name: "the forward op's" * bool(visit.value)} if could_have_some else {}


def _program_signature(visit: Visit) -> str:
    """A program passes the inputs first. Eager and PIR keep the order of `param`."""
    kernel = visit.record
    return op_text.signature(visit.root, (*kernel.inputs, *kernel.attrs), visit.names)


def _data_type(visit: Visit) -> str:
    kernel, text = visit.record, visit.names.of(visit.value)
    if kernel.is_data_type_implied:
        return ""
    return f"complex({text})" if kernel.to_complex else text


def _implied_data_type(visit: Visit) -> str | None:
    """Without `data_type`, the order of the inputs or of their names decides."""
    inputs = visit.record.data_type
    is_comparable = visit.value and len(visit.names.shared(inputs)) == len(inputs)
    return visit.names.of(inputs) if is_comparable else None


def _infer_meta(visit: Visit) -> str:
    return f"{visit.value}({', '.join(visit.names.shared(visit.record.params))})"


def _extra_attrs(visit: Visit) -> dict[str, str]:
    return {a.name: op_text.declaration(attr_as_declared(a)) for a in visit.value}


# The field holds records, whose fields have their own rules.
_PARTS = FieldRule(lambda _: (), (*REVIEW_VIEWS, HAND_WRITTEN))
_UNKNOWN = shown(Common.OTHER_KEY)
_kernel = partial(shown, under="kernel")
_kernel_key = partial(shown, Common.KERNEL_KEY, under="kernel")
_transform = partial(shown, Common.KERNEL_KEY, _unordered, under="data_transform")
_compat = partial(shown, Program.COMPAT, views=(HAND_WRITTEN,))
_grad_detail = partial(
    shown, Common.GRAD_WIRING, views=_PROGRAM, is_of_forward=True, is_detail=True
)

FIELDS: dict[type, dict[str, FieldRule | None]] = {
    Op: {
        **_elsewhere("name", "declared_name", "set", "is_grad", "inputs", "attrs"),
        **_elsewhere("checkpoints", "support_tensor"),
        **_elsewhere("backward", "forward", "delegation"),  # in `wiring` and `invoke`
        "type": _grad_detail(_of_registered_grad, label=REGISTERED_TYPE),
        "doc": shown(Program.CODE, views=_PROGRAM, is_detail=True),
        "compat": _PARTS,
        "parameters": _PARTS,
        "outputs": _PARTS,
        "extra_attrs": _grad_detail(_extra_attrs_of_grad, label="extra attributes"),
        "infer_meta": _PARTS,
        "kernel": _PARTS,
        "inplace": shown(Common.INPLACE, _pairs),
        "view": shown(Common.VIEW, _pairs),
        "no_need_buffer": shown(Common.NO_NEED_BUFFER, _unordered),
        "var_types": shown(
            Program.VAR_TYPE, _var_types, label="infer_var_type", views=_PROGRAM
        ),
        "support_dygraph_mode": shown(Common.OTHER_KEY, views=(EAGER,)),
        "other_keys": FieldRule(_other_keys),
        "invoke": shown(Common.INVOKE, lambda v: op_text.invoke(v.root, v.names)),
        "wiring": FieldRule(_wiring),
        "composite": shown(Common.GRAD_WIRING, _composite, is_of_forward=True),
    },
    InferMeta: {
        **_elsewhere("params", "terms"),
        "func": shown(Common.INFER_META, _infer_meta, label="infer_meta"),
    },
    Kernel: {
        **_elsewhere("tests_kinds", "attrs", "terms", "to_complex", "promote"),
        "variants": shown(
            Common.KERNEL, lambda v: op_text.kernels(v.root, v.names), label="kernel"
        ),
        "inputs": _kernel(
            Common.SIGNATURE,
            _program_signature,
            label="kernel signature",
            views=_PROGRAM,
        ),
        "params": _kernel(
            Common.SIGNATURE,
            lambda v: op_text.signature(v.root, v.value, v.names),
            label="kernel signature",
            views=(EAGER, PIR, EXTENSION),
        ),
        "data_type": _kernel_key(_data_type),
        "backend": _kernel_key(),
        "layout": _kernel_key(),
        "is_data_type_implied": _kernel_key(
            _implied_data_type,
            label="implied data_type",
            views=_GENERATED,
            is_detail=True,
        ),
        "casts_to_complex": _kernel_key(
            lambda v: ", ".join(v.root.compat.complex_promote),
            label="complex_promote",
            views=_GENERATED,
        ),
        "force_backend": _kernel_key(),
        "key_function": _kernel_key(label="get_expected_kernel_type", views=_PROGRAM),
        "skip_transform": _transform(),
        "support_trans_dtype": _transform(),
        "manual_signature": _kernel(Common.SIGNATURE, views=_PROGRAM),
    },
    Var: {
        **_elsewhere("duplicable", "dispensable", "intermediate", "extra", "carries"),
        "name": _grad_detail(_of_registered_grad, label=LEGACY_NAME),
        "declared": _PARTS,
    },
    Attr: {
        **_elsewhere("element", "default", "support_tensor", "carriers"),
        "name": _grad_detail(_of_registered_grad, label=LEGACY_NAME),
        "declared": _PARTS,
    },
    Argument: {
        **_elsewhere("name", "type", "default", "is_guess"),
        "size": shown(
            Common.OUTPUT_SIZE,
            lambda v: v.value and v.value.piece("".join(v.value.split())),
        ),
    },
    # A generated op has what its compat entry says in its own fields.
    Compat: {
        **_elsewhere("declared_name", "inputs", "outputs", "attrs"),
        "types": _compat(
            lambda v: "".join(v.record.registered_types[:1]), label=REGISTERED_TYPE
        ),
        "listed": _compat(
            lambda v: ", ".join(v.record.registered_types[1:]), label="backward"
        ),
        "renames": _compat(label=LEGACY_NAME),
        "forms": _PARTS,
        "extra_attrs": _compat(_extra_attrs, label="extra declaration", under="extra"),
        "extra_vars": _compat(_sorted, label="extra"),
        "keep_empty": _compat(_sorted, label="drop_empty_grad"),
        "complex_promote": _compat(),
        "key_functions": _compat(label="get_expected_kernel_type"),
        "manual_signature": _compat(_sorted),
    },
    Form: {
        "data_type": _compat(),
        "support_tensor": _compat(),
        "tensor_name": _compat(),
        "tensors_name": _compat(),
    },
}
