"""Rules on an op's own entry that need no other."""

from __future__ import annotations

from collections.abc import Iterator

from generator.dialect.reading.entries import OpEntry
from generator.dialect.resolving.scope import Scope
from generator.dialect.resolving.versions import NEWEST, OLDEST, Edition, position
from generator.findings import Finding, finding, rule
from generator.findings.common import (
    CONFLICTING_KEYS,
    DUPLICATE_ARGUMENT,
    DUPLICATE_OP,
    IGNORED_VALUE,
    MISSING_KEY,
)

from .names import invokes_cpp, is_pir_only, repeats

BAD_VERSION_RANGE = rule(
    "bad-version-range",
    summary="A version range is invalid.",
    reason="Its bounds must be in `[tool.opgen] versions`, and in order.",
    fix="Write `[first, last]`.",
    is_essential=True,
)


def ops_defined_twice(scope: Scope) -> Iterator[Finding]:
    for entry, first in repeats(scope.ops, lambda op: scope.address(op.name, op)):
        message = f"`{entry.name}` is defined twice"
        yield finding(
            DUPLICATE_OP, entry.name, message, first.name, "first defined here"
        )


def arguments_named_twice(entry: OpEntry) -> Iterator[Finding]:
    lists = [entry.args + entry.output]
    if line := entry.forward:
        lists.append(line.args + line.outputs)
    for args in lists:
        for name, first in repeats([arg.name for arg in args]):
            message = f"`{entry.name}` has two arguments named `{name}`"
            yield finding(DUPLICATE_ARGUMENT, name, message, first, "the first")


def kernel_or_invoke(entry: OpEntry) -> Iterator[Finding]:
    keys, name = entry.keys_at, entry.name
    if "invoke" in keys and "kernel" in keys:
        message = f"`{name}` has both `invoke` and `kernel`; keep one"
        yield finding(
            CONFLICTING_KEYS, keys["invoke"], message, keys["kernel"], "the kernel"
        )
    elif "invoke" in keys and "backward" in keys and not invokes_cpp(entry):
        message = (
            f"`backward` has no effect with `invoke`: `{name}` takes the gradient"
            " of the op that it invokes"
        )
        yield finding(IGNORED_VALUE, keys["backward"], message)
    elif not entry.is_whole or "invoke" in keys or is_pir_only(entry):
        return  # a PIR op may be no more than its signature
    elif entry.has("kernel"):
        if not entry.has("infer_meta"):
            message = f"`{name}` has a kernel, but lacks the key `infer_meta`"
            yield finding(MISSING_KEY, name, message)
    elif "composite" not in keys:
        message = f"`{name}` lacks the key `kernel`, or an `invoke` in its place"
        yield finding(MISSING_KEY, name, message)


def version_ranges(edition: Edition) -> Iterator[Finding]:
    known = edition.versions
    for entry in edition.spec.ranged:
        bounds = entry.versions
        places = [position(bound, known) for bound in bounds]
        for bound, place in zip(bounds, places, strict=True):
            if place is None:
                hint = f", nor `{OLDEST}` or `{NEWEST}`" if known else ""
                listed = ", ".join(known) or "none"
                message = (
                    f"`{bound}` is not among [tool.opgen] versions ({listed}){hint}"
                )
                yield finding(BAD_VERSION_RANGE, bound, message)
        if len(bounds) > 2:
            message = f"a range is `[first, last]`; `{bounds[2]}` is a third bound"
            yield finding(BAD_VERSION_RANGE, bounds[2], message)
        elif len(bounds) == 2 and None not in places and places[0] > places[1]:  # type: ignore[operator]
            message = f"the range is reversed: `{bounds[0]}` comes after `{bounds[1]}`"
            yield finding(BAD_VERSION_RANGE, bounds[0], message)
