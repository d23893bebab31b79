"""The ops that `--only` names, and the findings that concern them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from generator.errors import UsageError
from generator.findings import Finding, did_you_mean
from generator.lowerings import pir
from generator.model.names import base_name
from generator.model.ops import Op
from generator.pipeline import Analysis


class Selection:
    """An op brings its grad ops, and its compat and version entries."""

    def __init__(self, analysis: Analysis, patterns: Sequence[str]) -> None:
        self._spec = analysis.spec
        self.has_all = not patterns
        self._entries: set[tuple[str, str] | None] = set()
        self._names: set[str] = set()  # of entries that are in no chain, too
        for pattern in patterns:
            self._add(analysis, base_name(pattern.removeprefix(pir.PREFIX)))

    def has_op(self, op: Op) -> bool:
        return self.has_all or op.identity in self._entries

    def has_finding(self, finding: Finding) -> bool:
        """A fault that is in no entry may be hiding the chosen ones."""
        if self.has_all or not finding.op:
            return self.has_all or finding.severity != "note"
        item = self._spec.item_at(finding.location)
        if item and item.identity:
            return item.identity in self._entries
        return finding.op in self._names

    def _add(self, analysis: Analysis, pattern: str) -> None:
        items = [item for item in self._spec.items if fnmatchcase(item.name, pattern)]
        ops = [
            later
            for model in analysis.models.values()
            for chain in model.chains + model.left_out
            for place, op in enumerate(chain.ops)
            if any(fnmatchcase(n, pattern) for n in (op.name, op.api_name, op.type))
            for later in chain.ops[place:]
        ]
        if not (items or ops or self._spec.lost_ops.may_hold(pattern)):
            hint = did_you_mean(pattern, {item.name for item in self._spec.items})
            raise UsageError(f"no op matches `{pattern}`{hint}")
        self._entries |= {i.identity for i in items} | {op.identity for op in ops}
        self._names |= {i.name for i in items} | {op.name for op in ops} | {pattern}


class Baseline(Selection):
    """Of an earlier revision: only the ops that have a finding or a gap today matter."""

    def __init__(self, analysis: Analysis, names: Collection[str]) -> None:
        super().__init__(analysis, ())
        self._today = names

    def has_op(self, op: Op) -> bool:
        return op.name in self._today or op.api_name in self._today
