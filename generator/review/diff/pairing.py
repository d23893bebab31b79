"""Which op, and which argument, of the new spec corresponds to which of the old."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from generator.model.ops import Attr, Op, Source, Var
from generator.review.rules import Rule

from .change import Difference
from .defaults import same_default
from .uses import EVERY_USE, Uses

N = TypeVar("N", bound=Hashable)
T = TypeVar("T")
A = TypeVar("A", bound=Var | Attr)


def paired(
    olds: Mapping[N, T], news: Mapping[N, T], *likenesses: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """By name. Two of the rest are a rename if they, and no others, are alike."""
    yield from ((old, news[name]) for name, old in olds.items() if name in news)
    gone = {name: old for name, old in olds.items() if name not in news}
    added = {name: new for name, new in news.items() if name not in olds}
    for likeness in likenesses:
        before, after = (_unique(side, likeness) for side in (gone, added))
        for key in (key for key in before if key in after):
            yield gone.pop(before[key]), added.pop(after[key])
    yield from ((old, None) for old in gone.values())
    yield from ((None, new) for new in added.values())


def _unique(
    items: Mapping[N, T], likeness: Callable[[T], Hashable]
) -> dict[Hashable, N]:
    names: dict[Hashable, list[N]] = {}
    for name, item in items.items():
        names.setdefault(likeness(item), []).append(name)
    return {key: found[0] for key, found in names.items() if len(found) == 1}


def body(op: Op) -> Hashable:
    """What stays of an op that is only renamed."""
    kernels = (
        tuple(variant.func for variant in op.kernel.variants) if op.kernel else op.name
    )
    return kernels, tuple(arg.declared for arg in (*op.parameters, *op.outputs))


class Arguments:
    """The arguments of two forms of an op, paired under their YAML names."""

    def __init__(self, old: Op, new: Op) -> None:
        def is_like(before: Var | Attr, after: Var | Attr) -> bool:
            same_source = _source(old, before) == _source(new, after)
            return same_source and _is_like(before, after)

        self.parameters = _paired_arguments(old.parameters, new.parameters, is_like)
        self.outputs = _paired_arguments(old.outputs, new.outputs, is_like)
        self._outputs = (*old.outputs, *new.outputs)
        self._renamed_parameters = _renamed(self.parameters)
        self._renamed_outputs = _renamed(self.outputs)

    @property
    def renamed(self) -> dict[str, str]:
        """From the old name to the new."""
        return self._renamed_outputs | self._renamed_parameters

    @property
    def one_sided(self) -> set[str]:
        pairs = (pair for pair in (*self.parameters, *self.outputs) if None in pair)
        return {arg.declared.name for pair in pairs for arg in pair if arg}

    def new_name(self, argument: Var | Attr) -> str:
        is_output = self._is_output(argument)
        renamed = self._renamed_outputs if is_output else self._renamed_parameters
        return renamed.get(argument.declared.name, argument.declared.name)

    def cause(self, aspect: str, argument: Var | Attr) -> tuple[str, ...]:
        """Names one aspect of an argument, from either side and in any view."""
        role = "output" if self._is_output(argument) else "parameter"
        return aspect, role, self.new_name(argument)

    def difference(
        self,
        rule: Rule,
        message: str,
        argument: Var | Attr,
        aspect: str,
        touches: Uses = EVERY_USE,
    ) -> Difference:
        at = argument.declared.name.location
        return Difference(rule, message, at, self.cause(aspect, argument), touches)

    def _is_output(self, argument: Var | Attr) -> bool:
        """An input and an output may share a name, and so be equal."""
        return any(argument is output for output in self._outputs)


def _renamed(pairs: Sequence[tuple[A | None, A | None]]) -> dict[str, str]:
    names = (
        (old.declared.name, new.declared.name) for old, new in pairs if old and new
    )
    return {old: new for old, new in names if old != new}


def _paired_arguments(
    olds: Sequence[A], news: Sequence[A], is_like: Callable[[A, A], bool]
) -> list[tuple[A | None, A | None]]:
    before, after = ({arg.declared.name: arg for arg in side} for side in (olds, news))
    pairs = list(paired(before, after, lambda argument: argument.name))
    # An argument in the position of a similar one is also a rename.
    names = SequenceMatcher(None, list(before), list(after), autojunk=False)
    for tag, start, end, new_start, new_end in names.get_opcodes():
        if tag == "replace":
            for old, new in zip(olds[start:end], news[new_start:new_end], strict=False):
                if (old, None) in pairs and (None, new) in pairs and is_like(old, new):
                    pairs[pairs.index((old, None))] = old, new
                    pairs.remove((None, new))
    return pairs


def _is_like(old: Var | Attr, new: Var | Attr) -> bool:
    if old.declared.type is not new.declared.type:
        return False
    return isinstance(old, Var) or isinstance(new, Var) or same_default(old, new)


def _source(op: Op, argument: Var | Attr) -> Source | None:
    """A grad op that reads `x` in place of `out` has not merely renamed an input."""
    wires = (*op.wiring.inputs, *op.wiring.outputs) if op.wiring else ()
    return next((wire.source for wire in wires if wire.slot is argument), None)
