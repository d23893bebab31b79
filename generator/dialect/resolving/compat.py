"""Merging the entries that op_compat.yaml has for one op."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TypeVar

from generator.dialect.reading.entries import CompatEntry, FormKeys
from generator.model.compat import Compat, Form
from generator.model.names import base_name
from generator.source import Text

K = TypeVar("K", bound=str)
T = TypeVar("T")


def merge(entries: Sequence[CompatEntry]) -> Compat:
    """Where entries disagree the first wins, and a rule reports it."""
    grads = [grad for entry in entries for grad in entry.backward]
    ops = [entry.op for entry in entries if entry.op] + grads
    extras = [entry.extra for entry in entries]
    extra_attrs = _first((arg.name, arg) for extra in extras for arg in extra.attrs)
    promoted = [name for entry in entries for name in entry.complex_promote]
    inputs = _merged([entry.inputs for entry in entries])
    outputs = _merged([entry.outputs for entry in entries])
    attrs = _merged([entry.attrs for entry in entries])
    functions = _merged([entry.get_expected_kernel_type for entry in entries])
    manual = [name for entry in entries for name in entry.manual_signature]
    return Compat(
        declared_name=entries[0].name,
        types=_first((base_name(name), old) for name, old in ops if old),
        listed=tuple(dict.fromkeys(base_name(grad.name) for grad in grads)),
        inputs=inputs,
        outputs=outputs,
        attrs=attrs,
        renames=_merged([outputs, attrs, inputs]),
        forms=_forms([keys for e in entries for keys in (e.scalar, e.int_array)]),
        extra_attrs=tuple(extra_attrs.values()),
        extra_vars=tuple(name for e in extras for name in e.inputs + e.outputs),
        keep_empty=tuple(name for entry in entries for name in entry.drop_empty_grad),
        complex_promote=tuple(dict.fromkeys(promoted)),
        key_functions=_first((base_name(op), func) for op, func in functions.items()),
        manual_signature=tuple(map(base_name, manual)),
        keys_at=_merged([entry.keys_at for entry in entries]),
    )


def _forms(tables: Iterable[Mapping[Text, FormKeys]]) -> Mapping[str, Form]:
    forms: dict[str, Form] = {}
    for table in tables:
        for name, keys in table.items():
            first = forms.get(name, Form())._asdict()
            forms[name] = Form(*(first[key] or getattr(keys, key) for key in first))
    return MappingProxyType(forms)


def _merged(tables: Iterable[Mapping[K, T]]) -> Mapping[str, T]:
    return _first(item for table in tables for item in table.items())


def _first(items: Iterable[tuple[str, T]]) -> Mapping[str, T]:
    first: dict[str, T] = {}
    for key, value in items:
        first.setdefault(key, value)
    return MappingProxyType(first)
