"""What `opgen check` reports, and how it is printed."""

from .catalog import RULES, Severity
from .finding import Finding, Location, fails, finding, for_report
from .spelling import did_you_mean, nearest

__all__ = [
    "RULES",
    "Finding",
    "Location",
    "Severity",
    "did_you_mean",
    "fails",
    "finding",
    "for_report",
    "nearest",
]
