"""Rules that compare an op with the C++ functions that it names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from generator.evidence.cpp import (
    Function,
    Index,
    Mention,
    Registration,
    functions_of,
    mentions_of,
)
from generator.evidence.cpp import declarations as kinds
from generator.findings import Finding, did_you_mean, finding, rule
from generator.lowerings.eager import has_function
from generator.lowerings.pir import ATTRIBUTE_TYPES
from generator.model.names import EAGER, PIR, PROGRAM
from generator.model.ops import Model, Op

from . import cpp_calls, cpp_dtypes
from .cpp_calls import Call
from .cpp_names import kernel_names, names_by_kind
from .outcome import Outcome
from .registrations import WRONG_KERNEL, Registrations, unknown_type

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
    summary="A symbolic shape function reads an attribute by a wrong name or type.",
    reason="It compiles, and fails when PIR infers the op's shape.",
    fix="Use the attribute's name and type from `args`.",
    severity="warning",
)

_SIGNATURES = {kinds.KERNEL: KERNEL_SIGNATURE, kinds.INFER_META: INFER_META_SIGNATURE}
_Declared = tuple[Registration | None, Sequence[Function]]  # with its overloads
NO_DECLARATION = "a declaration is absent or has an unknown type"
# The PIR attributes of plain types, by the names of their classes.
_PLAIN = {
    stored.removeprefix("pir::"): type
    for type, stored in ATTRIBUTE_TYPES.items()
    if stored.startswith("pir::")
}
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
    ops = [caller.op for caller in callers]
    names, registrations = names_by_kind(ops, index), Registrations(index)
    unused = index.kernels.keys() - {name for op in ops for name in kernel_names(op)}
    op_names = {op.name for op in ops}
    for caller in filter(lambda caller: is_chosen(caller.op), callers):
        op = caller.op
        found = [*cpp_dtypes.outputs_differ(op, index)]
        if caller.forward:
            found += cpp_dtypes.grad_lacks(caller.forward, op, index)
        if op.api_name in unused and not caller.is_manual:
            found += _borrowed_kernels(op, op_names)
        gaps, elsewhere = [], []
        for mention in mentions_of(op):
            if declared := _declared(mention, index):
                found += names[mention.kind].faults(mention)
                if mention.kind == kinds.INTERFACE_FUNCTION:
                    found += _wrong_reads(op, mention, index)
                for kernel, functions in declared:
                    found += registrations.faults(kernel, functions) if kernel else ()
                misfits, gap = _against_calls(caller, mention, declared)
                found += misfits
                gaps += [gap] if gap else []
            elif absent := names[mention.kind].absence(mention, op):
                found += absent
            elif mention.kind in _NOT_FOUND:
                gaps.append(_NOT_FOUND[mention.kind])
            else:
                elsewhere.append(mention.kind)
        yield Outcome(op, found, next(iter(gaps), None), (*dict.fromkeys(elsewhere),))


def _borrowed_kernels(op: Op, op_names: Collection[str]) -> Iterator[Finding]:
    """For an op whose namesake is a kernel that no entry uses."""
    for name in kernel_names(op):
        if name in op_names:
            message = f"`{op.name}` runs the kernel `{name}`; did you mean `{op.name}`?"
            yield finding(WRONG_KERNEL, name, message)


def _declared(mention: Mention, index: Index) -> list[_Declared]:
    if mention.kind == kinds.KERNEL:
        return [
            (r, index.declarations_of(r)) for r in index.kernels.get(mention.name, ())
        ]
    functions = functions_of(mention, index)
    return [(None, functions)] if functions else []


def _against_calls(
    caller: Caller, mention: Mention, declared: Sequence[_Declared]
) -> tuple[list[Finding], str | None]:
    """The findings, and why a function was not compared."""
    for call in _calls(caller, mention, declared[0][1]):
        found, gap = _compared(call, declared, mention.kind) if call else ([], _NO_CALL)
        if found or gap:  # a second call would repeat the mistake
            return found, gap
    return [], None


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


def _wrong_reads(op: Op, mention: Mention, index: Index) -> Iterator[Finding]:
    """Also in the functions that it passes the op to."""
    attrs: dict[str, str] = {a.declared.name: a.declared.type.name for a in op.attrs}
    functions, written = functions_of(mention, index), mention.written
    for function in functions:
        for callee in (mention._replace(name=name) for name in function.calls):
            found = functions_of(callee, index) or index.functions.get(callee.name, ())
            functions += (f for f in found if f not in functions)
        if stale := {name: at for name, _, at in function.reads if name not in attrs}:
            first, at = next(iter(stale.items()))
            message = (
                f"`{function.name}` reads `{'`, `'.join(stale)}`, but `{op.name}` has no"
                f" such attribute{did_you_mean(first, attrs)}"
            )
            yield finding(UNKNOWN_ATTRIBUTE_READ, written, message, at, "read here")
        for name, stored, at in function.reads:
            read, declared = _PLAIN.get(stored.rpartition("::")[2]), attrs.get(name)
            if read and declared != read and declared in _PLAIN.values():
                message = f"`{function.name}` reads `{declared} {name}` as `{stored}`"
                yield finding(UNKNOWN_ATTRIBUTE_READ, written, message, at, "read here")


def _compared(
    call: Call, declared: Sequence[_Declared], kind: str
) -> tuple[list[Finding], str | None]:
    """Each back end has its own function, and one of its overloads must fit."""
    fits = cpp_calls.closest_of_each(call, [overloads for _, overloads in declared])
    if not any(fits):
        return [], NO_DECLARATION
    is_partial = any(fit and not fit.misfits for fit in fits)
    broken = _SIGNATURES.get(kind, RULE_SIGNATURE)
    gap = None
    found: list[Finding] = []
    fitting: dict[str, Function] = {}  # one for each parameter list
    for (kernel, overloads), fit in zip(declared, fits, strict=True):
        on_backend = f" on {kernel.backend}" if kernel else ""
        if fit is None:
            if kernel and kernel.function:  # a class has no parameters to compare
                gap = NO_DECLARATION
            found += filter(
                None, [unknown_type(overloads, f"`{call.func}`{on_backend}")]
            )
            continue
        function, misfits = fit
        subject = f"`{function.name}`" + on_backend * is_partial
        for at, clause, is_harmless in misfits:
            message, mild = f"{subject} {clause}", is_partial or is_harmless
            wrong = finding(broken, at, message, function, harmless=mild)
            found.append(wrong._replace(is_error_if_new=not is_harmless))
        if not misfits:
            # A definition may name its parameters unlike the prototype.
            alike = (
                f
                for f in overloads
                if f.has_body and len(f.parameters) == len(function.parameters)
            )
            for other in (function, *alike):
                fitting.setdefault(other.listed, other)
    for function in fitting.values():
        for at, clause, _ in cpp_calls.swaps(call, function):
            message = f"`{function.name}` {clause}"
            found.append(finding(PARAMETER_ORDER, at, message, function))
    return found, gap
