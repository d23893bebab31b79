"""Ops that are written by hand, of which the spec has only a compat entry.

Paddle 3 translates a saved program by the legacy names in these entries.
"""

from __future__ import annotations

from collections.abc import Iterator

from generator.model.compat import Compat
from generator.model.ops import Attr, Chain, Var
from generator.review.facts import Fact
from generator.review.fields import HAND_WRITTEN, LEGACY_NAME, REGISTERED_TYPE, facts_of
from generator.review.op_text import Names
from generator.review.rules import Common, Program
from generator.source import Text

from .behaviour import fact_differences
from .change import WHOLE_OP, Difference
from .protos import REMOVED, RENAMED
from .uses import VARIABLES, Filling, Storing, Uses

# A breaking difference, with the label and the owner of the fact that it replaces.
_Break = tuple[tuple[str, str], Difference]


def type_of(compat: Compat) -> str:
    return compat.registered_types[0]


def entry_differences(old: Compat | None, new: Compat | None) -> Iterator[Difference]:
    """Of an op that is still written by hand."""
    if old and new:
        if old != new:
            yield from fact_differences(_facts(old), _facts(new))
    elif entry := old or new:
        verb = "loses its" if old else "gains a"
        message = f"`{type_of(entry)}`, which is not generated, {verb} compat entry"
        yield Difference(Program.COMPAT, message, entry.declared_name.location)


def move_differences(old: Compat, chain: Chain) -> Iterator[Difference]:
    """Of an op that was written by hand, and that the YAML now declares."""
    op, known = chain.head, _names_in(chain)
    message = (
        f"`{type_of(old)}` was written by hand, and is now generated; only what its"
        " compat entry said is compared"
    )
    yield Difference(
        Program.MOVED_TO_YAML, message, op.declared_name.location, WHOLE_OP
    )
    breaks = dict(_lost_names(old, chain, known)) | dict(_lost_forms(old, chain, known))
    yield from breaks.values()
    rest = {
        (fact.label, fact.owner): fact
        for fact in _facts(old)
        if (fact.label, fact.owner) not in breaks and fact.text not in (op.type, *known)
    }
    after = (fact for fact in _facts(op.compat) if (fact.label, fact.owner) in rest)
    yield from fact_differences(rest.values(), after)


def _facts(compat: Compat) -> list[Fact]:
    return [fact for fact in facts_of(compat, Names(), HAND_WRITTEN) if fact.text]


def _lost_names(old: Compat, chain: Chain, known: set[str]) -> Iterator[_Break]:
    """The legacy names that the new proto lacks."""
    op = chain.head
    if type_of(old) != op.type:
        message = f"`{type_of(old)}` is now registered as `{op.type}`"
        renamed = Difference(Common.OP_RENAMED, message, op.type.location)
        yield (REGISTERED_TYPE, ""), renamed
    for role, renames, members in (
        ("input", old.inputs, op.inputs),
        ("output", old.outputs, op.outputs),
        ("attribute", old.attrs, op.attrs),
    ):
        for name, legacy in renames.items():
            now = next((m for m in members if m.declared.name == name), None)
            if (now.name != legacy) if now else (legacy not in known):
                yield (LEGACY_NAME, name), _lost(role, legacy, now)


def _lost_forms(old: Compat, chain: Chain, known: set[str]) -> Iterator[_Break]:
    """The ways to give a Scalar or an IntArray that the new proto lacks."""
    for name, form in old.forms.items():
        attr = next((a for a in chain.head.attrs if a.declared.name == name), None)
        carriers = {var.duplicable: var for var in attr.carriers} if attr else {}
        for key, slot, is_list in (
            ("tensor_name", form.tensor_name, False),
            ("tensors_name", form.tensors_name, True),
        ):
            if slot and slot not in known:
                yield (key, name), _lost("input", slot, carriers.get(is_list))
        if attr is None:
            continue
        at, subject = attr.declared.name.location, f"attribute `{attr.name}`"
        if form.support_tensor and not attr.support_tensor:
            message = f"{subject} can no longer hold a variable"
            uses = Storing(attr.name, VARIABLES)
            lost = Difference(Program.TENSOR_REMOVED, message, at, touches=uses)
            yield ("support_tensor", name), lost
        stored = form.data_type
        if stored and stored.replace("std::string", "str") != attr.element:
            message = f"{subject} was stored as `{stored}`, and is `{attr.stored}`"
            uses = Storing(attr.name)
            retyped = Difference(Program.ATTR_TYPE, message, at, touches=uses)
            yield ("data_type", name), retyped


def _lost(role: str, legacy: Text, now: Var | Attr | None) -> Difference:
    uses: Uses = Storing(legacy) if role == "attribute" else Filling(role, legacy)
    if now:
        message = f"{role} `{legacy}` is renamed to `{now.name}`"
        return Difference(RENAMED[role], message, now.name.location, touches=uses)
    message = f"{role} `{legacy}` of the compat entry is not in the new proto"
    return Difference(REMOVED[role], message, legacy.location, (), uses, is_gone=True)


def _names_in(chain: Chain) -> set[str]:
    """An entry also renames the arguments of grad ops."""
    members: list[Var | Attr] = []
    for op in chain.ops:
        members += (*op.proto_inputs, *op.outputs, *op.attrs, *op.extra_attrs)
    names = {member.name for member in members}
    return {*names, *(name.replace("@GRAD", "_grad") for name in names)}
