"""What a saved model holds, in either format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class SavedOp(NamedTuple):
    """One use of an op.

    `inputs` and `outputs` count the variables in each slot, 0 for an absent one. A
    program names its slots; PIR knows them by position.
    """

    name: str  # `top_k_v2`, or `pd_op.topk`
    inputs: Mapping[str | int, int]
    outputs: Mapping[str | int, int]
    attrs: Mapping[str, str]  # each one's stored type: `INTS`, or `pir::BoolAttribute`
    input_dtypes: Mapping[str | int, str] = MappingProxyType({})  # where they are known
    output_dtype: str = ""  # of the first output
    is_on_cpu: bool = False  # its `place` attribute says so


class SavedModel(NamedTuple):
    path: str
    view: str  # `program` or `pir`
    ops: tuple[SavedOp, ...]  # of every block
    version: int = 0  # of the PIR format

    def uses(self) -> dict[str, list[SavedOp]]:
        """By name, without PIR's built-in ops, which no YAML declares."""
        by_name = defaultdict(list)
        for op in sorted(self.ops, key=lambda op: op.name):
            if not op.name.startswith(("builtin.", "cf.")):
                by_name[op.name].append(op)
        return dict(by_name)


class Unreadable(Exception):
    """Its text completes a sentence that starts with the file's path."""


class NoModel(Unreadable):
    """The file is of another kind. It is not a damaged model."""


class NoContent(Unreadable):
    """The content was not read, so the file may or may not be a model."""
