"""Rules on how a grad op fits its forward op."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.value_readers import ATTRIBUTE, INPUT, OUTPUT
from generator.dialect.resolving.forward_names import ForwardNames
from generator.dialect.resolving.scope import Scope, forward_name
from generator.findings import Finding, did_you_mean, finding, rule
from generator.findings.spelling import is_one_slip
from generator.model.ops import Chain, Op, Source
from generator.model.signatures import Argument, Prototype

from .names import is_pir_only, roles

FORWARD_MISMATCH = rule(
    "forward-mismatch",
    summary="A grad op disagrees with its forward op.",
    reason="`forward` names arguments by position, so a difference can connect the"
    " wrong tensor. It is a warning if only a name or a default differs.",
    fix="Copy the forward op's signature.",
)
UNKNOWN_GRAD_INPUT = rule(
    "unknown-grad-input",
    summary="A grad op reads an input or attribute that does not exist.",
    reason="It would get no value.",
    fix="Use a name from `forward`, or `OUTPUT_grad`.",
    is_essential=True,
)
UNKNOWN_GRAD_OUTPUT = rule(
    "unknown-grad-output",
    summary="A grad op's output is not the gradient of an input.",
    reason="The result would not be used.",
    fix="Name it `INPUT_grad`.",
    is_essential=True,
)
OPTIONAL_MISMATCH = rule(
    "optional-mismatch",
    summary="A grad op requires a tensor that may be absent.",
    reason="The gradient fails whenever the optional input is absent.",
    fix="List it under the grad op's `optional`.",
    severity="warning",
)


def forward_lines(scopes: Iterable[Scope]) -> Iterator[Finding]:
    """The `forward` line repeats the forward op's signature, by position."""
    pairs = dict.fromkeys(pair for scope in scopes for pair in scope.parents.items())
    for grad, parent in pairs:
        if not (parent.is_sound and (line := grad.forward)):
            continue
        if forward_name(grad) != parent.key:
            message = (
                f"`forward` names `{line.name}`, but `{grad.name}` is the grad op of"
                f" `{parent.name}`"
            )
            yield _mismatch(line, parent, message)
        inputs, attrs = _inputs_and_attrs(line.args)
        own_inputs, own_attrs = _inputs_and_attrs(parent.args)
        for role, repeated, declared in (
            (INPUT, inputs, own_inputs),
            (ATTRIBUTE, attrs, own_attrs),
            (OUTPUT, line.outputs, parent.output),
        ):
            if repeated != declared:
                yield from _compare(role, repeated, declared, line, parent)


def _inputs_and_attrs(args: Sequence[Argument]) -> tuple[Sequence[Argument], ...]:
    inputs = [arg for arg in args if arg.type.is_tensor]
    return inputs, [arg for arg in args if not arg.type.is_tensor]


def _mismatch(
    at: Argument | Prototype,
    other: Argument | OpEntry,
    message: str,
    harmless: bool = False,
) -> Finding:
    return finding(FORWARD_MISMATCH, at.name, message, other.name, harmless=harmless)


def _compare(
    role: str,
    repeated: Sequence[Argument],
    declared: Sequence[Argument],
    line: Prototype,
    parent: OpEntry,
) -> Iterator[Finding]:
    names, own_names = ([arg.name for arg in args] for args in (repeated, declared))
    if len(names) != len(own_names):
        odd = [name for name in own_names if name not in names]
        odd += [name for name in names if name not in own_names]
        message = (
            f"`forward` and `{parent.name}` differ in their {role}s"
            f" ({len(names)} against {len(own_names)}): `{'`, `'.join(odd)}`"
        )
        yield _mismatch(
            line, parent, message, harmless=names == own_names[: len(names)]
        )
        return
    # A grad op's tensors must be renamed, to keep `x_grad` free for its own gradient.
    may_rename = parent.is_grad and role != ATTRIBUTE
    for ours, theirs in zip(repeated, declared, strict=True):
        if ours[:3] == theirs[:3]:
            continue
        if ours.name != theirs.name and not may_rename:
            message = (
                f"`forward` has `{ours.name}` where `{parent.name}` has `{theirs.name}`"
            )
            is_moved = ours.name in own_names
            yield _mismatch(ours, theirs, message, harmless=not is_moved)
            if is_moved:
                return
        yield from _types(ours, theirs, f"in `{parent.name}`")
        yield from _defaults(ours, theirs, parent)


def _defaults(ours: Argument, theirs: Argument, parent: OpEntry) -> Iterator[Finding]:
    if not (ours.default and theirs.default) or ours.is_guess or theirs.is_guess:
        return
    here, there = ours.default.value, theirs.default.value
    if here != there and repr(here) != repr(there):  # a NaN equals only in print
        message = (
            f"`{ours.name}` defaults to `{ours.default.text}` here, but to"
            f" `{theirs.default.text}` in `{parent.name}`"
        )
        yield _mismatch(ours, theirs, message, harmless=True)


def _types(ours: Argument, theirs: Argument, where: str) -> Iterator[Finding]:
    if ours.type != theirs.type and not (ours.is_guess or theirs.is_guess):
        message = f"`{ours.type} {ours.name}` is `{theirs.type} {theirs.name}` {where}"
        are_scalars = ours.type.kind == theirs.type.kind == "SCALAR"
        yield _mismatch(ours, theirs, message, harmless=are_scalars)


def slots_exist(chain: Chain) -> Iterator[Finding]:
    for forward, grad in pairwise(chain.ops):
        if line := grad.forward:
            yield from _slots_of(
                grad, line, ForwardNames(forward, line), is_pir_only(chain.head)
            )


def _slots_of(
    grad: Op, line: Prototype, names: ForwardNames, is_pir: bool
) -> Iterator[Finding]:
    # An attribute that only the `forward` line has is reported as a fault of that line.
    attrs = {name: attr.declared for name, attr in names.attrs.items()}
    known_by_role = {
        INPUT: {name: origin.written for name, origin in names.reads.items()},
        ATTRIBUTE: attrs | dict(names.written_attrs.items()),
        OUTPUT: {name: origin.written for name, origin in names.writes.items()},
    }
    for role, arg in roles(grad):
        name, known = arg.name, known_by_role[role]
        if origin := known.get(name):
            # Its type is right if the `forward` line or the forward op agrees with it.
            if arg.type != attrs.get(name, origin).type:
                yield from _types(arg, origin, "in `forward`")
            continue
        if role == OUTPUT:
            if name in names.reads and _is_intermediate(grad, arg):
                continue
            problem = f"writes `{name}`, which is not the gradient of an input"
        elif role == INPUT:
            problem = (
                f"reads `{name}`, which is not an input, output or output gradient"
            )
        elif arg.default is None:
            problem = f"reads `{name}`, which has no default and is not an attribute"
        else:
            yield from _near_attribute(arg, grad, known)
            continue
        broken = UNKNOWN_GRAD_OUTPUT if role == OUTPUT else UNKNOWN_GRAD_INPUT
        hint = did_you_mean(name, known) or f"; known: {', '.join(known) or 'none'}"
        message = f"`{grad.declared_name}` {problem} of `{line.name}`{hint}"
        # A PIR grad op may also write the gradient of an output, as scratch space.
        is_scratch = (
            is_pir
            and role == OUTPUT
            and any(
                name.startswith(read) and origin.source is Source.OUTPUT_GRAD
                for read, origin in names.reads.items()
            )
        )
        yield finding(broken, name, message, harmless=is_scratch)


def _near_attribute(arg: Argument, grad: Op, attrs: Iterable[str]) -> Iterator[Finding]:
    """An attribute of the grad op alone always has its default."""
    own = [parameter.declared.name for parameter in grad.parameters]
    for name in attrs:
        if name not in own and is_one_slip(arg.name, name):
            message = f"the forward op has no `{arg.name}`; did you mean `{name}`?"
            yield finding(FORWARD_MISMATCH, arg.name, message, harmless=True)


def _is_intermediate(grad: Op, output: Argument) -> bool:
    """An invoked op's intermediate output may go where the forward op's went."""
    if not grad.invoke:
        return False
    written = grad.wiring.outputs if grad.wiring else ()
    return not grad.wiring or any(
        wire.slot.intermediate and wire.slot.declared.name == output.name
        for wire in written
    )


def optional_tensors(forward: Op, grad: Op, entry: OpEntry) -> Iterator[Finding]:
    if not (grad.kernel and entry.is_whole):
        return
    for slot, source, origin, _ in grad.wiring.inputs if grad.wiring else ():
        if source is not Source.INPUT or slot.dispensable or not origin.dispensable:
            continue
        name = slot.declared.name
        own = {var.declared.name for var in (*grad.inputs, *grad.outputs)}
        is_misspelt = not own.issuperset(entry.optional)
        others = [var.declared.name for var in forward.inputs if var is not origin]
        if not (is_misspelt or name in others):  # either is reported as what it is
            message = (
                f"`{name}` is optional in `{forward.name}`, so `{grad.name}` must list"
                " it under `optional`"
            )
            at = origin.declared.name
            yield finding(OPTIONAL_MISMATCH, name, message, at, "optional here")
