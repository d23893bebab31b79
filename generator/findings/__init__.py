"""What `opgen check` reports, and how it is printed."""

from .finding import Finding, Location, fails, finding, for_report
from .rules import RULES, Rule, Severity, rule
from .spelling import did_you_mean, nearest

__all__ = [
    "RULES",
    "Finding",
    "Location",
    "Rule",
    "Severity",
    "did_you_mean",
    "fails",
    "finding",
    "for_report",
    "nearest",
    "rule",
]
