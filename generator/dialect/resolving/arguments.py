"""An op's inputs, attributes and outputs under their registered names and forms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from generator.dialect.reading.entries import OpEntry
from generator.dialect.reading.fitting import Misfit, fit
from generator.model.compat import Compat, Form
from generator.model.ops import Attr, Literal, Operand, Var, attr_as_declared
from generator.model.signatures import Argument, Symbol, Term
from generator.model.types import TYPES, Value
from generator.source import Text

GRAD = "_grad"


class Arguments:
    """Resolves the names that an entry's keys mention. Unknown ones are left out."""

    def __init__(
        self, entry: OpEntry, compat: Compat, *, renamed: bool, has_extras: bool
    ) -> None:
        self._entry = entry
        self._compat = compat
        self._renames: Mapping[str, Text] = compat.renames if renamed else {}
        self._extra = () if entry.is_grad else compat.extra_vars
        self.parameters = tuple(
            [
                self._var(arg) if arg.type.is_tensor else self._attr(arg)
                for arg in entry.args
            ]
        )
        self.inputs = tuple([p for p in self.parameters if isinstance(p, Var)])
        self.attrs = tuple([p for p in self.parameters if isinstance(p, Attr)])
        self.outputs = tuple([self._var(arg, True) for arg in entry.output])
        extras = compat.extra_attrs if has_extras else ()
        self.extra_attrs = tuple(map(attr_as_declared, extras))
        self._declared = {slot.declared.name: slot for slot in self.parameters}

    def parameter(self, name: Text) -> Var | Attr | None:
        if name in self._declared:
            return self._declared[name]
        legacy = self._renames.get(name, name)  # Paddle compares names after renaming
        known = (*self.parameters, *self.extra_attrs)
        return next((slot for slot in known if slot.name == legacy), None)

    def output(self, name: Text) -> Var | None:
        return next((var for var in self.outputs if var.declared.name == name), None)

    def tensors(self, names: Sequence[Text]) -> tuple[Var, ...]:
        if not names:
            return ()
        found = dict.fromkeys(map(self.parameter, names))
        return tuple(var for var in found if isinstance(var, Var))

    def operands(self, terms: Iterable[Term]) -> tuple[Operand, ...]:
        found = [self.parameter(t.name) if t.name else _literal(t) for t in terms]
        return tuple(filter(None, found))

    def _var(self, arg: Argument, is_output: bool = False) -> Var:
        name = self._slot(arg.name)
        return Var(
            name,
            arg,
            arg.type.is_list,
            arg.name in self._entry.optional,
            is_output and arg.name in self._entry.intermediate,
            arg.name in self._extra or name in self._extra,
        )

    def _slot(self, name: Text) -> Text:
        slot = self._renames.get(name)
        if not self._entry.is_grad:
            return slot or name
        if slot is None and name.endswith(GRAD):
            base = name.removesuffix(GRAD)
            legacy = self._renames.get(base) or name.piece(base)
            return legacy.piece(f"{legacy}@GRAD")
        slot = slot or name
        return slot.piece(slot[: -len(GRAD)] + "@GRAD") if slot.endswith(GRAD) else slot

    def _attr(self, arg: Argument) -> Attr:
        name = self._renames.get(arg.name, arg.name)
        if not arg.type.form:
            return attr_as_declared(arg, name)
        form = self._compat.forms.get(arg.name)
        element = _stored_element(arg, form)
        default = arg.default and as_stored(
            arg.default.text, arg.default.value, element
        )
        supports = bool(form and form.support_tensor)
        carriers = tuple(
            Var(slot, arg, duplicable, dispensable=True, carries=name)
            for slot, duplicable in zip(_slots(arg, form), (False, True), strict=True)
            if slot
        )
        return Attr(name, arg, element, default, supports, carriers)


def _stored_element(arg: Argument, form: Form | None) -> str:
    given = form.data_type if form else None
    if arg.type.kind == "INT_ARRAY":
        return "int" if given == "int" else "int64_t"
    if arg.type.is_list:
        return arg.type.element
    element = given or arg.type.element
    return {"Scalar": "float", "std::string": "str"}.get(element, element)


def as_stored(text: Text, value: Value, element: str) -> Literal:
    """A constant, converted to the type that the proto stores."""
    if value is None or isinstance(value, (str, tuple)) or element == "Scalar":
        return Literal(text, value)
    if element == "str":
        return Literal(text, text.strip('"'))
    if element in ("float", "double") or not math.isfinite(value):
        return Literal(text, float(value))
    return Literal(text, bool(value) if element == "bool" else int(value))


def _slots(arg: Argument, form: Form | None) -> tuple[Text | None, Text | None]:
    """The inputs that can give the attribute: one tensor, and a list of tensors."""
    name, stem = arg.name, _pascal_case(arg.name)
    whole, pieces = name.piece(f"{stem}Tensor"), name.piece(f"{stem}TensorList")
    if arg.type.form == "scalar":
        form = form or Form()
        return form.tensor_name or (None if form.support_tensor else whole), None
    if form is None:
        return whole, pieces
    return form.tensor_name, form.tensors_name


def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def _literal(term: Term) -> Literal | None:
    if not isinstance(term.value, Symbol):
        items = term.value if isinstance(term.value, tuple) else (term.value,)
        is_plain = all(isinstance(item, int | float | str) for item in items)
        return Literal(term.text, cast(Value, term.value) if is_plain else None)
    for type in ("DataType", "DataLayout", "Place"):
        try:
            return Literal(term.text, fit(term.value, TYPES[type]), TYPES[type].kind)
        except Misfit:
            continue
    return None
