"""Changes to an op's proto, which is what a saved program refers to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from generator.model.ops import Attr, Op, Var
from generator.review import op_text
from generator.review.rules import Program
from generator.source import Text

from .change import Difference
from .checkpoints import Step
from .defaults import same_default
from .pairing import Arguments
from .uses import (
    EVERY_USE,
    NO_USE,
    AnyOf,
    Filling,
    Not,
    Storing,
    Uses,
    holding_variables,
)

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
_ADDED = {
    ("required", "input"): Program.REQUIRED_INPUT,
    ("optional", "input"): Program.OPTIONAL_INPUT,
    ("required", "output"): Program.REQUIRED_OUTPUT,
    ("optional", "output"): Program.OPTIONAL_OUTPUT,
}


class _Found(NamedTuple):
    rule: Program
    message: str
    subject: Var | Attr
    aspect: str  # what of the subject changed
    touches: Uses
    steps: Sequence[Step] = ()
    at: Text | None = None  # if not the subject's name in the YAML


def proto_differences(
    old: Op, new: Op, arguments: Arguments
) -> Iterator[tuple[Difference, Sequence[Step]]]:
    """Each with the steps of op_version.yaml that would record it."""
    extras = {attr.name: attr for attr in new.extra_attrs}
    changes = [
        *_var_changes("input", _matched(old.proto_inputs, new.proto_inputs, arguments)),
        *_var_changes("output", _matched(old.outputs, new.outputs, arguments)),
    ]
    for before, after in _matched(old.attrs, new.attrs, arguments):
        changes += _attr_changes(before, after, extras)
    for rule, message, subject, aspect, touches, steps, at in changes:
        found = arguments.difference(rule, message, subject, aspect, touches)
        yield found._replace(location=at.location) if at else found, steps
    yield from ((found, ()) for found in _extra_attr_differences(old, new))


def one_sided_names(old: Op, new: Op) -> set[str]:
    """The registered names that only one of the two protos has."""
    before, after = (
        {v.name for v in (*op.proto_inputs, *op.outputs)} | {a.name for a in op.attrs}
        for op in (old, new)
    )
    return set(before ^ after)


def _extra_attr_differences(old: Op, new: Op) -> Iterator[Difference]:
    """One that moves into or out of the proto is reported as a change to the proto."""
    olds, news = ({attr.name: attr for attr in op.extra_attrs} for op in (old, new))
    moved = one_sided_names(old, new)
    for name, attr in (olds | news).items():
        was, now = (
            f"`{op_text.declaration(side[name])}`" if name in side else "none"
            for side in (olds, news)
        )
        if was != now and name not in moved:
            message = f"the extra attribute `{name}` was {was}, and is {now}"
            at, lacking = attr.name.location, Not(Storing(name))
            yield Difference(Program.EXTRA, message, at, touches=lacking)


def _matched(
    olds: Sequence[T], news: Sequence[T], arguments: Arguments
) -> Iterator[tuple[T | None, T | None]]:
    """Pairs by registered name; of the rest, those that are one argument renamed."""

    def is_same(old: T, new: T) -> bool:
        if isinstance(old, Var) and old.duplicable != new.duplicable:
            return False
        was, now = old.declared, new.declared
        return (was.type, arguments.new_name(old)) == (now.type, now.name)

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


def _var_changes(
    role: str, pairs: Iterable[tuple[Var | None, Var | None]]
) -> Iterator[_Found]:
    for old, new in pairs:
        if old and new:
            yield from _kept_var_changes(role, old, new)
        elif old:
            message = f"{role} `{old.name}` is removed"
            steps, uses = [Step(f"delete_{role}", old.name)], Filling(role, old.name)
            yield _Found(REMOVED[role], message, old, "name", uses, steps, old.name)
        elif new:
            need = "optional" if new.dispensable else "required"
            rule, message = _ADDED[need, role], f"new {need} {role} `{new.name}`"
            steps = [Step(f"add_{role}", new.name)]
            lacking = Not(Filling(role, new.name))
            yield _Found(rule, message, new, "name", lacking, steps, new.name)


def _kept_var_changes(role: str, old: Var, new: Var) -> Iterator[_Found]:
    filled = Filling(role, old.name)
    if old.name != new.name:
        steps = [Step(f"delete_{role}", old.name), Step(f"add_{role}", new.name)]
        message = f"{role} `{old.name}` is renamed to `{new.name}`"
        yield _Found(RENAMED[role], message, new, "name", filled, steps, new.name)

    def flipped(flag: str, off: str, on: str) -> str:
        before, after = getattr(old, flag), getattr(new, flag)
        was, now = (off, on) if after else (on, off)
        message = f"{role} `{new.name}` was {was}, and is {now}"
        return message if before != after else ""

    steps = [Step("fix_bug", new.name)]  # the dialect has no action that fits better
    if message := flipped("duplicable", "one tensor", "a list"):
        yield _Found(Program.DUPLICABLE, message, new, "type", filled, steps)
    if message := flipped("dispensable", "required", "optional"):
        rule = Program.BECAME_OPTIONAL if new.dispensable else Program.BECAME_REQUIRED
        yield _Found(rule, message, new, "default", Not(filled), steps)
    if message := flipped("intermediate", "returned", "intermediate"):
        yield _Found(Program.INTERMEDIATE, message, new, "intermediate", NO_USE)
    if message := flipped("extra", "not extra", "extra"):
        yield _Found(Program.EXTRA, message, new, "extra", EVERY_USE)


def _attr_changes(
    old: Attr | None, new: Attr | None, extras: dict[Text, Attr]
) -> Iterator[_Found]:
    if old and new:
        yield from _kept_attr_changes(old, new)
    elif old:
        rule, verb, at = Program.ATTR_REMOVED, "is removed", old.name
        if extra := extras.get(old.name):
            rule, verb, at = Program.ATTR_TO_EXTRA, "moves to `extra`", extra.name
        message = f"attribute `{op_text.declaration(old)}` {verb}"
        steps = [Step("delete_attr", old.name)]
        yield _Found(rule, message, old, "name", Storing(old.name), steps, at)
    elif new:
        rule = Program.ATTR_ADDED if new.default else Program.REQUIRED_ATTR
        message = f"new attribute `{op_text.declaration(new)}`"
        message += "" if new.default else ", without a default"
        steps = [Step.of("add_attr", new)]
        yield _Found(rule, message, new, "name", _defaulting(new), steps, new.name)


def _kept_attr_changes(old: Attr, new: Attr) -> Iterator[_Found]:
    subject, steps = f"attribute `{new.name}`", [Step.of("modify_attr", new)]
    if old.name != new.name:
        message = f"attribute `{old.name}` is renamed to `{new.name}`"
        renaming = [Step("delete_attr", old.name), Step.of("add_attr", new)]
        stored = Storing(old.name)
        yield _Found(
            Program.ATTR_RENAMED, message, new, "name", stored, renaming, new.name
        )
    if old.stored != new.stored:
        message = f"{subject} was `{old.stored}`, and is `{new.stored}`"
        fitting = Storing(old.name, (new.stored,)), holding_variables(old.name)
        misfits = Not(AnyOf((*fitting, Not(Storing(old.name)))))
        yield _Found(Program.ATTR_TYPE, message, new, "type", misfits, steps)
    if not same_default(old, new):
        before, after = op_text.default(old), op_text.default(new)
        rule = Program.DEFAULT_CHANGED
        message = f"the default of `{new.name}` was `{before}`, and is `{after}`"
        if not after:
            rule, message = (
                Program.DEFAULT_REMOVED,
                f"{subject} loses its default `{before}`",
            )
        elif not before:
            rule, message = (
                Program.DEFAULT_ADDED,
                f"{subject} gains the default `{after}`",
            )
        yield _Found(rule, message, new, "default", _defaulting(old), steps)
    elif (old.stored, old.kind) == (new.stored, new.kind):
        was, now = (f"{a.declared.type} = {op_text.default(a)}" for a in (old, new))
        if was != now:
            message = f"`{old.declared}` is now written `{new.declared}`"
            yield _Found(Program.CODE, message, new, "type", NO_USE)
    if old.support_tensor != new.support_tensor:
        rule = Program.TENSOR_ADDED if new.support_tensor else Program.TENSOR_REMOVED
        verb = "can now" if new.support_tensor else "can no longer"
        message = f"{subject} {verb} hold a variable (`support_tensor`)"
        yield _Found(rule, message, new, "form", holding_variables(old.name), steps)


def _defaulting(attr: Attr) -> Uses:
    """The uses that neither store the attribute nor give it as a tensor."""
    carried = (Filling("input", var.name) for var in attr.carriers)
    return Not(AnyOf((Storing(attr.name), *carried)))
