"""Changes to the keys that only Paddle's own eager and PIR generators interpret."""

from __future__ import annotations

from collections.abc import Iterator

from generator.model.ops import Op
from generator.reading.tree import Node
from generator.views import EAGER, PIR

from .change import Difference
from .facts import Fact, fact_differences
from .uses import NO_USE

_OF_THE_ENTRY = {
    EAGER: ("support_dygraph_mode", "python_api"),
    PIR: ("traits", "interfaces"),
}
_OF_INFER_META = ("spmd_rule", "local_shape", "global_shape")
OTHER_KEYS = (*_OF_THE_ENTRY[EAGER], *_OF_THE_ENTRY[PIR])


def other_key_differences(view: str, old: Op, new: Op) -> Iterator[Difference]:
    return fact_differences(_facts(view, old), _facts(view, new))


def _facts(view: str, op: Op) -> Iterator[Fact]:
    for record, keys in (
        (op.entry, _OF_THE_ENTRY[view]),
        (op.entry.infer_meta, _OF_INFER_META),
    ):
        for key in filter(record.has, keys):
            phrase, at = _in_one_line(getattr(record, key)), record.keys_at[key]
            yield Fact("other-key-changed", f"`{key}`", phrase, at, NO_USE)


def _in_one_line(node: Node) -> str:
    if isinstance(node, str):
        return ", ".join(each.strip() for each in node.split(","))
    if isinstance(node, dict):
        pairs = (f"{key}: {_in_one_line(node[key])}" for key in sorted(node))
        return f"{{{', '.join(pairs)}}}"
    return ", ".join(map(_in_one_line, node))
