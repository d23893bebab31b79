"""One mistake, and where it is."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from .common import (
    FULL_WIDTH_PUNCTUATION,
    INVALID_NAME,
    MALFORMED_VALUE,
    UNKNOWN_KEY,
    WRONG_SHAPE,
)
from .rules import RULES, Rule, Severity

_LONGEST_MESSAGE = 600
# What a wrong character also causes on its line.
_ECHOES = (INVALID_NAME, MALFORMED_VALUE, UNKNOWN_KEY, WRONG_SHAPE)


class Location(NamedTuple):
    """Lines and columns count from 1, in characters."""

    path: str
    line: int = 1
    column: int = 1
    width: int = 1
    source: str = ""  # the text of the line

    @property
    def location(self) -> Location:
        return self

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Located(Protocol):
    @property
    def location(self) -> Location: ...


class Finding(NamedTuple):
    location: Location
    code: str
    severity: Severity
    message: str
    other: Location | None = None  # the second place, where two disagree
    other_label: str = ""
    op: str = ""  # the name of its entry, plug-in kernel or saved op
    is_error_if_new: bool = False  # a warning that fails under `--since`

    def moved(self, move: Callable[[Location], Location]) -> Finding:
        other = self.other and move(self.other)
        return self._replace(location=move(self.location), other=other)


def finding(
    rule: Rule,
    at: Located,
    message: str,
    other: Located | None = None,
    other_label: str = "declared here",
    *,
    harmless: bool = False,
) -> Finding:
    """A `harmless` case of an error cannot reach the output, and is only a warning."""
    if len(message) > _LONGEST_MESSAGE:
        half = _LONGEST_MESSAGE // 2
        message = f"{message[:half]}...{message[-half:]}"
    return Finding(
        at.location,
        rule.code,
        "warning" if harmless and rule.severity == "error" else rule.severity,
        message,
        None if other is None else other.location,
        "" if other is None else other_label,
    )


def fails(findings: Iterable[Finding], strict: bool = False) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(found.severity in failing for found in findings)


def for_report(
    findings: Iterable[Finding],
    ignore: Collection[str] = (),
    levels: Mapping[str, Severity] | None = None,
) -> list[Finding]:
    """Sorted, without ignored and repeated ones, or those caused by a wrong character.

    A rule that `levels` names has that severity in every case.
    """
    unique: dict[tuple[Location, str, str], Finding] = {}
    for found in findings:
        key = found.location, found.op, found.code
        first = unique.setdefault(key, found)
        if found.severity == "error" != first.severity:
            unique[key] = found
    garbled = {at[:2] for at, _, code in unique if code == FULL_WIDTH_PUNCTUATION.code}
    kept = [
        found._replace(severity=levels[code]) if levels and code in levels else found
        for (at, _, code), found in unique.items()
        if code not in ignore and not (RULES[code] in _ECHOES and at[:2] in garbled)
    ]
    return sorted(kept, key=lambda found: (found.location, found.op, found.code))
