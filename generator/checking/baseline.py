"""Telling new findings from those that an earlier revision had."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from generator.findings import Finding

_HINT = re.compile(r"; (did you mean|the nearest is) .*")  # it depends on other entries


def not_among(earlier: Sequence[Finding], findings: Sequence[Finding]) -> list[Finding]:
    """Each earlier finding excuses one like it, on an unchanged line if there is one."""
    lines = {(_identity(each), each.location.source.strip()) for each in earlier}
    excuses = Counter(map(_identity, earlier))
    new = set(findings)
    for each in sorted(
        findings, key=lambda f: (_identity(f), f.location.source.strip()) not in lines
    ):
        if excuses[_identity(each)] > 0:
            excuses[_identity(each)] -= 1
            new.discard(each)
    return [each for each in findings if each in new]


def _identity(each: Finding) -> Hashable:
    """No place is part of it, so an entry may move, even to another file."""
    return each.code, each.severity, each.op, _HINT.sub("", each.message)
