"""The ops that must never be called, recognized by names in their YAML entries."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..subject import Declaration

_PROCESSES = "it communicates with other processes"
_FILES = "it reads or writes files"
_SETTINGS = "it changes Paddle's global settings"

# A pattern matches whole words in the name of an attribute. Tensors do not count: one
# may be called `path` or `rank`, and none can name a file or a process group.
_ATTRIBUTES = {
    _PROCESSES: r"ring|^n?ranks?|peer|root|world|comm|endpoints?|epmap|table_id"
    r"|trainers?|host|port|address|url",
    _FILES: r"file(name|path)?s?|paths?|dir(name|ectory)?|folder",
}
# These match words in the name of the op, its grad ops and their kernels.
_OPS = {
    _PROCESSES: r"^c|^(p_|partial_)?(send|recv)(?!_ue?_recv|_uv)|dist_concat"
    r"|all_?(reduce|gather|to_?all)|global_(gather|scatter)|barrier|comm|[nbx]k?ccl"
    r"|gloo|mpi|rpc|http|socket|listen|server?|distributed|pull|push|sync|stream|queue",
    _FILES: r"files?|save|load|read|write|dump|print|feed|fetch|checkpoint|py_func",
    _SETTINGS: r"^enable|^disable",
}


def reason_to_skip(op: Declaration, kernels: Iterable[str] = ()) -> str | None:
    """A harmless op may match too, and is then skipped like the others."""
    attributes = [p.name for p in op.parameters if not p.is_tensor]
    names = [op.name, *op.grad_ops, *kernels]
    for patterns, candidates in (_OPS, names), (_ATTRIBUTES, attributes):
        for reason, pattern in patterns.items():
            for name in candidates:
                if re.search(rf"(?<![^_])({pattern})(?![^_])", name.lower()):
                    return f"{reason}: its entry has the name `{name}`"
    return None
