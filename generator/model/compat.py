"""What op_compat.yaml says about one op, with its repeated entries merged."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

from generator.source import Text

from .names import base_name
from .signatures import Argument


def no_items() -> Mapping[str, Any]:
    return MappingProxyType({})


class Form(NamedTuple):
    """How a Scalar or an IntArray is stored, and how a tensor can give its value."""

    data_type: Text | None = None
    support_tensor: bool = False
    tensor_name: Text | None = None
    tensors_name: Text | None = None


@dataclass(frozen=True, slots=True)
class Compat:
    declared_name: Text  # as the first entry has it. Empty if there is no entry
    types: Mapping[str, Text] = field(default_factory=no_items)  # of op and grad ops
    listed: tuple[str, ...] = ()  # the grad ops that `backward` names
    # Legacy names by declared name: of each role, and then of all three.
    inputs: Mapping[str, Text] = field(default_factory=no_items)
    outputs: Mapping[str, Text] = field(default_factory=no_items)
    attrs: Mapping[str, Text] = field(default_factory=no_items)
    renames: Mapping[str, Text] = field(default_factory=no_items)
    forms: Mapping[str, Form] = field(default_factory=no_items)
    extra_attrs: tuple[Argument, ...] = ()
    extra_vars: tuple[Text, ...] = ()
    keep_empty: tuple[Text, ...] = ()
    complex_promote: tuple[Text, ...] = ()
    key_functions: Mapping[str, Text] = field(default_factory=no_items)
    manual_signature: tuple[str, ...] = ()
    keys_at: Mapping[str, Text] = field(default_factory=no_items, compare=False)

    def __hash__(self) -> int:
        return hash(self.declared_name)

    @property
    def name(self) -> str:
        return base_name(self.declared_name)

    @property
    def registered_types(self) -> list[str]:
        """The types of the op and of the grad ops that it lists."""
        names = filter(None, (self.name, *self.listed))
        return [base_name(self.types.get(name, name)) for name in names]


NO_COMPAT = Compat(Text())
