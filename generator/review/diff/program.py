"""The program view's changes, op by op under their registered types."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from generator.model.names import EAGER, PROGRAM
from generator.model.ops import Chain, Model, Op

from . import hand_written
from .behaviour import chain_differences
from .callers import caller_differences
from .change import WHOLE_OP, Change, Difference, ViewChanges
from .checkpoints import checkpoint_differences
from .generated_code import code_differences
from .pairing import Arguments, is_unchanged, paired
from .protos import proto_differences
from .registration import registration_differences
from .uses import NO_USE
from .verdicts import BREAKING, RULES


def compare(old: Model, new: Model) -> ViewChanges:
    olds, news = ({c.head.type: c for c in each.chains} for each in (old, new))
    # By type. An entry leaves these when its op turns out to have moved.
    old_entries, new_entries = (
        {hand_written.type_of(compat): compat for compat in each.hand_written}
        for each in (old, new)
    )
    changes: list[Change] = []
    for before, after in paired(olds, news, lambda chain: chain.head.api_name):
        if before and after:
            changes += _kept(before, after, new.is_3x)
        elif before:
            message = f"`{before.head.type}` is removed"
            if new_entries.pop(before.head.type, None):
                message += "; its compat entry stays, so it may now be written by hand"
            changes.append(_about(before.head, "op-removed", message))
        elif after and (was := _former_type(after.head, old, old_entries, new_entries)):
            found = hand_written.move_differences(old_entries.pop(was), after)
            changes += (Change(was, PROGRAM, after.head.api_name, d) for d in found)
        elif after:
            changes.append(
                _about(after.head, "op-added", f"new op `{after.head.type}`")
            )
    for entries in paired(old_entries, new_entries, lambda each: each.name):
        entry = next(filter(None, entries))
        type, name = hand_written.type_of(entry), entry.name
        found = hand_written.entry_differences(*entries)
        changes += (Change(type, PROGRAM, name, each) for each in found)
    ops = (op for each in (old, new) for op in each.ops if op.kernel or op.delegation)
    return ViewChanges(changes, {op.type for op in ops})


def _former_type(
    op: Op, old: Model, old_entries: Collection[str], new_entries: Collection[str]
) -> str | None:
    """The type under which a new op was written by hand, if a compat entry tells."""
    types: list[str] = [op.type]
    if entry := old.compat.get(op.api_name):
        types.append(hand_written.type_of(entry))
    return next((t for t in types if t in old_entries and t not in new_entries), None)


def _about(op: Op, code: str, message: str) -> Change:
    difference = Difference(code, message, op.declared_name.location, WHOLE_OP)
    return Change(op.type, PROGRAM, op.api_name, difference)


def _kept(old: Chain, new: Chain, is_3x: bool) -> list[Change]:
    if is_unchanged(old, new):
        return []
    found = list(_differences(old, new))
    found = found or [(old.head, each) for each in code_differences(old, new, is_3x)]
    return [Change(op.type, PROGRAM, op.api_name, each) for op, each in found]


def _differences(old: Chain, new: Chain) -> Iterator[tuple[Op, Difference]]:
    """Each with the op of the old chain that it is about."""
    before, after = old.head, new.head
    if before.type != after.type:
        message = f"`{before.type}` is now registered as `{after.type}`"
        yield before, Difference("op-renamed", message, after.type.location, WHOLE_OP)
        return
    if before.kernel and not after.kernel:
        message = f"`{after.type}` is no longer registered: it only invokes another op"
        yield before, Difference("op-removed", message, after.declared_name.location)
        return
    arguments = Arguments(before, after)
    if not before.is_grad:  # Paddle gives a grad op no proto
        with_steps = list(proto_differences(before, after, arguments))
        in_proto = [difference for difference, _ in with_steps]
        for each in (
            *in_proto,
            *checkpoint_differences(before, after, with_steps),
            *_in_python(before, after, arguments, in_proto),
        ):
            yield before, each
    for op, _, differences in chain_differences(old, new, arguments):
        yield from ((op, each) for each in differences if op.kernel or op is before)
    yield from registration_differences(old, new)


def _in_python(
    old: Op, new: Op, arguments: Arguments, in_proto: Sequence[Difference]
) -> Iterator[Difference]:
    """What breaks callers of the generated function, and has no breaking row yet."""
    told = {each.cause for each in in_proto if RULES[PROGRAM][each.code] == BREAKING}
    for each in caller_differences(old, new, arguments):
        if RULES[EAGER][each.code] == BREAKING and each.cause not in told:
            part = "results" if each.code == "results-changed" else "parameters"
            yield each._replace(code=f"python-{part}-changed", touches=NO_USE)
    if old.api_name != new.api_name:
        message = f"the function `{old.api_name}` is renamed to `{new.api_name}`"
        at = new.declared_name.location
        yield Difference("python-function-renamed", message, at, WHOLE_OP, NO_USE)
