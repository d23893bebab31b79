"""The parts of an op as text, for both `explain` and `diff`."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from generator.model.ops import Attr, DTypeOf, Literal, Op, Operand, Source, Var, Wire
from generator.model.signatures import Term
from generator.model.types import ENUMERATORS

_GRADIENTS = (Source.INPUT_GRAD, Source.OUTPUT_GRAD)


def constant(given: Literal, kind: str = "PLAIN") -> str:
    """By its value, so that `1.0f` and `1.` read alike."""
    if given.value is None:
        return "".join(given.text.split())
    codes = ENUMERATORS.get(kind) or ENUMERATORS.get(given.kind, {})
    name = next((name for name, code in codes.items() if code == given.value), None)
    return name or json.dumps(given.value, ensure_ascii=False)


def default(attr: Attr) -> str:
    return constant(attr.default, attr.kind) if attr.default else ""


def declaration(attr: Attr) -> str:
    return f"{attr.stored} {attr.name}" + f" = {default(attr)}" * bool(attr.default)


@dataclass(frozen=True)
class Names:
    """How to write an op's arguments.

    `diff` writes both sides with the new names, and omits the arguments that only one
    side has. A renamed, added or removed argument is then reported only once.
    """

    renamed: Mapping[str, str] = field(default_factory=dict)
    one_sided: Collection[str] = ()
    is_legacy: bool = False  # the registered names, in place of the YAML's

    def spell(self, name: str) -> str:
        """A gradient is renamed with its argument."""
        base = name.removesuffix("_grad")
        follows_base = self.renamed.get(base, base) + name[len(base) :]
        return self.renamed.get(name, follows_base)

    def is_shared(self, name: str) -> bool:
        one_sided = self.one_sided
        return name not in one_sided and name.removesuffix("_grad") not in one_sided

    def of(self, value: object, kind: str = "PLAIN") -> str:
        """Any value of the model. Empty if it is absent."""
        if isinstance(value, Var | Attr):
            return value.name if self.is_legacy else self.spell(value.declared.name)
        if isinstance(value, DTypeOf):
            return f"{self.of(value.of)}.dtype()"
        if isinstance(value, Literal):
            return constant(value, kind)
        if isinstance(value, tuple):
            return ", ".join(map(self.of, value))
        if value is None or isinstance(value, bool):
            return "true" if value else ""
        return value if isinstance(value, str) else str(value)

    def shared(self, operands: Iterable[Operand]) -> list[str]:
        return [
            self.of(operand)
            for operand in operands
            if isinstance(operand, Literal) or self.is_shared(operand.declared.name)
        ]

    def unordered(self, variables: Iterable[Var]) -> str:
        return ", ".join(sorted(self.shared(variables)))

    def pairs(self, pairs: Iterable[tuple[Var, Var]]) -> str:
        shared = map(self.shared, pairs)
        return ", ".join(sorted(" -> ".join(pair) for pair in shared if len(pair) == 2))

    def call(self, function: str, terms: Iterable[Term]) -> str:
        passed = (
            self.spell(term.name) if term.name else "".join(term.text.split())
            for term in terms
            if self.is_shared(term.name or "")
        )
        return f"{function}({', '.join(passed)})"


def kernels(op: Op, names: Names) -> str:
    """With their tensor kinds, unless there is one kernel for dense tensors."""
    variants = op.kernel.variants if op.kernel else ()
    found: list[str] = []
    for func, input_kinds, output_kinds in variants:
        inputs, outputs = (
            [kind for var, kind in kinds if names.is_shared(var.declared.name)]
            for kinds in (input_kinds, zip(op.outputs, output_kinds, strict=False))
        )
        is_plain = len(variants) == 1 and {*inputs, *outputs} <= {"dense"}
        kinds = f" {{{', '.join(inputs)} -> {', '.join(outputs)}}}"
        found.append(func if is_plain else func + kinds)
    return "; ".join(found)


def signature(op: Op, operands: Iterable[Operand], names: Names) -> str:
    """A legacy attribute follows the inputs that can replace it."""
    arguments = []
    for operand in operands:
        forms = [operand]
        if names.is_legacy and isinstance(operand, Attr):
            forms = [*operand.carriers, operand]
        arguments.append(" | ".join(names.shared(forms)))
    outputs = ", ".join(names.shared(op.outputs))
    return f"({', '.join(filter(None, arguments))}) -> ({outputs})"


def invoke(op: Op, names: Names) -> str:
    """A grad op's `invoke` is part of its wiring, if the spec has the invoked op."""
    if op.delegation:
        target, arguments = op.delegation
        passed = (
            names.of(value, slot.kind if isinstance(slot, Attr) else "PLAIN")
            for slot, value in arguments
        )
        return f"{target.name}({', '.join(passed)})"
    is_wired = op.wiring and not op.kernel
    return names.call(*op.invoke) if op.invoke and not is_wired else ""


def wiring(grad: Op, names: Names) -> str:
    """The call that the forward op's gradient makes."""
    name = grad.invoke.name if grad.invoke and not grad.kernel else grad.name
    if grad.wiring is None:
        return name
    _, inputs, outputs, copies_attrs, attrs = grad.wiring

    def given(slot: Var | Attr, value: str) -> str:
        """By position where the names agree, else by keyword."""
        return value if names.of(slot) == value else f"{names.of(slot)}={value}"

    def wires(found: Iterable[Wire]) -> list[str]:
        return sorted(
            given(wire.slot, names.of(wire.of) + "_grad" * (wire.source in _GRADIENTS))
            for wire in found
            if not wire.slot.carries and names.is_shared(wire.of.declared.name)
        )

    assigned = sorted(
        given(attr, names.of(value, attr.kind))
        for attr, value in attrs
        if names.is_shared(attr.declared.name)
        # If all are copied, one that only gets a legacy name is not worth showing.
        and not (copies_attrs and names.of(value) == names.of(attr))
    )
    reads, writes = wires(inputs) + assigned, wires(outputs)
    return f"{name}({', '.join(reads)}) -> ({', '.join(writes)})"
