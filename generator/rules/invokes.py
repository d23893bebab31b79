"""Rules on what an `invoke` passes to the op that it calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from generator.dialect.reading.entries import OpEntry
from generator.dialect.resolving.scope import Scope
from generator.findings import Finding, did_you_mean, finding, rule
from generator.findings.common import UNKNOWN_ARGUMENT
from generator.model.signatures import Argument, Call, Constant, Term
from generator.model.types import Type

from .names import fits, invokes_cpp

INVOKE_MISMATCH = rule(
    "invoke-mismatch",
    summary="An `invoke` does not match the op that it calls.",
    reason="The arguments or outputs differ. A whole number written as a float is only"
    " a warning.",
    fix="Match its `args` and `output`.",
    is_essential=True,
)

_FRACTIONAL = ("float", "double")
_WHOLE = ("bool", "int", "int64_t")


def invokes_fit(scope: Scope) -> Iterator[Finding]:
    for entry in scope.ops:
        if not ((call := entry.invoke) and entry.is_sound):
            continue
        passable = entry.args + entry.output * invokes_cpp(entry)
        own: dict[str, Argument] = {arg.name: arg for arg in passable}
        for name in (term.name for term in call.terms):
            if name and name not in own:
                message = f"`{name}` in `invoke` is not an argument of `{entry.name}`"
                yield finding(UNKNOWN_ARGUMENT, name, message + did_you_mean(name, own))
        target = scope.invoked_by(entry)
        if target and target.is_sound:
            yield from _against_target(call, entry, target, own)


def _against_target(
    call: Call, entry: OpEntry, target: OpEntry, own: Mapping[str, Argument]
) -> Iterator[Finding]:
    def mismatch(at: Term | None, other: Argument | OpEntry, message: str) -> Finding:
        place = at.text if at else call.name
        return finding(INVOKE_MISMATCH, place, message, other.name)

    slots = target.args
    if len(call.terms) > len(slots):
        extra = call.terms[len(slots)]
        message = (
            f"`{extra.text}` is an extra argument: `{target.name}` takes {len(slots)}"
        )
        yield mismatch(extra, target, message)
        return
    for slot in slots[len(call.terms) :]:
        if not (slot.default or slot.name in target.optional):
            yield mismatch(None, slot, f"`{target.name}` also needs `{slot.name}`")
            return
    for slot, term in zip(slots, call.terms, strict=False):
        if not (slot.is_guess or _suits(term, slot, own)):
            message = (
                f"`{term.text}` does not fit `{slot.type} {slot.name}` of"
                f" `{target.name}`"
            )
            yield mismatch(term, slot, message)
        elif term.value is not None and _is_float_for_int(term.value, slot.type):
            message = f"`{term.text}` is a float, for `{slot.type} {slot.name}`"
            yield mismatch(term, slot, message)._replace(severity="warning")
    ours, theirs = ([a.type for a in e.output] for e in (entry, target))
    if ours != theirs[: len(ours)]:
        given, wanted = (", ".join(map(str, types)) for types in (theirs, ours))
        message = (
            f"`{target.name}` returns ({given}), but `{entry.name}` needs ({wanted})"
        )
        yield mismatch(None, target, message)


def _suits(term: Term, slot: Argument, own: Mapping[str, Argument]) -> bool:
    wanted = slot.type
    if term.name is None:
        return not wanted.is_tensor and fits(term.value, wanted)
    given = own.get(term.name)
    if given is None or given.is_guess:
        return True  # reported already
    if term.is_dtype:
        return given.type.name == "Tensor" and wanted.kind == "DATA_TYPE"
    is_narrowed = given.type.element in _FRACTIONAL and wanted.element in _WHOLE
    return _family(given) == _family(slot) and not is_narrowed


def _is_float_for_int(value: Constant, type: Type) -> bool:
    items = value if isinstance(value, tuple) else (value,)
    return type.element in _WHOLE and any(isinstance(item, float) for item in items)


def _family(arg: Argument) -> tuple[str, bool]:
    """Types of one family convert to each other."""
    type = arg.type
    if type.kind not in ("PLAIN", "SCALAR", "INT_ARRAY"):
        return type.kind, False
    return type.element if type.element in ("Tensor", "str") else "number", type.is_list
