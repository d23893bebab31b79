"""All that op_compat.yaml says of one op, its repeated entries merged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from generator.reading.signatures import Argument
from generator.reading.source import Text
from generator.reading.spec import Entry, plain

Form = Mapping[str, Any]  # the keys of a `scalar` or `int_array` entry


@dataclass(frozen=True, slots=True, eq=False)
class Compat:
    entries: Sequence[Entry] = ()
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
        return [plain(self.types.get(name, name)) for name in names]


NO_COMPAT = Compat()


def merge(entries: Sequence[Entry]) -> Compat:
    """Where entries disagree the first wins, and a rule reports it."""

    given: dict[str, list[Any]] = defaultdict(list)
    for entry in entries:
        for key, value in entry.fields.items():
            given[key].append(value)

    def joined(key: str) -> list[Any]:
        return [item for value in given[key] for item in value]

    def extra(key: str) -> list[Any]:
        return [item for value in given["extra"] for item in value.get(key, ())]

    grads = joined("backward")
    forms: dict[str, Form] = {}
    for name, form in _items(given["scalar"] + given["int_array"]):
        forms[name] = {**form, **forms.get(name, {})}
    renames = given["outputs"] + given["attrs"] + given["inputs"]
    functions = _items(given["get_expected_kernel_type"])
    return Compat(
        entries=entries,
        types=_first((plain(n), old) for n, old in given["op"] + grads if old),
        listed=list(dict.fromkeys(plain(each.name) for each in grads)),
        renames=_first(_items(renames)),
        forms=forms,
        extra_attrs=list(_first((each.name, each) for each in extra("attrs")).values()),
        extra_vars=extra("inputs") + extra("outputs"),
        keep_empty=joined("drop_empty_grad"),
        complex_promote=list(dict.fromkeys(joined("complex_promote"))),
        key_functions=_first((plain(op), function) for op, function in functions),
        manual_signature=[plain(each) for each in joined("manual_signature")],
    )


def _items(mappings: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, Any]]:
    return (item for mapping in mappings for item in mapping.items())


def _first(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    first: dict[str, Any] = {}
    for key, value in items:
        first.setdefault(key, value)
    return first
