"""Changes to how a program op is registered, beside its proto. Most are compat's."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from generator.model.ops import Attr, Chain, Op, Var
from generator.review import op_text

from .change import Difference
from .facts import Fact, fact_differences
from .uses import NO_USE, Not, Storing


def registration_differences(old: Chain, new: Chain) -> Iterator[tuple[Op, Difference]]:
    """Each with the op of the old chain that it is about."""
    # The registered names that only one side has. They have rows of their own.
    one_sided = {each.name for each in _members(old.head)}
    one_sided ^= {each.name for each in _members(new.head)}
    for before, after in zip(old.ops, new.ops, strict=False):
        if before.kernel and after.kernel:
            found = fact_differences(
                _facts(before, one_sided), _facts(after, one_sided)
            )
            yield from ((before, each) for each in found)
            yield from (
                (before, each) for each in _implied_dtype(before, after, one_sided)
            )
    extras = fact_differences(
        _extras(old.head, one_sided), _extras(new.head, one_sided)
    )
    yield from ((old.head, each) for each in extras)
    for forward, before, after in zip(old.ops, old.ops[1:], new.ops[1:], strict=False):
        if before.kernel and after.kernel and before.name == after.name:
            was, now = (list(_grad_facts(op, one_sided)) for op in (before, after))
            shared = {each.subject for each in was} & {each.subject for each in now}
            found = fact_differences(
                (each for each in was if each.subject in shared),
                (each for each in now if each.subject in shared),
            )
            yield from ((forward, each) for each in found)


def _members(op: Op) -> tuple[Var | Attr, ...]:
    return (*op.proto_inputs, *op.outputs, *op.attrs)


def _facts(op: Op, one_sided: Collection[str]) -> Iterator[Fact]:
    at = op.where("kernel")
    if kernel := op.kernel:
        how = "hand-written" if kernel.manual_signature else "generated"
        yield Fact("signature-changed", "the signature", how, at)
        function = kernel.key_function or ""
        yield Fact("kernel-key-changed", "the kernel key's function", function, at)
        promoted = ", ".join(op.compat.complex_promote)
        yield Fact("kernel-key-changed", "`complex_promote`", promoted, at)
        extras = ", ".join(a.name for a in kernel.attrs if a not in op.attrs)
        yield Fact("signature-changed", "the kernel's extra attributes", extras, at)
    for rule in op.var_types:
        if rule.output.name not in one_sided and rule.like.name not in one_sided:
            phrase = f"like {rule.like.name}"
            if rule.selected_rows_if:
                phrase += f", selected rows if {rule.selected_rows_if}"
            subject = f"the variable type of `{rule.output.name}`"
            at = op.where("infer_var_type")
            yield Fact("var-type-changed", subject, phrase, at)


def _implied_dtype(
    old: Op, new: Op, one_sided: Collection[str]
) -> Iterator[Difference]:
    """With no `data_type`, the order of the inputs, or of their names, decides."""
    subject, facts = "the kernel's dtype, with no `data_type`", []
    for op in (old, new):
        if not (op.kernel and op.kernel.is_data_type_implied):
            return
        names = [each.name for each in op.kernel.data_type if isinstance(each, Var)]
        if any(each.removesuffix("@GRAD") in one_sided for each in names):
            return
        phrase, at = f"from {', '.join(names)}", op.keys_at["kernel"]
        facts.append(Fact("kernel-key-changed", subject, phrase, at))
    yield from fact_differences(facts[:1], facts[1:])


def _extras(op: Op, one_sided: Collection[str]) -> Iterator[Fact]:
    for attr in op.extra_attrs:
        if attr.name not in one_sided:
            subject = f"the extra attribute `{attr.name}`"
            phrase, lacking = op_text.declaration(attr), Not(Storing(attr.name))
            yield Fact("extra-changed", subject, phrase, attr.name, lacking)


def _grad_facts(grad: Op, one_sided: Collection[str]) -> Iterator[Fact]:
    """What op_compat.yaml does to a grad op."""

    def fact(subject: str, phrase: str) -> Fact:
        return Fact("grad-wiring-changed", subject, phrase, grad.type, NO_USE)

    yield fact(f"the registered type of `{grad.name}`", grad.type)
    members: tuple[Var | Attr, ...] = (*grad.parameters, *grad.outputs)
    for each in members:
        if each.name.removesuffix("@GRAD") not in one_sided:
            yield fact(
                f"the legacy name of `{each.declared.name}` in `{grad.name}`", each.name
            )
    if grad.wiring:
        kept = sorted(w.slot.declared.name for w in grad.wiring.outputs if w.keep_empty)
        yield fact(f"`drop_empty_grad` of `{grad.name}`", ", ".join(kept))
    has_extras = "the forward op's" if grad.name in grad.compat.listed else ""
    if grad.compat.extra_attrs:
        yield fact(f"the extra attributes of `{grad.name}`", has_extras)
