"""Changes to the keys that only Paddle's own eager and PIR generators interpret."""

from __future__ import annotations

from collections.abc import Iterator

from generator.model.names import EAGER, PIR
from generator.model.ops import Op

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
    for key, value in op.other_keys:
        if key in (*_OF_THE_ENTRY[view], *_OF_INFER_META):
            yield Fact("other-key-changed", f"`{key}`", value, key, NO_USE)
