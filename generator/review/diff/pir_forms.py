"""Changes to a PIR op's form. A model stores attributes by name, values by position."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from generator.lowerings.pir import PirAttr, PirOp, PirValue
from generator.review.rules import Pir

from . import pir_patch
from .change import Difference
from .defaults import default_change
from .pairing import Arguments, paired
from .pir_patch import NUMBERS, SCALAR, Action, Found
from .uses import EVERY_USE, NO_USE, AnyOf, Counting, Filling, Not, Storing, Uses

Part = TypeVar("Part", PirAttr, PirValue)


class _Role(NamedTuple):
    name: str
    added: Pir
    removed: Pir
    renamed: Pir
    reordered: Pir
    required: Pir


_INPUT = _Role(
    "input",
    Pir.INPUT_ADDED,
    Pir.INPUT_REMOVED,
    Pir.INPUT_RENAMED,
    Pir.INPUT_ORDER,
    Pir.INPUT_REQUIRED,
)
_OUTPUT = _Role(
    "output",
    Pir.OUTPUT_ADDED,
    Pir.OUTPUT_REMOVED,
    Pir.OUTPUT_RENAMED,
    Pir.OUTPUT_ORDER,
    Pir.OUTPUT_REQUIRED,
)


def form_differences(old: PirOp, new: PirOp) -> Iterator[Found]:
    if (old.inputs, old.attrs, old.outputs) != (new.inputs, new.attrs, new.outputs):
        forms = _Forms(old, new)
        yield from forms.attributes()
        yield from forms.values(_INPUT, old.inputs, new.inputs)
        yield from forms.values(_OUTPUT, old.outputs, new.outputs)


class _Forms:
    """Two forms of one PIR op."""

    def __init__(self, old: PirOp, new: PirOp) -> None:
        self._arguments = Arguments(old.op, new.op)
        self._olds, self._news = self._keyed(old.attrs), self._keyed(new.attrs)
        were, are = self._olds.keys(), self._news.keys()
        self._to_inputs = (were - are) & self._keyed(new.inputs).keys()
        self._to_attrs = (are - were) & self._keyed(old.inputs).keys()

    def attributes(self) -> Iterator[Found]:
        pairs = list(paired(self._olds, self._news))
        gone = [old for old, new in pairs if old and not new]
        for old, new in pairs:
            if old and new:
                yield from self._kept_attribute(old, new)
            elif old and self._key(old) in self._to_inputs:
                message = f"attribute `{old.name}` becomes an input"
                yield self._found(Pir.TO_INPUT, message, old, "form", Storing(old.name))
            elif old:
                message = (
                    f"attribute `{old.of.declared}` is removed; its value is ignored"
                )
                stored, action = Storing(old.name), pir_patch.delete_attr(old)
                yield self._found(
                    Pir.ATTR_REMOVED, message, old, "name", stored, action
                )
            elif new and self._key(new) not in self._to_attrs:
                message = f"new attribute `{new.of.declared}`, which older models lack"
                lacking, adding = Not(_storing(new)), pir_patch.add_attr(new, gone)
                yield self._found(Pir.ATTR_ADDED, message, new, "name", lacking, adding)

    def _kept_attribute(self, old: PirAttr, new: PirAttr) -> Iterator[Found]:
        was, now = old.of.declared, new.of.declared
        if old.name != new.name:
            message = f"attribute `{was.name}` is renamed to `{now.name}`"
            lacking, action = Not(Storing(new.name)), pir_patch.rename_attr(old, new)
            yield self._found(Pir.ATTR_RENAMED, message, new, "name", lacking, action)
        message = f"attribute `{now.name}` was `{was.type}`, and is `{now.type}`"
        if old.type == new.type:
            # A custom op stores several types alike, such as `double` and `str`.
            if was.type.name.partition("(")[0] != now.type.name.partition("(")[0]:
                yield self._found(Pir.ATTR_TYPE, message, new, "type", EVERY_USE)
        elif old.type in _stored_types(new):
            yield self._found(Pir.TO_SCALAR, message, new, "type", Storing(old.name))
        else:
            misfits, cast = Not(_storing(new)), pir_patch.modify_attr(old, new)
            yield self._found(Pir.ATTR_TYPE, message, new, "type", misfits, cast)
        if message := default_change(old.of, new.of):
            yield self._found(Pir.DEFAULT_CHANGED, message, new, "default", NO_USE)

    def values(
        self, role: _Role, olds: Sequence[PirValue], news: Sequence[PirValue]
    ) -> Iterator[Found]:
        before, after = self._keyed(olds), self._keyed(news)
        # A model with the new number of values was saved after the change.
        older: Uses = EVERY_USE
        if len(olds) != len(news):
            older = Not(Counting(role.name, len(news)))
        for old, new in paired(before, after):
            if old and new:
                yield from self._kept_value(role, old, new, olds.index(old))
            elif old:
                yield self._lost_value(role, old, olds.index(old), older)
            elif new and (role is _OUTPUT or self._key(new) not in self._to_inputs):
                need = "optional" if new.is_optional else "required"
                message = f"new {need} {role.name} `{new.name}`"
                action = None
                if role is _OUTPUT:
                    action = pir_patch.add_output(news.index(new), new)
                yield self._found(role.added, message, new, "name", older, action)
        was = [after[key].name for key in before if key in after]
        kept = [after[key] for key in after if key in before]
        if was != (now := [value.name for value in kept]):
            message = (
                f"the {role.name}s `{', '.join(was)}` are reordered to"
                f" `{', '.join(now)}`; an older model loads, and is silently wrong"
            )
            at = kept[0].of.declared.name.location
            yield Found(Difference(role.reordered, message, at, ("order", role.name)))

    def _lost_value(self, role: _Role, old: PirValue, index: int, older: Uses) -> Found:
        if role is _INPUT and (key := self._key(old)) in self._to_attrs:
            message = f"input `{old.name}` becomes an attribute"
            lacking = AnyOf((older, Not(Storing(self._news[key].name))))
            return self._found(Pir.TO_ATTR, message, old, "form", lacking)
        action = pir_patch.delete_input(index) if role is _INPUT else None
        message = f"{role.name} `{old.name}` is removed"
        return self._found(role.removed, message, old, "name", older, action)

    def _kept_value(
        self, role: _Role, old: PirValue, new: PirValue, position: int
    ) -> Iterator[Found]:
        subject, filled = f"{role.name} `{new.name}`", Filling(role.name, position)
        if old.name != new.name:
            message = f"{role.name} `{old.name}` is renamed to `{new.name}`"
            yield self._found(role.renamed, message, new, "name", NO_USE)
        if old.is_list != new.is_list:
            was, now = old.of.declared.type, new.of.declared.type
            message = f"{subject} was `{was}`, and is `{now}`"
            yield self._found(Pir.DUPLICABLE, message, new, "type", filled)
        if new.is_optional and not old.is_optional:
            message = f"{subject} was required, and is optional"
            yield self._found(Pir.BECAME_OPTIONAL, message, new, "default", NO_USE)
        elif old.is_optional and not new.is_optional:
            message = f"{subject} was optional, and is required"
            yield self._found(role.required, message, new, "default", Not(filled))
        if message := default_change(old.of, new.of):
            yield self._found(Pir.DEFAULT_CHANGED, message, new, "default", NO_USE)

    def _key(self, part: PirAttr | PirValue) -> tuple[str, ...]:
        """The same on both sides, even if the argument is renamed."""
        return self._arguments.cause("name", part.of)

    def _keyed(self, parts: Iterable[Part]) -> dict[tuple[str, ...], Part]:
        return {self._key(part): part for part in parts}

    def _found(
        self,
        rule: Pir,
        message: str,
        subject: PirAttr | PirValue,
        aspect: str,
        touches: Uses,
        action: Action | None = None,
    ) -> Found:
        difference = self._arguments.difference(
            rule, message, subject.of, aspect, touches
        )
        return Found(difference, action)


def _storing(attr: PirAttr) -> Uses:
    return Storing(attr.name, _stored_types(attr))


def _stored_types(attr: PirAttr) -> tuple[str, ...]:
    """A Scalar is saved as any plain number, and an empty array without its type."""
    types = [attr.type]
    if SCALAR in attr.type:
        numbers = (*NUMBERS, "pir::BoolAttribute")
        types += (attr.type.replace(SCALAR, number) for number in numbers)
    return (*types, attr.type.partition("<")[0])
