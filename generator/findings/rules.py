"""How a rule is declared. Each declaration is next to the code that reports it."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "note"]


class Rule(NamedTuple):
    code: str
    summary: str
    reason: str
    fix: str
    severity: Severity
    is_essential: bool  # the output would be wrong, so the rule cannot be disabled


# The rules of the modules imported so far. `generator.rules.catalog` imports them all.
RULES: dict[str, Rule] = {}


def rule(
    code: str,
    *,
    summary: str,
    reason: str,
    fix: str,
    severity: Severity = "error",
    is_essential: bool = False,
) -> Rule:
    if code in RULES:
        raise ValueError(f"the rule `{code}` is declared twice")
    RULES[code] = Rule(code, summary, reason, fix, severity, is_essential)
    return RULES[code]
