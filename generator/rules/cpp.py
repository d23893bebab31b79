"""Rules that hold an op to the C++ functions that it names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

from generator.evidence.cpp import Function, Index
from generator.findings import Finding, finding
from generator.model.ops import Model, Op
from generator.views import EAGER, PIR, PROGRAM

from . import cpp_calls, cpp_dtypes
from .cpp_calls import Call
from .cpp_names import AbsentNames, unqualified
from .outcome import Outcome

_Part = list[Finding] | str  # the findings on one function, or why there can be none
_NO_KERNEL = "a kernel is not in the sources"
_NO_INFER_META = "the infer-meta function is not in the sources"
_NO_DECLARATION = "a declaration is absent or has an unknown type"
_NO_CALL = "`param` has a mistake"


def against_sources(models: Mapping[str, Model], index: Index) -> Iterator[Outcome]:
    """Of each entry that names C++, whichever views have it."""
    chains = [c for model in models.values() for c in model.chains + model.left_out]
    ops = {op.entry: op for c in chains for op in c.ops if op.kernel or op.infer_meta}
    forward_of = {chain.ops[1].entry: chain.head for chain in chains if chain.ops[1:]}
    entries = {view: {op.entry for op in model.ops} for view, model in models.items()}
    absent = AbsentNames(index, ops.values())
    for entry, op in ops.items():
        views = {view for view in entries if entry in entries[view]}
        parts = [*_parts(op, views, index, absent)]
        found = [each for part in parts if isinstance(part, list) for each in part]
        found += cpp_dtypes.outputs_differ(op, index)
        if entry in forward_of:
            found += cpp_dtypes.grad_lacks(forward_of[entry], op, index)
        yield Outcome(op, found, next((p for p in parts if isinstance(p, str)), None))


def _parts(
    op: Op, views: Set[str], index: Index, absent: AbsentNames
) -> Iterator[_Part]:
    # Paddle makes a function of a fused op only if its entry asks for one.
    is_eager = EAGER in views and (
        op.entry.set != "fused" or op.entry.has("support_dygraph_mode")
    )
    is_program_only = views.isdisjoint((EAGER, PIR))
    # A hand-written signature decides what such an op passes, not `param`.
    is_manual = is_program_only and bool(op.kernel and op.kernel.manual_signature)
    for func in op.entry.kernel.func:
        if func.name not in index.kernels:
            yield absent.kernel(op, func.name) or _NO_KERNEL
        elif not is_manual:
            registrations = index.kernels[func.name]
            declared = [(r.backend, index.declarations_of(r)) for r in registrations]
            call = cpp_calls.kernel_call(op, func, is_direct=is_eager)
            yield _compared(call, declared) if call else _NO_CALL
    if op.infer_meta:
        name = unqualified(op.infer_meta.func)
        if name not in index.infer_metas:
            yield absent.infer_meta(name) or _NO_INFER_META
        elif not is_manual:
            call = cpp_calls.infer_meta_call(
                op, is_direct=not is_program_only, in_programs=PROGRAM in views
            )
            declared = [(None, [*index.infer_metas[name]])]
            yield _compared(call, declared) if call else _NO_CALL


def _compared(
    call: Call, declared: Sequence[tuple[str | None, Sequence[Function]]]
) -> _Part:
    """Each back end has its own function, of whose overloads one must fit."""
    tried = [
        (backend, *fit)
        for backend, overloads in declared
        if (fit := cpp_calls.closest(call, overloads))
    ]
    is_partial = any(not misfits for _, _, misfits in tried)
    code = "kernel-signature" if call.is_kernel else "infer-meta-signature"
    found = []
    for backend, function, misfits in tried:
        subject = f"`{function.name}`" + f" on {backend}" * is_partial
        cited = (function.location, "declared here")
        found += [
            finding(
                code, at, f"{subject} {clause}", *cited, harmless=is_partial or mild
            )
            for at, clause, mild in misfits
        ] or [
            finding("parameter-order", at, f"`{function.name}` {clause}", *cited)
            for at, clause, _ in cpp_calls.swaps(call, function)
        ]
    return found if tried else _NO_DECLARATION
