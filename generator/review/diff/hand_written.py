"""Ops that are written by hand, of which the spec has only a compat entry.

Paddle 3 translates a saved program by the legacy names in these entries.
"""

from __future__ import annotations

from collections.abc import Iterator

from generator.model.compat import Compat
from generator.model.ops import Attr, Chain, Var, attr_as_declared
from generator.review import op_text
from generator.source import Text

from .change import WHOLE_OP, Difference
from .uses import Filling, Storing, Uses, holding_variables

_TYPE = "the registered type"


def type_of(compat: Compat) -> str:
    return compat.registered_types[0]


def entry_differences(old: Compat | None, new: Compat | None) -> Iterator[Difference]:
    """Of an op that is still written by hand."""
    if old and new:
        before, after = dict(_facts(old)), dict(_facts(new))
        for subject in before | after:
            yield from _fact_difference(
                subject, before.get(subject), after.get(subject)
            )
    elif entry := old or new:
        verb = "loses its" if old else "gains a"
        message = f"`{type_of(entry)}`, which is not generated, {verb} compat entry"
        yield Difference("compat-changed", message, entry.declared_name.location)


def move_differences(old: Compat, chain: Chain) -> Iterator[Difference]:
    """Of an op that was written by hand, and that the YAML now declares."""
    op, was = chain.head, type_of(old)
    message = (
        f"`{was}` was written by hand, and is now generated; only what its compat"
        " entry said is compared"
    )
    yield Difference("op-moved-to-yaml", message, op.declared_name.location, WHOLE_OP)
    breaks = dict(_lost_names(old, chain)) | dict(_lost_forms(old, chain))
    yield from breaks.values()
    after = dict(_facts(op.compat))
    for subject, text in _facts(old):
        if subject not in breaks and text not in (op.type, *_names_in(chain)):
            yield from _fact_difference(subject, text, after.get(subject))


def _lost_names(old: Compat, chain: Chain) -> Iterator[tuple[str, Difference]]:
    """The legacy names that the new proto lacks, each under its fact's subject."""
    op, known = chain.head, _names_in(chain)
    if type_of(old) != op.type:
        message = f"`{type_of(old)}` is now registered as `{op.type}`"
        yield _TYPE, Difference("op-renamed", message, op.type.location)
    for entry in old.entries:
        for role, renames, members in (
            ("input", entry.inputs, op.inputs),
            ("output", entry.outputs, op.outputs),
            ("attribute", entry.attrs, op.attrs),
        ):
            for name, legacy in renames.items():
                now = next((m for m in members if m.declared.name == name), None)
                if (now.name != legacy) if now else (legacy not in known):
                    yield _legacy_name(name), _lost(role, legacy, now)


def _lost_forms(old: Compat, chain: Chain) -> Iterator[tuple[str, Difference]]:
    """Likewise, the ways to give a Scalar or an IntArray."""
    known = _names_in(chain)
    for name, form in old.forms.items():
        attr = next((a for a in chain.head.attrs if a.declared.name == name), None)
        carriers = {each.duplicable: each for each in attr.carriers} if attr else {}
        for key, slot, is_list in (
            ("tensor_name", form.tensor_name, False),
            ("tensors_name", form.tensors_name, True),
        ):
            if slot and slot not in known:
                yield _form(key, name), _lost("input", slot, carriers.get(is_list))
        if attr is None:
            continue
        at, subject = attr.declared.name.location, f"attribute `{attr.name}`"
        if form.support_tensor and not attr.support_tensor:
            message, uses = (
                f"{subject} can no longer hold a variable",
                holding_variables(attr.name),
            )
            lost = Difference("support-tensor-removed", message, at, touches=uses)
            yield _form("support_tensor", name), lost
        if (
            form.data_type
            and form.data_type.replace("std::string", "str") != attr.element
        ):
            message = (
                f"{subject} was stored as `{form.data_type}`, and is `{attr.stored}`"
            )
            uses = Storing(attr.name)
            retyped = Difference("attribute-type-changed", message, at, touches=uses)
            yield _form("data_type", name), retyped


def _lost(role: str, legacy: Text, now: Var | Attr | None) -> Difference:
    uses: Uses = Storing(legacy) if role == "attribute" else Filling(role, legacy)
    if now:
        message = f"{role} `{legacy}` is renamed to `{now.name}`"
        return Difference(f"{role}-renamed", message, now.name.location, touches=uses)
    message = (
        f"{role} `{legacy}`, which the compat entry named, is not in the new proto"
    )
    return Difference(f"{role}-removed", message, legacy.location, touches=uses)


def _names_in(chain: Chain) -> set[str]:
    """An entry also renames the arguments of grad ops."""
    members: list[Var | Attr] = []
    for op in chain.ops:
        members += (*op.proto_inputs, *op.outputs, *op.attrs, *op.extra_attrs)
    names = {each.name for each in members}
    return {*names, *(each.replace("@GRAD", "_grad") for each in names)}


def _fact_difference(
    subject: str, old: Text | None, new: Text | None
) -> Iterator[Difference]:
    if old != new and (at := new or old):
        was, now = (f"`{each}`" if each else "none" for each in (old, new))
        yield Difference(
            "compat-changed", f"{subject}: was {was}, and is {now}", at.location
        )


def _legacy_name(name: str) -> str:
    return f"the legacy name of `{name}`"


def _form(key: str, name: str) -> str:
    return f"the `{key}` of `{name}`"


def _facts(compat: Compat) -> Iterator[tuple[str, Text]]:
    """All that an entry says, each under a subject. The text knows its place."""
    if not compat.declared_name:
        return
    anchor = compat.declared_name
    type, *grads = compat.registered_types
    yield _TYPE, anchor.piece(type)
    yield from ((_legacy_name(name), legacy) for name, legacy in compat.renames.items())
    for name, form in compat.forms.items():
        for key, value in form._asdict().items():
            if value:
                yield _form(key, name), anchor.piece("true") if value is True else value
    for each in compat.extra_attrs:
        declaration = op_text.declaration(attr_as_declared(each))
        yield f"the extra attribute `{each.name}`", each.name.piece(declaration)
    functions = [f"{op}: {function}" for op, function in compat.key_functions.items()]
    for subject, names in (
        ("the grad ops", grads),
        ("the extra inputs and outputs", sorted(compat.extra_vars)),
        ("`drop_empty_grad`", sorted(compat.keep_empty)),
        ("`complex_promote`", compat.complex_promote),
        ("`get_expected_kernel_type`", sorted(functions)),
        ("`manual_signature`", sorted(compat.manual_signature)),
    ):
        if names:
            yield subject, anchor.piece(", ".join(names))
