"""Rules that compare an op with the C++ functions that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from generator.evidence.cpp import Function, Index, Mention, functions_of, mentions_of
from generator.evidence.cpp import declarations as kinds
from generator.findings import Finding, did_you_mean, finding, rule
from generator.lowerings.eager import has_function
from generator.model.names import EAGER, PIR, PROGRAM
from generator.model.ops import Model, Op

from . import cpp_calls, cpp_dtypes
from .cpp_calls import Call
from .cpp_names import Names, names_by_kind
from .outcome import Outcome

KERNEL_SIGNATURE = rule(
    "kernel-signature",
    summary="A kernel's parameters differ from the entry's.",
    reason="Paddle calls kernels through untyped pointers, so this compiles, but the"
    " call fails or reads wrong values. Parameter types that `PD_REGISTER_KERNEL`"
    " cannot compile are also reported. If another back end's kernel matches, it is a"
    " warning, unless it is new under `--since`.",
    fix="Make the entry and the declaration agree.",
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
    reason="The types match, so the call succeeds, but the names show that each"
    " parameter gets the other's value. It is an error in a plug-in.",
    fix="Reorder one side, or rename the C++ parameters.",
    severity="warning",
)
RULE_SIGNATURE = rule(
    "rule-signature",
    summary="An SPMD or composite rule's parameters differ from the entry's.",
    reason="Paddle does not compile. An SPMD rule gets the kernel's inputs and"
    " attributes. A composite rule gets the arguments in `composite`, and in eager"
    " mode the grad op's own.",
    fix="Make the entry agree with the declaration.",
)
UNKNOWN_ATTRIBUTE_READ = rule(
    "unknown-attribute-read",
    summary="A symbolic shape function reads an attribute that the op lacks.",
    reason="It compiles, and fails when PIR infers the op's shape.",
    fix="Use the attribute's name from `args`.",
    severity="warning",
)

_SIGNATURES = {kinds.KERNEL: KERNEL_SIGNATURE, kinds.INFER_META: INFER_META_SIGNATURE}
_Part = list[Finding] | str  # the findings on one function, or why it was not compared
_Declared = tuple[str | None, Sequence[Function]]  # a back end, and its overloads
NO_DECLARATION = "a declaration is absent or has an unknown type"
_NO_CALL = "`param` has a mistake"
_NOT_FOUND = {
    kinds.KERNEL: "a kernel is not in the sources",
    kinds.INFER_META: "the infer-meta function is not in the sources",
}


class Caller(NamedTuple):
    """An entry that names C++, and the views in which Paddle calls that C++."""

    op: Op
    views: frozenset[str]
    forward: Op | None  # of a first-order grad op

    @property
    def is_eager(self) -> bool:
        return EAGER in self.views and has_function(self.op)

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
    ops = {op.identity: op for c in chains for op in c.ops if any(mentions_of(op))}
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
    names = names_by_kind([caller.op for caller in callers], index)
    for caller in filter(lambda caller: is_chosen(caller.op), callers):
        op = caller.op
        found = [*cpp_dtypes.outputs_differ(op, index)]
        if caller.forward:
            found += cpp_dtypes.grad_lacks(caller.forward, op, index)
        gaps, elsewhere = [], []
        for mention in mentions_of(op):
            part = _checked(caller, mention, names[mention.kind], index)
            if isinstance(part, list):
                found += part
            elif gap := part or _NOT_FOUND.get(mention.kind):
                gaps.append(gap)
            else:
                elsewhere.append(mention.kind)
        yield Outcome(op, found, next(iter(gaps), None), (*dict.fromkeys(elsewhere),))


def _checked(
    caller: Caller, mention: Mention, names: Names, index: Index
) -> _Part | None:
    """None if the name may be outside the sources."""
    op, declared = caller.op, _declared(mention, index)
    if not declared:
        return names.absence(mention, op) or None
    found = [*names.faults(mention)]
    if mention.kind == kinds.INTERFACE_FUNCTION:
        found += _stale_reads(op, mention, index)
    for call in _calls(caller, mention, declared[0][1]):
        part = _compared(call, declared, mention.kind) if call else _NO_CALL
        if isinstance(part, str):
            return found or part
        if part:  # a second call would repeat the mistake
            return found + part
    return found


def _declared(mention: Mention, index: Index) -> list[_Declared]:
    if mention.kind == kinds.KERNEL:
        registrations = index.kernels.get(mention.name, ())
        return [(r.backend, index.declarations_of(r)) for r in registrations]
    functions = functions_of(mention, index)
    return [(None, functions)] if functions else []


def _calls(
    caller: Caller, mention: Mention, overloads: Sequence[Function]
) -> Iterator[Call | None]:
    """How Paddle's generated code calls the function. None if the entry has a mistake."""
    op = caller.op
    if mention.kind == kinds.KERNEL and op.kernel and not caller.is_manual:
        for variant in op.kernel.variants:
            if variant.func is mention.written:
                yield cpp_calls.kernel_call(op, variant, is_direct=caller.is_eager)
    elif mention.kind == kinds.INFER_META and not caller.is_manual:
        yield cpp_calls.infer_meta_call(
            op,
            is_direct=not caller.is_program_only,
            in_programs=PROGRAM in caller.views,
        )
    elif mention.kind == kinds.SPMD and not caller.is_program_only:
        yield cpp_calls.spmd_call(op, mention.written, overloads)
    elif mention.kind == kinds.COMPOSITE:
        if PROGRAM in caller.views:
            yield cpp_calls.composite_call(op, as_written=True)
        if EAGER in caller.views:
            yield cpp_calls.composite_call(op, as_written=False)


def _stale_reads(op: Op, mention: Mention, index: Index) -> Iterator[Finding]:
    """Also in the functions that it passes the op to."""
    attrs = [attr.declared.name for attr in op.attrs]
    functions, written = functions_of(mention, index), mention.written
    for function in functions:
        for callee in (mention._replace(name=name) for name in function.calls):
            found = functions_of(callee, index) or index.functions.get(callee.name, ())
            functions += (f for f in found if f not in functions)
        if stale := {read: at for read, at in function.reads if read not in attrs}:
            first, at = next(iter(stale.items()))
            message = (
                f"`{function.name}` reads `{'`, `'.join(stale)}`, but `{op.name}` has no"
                f" such attribute{did_you_mean(first, attrs)}"
            )
            yield finding(UNKNOWN_ATTRIBUTE_READ, written, message, at, "read here")


def _compared(call: Call, declared: Sequence[_Declared], kind: str) -> _Part:
    """Each back end has its own function, and one of its overloads must fit."""
    backends, overloads = zip(*declared, strict=True)
    fits = zip(backends, cpp_calls.closest_of_each(call, overloads), strict=True)
    tried = [(backend, *fit) for backend, fit in fits if fit]
    is_partial = any(not misfits for _, _, misfits in tried)
    broken = _SIGNATURES.get(kind, RULE_SIGNATURE)
    found = []
    for backend, function, misfits in tried:
        subject = f"`{function.name}`" + f" on {backend}" * is_partial
        cited = (function.location, "declared here")
        for at, clause, is_harmless in misfits:
            message, mild = f"{subject} {clause}", is_partial or is_harmless
            wrong = finding(broken, at, message, *cited, harmless=mild)
            found.append(wrong._replace(is_error_if_new=not is_harmless))
        for at, clause, _ in () if misfits else cpp_calls.swaps(call, function):
            message = f"`{function.name}` {clause}"
            found.append(finding(PARAMETER_ORDER, at, message, *cited))
    return found if tried else NO_DECLARATION
