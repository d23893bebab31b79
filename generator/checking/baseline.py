"""Separating new findings from those that an earlier revision had."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from generator.findings import Finding

_HINT = re.compile(r"; (did you mean|the nearest is) .*")  # it depends on other entries
_SPELLING = re.compile(r"\w*::|\s")  # which may change in the C++ that a message quotes


def not_among(earlier: Sequence[Finding], findings: Sequence[Finding]) -> list[Finding]:
    """Each earlier finding excuses one like it, on an unchanged line if there is one."""
    lines = {(_identity(old), old.location.source.strip()) for old in earlier}
    excuses = Counter(map(_identity, earlier))
    new = set(findings)
    for found in sorted(
        findings, key=lambda f: (_identity(f), f.location.source.strip()) not in lines
    ):
        if excuses[_identity(found)] > 0:
            excuses[_identity(found)] -= 1
            new.discard(found)
    return [found for found in findings if found in new]


def _identity(found: Finding) -> Hashable:
    """It has no location, so an entry may move, even to another file."""
    message = _SPELLING.sub("", _HINT.sub("", found.message))
    return found.code, found.severity, found.op, message
