"""Changes to an op's proto, which is what a saved model names."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import TypeVar

from generator.model.ops import Attr, Op, Var
from generator.reading.constants import FLOAT_MAX
from generator.reading.source import Text
from generator.targets import cpp_default

from . import phrasing
from .change import Change, Step

T = TypeVar("T", Var, Attr)
# A change's code, place and message, and the steps that record it.
Found = tuple[str, Text, str, list[Step]]


def proto_changes(old: Op, new: Op) -> Iterator[Change]:
    extras = {attr.name: attr for attr in new.extra_attrs}
    found = [
        *_var_changes("input", old.proto_inputs, new.proto_inputs),
        *_var_changes("output", old.outputs, new.outputs),
    ]
    for before, after in _matched(old.attrs, new.attrs):
        found += _attr_changes(before, after, extras)
    for code, at, message, steps in found:
        yield Change(new.type, code, message, at.location, tuple(steps))


def _matched(
    olds: Sequence[T], news: Sequence[T]
) -> Iterator[tuple[T | None, T | None]]:
    """Pairs by registered name; of the rest, those that are one argument renamed."""
    by_name = {each.name: each for each in news}
    added = [each for each in news if all(each.name != old.name for old in olds)]
    for old in olds:
        new = by_name.get(old.name)
        if new and not _is_same(old, new) and any(_is_same(o, new) for o in olds):
            # Another argument has taken its name, as when two legacy names are swapped.
            swapped = (n for n in news if _is_same(old, n) and n not in added)
            new = next(swapped, new)
        if new is None and (new := next((a for a in added if _is_same(old, a)), None)):
            added.remove(new)
        yield old, new
    yield from ((None, each) for each in added)


def _is_same(old: T, new: T) -> bool:
    if isinstance(old, Var) and old.duplicable != new.duplicable:
        return False
    return old.declared[:2] == new.declared[:2]


def _var_changes(
    role: str, olds: Sequence[Var], news: Sequence[Var]
) -> Iterator[Found]:
    for old, new in _matched(olds, news):
        if old and new:
            yield from _kept_var_changes(role, old, new)
        elif old:
            step = Step(f"delete_{role}", old.name)
            yield f"{role}-removed", old.name, f"{role} `{old.name}` is removed", [step]
        elif new:
            need = "optional" if new.dispensable else "required"
            message = f"new {need} {role} `{new.name}`"
            yield f"{need}-{role}-added", new.name, message, [
                Step(f"add_{role}", new.name)
            ]


def _kept_var_changes(role: str, old: Var, new: Var) -> Iterator[Found]:
    at, subject = new.declared.name, f"{role} `{new.name}`"
    if old.name != new.name:
        steps = [Step(f"delete_{role}", old.name), Step(f"add_{role}", new.name)]
        message = f"{role} `{old.name}` is renamed to `{new.name}`"
        yield f"{role}-renamed", new.name, message, steps
    # The dialect has no action for a changed input or output.
    modified = [Step("fix_bug", new.name)]
    need = "became-optional" if new.dispensable else "became-required"
    for flag, code, words, steps in (
        ("duplicable", "duplicable-changed", ("one tensor", "a list"), modified),
        ("dispensable", need, ("required", "optional"), modified),
        ("intermediate", "intermediate-changed", ("returned", "intermediate"), []),
        ("extra", "extra-changed", ("not extra", "extra"), []),
    ):
        before, after = getattr(old, flag), getattr(new, flag)
        if before != after:
            message = f"{subject} was {words[before]}, and is {words[after]}"
            yield code, at, message, steps


def _attr_changes(
    old: Attr | None, new: Attr | None, extras: dict[Text, Attr]
) -> Iterator[Found]:
    if old and new:
        yield from _kept_attr_changes(old, new)
    elif old:
        steps = [Step("delete_attr", old.name)]
        subject = f"attribute `{phrasing.declaration(old)}`"
        if extra := extras.get(old.name):
            message = f"{subject} moves to `extra`"
            yield "attribute-moved-to-extra", extra.name, message, steps
        else:
            yield "attribute-removed", old.name, f"{subject} is removed", steps
    elif new:
        code = "attribute-added" if new.default else "required-attribute-added"
        message = f"new attribute `{phrasing.declaration(new)}`"
        lack = "" if new.default else ", without a default"
        yield code, new.name, message + lack, [_step("add_attr", new)]


def _kept_attr_changes(old: Attr, new: Attr) -> Iterator[Found]:
    at, subject = new.declared.name, f"attribute `{new.name}`"
    steps = [_step("modify_attr", new)]
    if old.name != new.name:
        message = f"attribute `{old.name}` is renamed to `{new.name}`"
        renaming = [Step("delete_attr", old.name), _step("add_attr", new)]
        yield "attribute-renamed", new.name, message, renaming
    if old.stored != new.stored:
        message = f"{subject} was `{old.stored}`, and is `{new.stored}`"
        yield "attribute-type-changed", at, message, steps
    before, after = phrasing.default(old), phrasing.default(new)
    if before and not after:
        yield "default-removed", at, f"{subject} loses its default `{before}`", steps
    elif after and not before:
        yield "default-added", at, f"{subject} gains the default `{after}`", steps
    elif not _same_default(old, new):
        message = f"the default of `{new.name}` was `{before}`, and is `{after}`"
        yield "default-changed", at, message, steps
    if old.support_tensor != new.support_tensor:
        code = (
            "support-tensor-added" if new.support_tensor else "support-tensor-removed"
        )
        verb = "can now" if new.support_tensor else "can no longer"
        yield code, at, f"{subject} {verb} hold a variable (`support_tensor`)", steps


def _same_default(old: Attr, new: Attr) -> bool:
    if not (old.default and new.default) or None in (
        old.default.value,
        new.default.value,
    ):
        return phrasing.default(old) == phrasing.default(new)
    is_single = "float" in (old.element, new.element)
    before, after = (
        _as_held(each.value, is_single) for each in (old.default, new.default)
    )
    return before == after


def _as_held(value: object, is_single: bool) -> object:
    """`0.1` and `0.10000000149` are one float, and a NaN is itself."""
    if isinstance(value, tuple):
        return [_as_held(each, is_single) for each in value]
    if value != value:
        return "nan"
    if is_single and isinstance(value, float) and abs(value) <= FLOAT_MAX:
        return struct.unpack("f", struct.pack("f", value))[0]
    return value


def _step(kind: str, attr: Attr) -> Step:
    return Step(kind, attr.name, cpp_default(attr))
