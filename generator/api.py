"""opgen from Python, as the commands use it. docs/api.md describes these names.

The other modules of `generator` are private, and may change in any release.
"""

from .checking import Report
from .comparing import compare as diff
from .errors import OpgenError, SpecError, UsageError
from .findings import Finding, Location
from .model.ops import Model, Op
from .project import Generated, Project, load
from .review.diff import Change, Comparison

__all__ = [
    "Change",
    "Comparison",
    "Finding",
    "Generated",
    "Location",
    "Model",
    "Op",
    "OpgenError",
    "Project",
    "Report",
    "SpecError",
    "UsageError",
    "diff",
    "load",
]
