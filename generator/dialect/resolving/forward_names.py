"""What a grad op's names mean, which its `forward` line gives by position."""

from __future__ import annotations

from typing import NamedTuple

from generator.model.ops import Attr, Op, Source, Var
from generator.model.signatures import Argument, Prototype

from .arguments import GRAD


class Origin(NamedTuple):
    source: Source
    written: Argument  # in the `forward` line
    var: Var | None  # None where the line has more tensors than the forward op


class ForwardNames:
    def __init__(self, forward: Op, line: Prototype) -> None:
        tensors = [arg for arg in line.args if arg.type.is_tensor]
        inputs = _by_position(tensors, forward.inputs)
        outputs = _by_position(list(line.outputs), forward.outputs)
        self.reads: dict[str, Origin] = {
            **{a.name + GRAD: Origin(Source.OUTPUT_GRAD, a, v) for a, v in outputs},
            **{a.name: Origin(Source.OUTPUT, a, v) for a, v in outputs},
            **{a.name: Origin(Source.INPUT, a, v) for a, v in inputs},
        }
        self.writes = {
            a.name + GRAD: Origin(Source.INPUT_GRAD, a, v) for a, v in inputs
        }
        self.written_attrs = {a.name: a for a in line.args if not a.type.is_tensor}
        declared = {attr.declared.name: attr for attr in forward.attrs}
        # Paddle compares names after renaming, so a grad op may use the legacy one.
        self.attrs: dict[str, Attr] = {attr.name: attr for attr in forward.attrs}
        self.attrs.update(declared.items())
        if not self.written_attrs.keys() <= declared.keys():
            self.attrs.update(zip(self.written_attrs, forward.attrs, strict=False))


def _by_position(
    written: list[Argument], slots: tuple[Var, ...]
) -> list[tuple[Argument, Var | None]]:
    return [(a, slots[i] if i < len(slots) else None) for i, a in enumerate(written)]
