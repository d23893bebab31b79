"""Writes docs/rules.md: `python -m tests.generator.rules.page`."""

from . import PATH, page

PATH.write_text(page(), "utf-8")
