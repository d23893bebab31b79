"""`opgen explain`: what an op's YAML becomes in each view."""

from .as_json import as_json
from .formats import as_markdown, as_mermaid, as_text

__all__ = ["as_json", "as_markdown", "as_mermaid", "as_text"]
