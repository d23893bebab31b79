"""Rules on an op's own entry that need no other."""

from __future__ import annotations

from collections.abc import Iterator

from generator.findings import Finding, finding
from generator.model.scope import Scope
from generator.model.versions import NEWEST, OLDEST, position

from .names import repeats


def ops_defined_twice(scope: Scope) -> Iterator[Finding]:
    for entry, first in repeats(scope.ops, lambda each: (each.set, each.key)):
        message = f"`{entry.name}` is defined twice"
        yield finding(
            "duplicate-op", entry.name, message, first.name, "first defined here"
        )


def arguments_named_twice(scope: Scope) -> Iterator[Finding]:
    for entry in scope.ops:
        lists = [(*entry.fields.get("args", ()), *entry.fields.get("output", ()))]
        if line := entry.fields.get("forward"):
            lists.append(line.args + line.outputs)
        for args in lists:
            for name, first in repeats([arg.name for arg in args]):
                message = f"`{entry.name}` has two arguments named `{name}`"
                yield finding("duplicate-argument", name, message, first, "the first")


def kernel_or_invoke(scope: Scope) -> Iterator[Finding]:
    for entry in scope.ops:
        keys, name = entry.fields.keys_at, entry.name
        if "invoke" in keys and "kernel" in keys:
            message = f"`{name}` has both `invoke` and `kernel`; keep one"
            other = keys["kernel"]
            yield finding(
                "conflicting-keys", keys["invoke"], message, other, "the kernel"
            )
        elif "invoke" in keys and "backward" in keys:
            message = (
                f"`backward` has no effect beside `invoke`: `{name}` takes the gradient"
                " of the op that it invokes"
            )
            yield finding("ignored-value", keys["backward"], message)
        elif not entry.is_whole or "invoke" in keys:
            continue
        elif "kernel" in entry.fields:
            if "infer_meta" not in entry.fields:
                message = f"`{name}` has a kernel, but lacks the key `infer_meta`"
                yield finding("missing-key", name, message)
        elif "composite" not in keys:
            message = f"`{name}` lacks the key `kernel`, or an `invoke` in its place"
            yield finding("missing-key", name, message)


def version_ranges(scope: Scope) -> Iterator[Finding]:
    known = scope.versions
    for entry in scope.spec.entries:
        bounds = entry.fields.get("versions", ())
        places = [position(bound, known) for bound in bounds]
        for bound, place in zip(bounds, places, strict=True):
            if place is None:
                hint = f", nor `{OLDEST}` or `{NEWEST}`" if known else ""
                listed = ", ".join(known) or "none"
                message = (
                    f"`{bound}` is not among [tool.opgen] versions ({listed}){hint}"
                )
                yield finding("bad-version-range", bound, message)
        if len(bounds) > 2:
            message = f"a range is `[first, last]`; `{bounds[2]}` is a third bound"
            yield finding("bad-version-range", bounds[2], message)
        elif len(bounds) == 2 and None not in places and places[0] > places[1]:  # type: ignore[operator]
            message = f"the range is reversed: `{bounds[0]}` comes after `{bounds[1]}`"
            yield finding("bad-version-range", bounds[0], message)
