"""Which op, and which argument, of the new spec stands for which of the old."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from generator.model.ops import Attr, Chain, Op, Source, Var

from .defaults import same_default

N = TypeVar("N", bound=str)
T = TypeVar("T")
A = TypeVar("A", bound=Var | Attr)


def paired(
    olds: Mapping[N, T], news: Mapping[N, T], *likenesses: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """By name. Of the rest, those that are alike, and like no other, are renamed."""
    yield from ((old, news[name]) for name, old in olds.items() if name in news)
    gone = {name: old for name, old in olds.items() if name not in news}
    added = {name: new for name, new in news.items() if name not in olds}
    for likeness in likenesses:
        before, after = (_unique(each, likeness) for each in (gone, added))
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
    kernels = tuple(each.func for each in op.kernel.variants) if op.kernel else op.name
    return kernels, tuple(each.declared for each in (*op.parameters, *op.outputs))


def is_unchanged(old: Chain, new: Chain) -> bool:
    """Whether the YAML says the very same of both. Most ops end here, which is quick."""
    return len(old.ops) == len(new.ops) and all(map(_is_same, old.ops, new.ops))


def _is_same(old: Op, new: Op) -> bool:
    before, after = ((op.entry, *op.compat.entries) for op in (old, new))
    invoked = [op.delegation.target for op in (old, new) if op.delegation]
    if len(invoked) == 2 and not _is_same(*invoked):
        return False
    return (
        len(before) == len(after)
        and all(a.says_same_as(b) for a, b in zip(before, after, strict=True))
        and old.checkpoints == new.checkpoints
        # These also follow from the op's set, and from the op that it invokes.
        and (old.kernel, old.wiring) == (new.kernel, new.wiring)
    )


class Arguments:
    """The arguments of two forms of an op, paired under their YAML names."""

    def __init__(self, old: Op, new: Op) -> None:
        def is_like(before: Var | Attr, after: Var | Attr) -> bool:
            return _is_like(before, after) and _source(old, before) == _source(
                new, after
            )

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
        return {each.declared.name for pair in pairs for each in pair if each}

    def new_name(self, argument: Var | Attr) -> str:
        is_output = self._is_output(argument)
        renamed = self._renamed_outputs if is_output else self._renamed_parameters
        return renamed.get(argument.declared.name, argument.declared.name)

    def cause(self, aspect: str, argument: Var | Attr) -> tuple[str, ...]:
        """Names one aspect of an argument, from either side and in any view."""
        role = "output" if self._is_output(argument) else "parameter"
        return aspect, role, self.new_name(argument)

    def _is_output(self, argument: Var | Attr) -> bool:
        """An input and an output may share a name, and so be equal."""
        return any(argument is each for each in self._outputs)


def _renamed(pairs: Sequence[tuple[A | None, A | None]]) -> dict[str, str]:
    names = (
        (old.declared.name, new.declared.name) for old, new in pairs if old and new
    )
    return {old: new for old, new in names if old != new}


def _paired_arguments(
    olds: Sequence[A], news: Sequence[A], is_like: Callable[[A, A], bool]
) -> list[tuple[A | None, A | None]]:
    before, after = (
        {each.declared.name: each for each in side} for side in (olds, news)
    )
    pairs = list(paired(before, after, lambda each: each.name))
    # One that stands where a like one stood is renamed too.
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
    return not (isinstance(old, Attr) and isinstance(new, Attr)) or same_default(
        old, new
    )


def _source(op: Op, argument: Var | Attr) -> Source | None:
    """A grad op that reads `x` in place of `out` has not merely renamed an input."""
    wires = (*op.wiring.inputs, *op.wiring.outputs) if op.wiring else ()
    return next((wire.source for wire in wires if wire.slot is argument), None)
