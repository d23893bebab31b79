"""The program view's changes, op by op under their registered types."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from generator.model.names import PROGRAM
from generator.model.ops import Chain, Model, Op
from generator.review.facts import Fact
from generator.review.fields import LEGACY_NAME
from generator.review.rules import BREAKING, Common, Eager, Program, Rule

from . import hand_written
from .behaviour import chain_differences
from .callers import caller_differences
from .change import WHOLE_OP, Change, Difference, ViewChanges
from .checkpoints import checkpoint_differences
from .pairing import paired
from .protos import one_sided_names, proto_differences
from .uses import EVERY_USE, NO_USE, Uses


def compare(old: Model, new: Model) -> ViewChanges:
    olds, news = ({c.head.type: c for c in model.chains} for model in (old, new))
    # By type. An entry leaves these when its op turns out to have moved.
    old_entries, new_entries = (
        {hand_written.type_of(compat): compat for compat in model.hand_written}
        for model in (old, new)
    )
    changes: list[Change] = []
    for before, after in paired(olds, news, lambda chain: chain.head.api_name):
        if before and after:
            changes += _kept(before, after) if before != after else ()
        elif before:
            message = f"`{before.head.type}` is removed"
            if new_entries.pop(before.head.type, None):
                message += "; its compat entry stays, so it may now be written by hand"
            changes.append(_about(before.head, Common.OP_REMOVED, message))
        elif after and (was := _former_type(after.head, old, old_entries, new_entries)):
            found = hand_written.move_differences(old_entries.pop(was), after)
            changes += (Change(was, PROGRAM, after.head.api_name, d) for d in found)
        elif after:
            message = f"new op `{after.head.type}`"
            changes.append(_about(after.head, Common.OP_ADDED, message))
    for entries in paired(old_entries, new_entries, lambda compat: compat.name):
        entry = next(filter(None, entries))
        type, name = hand_written.type_of(entry), entry.name
        found = hand_written.entry_differences(*entries)
        changes += (Change(type, PROGRAM, name, d) for d in found)
    ops = (op for side in (old, new) for op in side.ops if op.kernel or op.delegation)
    return ViewChanges(changes, {op.type for op in ops})


def _former_type(
    op: Op, old: Model, old_entries: Collection[str], new_entries: Collection[str]
) -> str | None:
    """The type under which a new op was written by hand, if a compat entry tells."""
    types: list[str] = [op.type]
    if entry := old.compat.get(op.api_name):
        types.append(hand_written.type_of(entry))
    return next((t for t in types if t in old_entries and t not in new_entries), None)


def _about(op: Op, rule: Rule, message: str, uses: Uses = EVERY_USE) -> Change:
    at, is_gone = op.declared_name.location, rule is Common.OP_REMOVED
    difference = Difference(rule, message, at, WHOLE_OP, uses, is_gone)
    return Change(op.type, PROGRAM, op.api_name, difference)


def _kept(old: Chain, new: Chain) -> list[Change]:
    found = _differences(old, new)
    changes = [Change(op.type, PROGRAM, op.api_name, change) for op, change in found]
    if changes or list(_grad_slots(old)) == list(_grad_slots(new)):
        return changes
    message = "the generated code changes with a grad op, or with an op that it invokes"
    return [_about(new.head, Program.CODE, message, NO_USE)]


def _grad_slots(chain: Chain) -> Iterator[object]:
    """What the generated gradient code names, even where its meaning is the same."""
    for op in chain.ops:
        if wiring := op.wiring:
            yield op.type, wiring.type, [attr.name for attr, _ in wiring.attrs]
            for wire in (*wiring.inputs, *wiring.outputs):
                yield wire.slot.name, wire.slot.flags, wire.keep_empty


def _differences(old: Chain, new: Chain) -> Iterator[tuple[Op, Difference]]:
    """Each with the op of the old chain that it is about."""
    before, after = old.head, new.head
    if before.type != after.type:
        message = f"`{before.type}` is now registered as `{after.type}`"
        at = after.type.location
        yield before, Difference(Common.OP_RENAMED, message, at, WHOLE_OP)
        return
    if before.kernel and not after.kernel:
        message = f"`{after.type}` is no longer registered: it only invokes another op"
        at = after.declared_name.location
        yield before, Difference(Common.OP_REMOVED, message, at)
        return
    if not before.is_grad:  # Paddle gives a grad op no proto
        in_proto = list(proto_differences(before, after))
        in_history = checkpoint_differences(before, after, in_proto)
        for found in (*in_proto, *in_history, *_in_python(before, after, in_proto)):
            yield before, found
    reported = one_sided_names(before, after)

    def is_new(fact: Fact) -> bool:
        """A grad op's legacy names follow those of the forward op."""
        name = fact.text.removesuffix("@GRAD")
        return fact.label != LEGACY_NAME or name not in reported

    for op, found in chain_differences(PROGRAM, old, new, is_new):
        if op.kernel or op is before:
            yield op, found


def _in_python(old: Op, new: Op, in_proto: list[Difference]) -> Iterator[Difference]:
    """What breaks callers of the generated function, and has no breaking row yet."""
    reported = {found.cause for found in in_proto if found.rule.verdict == BREAKING}
    for found in caller_differences(old, new):
        if found.rule.verdict == BREAKING and found.cause not in reported:
            is_result = found.rule is Eager.RESULTS
            rule = Program.RESULTS if is_result else Program.PARAMETERS
            yield found._replace(rule=rule, touches=NO_USE)
    if old.api_name != new.api_name:
        message = f"the function `{old.api_name}` is renamed to `{new.api_name}`"
        at = new.declared_name.location
        yield Difference(Program.FUNCTION_RENAMED, message, at, WHOLE_OP, NO_USE)
