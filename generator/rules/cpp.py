"""Rules that compare an op with the C++ functions that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from generator.evidence.cpp import Function, Index
from generator.findings import Finding, finding, rule
from generator.model.names import EAGER, PIR, PROGRAM
from generator.model.ops import Model, Op

from . import cpp_calls, cpp_dtypes
from .cpp_calls import Call
from .cpp_names import AbsentNames, unqualified
from .outcome import Outcome

KERNEL_SIGNATURE = rule(
    "kernel-signature",
    summary="A kernel's parameters differ from the entry's.",
    reason="Paddle calls a kernel through an untyped pointer or by position, so the"
    " mismatch compiles, and the call fails or reads wrong values. A parameter form"
    " that `PD_REGISTER_KERNEL` cannot compile is reported too. It is a warning if"
    " the kernel of another back end fits.",
    fix="Make `args`, `param`, `optional`, `output` and the tensor kinds agree with"
    " the declaration.",
)
INFER_META_SIGNATURE = rule(
    "infer-meta-signature",
    summary="An infer-meta function's parameters differ from the entry's.",
    reason="The call does not compile, or it fails when a program is built.",
    fix="Make `infer_meta.param` and `output` agree with the declaration.",
)
PARAMETER_ORDER = rule(
    "parameter-order",
    summary="Two arguments are swapped in the C++.",
    reason="Their types agree, so the call succeeds, but their names show that each"
    " parameter gets the other's value.",
    fix="Reorder one side, or rename the C++ parameters.",
    severity="warning",
)

_Part = list[Finding] | str  # the findings on one function, or why it was not compared
_NO_KERNEL = "a kernel is not in the sources"
_NO_INFER_META = "the infer-meta function is not in the sources"
NO_DECLARATION = "a declaration is absent or has an unknown type"
_NO_CALL = "`param` has a mistake"


class Caller(NamedTuple):
    """An entry that names C++, and the views in which Paddle calls that C++."""

    op: Op
    views: frozenset[str]
    forward: Op | None  # of a first-order grad op

    @property
    def is_eager(self) -> bool:
        """Paddle makes a function of a fused op only if its entry asks for one."""
        asks = "support_dygraph_mode" in self.op.keys_at
        return EAGER in self.views and (self.op.set != "fused" or asks)

    @property
    def is_program_only(self) -> bool:
        return self.views.isdisjoint((EAGER, PIR))

    @property
    def is_manual(self) -> bool:
        """A hand-written signature decides what such an op passes, not `param`."""
        kernel = self.op.kernel
        return self.is_program_only and bool(kernel and kernel.manual_signature)


def callers_in(models: Mapping[str, Model]) -> list[Caller]:
    """Each entry once, whichever views have it."""
    chains = [c for model in models.values() for c in model.chains + model.left_out]
    ops = {
        op.identity: op for c in chains for op in c.ops if op.kernel or op.infer_meta
    }
    forward_of = {c.ops[1].identity: c.head for c in chains if c.ops[1:]}
    in_view = {view: {op.identity for op in m.ops} for view, m in models.items()}
    return [
        Caller(
            op, frozenset(v for v in in_view if key in in_view[v]), forward_of.get(key)
        )
        for key, op in ops.items()
    ]


def against_sources(
    models: Mapping[str, Model],
    index: Index,
    is_chosen: Callable[[Op], bool] = lambda op: True,
) -> Iterator[Outcome]:
    callers = callers_in(models)
    absent = AbsentNames(index, [caller.op for caller in callers])
    for caller in filter(lambda caller: is_chosen(caller.op), callers):
        parts = [*_parts(caller, index, absent)]
        found = [f for part in parts if isinstance(part, list) for f in part]
        found += cpp_dtypes.outputs_differ(caller.op, index)
        if caller.forward:
            found += cpp_dtypes.grad_lacks(caller.forward, caller.op, index)
        gap = next((part for part in parts if isinstance(part, str)), None)
        yield Outcome(caller.op, found, gap)


def _parts(caller: Caller, index: Index, absent: AbsentNames) -> Iterator[_Part]:
    op = caller.op
    for variant in op.kernel.variants if op.kernel else ():
        if variant.func not in index.kernels:
            yield absent.kernel(op, variant.func) or _NO_KERNEL
        elif not caller.is_manual:
            registrations = index.kernels[variant.func]
            declared = [(r.backend, index.declarations_of(r)) for r in registrations]
            call = cpp_calls.kernel_call(op, variant, is_direct=caller.is_eager)
            yield _compared(call, declared) if call else _NO_CALL
    if op.infer_meta:
        name = unqualified(op.infer_meta.func)
        if name not in index.infer_metas:
            yield absent.infer_meta(name) or _NO_INFER_META
        elif not caller.is_manual:
            call = cpp_calls.infer_meta_call(
                op,
                is_direct=not caller.is_program_only,
                in_programs=PROGRAM in caller.views,
            )
            declared = [(None, [*index.infer_metas[name]])]
            yield _compared(call, declared) if call else _NO_CALL


def _compared(
    call: Call, declared: Sequence[tuple[str | None, Sequence[Function]]]
) -> _Part:
    """Each back end has its own function, and one of its overloads must fit."""
    tried = [
        (backend, *fit)
        for backend, overloads in declared
        if (fit := cpp_calls.closest(call, overloads))
    ]
    is_partial = any(not misfits for _, _, misfits in tried)
    broken = KERNEL_SIGNATURE if call.is_kernel else INFER_META_SIGNATURE
    found = []
    for backend, function, misfits in tried:
        subject = f"`{function.name}`" + f" on {backend}" * is_partial
        cited = (function.location, "declared here")
        found += [
            finding(
                broken,
                m.at,
                f"{subject} {m.clause}",
                *cited,
                harmless=is_partial or m.is_harmless,
            )
            for m in misfits
        ] or [
            finding(
                PARAMETER_ORDER, swap.at, f"`{function.name}` {swap.clause}", *cited
            )
            for swap in cpp_calls.swaps(call, function)
        ]
    return found if tried else NO_DECLARATION
