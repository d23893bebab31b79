"""Rules on the ops that `backward` and `invoke` name."""

from __future__ import annotations

from collections.abc import Iterator

from generator.dialect.reading.entries import OpEntry
from generator.dialect.resolving.scope import Scope, forward_name
from generator.findings import Finding, did_you_mean, finding, nearest, rule
from generator.findings.common import DUPLICATE_OP, UNKNOWN_OP
from generator.model.names import base_name
from generator.source import Text

from .names import invokes_cpp

CYCLE = rule(
    "cycle",
    summary="Grad ops or invokes form a cycle.",
    reason="The chain would never end.",
    fix="End the chain with an `invoke` of a forward op.",
    is_essential=True,
)
UNCLAIMED_GRAD = rule(
    "unclaimed-grad",
    summary="No op names a grad op as its backward.",
    reason="The forward op has no gradient. If the forward op is not generated, the"
    " grad op is left out too.",
    fix="Add `backward`, or remove the grad op.",
    severity="warning",
)
DROPPED_DEPENDENCY = rule(
    "dropped-dependency",
    summary="An op needs another op that some version does not have.",
    reason="Its gradient or `invoke` would be missing in that version.",
    fix="Widen one range or narrow the other.",
    is_essential=True,
)


def named_ops_exist(scope: Scope) -> Iterator[Finding]:
    for entry in scope.loose_ends():
        if name := entry.backward:
            yield from _exists(scope, entry, name, is_grad=True)
        if call := entry.invoke:
            yield from _exists(scope, entry, call.name, is_grad=False)


def _exists(
    scope: Scope, entry: OpEntry, name: Text, is_grad: bool
) -> Iterator[Finding]:
    wanted = "grad op" if is_grad else "forward op"
    if found := (scope.find if is_grad else scope.find_invoked)(name, entry):
        if found.is_grad != is_grad:
            message = f"`{name}` is not a {wanted}"
            yield finding(UNKNOWN_OP, name, message, found.name, "defined here")
    elif dropped := scope.dropped.get(scope.address(name, entry)):
        version = scope.edition.version
        message = f"`{entry.name}` needs `{name}`, which version {version} drops"
        at = dropped.keys_at.get("versions", dropped.name)
        yield finding(DROPPED_DEPENDENCY, name, message, at, "its range")
    elif not (
        scope.spec.lost_ops.may_hold(base_name(name)) or scope.is_unclaimed(entry)
    ):
        yield from (_no_grad_op if is_grad else _no_invoked_op)(scope, entry, name)


def _no_grad_op(scope: Scope, entry: OpEntry, name: Text) -> Iterator[Finding]:
    grads = [op for op in scope.spec.ops if op.is_grad]
    others = (e for e in grads if e.key == base_name(name) and e.prefix == entry.prefix)
    hint = did_you_mean(name, [e.key for e in grads if e.set == entry.set])
    if other := next(others, None):
        hint = f"; it is in the {other.set} set, which this op cannot use"
    message = f"`{name}` is not a grad op of the {entry.set} set{hint}"
    by_hand = scope.joins_sets and invokes_cpp(entry)  # and so may its gradient be
    yield finding(UNKNOWN_OP, name, message, harmless=by_hand)


def _no_invoked_op(scope: Scope, entry: OpEntry, name: Text) -> Iterator[Finding]:
    if scope.joins_sets and invokes_cpp(entry):
        return
    key = base_name(name)
    # An op that the spec mentions, but this view lacks, is written by hand.
    by_hand = (
        key in scope.edition.compat_entries
        or key in scope.spec.excluded
        or any(op.key == key and op.prefix == entry.prefix for op in scope.spec.ops)
    )
    known = [op.key for op in scope.forward_ops() if op.prefix == entry.prefix]
    parent = scope.parents.get(entry)
    lack = (
        f"`{parent.name}` will have no gradient"
        if parent
        else f"`{entry.name}` is not generated"
    )
    what = "is not generated here" if by_hand else "is not a forward op"
    hint = "" if by_hand else did_you_mean(name, known)
    message = f"`{name}` {what}, so {lack}{hint}"
    yield finding(UNKNOWN_OP, name, message, harmless=by_hand)


def cycles(scope: Scope) -> Iterator[Finding]:
    for key, follow in (("backward", scope.backward_of), ("invoke", scope.invoked_by)):
        done: set[OpEntry] = set()
        for start in scope.ops:
            path: list[OpEntry] = []
            entry: OpEntry | None = start
            while entry and entry not in done:
                done.add(entry)
                path.append(entry)
                entry = follow(entry)
            if entry and entry in path:
                loop, last = [*path[path.index(entry) :], entry], path[-1]
                names = " -> ".join(f"`{op.name}`" for op in loop)
                at = (
                    last.invoke.name
                    if last.invoke and key == "invoke"
                    else last.backward
                )
                message = f"`{key}` forms a cycle: {names}"
                yield finding(CYCLE, at or last.name, message)


def grads_are_claimed(scope: Scope) -> Iterator[Finding]:
    by_key: dict[str, list[OpEntry]] = {}
    for entry in scope.edition.ops:
        by_key.setdefault(entry.key, []).append(entry)
    for grad in scope.heads():
        if not (grad.is_grad and (forward := forward_name(grad))):
            continue
        parent = scope.find(forward, grad)
        if scope.spec.lost_ops.may_hold(forward) or (parent and not parent.is_whole):
            continue
        if parent and parent.backward:
            claimed = scope.backward_of(parent)
            if claimed is None or scope.parents[claimed] is not parent:
                continue  # a wrong claim, which is reported there
        if dropped := scope.dropped.get(scope.address(forward, grad)):
            version = scope.edition.version
            message = f"`{grad.name}` needs `{forward}`, which {version} drops"
            yield finding(DROPPED_DEPENDENCY, grad.name, message, dropped.name, "here")
            continue
        # A view lacks the ops that are excluded, and those of other sets.
        namesakes = [e for e in by_key.get(forward, ()) if e.prefix == grad.prefix]
        if not parent and any(e.backward == grad.name for e in namesakes):
            continue
        if parent:
            why = f"add `backward : {grad.name}` to `{parent.name}`"
        elif forward in scope.spec.excluded:
            why = f"its forward op `{forward}` is excluded"
        elif namesakes:
            why = f"its forward op `{forward}` is in the {namesakes[0].set} set"
        else:
            guess = nearest(forward, [op.key for op in scope.forward_ops()])
            why = f"`{forward}` is not an op" + (
                f"; did you mean `{guess}`?" if guess else ""
            )
        fate = "" if parent or scope.joins_sets else ", so it is not generated"
        message = f"no op names `{grad.name}` as its `backward`{fate}: {why}"
        other = parent.name if parent else None
        yield finding(UNCLAIMED_GRAD, grad.name, message, other, "its forward op")


def grads_have_one_owner(scope: Scope) -> Iterator[Finding]:
    for entry in scope.ops:
        grad, at = scope.backward_of(entry), entry.backward
        if not (grad and at and entry.is_sound and grad.forward):
            continue
        if scope.find(entry.name, entry) is not entry:
            continue  # a second definition, which is reported as that
        owner = scope.parents[grad]
        if owner is not entry and not _descends(scope, entry, grad):
            message = f"`{at}` belongs to `{owner.name}`, not to `{entry.name}`"
            yield finding(
                DUPLICATE_OP, at, message, grad.forward.name, "its forward op"
            )


def _descends(scope: Scope, entry: OpEntry, ancestor: OpEntry) -> bool:
    """If so the link closes a cycle, which is reported as that."""
    seen = set()
    while entry is not ancestor and entry in scope.parents and entry not in seen:
        seen.add(entry)
        entry = scope.parents[entry]
    return entry is ancestor
