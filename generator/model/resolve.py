"""From entries to the model. It passes over mistakes, which the rules report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from generator.reading.keys import ACTIONS
from generator.reading.phrases import KernelFunc
from generator.reading.source import Text
from generator.reading.spec import Entry, plain

from .arguments import Arguments, plain_attr
from .compat import Compat
from .ops import (
    Action,
    Attr,
    Chain,
    Checkpoint,
    InferMeta,
    Kernel,
    Model,
    Op,
    Var,
    Variant,
    VarType,
)
from .scope import Scope, is_sound
from .wiring import delegate, wired

_NOTHING: Mapping[str, Any] = {}


def resolve(scope: Scope) -> Model:
    heads = {
        entry: _op(scope, entry, scope.compat_of(entry), order=0)
        for entry in scope.heads()
        if is_sound(entry)
    }
    chains = [_chain(scope, head, heads) for head in heads.values()]
    claimed = {op.type for c in chains if not c.head.entry.is_grad for op in c.ops}
    # Paddle keeps an excluded op's grad ops beside the ones that replace them.
    chains = [
        c for c in chains if not (c.head.entry.is_grad and c.head.type in claimed)
    ]
    declared = {e.key for e in scope.spec.ops if e.set != "sparse" and not e.is_grad}
    return Model(
        tuple(sorted(chains, key=lambda chain: chain.head.type)),
        tuple(each for name, each in scope.compat.items() if name not in declared),
        frozenset(name for _, name in scope.dropped),
        scope.spec.is_3x,
    )


def _chain(scope: Scope, head: Op, heads: Mapping[Entry, Op]) -> Chain:
    def invoked(op: Op) -> Op | None:
        entry = scope.invoked_by(op.entry)
        return heads.get(entry) if entry and not op.kernel else None

    if not head.entry.is_grad and (target := invoked(head)):
        head = replace(head, delegation=delegate(head, target))
    ops = [head]
    for entry in takewhile(is_sound, scope.chain(head.entry)[1:]):
        grad = _op(scope, entry, head.compat, order=len(ops))
        ops.append(wired(ops[-1], grad, invoked(grad)))
    return Chain(tuple(ops))


def _op(scope: Scope, entry: Entry, compat: Compat, order: int) -> Op:
    fields, name = entry.fields, entry.key
    is_listed = order == 0 or name in compat.listed
    args = Arguments(entry, compat, renamed=is_listed or order == 1)
    legacy = compat.types.get(name) or entry.name
    type = legacy.piece(entry.prefix + plain(legacy))
    history = () if entry.set == "sparse" else scope.history.get(name, ())
    return Op(
        name=name,
        type=type,
        entry=entry,
        compat=compat,
        parameters=args.parameters,
        inputs=args.inputs,
        attrs=args.attrs,
        outputs=args.outputs,
        extra_attrs=tuple(map(plain_attr, compat.extra_attrs)) if is_listed else (),
        infer_meta=_infer_meta(fields.get("infer_meta", _NOTHING), args),
        kernel=_kernel(entry, type, compat, args),
        inplace=_pairs(fields["inplace"], args) if "inplace" in fields else (),
        view=_pairs(fields["view"], args) if "view" in fields else (),
        no_need_buffer=args.tensors(fields.get("no_need_buffer", ())),
        var_types=tuple(_var_types(fields.get("infer_var_type", _NOTHING), args)),
        checkpoints=tuple(_checkpoints(history[0])) if history else (),
    )


def _infer_meta(fields: Mapping[str, Any], args: Arguments) -> InferMeta | None:
    if "func" not in fields:
        return None
    if "param" in fields:
        return InferMeta(fields["func"], args.operands(fields["param"]))
    return InferMeta(fields["func"], (*args.inputs, *args.attrs))


def _kernel(entry: Entry, type: str, compat: Compat, args: Arguments) -> Kernel | None:
    fields = entry.fields.get("kernel", _NOTHING)
    funcs: list[KernelFunc] = [f for group in fields.get("func", ()) for f in group]
    if not funcs:
        return None
    inputs, attrs = args.inputs, args.attrs
    if "param" in fields:
        taken = set(map(id, args.operands(fields["param"])))
        inputs = tuple([each for each in inputs if id(each) in taken])
        attrs = tuple([each for each in attrs if id(each) in taken])

    data_type, backend, layout = [
        args.operands(fields[key].terms) if key in fields else ()
        for key in ("data_type", "backend", "layout")
    ]
    variants = [
        Variant(name, tuple(zip(inputs, kinds, strict=False)) if kinds else ())
        for name, kinds, _ in funcs
    ]
    transform = entry.fields.get("data_transform", _NOTHING)
    forced = (
        args.parameter(fields["force_backend"]) if "force_backend" in fields else None
    )
    promoted = () if entry.is_grad else compat.complex_promote
    return Kernel(
        variants=tuple(variants),
        inputs=inputs,
        attrs=attrs,
        data_type=data_type,
        backend=backend,
        layout=layout,
        to_complex="data_type" in fields and fields["data_type"].to_complex,
        promote=args.tensors(promoted),
        casts_to_complex=bool(compat.complex_promote),
        force_backend=forced if isinstance(forced, Attr) else None,
        key_function=compat.key_functions.get(
            entry.key, compat.key_functions.get(type)
        ),
        skip_transform=args.tensors(transform.get("skip_transform", ())),
        support_trans_dtype=args.tensors(transform.get("support_trans_dtype", ())),
        manual_signature=entry.key in compat.manual_signature,
    )


def _pairs(
    names: Iterable[tuple[Text, Text]], args: Arguments
) -> tuple[tuple[Var, Var], ...]:
    found = [(args.parameter(source), args.output(target)) for source, target in names]
    return tuple((read, out) for read, out in found if isinstance(read, Var) and out)


def _var_types(fields: Mapping[Any, Any], args: Arguments) -> Iterator[VarType]:
    for name, rule in fields.items():
        for like, output in _pairs([(rule.get("like", ""), name)], args):
            flag = rule.get("selected_rows_if")
            attr = flag and args.parameter(flag)
            yield VarType(output, like, attr.name if attr else flag)


def _checkpoints(entry: Entry) -> Iterator[Checkpoint]:
    for each in entry.fields.get("version", ()):
        actions = (
            Action(
                kind,
                step.get(kind, at.piece("")),
                step.get("comment", ""),
                step.get("default"),
            )
            for step in each.get("action", ())
            for kind, at in step.keys_at.items()
            if kind in ACTIONS
        )
        yield Checkpoint(each.get("checkpoint", ""), tuple(actions))
