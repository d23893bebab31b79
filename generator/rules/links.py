"""Rules on the ops that `backward` and `invoke` name."""

from __future__ import annotations

from collections.abc import Iterator

from generator.findings import Finding, did_you_mean, finding, nearest
from generator.model.scope import Scope, forward_name
from generator.reading.source import Text
from generator.reading.spec import Entry, plain


def named_ops_exist(scope: Scope) -> Iterator[Finding]:
    for entry in scope.ops:
        if name := entry.fields.get("backward"):
            yield from _exists(scope, entry, name, is_grad=True)
        if call := entry.fields.get("invoke"):
            yield from _exists(scope, entry, call.name, is_grad=False)


def _exists(scope: Scope, entry: Entry, name: Text, is_grad: bool) -> Iterator[Finding]:
    wanted = "grad op" if is_grad else "forward op"
    key = plain(name)
    if found := scope.find(name, entry):
        if found.is_grad != is_grad:
            message = f"`{name}` is not a {wanted}"
            yield finding("unknown-op", name, message, found.name, "defined here")
    elif dropped := scope.dropped.get((entry.set, key)):
        message = f"`{entry.name}` needs `{name}`, which version {scope.version} drops"
        at = dropped.fields.keys_at.get("versions", dropped.name)
        yield finding("dropped-dependency", name, message, at, "its range")
    elif not scope.spec.may_define(key) and not scope.is_unclaimed(entry):
        peers = [e for e in scope.ops if e.is_grad == is_grad]
        other = next((e for e in peers if e.key == key), None)
        hint = did_you_mean(name, [e.key for e in peers if e.set == entry.set])
        if other:
            hint = f"; it is in the {other.set} set, and names resolve within a set"
        # An op that the spec mentions but does not define is written by hand.
        by_hand = not is_grad and (key in scope.spec.excluded or key in scope.compat)
        if by_hand:
            hint = f", so `{entry.name}` makes no op"
        message = f"`{name}` is no {wanted} of the {entry.set} set{hint}"
        yield finding("unknown-op", name, message, harmless=by_hand)


def cycles(scope: Scope) -> Iterator[Finding]:
    for key, follow in (("backward", scope.backward_of), ("invoke", scope.invoked_by)):
        done: set[Entry] = set()
        for start in scope.ops:
            path: list[Entry] = []
            entry: Entry | None = start
            while entry and entry not in done:
                done.add(entry)
                path.append(entry)
                entry = follow(entry)
            if entry and entry in path:
                loop = [*path[path.index(entry) :], entry]
                link = path[-1].fields[key]
                names = " -> ".join(f"`{each.name}`" for each in loop)
                at = link if key == "backward" else link.name
                yield finding("cycle", at, f"`{key}` leads round in a cycle: {names}")


def grads_are_claimed(scope: Scope) -> Iterator[Finding]:
    for grad in scope.heads():
        if not (grad.is_grad and (forward := forward_name(grad))):
            continue
        parent = scope.find(forward, grad)
        if scope.spec.may_define(forward) or (parent and not parent.is_whole):
            continue
        if parent and "backward" in parent.fields:
            claimed = scope.backward_of(parent)
            if claimed is None or scope.parents[claimed] is not parent:
                continue  # a wrong claim, which is reported there
        if dropped := scope.dropped.get((grad.set, forward)):
            message = f"`{grad.name}` needs `{forward}`, which {scope.version} drops"
            yield finding(
                "dropped-dependency", grad.name, message, dropped.name, "here"
            )
            continue
        if parent:
            why = f"add `backward : {grad.name}` to `{parent.name}`"
        elif forward in scope.spec.excluded:
            why = f"its forward op `{forward}` is excluded"
        else:
            guess = nearest(
                forward, [each.key for each in scope.ops if not each.is_grad]
            )
            why = f"`{forward}` is no op" + (
                f"; did you mean `{guess}`?" if guess else ""
            )
        message = f"no op names `{grad.name}` as its `backward`: {why}"
        other = parent.name if parent else None
        yield finding("unclaimed-grad", grad.name, message, other, "its forward op")
