"""Kernel signatures: which kernel one use of an op calls, and with what."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class KernelSignature:
    """An entry of `attrs` names an attribute, or the input that gives its value."""

    kernel: str
    inputs: list[str]
    attrs: list[str]
    outputs: list[str]

    def __str__(self) -> str:
        return (
            f"{self.kernel}(inputs=[{', '.join(self.inputs)}],"
            f" attrs=[{', '.join(self.attrs)}]) -> [{', '.join(self.outputs)}]"
        )


class ArgumentContext:
    """What a signature function may know: the inputs given, and their kinds."""

    def __init__(self, kinds: Mapping[str, str], *, is_runtime: bool) -> None:
        self._kinds = kinds
        self.is_runtime = is_runtime

    def has_input(self, slot: str) -> bool:
        return slot in self._kinds

    def first_given(self, *slots: str, otherwise: str) -> str:
        return next((slot for slot in slots if slot in self._kinds), otherwise)

    def kinds_are(self, kinds: Mapping[str, str]) -> bool:
        """Whether each of these inputs has its kind, or is absent."""
        return all(self._kinds.get(slot, kind) == kind for slot, kind in kinds.items())

    def no_kernel(self, *accepted: str) -> TypeError:
        given = ", ".join(f"{kind} {slot}" for slot, kind in self._kinds.items())
        return TypeError(
            f"no kernel takes {given}; the inputs must be {' or '.join(accepted)}"
        )


SignatureFunction: TypeAlias = Callable[[ArgumentContext], KernelSignature]
