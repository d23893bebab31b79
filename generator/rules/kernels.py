"""Rules on the tensor kinds that choose among an op's kernels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.grammars import KernelFunc
from generator.dialect.reading.value_readers import INPUT, OUTPUT
from generator.findings import Finding, finding, rule
from generator.model.ops import Op, Var

from .names import repeats

KERNEL_KINDS = rule(
    "kernel-kinds",
    summary="A kernel's tensor kinds do not fit the op.",
    reason="The wrong kernel could run. It is a warning for output kinds, and for a"
    " kernel that is never chosen.",
    fix="Give one kind for each tensor.",
)


def kinds_fit(op: Op, entry: OpEntry) -> Iterator[Finding]:
    if op.kernel is None or op.kernel.manual_signature:
        return
    keys = entry.kernel
    if len(op.kernel.inputs) + len(op.kernel.attrs) < len(keys.param):
        return  # a param is unknown, so the count of inputs is too
    funcs = keys.func
    for func in funcs:
        if func.input_kinds is not None:
            yield from _count(func, INPUT, func.input_kinds, op.kernel.inputs)
            yield from _count(func, OUTPUT, func.output_kinds, op.outputs)
        elif len(funcs) > 1:
            message = (
                f"`{func.name}` is one of several, so it needs `{{KINDS -> KINDS}}`"
            )
            yield finding(KERNEL_KINDS, func.name, message)
    with_kinds = [func for func in funcs if func.input_kinds is not None]
    for (name, *_), (first, *_) in repeats(with_kinds, lambda f: f.input_kinds):
        message = f"`{name}` is never chosen: `{first}` takes the same kinds"
        yield finding(KERNEL_KINDS, name, message, first, "chosen", harmless=True)


def _count(
    func: KernelFunc, role: str, kinds: Sequence[str], slots: Sequence[Var]
) -> Iterator[Finding]:
    if len(kinds) != len(slots):
        listed = ", ".join(var.declared.name for var in slots)
        message = f"`{func.name}` gives {len(kinds)} {role} kinds for ({listed})"
        yield finding(KERNEL_KINDS, func.name, message, harmless=role == OUTPUT)
