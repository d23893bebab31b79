"""Changes to a PIR op's form. A model stores attributes by name, values by position."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from generator.lowerings.pir import PirAttr, PirOp, PirValue
from generator.review.rules import Pir

from . import pir_patch
from .change import Difference
from .defaults import default_change
from .pairing import Arguments, paired
from .uses import EVERY_USE, NO_USE, AnyOf, Counting, Filling, Not, Storing, Uses

Part = TypeVar("Part", PirAttr, PirValue)

# By role.
_ADDED = {"input": Pir.INPUT_ADDED, "output": Pir.OUTPUT_ADDED}
_RENAMED = {"input": Pir.INPUT_RENAMED, "output": Pir.OUTPUT_RENAMED}
_REORDERED = {"input": Pir.INPUT_ORDER, "output": Pir.OUTPUT_ORDER}
_REQUIRED = {"input": Pir.INPUT_REQUIRED, "output": Pir.OUTPUT_REQUIRED}


def form_differences(old: PirOp, new: PirOp) -> Iterator[Difference]:
    if (old.inputs, old.attrs, old.outputs) != (new.inputs, new.attrs, new.outputs):
        forms = _Forms(old, new)
        yield from forms.attributes()
        yield from forms.values("input", old.inputs, new.inputs)
        yield from forms.values("output", old.outputs, new.outputs)


class _Forms:
    """Two forms of one PIR op."""

    def __init__(self, old: PirOp, new: PirOp) -> None:
        arguments = Arguments(old.op, new.op)
        self._key, self._found = arguments.key, arguments.difference
        self._olds, self._news = self._keyed(old.attrs), self._keyed(new.attrs)
        were, are = self._olds.keys(), self._news.keys()
        self._to_inputs = (were - are) & self._keyed(new.inputs).keys()
        self._to_attrs = (are - were) & self._keyed(old.inputs).keys()

    def attributes(self) -> Iterator[Difference]:
        pairs = list(paired(self._olds, self._news))
        gone = [old for old, new in pairs if old and not new]
        for old, new in pairs:
            if old and new:
                yield from self._kept_attribute(old, new)
            elif old:
                yield self._lost_attribute(old)
            elif new and self._key(new.of) not in self._to_attrs:
                text = f"new attribute `{new.of.declared}`, which older models lack"
                uses, patch = Not(_storing(new)), pir_patch.add_attr(new, gone)
                yield self._found(new.of, "name", Pir.ATTR_ADDED, text, uses, *patch)

    def _lost_attribute(self, old: PirAttr) -> Difference:
        found, stored = partial(self._found, old.of), Storing(old.name)
        if self._key(old.of) in self._to_inputs:
            message = f"attribute `{old.name}` becomes an input"
            return found("form", Pir.TO_INPUT, message, stored)
        message = f"attribute `{old.of.declared}` is removed; its value is ignored"
        patch = pir_patch.action("delete_attr", object=old.name)
        return found("name", Pir.ATTR_REMOVED, message, stored, patch)

    def _kept_attribute(self, old: PirAttr, new: PirAttr) -> Iterator[Difference]:
        found, was, now = partial(self._found, new.of), old.of.declared, new.of.declared
        if old.name != new.name:
            text = f"attribute `{was.name}` is renamed to `{now.name}`"
            patch = pir_patch.action("modify_attr_name", object=old.name, data=new.name)
            yield found("name", Pir.ATTR_RENAMED, text, Not(Storing(new.name)), patch)
        text = f"attribute `{now.name}` was `{was.type}`, and is `{now.type}`"
        if old.type == new.type:
            # A custom op stores several types alike, such as `double` and `str`.
            if was.type.name.partition("(")[0] != now.type.name.partition("(")[0]:
                yield found("type", Pir.ATTR_TYPE, text)
        elif old.type in _storing(new).types:
            yield found("type", Pir.TO_SCALAR, text, Storing(old.name))
        else:
            cast = pir_patch.modify_attr(old, new)
            yield found("type", Pir.ATTR_TYPE, text, Not(_storing(new)), *cast)
        if text := default_change(old.of, new.of):
            yield found("default", Pir.DEFAULT_CHANGED, text, NO_USE)

    def values(
        self, role: str, olds: Sequence[PirValue], news: Sequence[PirValue]
    ) -> Iterator[Difference]:
        before, after = self._keyed(olds), self._keyed(news)
        # A model with the new number of values was saved after the change.
        older = EVERY_USE if len(olds) == len(news) else Not(Counting(role, len(news)))
        for old, new in paired(before, after):
            if old and new:
                yield from self._kept_value(role, old, new, olds.index(old))
            elif old:
                yield self._lost_value(role, old, olds.index(old), older)
            elif new and (role == "output" or self._key(new.of) not in self._to_inputs):
                need = "optional" if new.is_optional else "required"
                text = f"new {need} {role} `{new.name}`"
                patch = pir_patch.add_value(role, news.index(new), new)
                yield self._found(new.of, "name", _ADDED[role], text, older, *patch)
        was = [after[key].name for key in before if key in after]
        kept = [after[key] for key in after if key in before]
        if was != (now := [value.name for value in kept]):
            message = (
                f"the {role}s `{', '.join(was)}` are reordered to"
                f" `{', '.join(now)}`; an older model loads, and is silently wrong"
            )
            at = kept[0].of.declared.name.location
            yield Difference(_REORDERED[role], message, at, ("order", role))

    def _lost_value(
        self, role: str, old: PirValue, index: int, older: Uses
    ) -> Difference:
        found, message = partial(self._found, old.of), f"{role} `{old.name}` is removed"
        if role == "output":
            return found("name", Pir.OUTPUT_REMOVED, message, older)
        if (key := self._key(old.of)) in self._to_attrs:
            message = f"input `{old.name}` becomes an attribute"
            lacking = AnyOf((older, Not(Storing(self._news[key].name))))
            return found("form", Pir.TO_ATTR, message, lacking)
        patch = pir_patch.action("delete_input", object=index)
        return found("name", Pir.INPUT_REMOVED, message, older, patch)

    def _kept_value(
        self, role: str, old: PirValue, new: PirValue, position: int
    ) -> Iterator[Difference]:
        found = partial(self._found, new.of)
        subject, filled = f"{role} `{new.name}`", Filling(role, position)
        if old.name != new.name:
            message = f"{role} `{old.name}` is renamed to `{new.name}`"
            yield found("name", _RENAMED[role], message, NO_USE)
        if old.is_list != new.is_list:
            was, now = old.of.declared.type, new.of.declared.type
            message = f"{subject} was `{was}`, and is `{now}`"
            yield found("type", Pir.DUPLICABLE, message, filled)
        if new.is_optional and not old.is_optional:
            message = f"{subject} was required, and is optional"
            yield found("default", Pir.BECAME_OPTIONAL, message, NO_USE)
        elif old.is_optional and not new.is_optional:
            message = f"{subject} was optional, and is required"
            yield found("default", _REQUIRED[role], message, Not(filled))
        if message := default_change(old.of, new.of):
            yield found("default", Pir.DEFAULT_CHANGED, message, NO_USE)

    def _keyed(self, parts: Iterable[Part]) -> dict[tuple[str, str], Part]:
        return {self._key(part.of): part for part in parts}


def _storing(attr: PirAttr) -> Storing:
    """A Scalar is saved as any plain number, and an empty array without its type."""
    plain = (attr.type.replace(pir_patch.SCALAR, type) for type in pir_patch.NUMBERS)
    return Storing(attr.name, (attr.type, *plain, attr.type.partition("<")[0]))
