"""All that `opgen check` finds: in the spec, against evidence, and since a revision."""

from .report import Report, check

__all__ = ["Report", "check"]
