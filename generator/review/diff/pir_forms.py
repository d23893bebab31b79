"""Changes to a PIR op's form. A model stores attributes by name, values by position."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from generator.lowerings.pir import PirAttr, PirOp, PirValue

from . import pir_patch
from .change import Difference
from .defaults import default_change
from .pairing import Arguments, paired
from .pir_patch import NUMBERS, SCALAR, Action, Found
from .uses import EVERY_USE, NO_USE, AnyOf, Counting, Filling, Not, Storing, Uses


def form_differences(old: PirOp, new: PirOp) -> Iterator[Found]:
    if (old.inputs, old.attrs, old.outputs) != (new.inputs, new.attrs, new.outputs):
        forms = _Forms(old, new)
        yield from forms.attributes()
        yield from forms.values("input", old.inputs, new.inputs)
        yield from forms.values("output", old.outputs, new.outputs)


class _Forms:
    """Two forms of one PIR op."""

    def __init__(self, old: PirOp, new: PirOp) -> None:
        self._old, self._new = old, new
        self._arguments = Arguments(old.op, new.op)

    def attributes(self) -> Iterator[Found]:
        olds = {self._new_name(each): each for each in self._old.attrs}
        news = {each.name: each for each in self._new.attrs}
        were_inputs = set(map(self._new_name, self._old.inputs))
        are_inputs = {each.name for each in self._new.inputs}
        gone = [olds[name] for name in olds if name not in {*news, *are_inputs}]
        action: Action | None
        for old, new in paired(olds, news):
            if old and new:
                yield from self._kept_attribute(old, new)
            elif old and self._new_name(old) in are_inputs:
                message = f"attribute `{old.name}` becomes an input"
                stored = Storing(old.name)
                yield self._found(
                    "attribute-became-input", message, old, "form", stored
                )
            elif old:
                message = (
                    f"attribute `{old.of.declared}` is removed; its value is ignored"
                )
                stored, action = Storing(old.name), pir_patch.delete_attr(old)
                yield self._found(
                    "attribute-removed", message, old, "name", stored, action
                )
            elif new and new.name not in were_inputs:
                message = f"new attribute `{new.of.declared}`, which older models lack"
                lacking, action = Not(_storing(new)), pir_patch.add_attr(new)
                alike = [a.name for a in gone if a.type == new.type]
                if action and alike:
                    hint = f"if it is {alike[0]} renamed, use modify_attr_name for both"
                    comments = filter(None, (action.comment, hint))
                    action = action._replace(comment="; ".join(comments))
                yield self._found(
                    "attribute-added", message, new, "name", lacking, action
                )

    def _kept_attribute(self, old: PirAttr, new: PirAttr) -> Iterator[Found]:
        action: Action | None
        if old.name != new.name:
            message = f"attribute `{old.name}` is renamed to `{new.name}`"
            lacking, action = Not(Storing(new.name)), pir_patch.rename_attr(old, new)
            yield self._found(
                "attribute-renamed", message, new, "name", lacking, action
            )
        if old.type != new.type:
            was, now = old.of.declared.type, new.of.declared.type
            message = f"attribute `{new.name}` was `{was}`, and is `{now}`"
            if old.type in _stored_types(new):
                stored = Storing(old.name)
                yield self._found(
                    "attribute-became-scalar", message, new, "type", stored
                )
            else:
                misfits, action = Not(_storing(new)), pir_patch.modify_attr(old, new)
                code = "attribute-type-changed"
                yield self._found(code, message, new, "type", misfits, action)
        if message := default_change(old.of, new.of):
            yield self._found("default-changed", message, new, "default", NO_USE)

    def values(
        self, role: str, olds: Sequence[PirValue], news: Sequence[PirValue]
    ) -> Iterator[Found]:
        before = {self._new_name(each): each for each in olds}
        after = {each.name: each for each in news}
        # A model with the new number of values was saved after the change.
        older: Uses = EVERY_USE
        if len(olds) != len(news):
            older = Not(Counting(role, len(news)))
        for old, new in paired(before, after):
            if old and new:
                yield from self._kept_value(role, old, new, olds.index(old))
            elif old:
                yield self._lost_value(role, old, olds.index(old), older)
            elif new and not (role == "input" and self._was_attribute(new)):
                need = "optional" if new.is_optional else "required"
                message = f"new {need} {role} `{new.name}`"
                action = (
                    pir_patch.add_output(news.index(new), new)
                    if role == "output"
                    else None
                )
                yield self._found(f"{role}-added", message, new, "name", older, action)
        was = [name for name in before if name in after]
        now = [name for name in after if name in before]
        if was != now:
            message = (
                f"the {role}s `{', '.join(was)}` are reordered to `{', '.join(now)}`"
            )
            message += "; an older model loads, and is silently wrong"
            cause = ("order",) if role == "input" else ("order of outputs",)
            at = after[now[0]].of.declared.name.location
            yield Found(Difference(f"{role}s-reordered", message, at, cause))

    def _lost_value(
        self, role: str, old: PirValue, position: int, older: Uses
    ) -> Found:
        attrs = {each.name for each in self._new.attrs}
        if role == "input" and self._new_name(old) in attrs:
            message = f"input `{old.name}` becomes an attribute"
            lacking = AnyOf((older, Not(Storing(self._new_name(old)))))
            return self._found("input-became-attribute", message, old, "form", lacking)
        action = pir_patch.delete_input(position) if role == "input" else None
        message = f"{role} `{old.name}` is removed"
        return self._found(f"{role}-removed", message, old, "name", older, action)

    def _kept_value(
        self, role: str, old: PirValue, new: PirValue, position: int
    ) -> Iterator[Found]:
        subject, filled = f"{role} `{new.name}`", Filling(role, position)
        if old.name != new.name:
            message = f"{role} `{old.name}` is renamed to `{new.name}`"
            yield self._found(f"{role}-renamed", message, new, "name", NO_USE)
        if old.is_list != new.is_list:
            was, now = (each.of.declared.type for each in (old, new))
            message = f"{subject} was `{was}`, and is `{now}`"
            yield self._found("duplicable-changed", message, new, "type", filled)
        if new.is_optional and not old.is_optional:
            message = f"{subject} was required, and is optional"
            yield self._found("became-optional", message, new, "default", NO_USE)
        elif old.is_optional and not new.is_optional:
            message = f"{subject} was optional, and is required"
            # A model holds every output, but those in place of an absent input.
            code = "became-required" if role == "input" else "output-became-required"
            yield self._found(code, message, new, "default", Not(filled))
        if message := default_change(old.of, new.of):
            yield self._found("default-changed", message, new, "default", NO_USE)

    def _was_attribute(self, new: PirValue) -> bool:
        return new.name in map(self._new_name, self._old.attrs)

    def _new_name(self, old: PirAttr | PirValue) -> str:
        return self._arguments.new_name(old.of)

    def _found(
        self,
        code: str,
        message: str,
        subject: PirAttr | PirValue,
        aspect: str,
        touches: Uses,
        action: Action | None = None,
    ) -> Found:
        at = subject.of.declared.name.location
        cause = self._arguments.cause(aspect, subject.of)
        return Found(Difference(code, message, at, cause, touches), action)


def _storing(attr: PirAttr) -> Uses:
    return Storing(attr.name, _stored_types(attr))


def _stored_types(attr: PirAttr) -> tuple[str, ...]:
    """A Scalar is saved as any plain number, and an empty array without its type."""
    types = [attr.type]
    if SCALAR in attr.type:
        numbers = (*NUMBERS, "pir::BoolAttribute")
        types += (attr.type.replace(SCALAR, each) for each in numbers)
    return (*types, attr.type.partition("<")[0])
