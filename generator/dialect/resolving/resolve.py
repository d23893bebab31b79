"""From entries to the model. It skips mistakes, which the rules report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from types import MappingProxyType
from typing import NamedTuple

from generator.dialect.reading.entries import UNREAD_KEYS, OpEntry, VersionEntry
from generator.model.compat import Compat
from generator.model.names import base_name
from generator.model.ops import (
    Action,
    Chain,
    Checkpoint,
    InferMeta,
    Model,
    Op,
    OtherKey,
    Var,
    VarType,
)
from generator.source import Text

from .arguments import Arguments
from .kernels import kernel_of
from .paddle_exceptions import VAR_TYPES
from .scope import InView, Scope
from .versions import Edition
from .wiring import delegate, wired

Link = tuple[OpEntry, OpEntry | None]  # an entry, and the one that it invokes


class Resolved(NamedTuple):
    """One view: its entries as they were read, and the ops that they give."""

    scope: Scope
    model: Model


class Resolver:
    """Resolves each chain of an edition once, however many views have it."""

    def __init__(self, edition: Edition) -> None:
        self.spec = edition.spec
        self._edition = edition
        self._heads: dict[OpEntry, Op] = {}
        self._chains: dict[tuple[Link, ...], Chain] = {}

    def resolve(self, in_view: InView, *, joins_sets: bool) -> Resolved:
        scope = Scope(self._edition, in_view, joins_sets=joins_sets)
        chains = [self._chain(scope, head) for head in scope.heads() if head.is_sound]
        spec, compat = self.spec, self._edition.compat
        declared = {e.key for e in scope.declared if not (e.prefix or e.is_grad)}
        read = (*scope.ops, *spec.compat, *spec.history, *spec.python_api)
        model = Model(
            chains=tuple(sorted(chains, key=lambda chain: chain.head.type)),
            compat=MappingProxyType(compat),
            hand_written=tuple(
                compat[name] for name in sorted(compat.keys() - declared)
            ),
            dropped=frozenset(entry.key for entry in scope.dropped.values()),
            unread=frozenset(entry.key for entry in read if not entry.is_whole).union(
                spec.lost_ops.names, spec.lost_others.names
            ),
            is_whole=not (spec.lost_ops.has_unnamed or spec.lost_others.has_unnamed),
            is_3x=spec.is_3x,
            python_api=tuple(entry.resolved() for entry in spec.python_api),
        )
        return Resolved(scope, model)

    def _chain(self, scope: Scope, head: OpEntry) -> Chain:
        entries = takewhile(lambda entry: entry.is_sound, scope.chain(head))
        links = tuple((entry, scope.invoked_by(entry)) for entry in entries)
        if links not in self._chains:
            self._chains[links] = Chain(tuple(self._ops(scope, links)))
        return self._chains[links]

    def _ops(self, scope: Scope, links: Sequence[Link]) -> Iterator[Op]:
        (entry, target), *grads = links
        op = self._head(scope, entry)
        if not entry.is_grad and (invoked := self._invoked(scope, op, target)):
            op = replace(op, delegation=delegate(op, invoked))
        yield op
        for order, (entry, target) in enumerate(grads, 1):
            grad = self._op(entry, op.compat, order)
            op = wired(op, grad, entry.composite, self._invoked(scope, grad, target))
            yield op

    def _invoked(self, scope: Scope, op: Op, target: OpEntry | None) -> Op | None:
        if op.kernel or not (target and target.is_sound):
            return None
        return self._head(scope, target)

    def _head(self, scope: Scope, entry: OpEntry) -> Op:
        if entry not in self._heads:
            self._heads[entry] = self._op(entry, scope.compat_of(entry), order=0)
        return self._heads[entry]

    def _op(self, entry: OpEntry, compat: Compat, order: int) -> Op:
        is_listed = order == 0 or entry.key in compat.listed
        args = Arguments(
            entry, compat, renamed=is_listed or order == 1, has_extras=is_listed
        )
        legacy = compat.types.get(entry.key) or entry.name
        type = legacy.piece(entry.prefix + base_name(legacy))
        history = None if entry.prefix else self._edition.history.get(entry.key)
        supported = entry.support_tensor
        return Op(
            name=entry.key,
            declared_name=entry.name,
            type=type,
            set=entry.set,
            is_grad=entry.is_grad,
            doc=" ".join((entry.doc or "").split()),
            compat=compat,
            parameters=args.parameters,
            inputs=args.inputs,
            attrs=args.attrs,
            outputs=args.outputs,
            extra_attrs=args.extra_attrs,
            infer_meta=_infer_meta(entry, args),
            kernel=kernel_of(entry, type, compat, args),
            inplace=_pairs(entry.inplace, args),
            view=_pairs(entry.view, args),
            no_need_buffer=args.tensors(entry.no_need_buffer),
            var_types=tuple(_var_types(entry, type, args)),
            checkpoints=tuple(_checkpoints(history[0])) if history else (),
            support_tensor=supported if entry.has("support_tensor") else None,
            support_dygraph_mode=entry.support_dygraph_mode,
            other_keys=_other_keys(entry),
            backward=entry.backward,
            forward=entry.forward,
            invoke=entry.invoke,
            keys_at=MappingProxyType(entry.keys_at),
        )


def _infer_meta(entry: OpEntry, args: Arguments) -> InferMeta | None:
    keys = entry.infer_meta
    if keys.func is None:
        return None
    params = (
        args.operands(keys.param) if keys.has("param") else args.inputs + args.attrs
    )
    return InferMeta(keys.func, params, keys.param if "param" in keys.keys_at else None)


def _other_keys(entry: OpEntry) -> tuple[OtherKey, ...]:
    return tuple(
        OtherKey(record.keys_at[key], getattr(record, key))
        for record in (entry, entry.infer_meta)
        for key in sorted(UNREAD_KEYS.intersection(record.keys_at))
        if record.has(key)
    )


def _pairs(
    names: Iterable[tuple[Text, Text]], args: Arguments
) -> tuple[tuple[Var, Var], ...]:
    found = [(args.parameter(source), args.output(target)) for source, target in names]
    return tuple([(read, out) for read, out in found if isinstance(read, Var) and out])


def _var_types(entry: OpEntry, type: str, args: Arguments) -> Iterator[VarType]:
    for name, rule in entry.infer_var_type.items():
        for like, output in _pairs([(rule.like, name)] if rule.like else [], args):
            flag = rule.selected_rows_if
            attr = flag and args.parameter(flag)
            yield VarType(output, like, attr.name if attr else flag)
    if type in VAR_TYPES and not entry.infer_var_type:
        output_name, like_name, flag_name = VAR_TYPES[type]
        yield from (
            VarType(output, like, flag_name)
            for output in args.outputs
            for like in args.inputs
            if (output.name, like.name) == (output_name, like_name)
        )


def _checkpoints(entry: VersionEntry) -> Iterator[Checkpoint]:
    for checkpoint in entry.version:
        actions = (
            Action(kind, subject, keys.comment or "", keys.default)
            for keys in checkpoint.action
            for kind, subject in keys.steps
        )
        yield Checkpoint(checkpoint.checkpoint or "", tuple(actions))
