"""The extension view: the custom ops of an extension, as a PIR model stores them."""

from __future__ import annotations

from generator.model.ops import Attr, Model

from .custom_op import Registration, Slot, registrations
from .pir import ATTRIBUTE_TYPES, PirAttr, PirOp, PirValue

PREFIX = "custom_op."


def ops(model: Model, extension_name: str) -> dict[str, PirOp]:
    found = registrations(model, extension_name)
    return {PREFIX + name: _as_saved(custom) for name, custom in found.items()}


def _as_saved(custom: Registration) -> PirOp:
    kernel = custom.op.kernel
    return PirOp(
        PREFIX + custom.name,
        custom.op,
        tuple(map(_value, custom.inputs)),
        tuple(PirAttr(a.name, a.of, _stored_type(a.type)) for a in custom.attrs),
        tuple(map(_value, custom.outputs)),
        kernel.variants[0].func if kernel else None,
    )


def _value(slot: Slot) -> PirValue:
    """Paddle is told that the slots are optional; the extension checks them itself."""
    is_optional = isinstance(slot.of, Attr) or slot.of.dispensable
    return PirValue(slot.name, slot.of, slot.is_list, is_optional)


def _stored_type(cpp_type: str) -> str:
    element = cpp_type.removeprefix("std::vector<").removesuffix(">")
    stored = ATTRIBUTE_TYPES[element.replace("std::string", "str")]
    return stored if element == cpp_type else f"pir::ArrayAttribute<{stored}>"
