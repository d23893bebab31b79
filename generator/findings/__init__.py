"""What `opgen check` reports, and how it is printed."""

from .catalog import RULES
from .finding import Finding, Location, Severity, finding, settle
from .spelling import did_you_mean, nearest

__all__ = [
    "RULES",
    "Finding",
    "Location",
    "Severity",
    "did_you_mean",
    "finding",
    "nearest",
    "settle",
]
