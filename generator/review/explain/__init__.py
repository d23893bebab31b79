"""`opgen explain`: what an op's YAML becomes in each view."""

from .as_json import as_json
from .formats import as_markdown, as_mermaid, as_text
from .subjects import Subject, find_subjects

__all__ = [
    "Subject",
    "as_json",
    "as_markdown",
    "as_mermaid",
    "as_text",
    "find_subjects",
]
