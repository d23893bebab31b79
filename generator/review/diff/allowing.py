"""Which rows an `--allow` name covers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from generator.model.names import PROGRAM, base_name
from generator.model.ops import Chain, Model, Op
from generator.review.rules import BREAKING

from .change import Change


def with_allowed(
    changes: Sequence[Change], names: Sequence[str], models: Iterable[Model]
) -> tuple[list[Change], list[str]]:
    """The changes, with these ops' breaks allowed; and the names that are no op's."""
    chains = [chain for model in models for chain in model.chains]
    covered = {name: _covered_by(name, changes, chains) for name in names}
    allowed = {
        c for rows in covered.values() for c in rows or () if c.verdict == BREAKING
    }
    marked = [replace(c, allowed=True) if c in allowed else c for c in changes]
    return marked, [name for name, rows in covered.items() if rows is None]


def _covered_by(
    name: str, changes: Sequence[Change], chains: Sequence[Chain]
) -> set[Change] | None:
    """An op's name in any view covers it in all, with its grad ops. None if no op's."""
    if "." in name:  # pd_op.NAME or custom_op.NAME
        declared = (change.declared_as for change in changes if change.op == name)
        name = next(declared, name.partition(".")[2])
    key = base_name(name)
    named = [op for chain in chains for op in chain.ops if op.api_name == key]
    typed = [op for chain in chains for op in chain.ops if op.type == key]
    # One op's type may be another's YAML name. Then each view reads it as its own.
    in_program, elsewhere = (
        _entries(ops, chains) for ops in (typed or named, named or typed)
    )
    covered = {
        change
        for change in changes
        if change.op == name
        or change.declared_as in (in_program if change.view == PROGRAM else elsewhere)
    }
    return covered if covered or named or typed else None


def _entries(ops: Sequence[Op], chains: Sequence[Chain]) -> set[str]:
    """The YAML names that these ops and their grad ops have, on either side."""
    types = {op.type for op in ops}
    return {
        later.api_name
        for chain in chains
        for index, op in enumerate(chain.ops)
        if op.type in types
        for later in chain.ops[index:]
    }
