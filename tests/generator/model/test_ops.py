"""The model is immutable and hashable, knows its places, and holds no YAML record."""

import dataclasses
from enum import Enum
from types import MappingProxyType

from generator.model.python_api import PythonApi
from generator.source import Text
from tests.support.specs import BLEND, edited, model

FILES = edited(
    *("ops", "", "  traits : a::B\n  infer_var_type : {out : {like : x}}\n"),
    *("op_version", "", "- op : blend\n  version :\n  - checkpoint : Add dim.\n"),
    *("op_version", "", "    action : [{add_attr : dim, comment : a, default : -1}]\n"),
    *("python_api_info", "", "- {op : blend, args_alias : {x : [input]}}\n"),
)


def reachable(value):
    yield value
    if dataclasses.is_dataclass(value):
        parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
    elif isinstance(value, MappingProxyType):
        parts = [*value, *value.values()]
    else:
        parts = value if isinstance(value, tuple | frozenset) else ()
    for part in parts:
        yield from reachable(part)


def test_every_value_is_immutable_and_hashable():
    plain = (
        str,
        Text,
        int,
        float,
        bool,
        type(None),
        tuple,
        frozenset,
        MappingProxyType,
    )
    values = list(reachable(model(FILES)))
    assert any(isinstance(value, PythonApi) for value in values)
    records = {type(value) for value in values} - set(plain)
    assert len(records) > 20
    for record in records:
        assert record.__module__.startswith("generator.model."), record
        assert issubclass(record, tuple | Enum) or record.__dataclass_params__.frozen
    for value in values:
        if type(value) in records:
            hash(value)


def test_a_moved_op_is_equal_and_knows_its_new_place():
    first = model(BLEND)
    moved = model({name: f"# A comment.\n\n{text}" for name, text in BLEND.items()})
    assert len({first, moved}) == len({*first.chains, *moved.chains}) == 1
    places = [str(found.chains[0].head.type.location) for found in (first, moved)]
    assert places == ["op_compat.yaml:1:15", "op_compat.yaml:3:15"]
    assert first != model(edited("op_compat", "Dims", "Sizes"))
