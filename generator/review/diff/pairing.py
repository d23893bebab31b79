"""Which op, and which argument, of the new spec corresponds to which of the old."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from generator.model.ops import Attr, Op, Source, Var
from generator.review.op_text import Names
from generator.review.rules import Rule
from generator.source import Text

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
        self._ops = old, new
        self.parameters = self._paired(old.parameters, new.parameters)
        self.outputs = self._paired(old.outputs, new.outputs)
        # From the old name to the new, by role.
        self._renamed = _renamed(self.parameters), _renamed(self.outputs)

    def names(self) -> tuple[Names, Names]:
        """How to write each side, so that the two can be compared as text."""
        pairs = (pair for pair in (*self.parameters, *self.outputs) if None in pair)
        one_sided = {arg.declared.name for pair in pairs for arg in pair if arg}
        renamed = self._renamed[1] | self._renamed[0]
        return Names(renamed, one_sided), Names({}, one_sided)

    def key(self, argument: Var | Attr) -> tuple[str, str]:
        """Its role and its new name, which are the same on both sides and in any view."""
        # An input and an output may share a name, and so be equal.
        is_output = any(argument is var for op in self._ops for var in op.outputs)
        name = argument.declared.name
        role = "output" if is_output else "parameter"
        return role, self._renamed[is_output].get(name, name)

    def difference(
        self,
        argument: Var | Attr,
        aspect: str,  # what changed, such as its name, its type or its default
        rule: Rule,
        message: str,
        touches: Uses = EVERY_USE,
        *actions: str,
        at: Text | None = None,
    ) -> Difference:
        at, cause = at or argument.declared.name, (aspect, *self.key(argument))
        new = self._ops[1]
        kept = (*new.proto_inputs, *new.attrs, *new.outputs)
        is_gone = all(argument is not other for other in kept)
        return Difference(rule, message, at.location, cause, touches, is_gone, actions)

    def _paired(
        self, olds: Sequence[A], news: Sequence[A]
    ) -> list[tuple[A | None, A | None]]:
        before, after = ({a.declared.name: a for a in side} for side in (olds, news))
        pairs = list(paired(before, after, lambda argument: argument.name))
        if before.keys() <= after.keys() or after.keys() <= before.keys():
            return pairs
        # An argument in the position of a similar one is also a rename.
        names = SequenceMatcher(None, list(before), list(after), autojunk=False)
        for _, start, end, new_start, new_end in names.get_opcodes():
            for old, new in zip(olds[start:end], news[new_start:new_end], strict=False):
                is_unpaired = (old, None) in pairs and (None, new) in pairs
                if is_unpaired and self._is_like(old, new):
                    pairs[pairs.index((old, None))] = old, new
                    pairs.remove((None, new))
        return pairs

    def _is_like(self, old: Var | Attr, new: Var | Attr) -> bool:
        if old.declared.type is not new.declared.type:
            return False
        if isinstance(old, Attr) and isinstance(new, Attr):
            return same_default(old, new)
        return _source(self._ops[0], old) == _source(self._ops[1], new)


def _renamed(pairs: Sequence[tuple[A | None, A | None]]) -> dict[str, str]:
    names = (
        (old.declared.name, new.declared.name) for old, new in pairs if old and new
    )
    return {old: new for old, new in names if old != new}


def _source(op: Op, argument: Var | Attr) -> Source | None:
    """A grad op that reads `x` in place of `out` has not merely renamed an input."""
    wires = (*op.wiring.inputs, *op.wiring.outputs) if op.wiring else ()
    return next((wire.source for wire in wires if wire.slot is argument), None)
