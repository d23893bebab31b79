"""A spec's words in Markdown, where they stay text."""

from __future__ import annotations

import re

from generator.findings.formats import printable

# A `_` inside a word, and a `*` between spaces, are plain.
_ACTIVE = re.compile(r"[][\\`<>&|~#@$]|:(?=\S)|\*(?! )|(?<! )\*|\b_|_\b")


def as_entities(text: str) -> str:
    """Text that neither Markdown, HTML nor a mention can act on."""
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", printable(text))


def code_span(text: str) -> str:
    if re.search(r"[`<&|]|^$", text):
        return f"<code>{as_entities(text)}</code>"
    return f"`{printable(text)}`"


def markdown(message: str) -> str:
    """A message whose `quoted words` become code, and whose rest stays text."""
    parts = re.split(r"`([^`]*)`", message)
    return "".join(
        code_span(part) if index % 2 else as_entities(part)
        for index, part in enumerate(parts)
    )
