"""All that op_compat.yaml says of one op, its repeated entries merged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from generator.reading.entries import CompatEntry, FormKeys
from generator.reading.signatures import Argument
from generator.reading.source import Text
from generator.reading.spec import base_name

T = TypeVar("T")


class Form(NamedTuple):
    """How a Scalar or an IntArray is stored, and how a tensor may stand for it."""

    data_type: Text | None = None
    support_tensor: bool = False
    tensor_name: Text | None = None
    tensors_name: Text | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Compat:
    entries: Sequence[CompatEntry] = ()
    types: Mapping[str, Text] = field(default_factory=dict)  # of the op and grad ops
    listed: Sequence[str] = ()  # the grad ops that `backward` names
    renames: Mapping[str, Text] = field(default_factory=dict)
    forms: Mapping[str, Form] = field(default_factory=dict)
    extra_attrs: Sequence[Argument] = ()
    extra_vars: Sequence[Text] = ()
    keep_empty: Sequence[Text] = ()
    complex_promote: Sequence[Text] = ()
    key_functions: Mapping[str, Text] = field(default_factory=dict)
    manual_signature: Sequence[str] = ()

    @property
    def registered_types(self) -> list[str]:
        """Those of the op and of the grad ops that it lists."""
        names = [*(entry.key for entry in self.entries[:1]), *self.listed]
        return [base_name(self.types.get(name, name)) for name in names]


NO_COMPAT = Compat()


def merge(entries: Sequence[CompatEntry]) -> Compat:
    """Where entries disagree the first wins, and a rule reports it."""
    grads = [each for entry in entries for each in entry.backward]
    ops = [entry.op for entry in entries if entry.op] + grads
    renames = [e.outputs for e in entries] + [e.attrs for e in entries]
    renames += [entry.inputs for entry in entries]
    extras = [entry.extra for entry in entries]
    extra_attrs = _first((a.name, a) for extra in extras for a in extra.attrs)
    promoted = [name for entry in entries for name in entry.complex_promote]
    return Compat(
        entries=entries,
        types=_first((base_name(name), old) for name, old in ops if old),
        listed=list(dict.fromkeys(base_name(each.name) for each in grads)),
        renames=_first(item for each in renames for item in each.items()),
        forms=_forms([each for e in entries for each in (e.scalar, e.int_array)]),
        extra_attrs=list(extra_attrs.values()),
        extra_vars=[name for each in extras for name in each.inputs + each.outputs],
        keep_empty=[name for entry in entries for name in entry.drop_empty_grad],
        complex_promote=list(dict.fromkeys(promoted)),
        key_functions=_first(
            (base_name(op), function)
            for entry in entries
            for op, function in entry.get_expected_kernel_type.items()
        ),
        manual_signature=[base_name(op) for e in entries for op in e.manual_signature],
    )


def _forms(tables: Iterable[Mapping[Text, FormKeys]]) -> dict[str, Form]:
    forms: dict[str, Form] = {}
    for table in tables:
        for name, keys in table.items():
            first = forms.get(name, Form())
            forms[name] = Form(
                first.data_type or keys.data_type,
                first.support_tensor or keys.support_tensor,
                first.tensor_name or keys.tensor_name,
                first.tensors_name or keys.tensors_name,
            )
    return forms


def _first(items: Iterable[tuple[str, T]]) -> dict[str, T]:
    first: dict[str, T] = {}
    for key, value in items:
        first.setdefault(key, value)
    return first
