"""Which ops `opgen test` runs for the names that it is given."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from generator.errors import UsageError

from .ops import Model, Op
from .selection import find_chain


def named_ops(
    model: Model, names: Sequence[str], built_in: Collection[str] = ()
) -> Iterator[Op | str]:
    """The forward op of each name. A name that is not the spec's stays as it is.

    A sparse op's bare name means the dense op, even if that is only a built-in op.
    """
    sparse = {op.name for op in model.ops if op.prefix}
    for name in names:
        try:
            head = find_chain(model, name).head
        except UsageError:
            if name in sparse and name not in built_in:
                raise
            yield name
        else:
            yield name if head.prefix and name in built_in else head


def op_with_kernel(op: Op) -> Op | None:
    """The op itself, or the one that its `invoke` leads to."""
    while op.delegation and not op.kernel:
        op = op.delegation.target
    return op if op.kernel else None
