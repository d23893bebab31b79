"""Saying how much of a spec was compared with evidence, and why the rest was not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from generator.rules.outcome import Outcome

_MOST_NAMED = 5


def coverage(outcomes: Sequence[Outcome], evidence: str) -> Iterator[str]:
    by_gap = defaultdict(list)
    for outcome in outcomes:
        by_gap[outcome.gap].append(outcome.op.api_name)
    resolved = len(by_gap.pop(None, ()))
    yield f"{resolved} of {len(outcomes)} entries resolved in {evidence}"
    for gap, ops in by_gap.items():
        names = [*dict.fromkeys(ops)]
        listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
        yield f"  {len(ops)} unresolved ({gap}): {listed}"
