"""Changes to an op's proto, which is what a saved program refers to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from generator.model.ops import Attr, Op, Var
from generator.review import op_text
from generator.review.rules import Program

from .change import Difference
from .checkpoints import action
from .defaults import same_default
from .pairing import Arguments
from .uses import NO_USE, VARIABLES, AnyOf, Filling, Not, Storing, Uses

T = TypeVar("T", Var, Attr)

# By role.
REMOVED = {
    "input": Program.INPUT_REMOVED,
    "output": Program.OUTPUT_REMOVED,
    "attribute": Program.ATTR_REMOVED,
}
RENAMED = {
    "input": Program.INPUT_RENAMED,
    "output": Program.OUTPUT_RENAMED,
    "attribute": Program.ATTR_RENAMED,
}
_NEW_REQUIRED = {"input": Program.REQUIRED_INPUT, "output": Program.REQUIRED_OUTPUT}
_NEW_OPTIONAL = {"input": Program.OPTIONAL_INPUT, "output": Program.OPTIONAL_OUTPUT}


def proto_differences(old: Op, new: Op) -> Iterator[Difference]:
    arguments = Arguments(old, new)
    for pair in _matched(old.proto_inputs, new.proto_inputs, arguments):
        yield from _of_var("input", *pair, arguments)
    for pair in _matched(old.outputs, new.outputs, arguments):
        yield from _of_var("output", *pair, arguments)
    for was, now in _matched(old.attrs, new.attrs, arguments):
        if was and now:
            yield from _of_attr(was, now, arguments)
        elif was:
            yield _removed_attr(was, new, arguments)
        elif now:
            yield _added_attr(now, arguments)
    yield from _of_extra_attrs(old, new)


def one_sided_names(old: Op, new: Op) -> set[str]:
    """The registered names that only one of the two protos has."""
    before, after = (
        {v.name for v in (*op.proto_inputs, *op.outputs)} | {a.name for a in op.attrs}
        for op in (old, new)
    )
    return set(before ^ after)


def _matched(
    olds: Sequence[T], news: Sequence[T], arguments: Arguments
) -> Iterator[tuple[T | None, T | None]]:
    """Pairs by registered name; of the rest, those that are one argument renamed."""

    def is_same(old: T, new: T) -> bool:
        if isinstance(old, Var) and old.duplicable != new.duplicable:
            return False
        _, name = arguments.key(old)
        return (old.declared.type, name) == (new.declared.type, new.declared.name)

    by_name = {new.name: new for new in news}
    added = [new for new in news if all(new.name != old.name for old in olds)]
    for old in olds:
        new = by_name.get(old.name)
        if new and not is_same(old, new) and any(is_same(o, new) for o in olds):
            # Another argument has taken its name, as when two legacy names are swapped.
            swapped = (n for n in news if is_same(old, n) and n not in added)
            new = next(swapped, new)
        if new is None and (new := next((a for a in added if is_same(old, a)), None)):
            added.remove(new)
        yield old, new
    yield from ((None, new) for new in added)


def _of_var(
    role: str, old: Var | None, new: Var | None, arguments: Arguments
) -> Iterator[Difference]:
    var = next(filter(None, (new, old)))
    found, subject = partial(arguments.difference, var), f"{role} `{var.name}`"
    filled, adding = Filling(role, (old or var).name), action(f"add_{role}", var)
    if old is None:
        rule = (_NEW_OPTIONAL if var.dispensable else _NEW_REQUIRED)[role]
        message = f"new {'optional' if var.dispensable else 'required'} {subject}"
        yield found("name", rule, message, Not(filled), adding, at=var.name)
        return
    deleting = action(f"delete_{role}", old)
    if new is None:
        message = f"{subject} is removed"
        yield found("name", REMOVED[role], message, filled, deleting, at=old.name)
        return
    if old.name != new.name:
        rule, message = RENAMED[role], f"{role} `{old.name}` is renamed to `{new.name}`"
        yield found("name", rule, message, filled, deleting, adding, at=new.name)

    def flipped(flag: str, off: str, on: str) -> str:
        was, now = (on if getattr(side, flag) else off for side in (old, new))
        return f"{subject} was {was}, and is {now}" if was != now else ""

    fixing = action("fix_bug", new)  # the dialect has no action that fits better
    if message := flipped("duplicable", "one tensor", "a list"):
        yield found("type", Program.DUPLICABLE, message, filled, fixing)
    if message := flipped("dispensable", "required", "optional"):
        rule = Program.BECAME_OPTIONAL if new.dispensable else Program.BECAME_REQUIRED
        yield found("default", rule, message, Not(filled), fixing)
    if message := flipped("intermediate", "returned", "intermediate"):
        yield found("intermediate", Program.INTERMEDIATE, message, NO_USE)
    if message := flipped("extra", "not extra", "extra"):
        yield found("extra", Program.EXTRA, message)


def _removed_attr(old: Attr, op: Op, arguments: Arguments) -> Difference:
    rule, verb, at = Program.ATTR_REMOVED, "is removed", old.name
    if extra := next((a for a in op.extra_attrs if a.name == old.name), None):
        rule, verb, at = Program.ATTR_TO_EXTRA, "moves to `extra`", extra.name
    message = f"attribute `{op_text.declaration(old)}` {verb}"
    uses, deleting = Storing(old.name), action("delete_attr", old)
    found = arguments.difference(old, "name", rule, message, uses, deleting, at=at)
    return found._replace(is_gone=not extra)


def _added_attr(new: Attr, arguments: Arguments) -> Difference:
    rule, message = Program.ATTR_ADDED, f"new attribute `{op_text.declaration(new)}`"
    if not new.default:
        rule, message = Program.REQUIRED_ATTR, f"{message}, without a default"
    uses, adding = _defaulting(new), action("add_attr", new)
    return arguments.difference(new, "name", rule, message, uses, adding, at=new.name)


def _of_attr(old: Attr, new: Attr, arguments: Arguments) -> Iterator[Difference]:
    found, subject = partial(arguments.difference, new), f"attribute `{new.name}`"
    stored, as_variable = Storing(old.name), Storing(old.name, VARIABLES)
    modifying = action("modify_attr", new)
    if old.name != new.name:
        message = f"attribute `{old.name}` is renamed to `{new.name}`"
        steps = action("delete_attr", old), action("add_attr", new)
        yield found("name", Program.ATTR_RENAMED, message, stored, *steps, at=new.name)
    if old.stored != new.stored:
        message = f"{subject} was `{old.stored}`, and is `{new.stored}`"
        fitting = AnyOf((Storing(old.name, (new.stored, *VARIABLES)), Not(stored)))
        yield found("type", Program.ATTR_TYPE, message, Not(fitting), modifying)
    was, now = op_text.default(old), op_text.default(new)
    is_stored_alike = (old.stored, old.kind) == (new.stored, new.kind)
    if not same_default(old, new):
        rule = Program.DEFAULT_CHANGED
        text = f"the default of `{new.name}` was `{was}`, and is `{now}`"
        if not now:
            rule, text = Program.DEFAULT_REMOVED, f"{subject} loses its default `{was}`"
        elif not was:
            rule, text = Program.DEFAULT_ADDED, f"{subject} gains the default `{now}`"
        yield found("default", rule, text, _defaulting(old), modifying)
    elif is_stored_alike and (old.declared.type, was) != (new.declared.type, now):
        message = f"`{old.declared}` is now written `{new.declared}`"
        yield found("type", Program.CODE, message, NO_USE)
    if old.support_tensor != new.support_tensor:
        rule = Program.TENSOR_ADDED if new.support_tensor else Program.TENSOR_REMOVED
        verb = "can now" if new.support_tensor else "can no longer"
        message = f"{subject} {verb} hold a variable (`support_tensor`)"
        yield found("form", rule, message, as_variable, modifying)


def _of_extra_attrs(old: Op, new: Op) -> Iterator[Difference]:
    """One that moves into or out of the proto is reported as a change to the proto."""
    olds, news = ({attr.name: attr for attr in op.extra_attrs} for op in (old, new))
    for name, attr in (olds | news).items():
        was, now = (
            f"`{op_text.declaration(side[name])}`" if name in side else "none"
            for side in (olds, news)
        )
        if was != now and name not in one_sided_names(old, new):
            message = f"the extra attribute `{name}` was {was}, and is {now}"
            at, lacking = attr.name.location, Not(Storing(name))
            yield Difference(Program.EXTRA, message, at, touches=lacking)


def _defaulting(attr: Attr) -> Uses:
    """The uses that neither store the attribute nor give it as a tensor."""
    carried = (Filling("input", var.name) for var in attr.carriers)
    return Not(AnyOf((Storing(attr.name), *carried)))
