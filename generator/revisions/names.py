"""Splitting `A..B` and `REVISION:FOLDER` where git splits them."""

from __future__ import annotations

import re

# A colon in `:/text`, and anything in `main@{10:30}`, is part of the revision.
_LITERAL = re.compile(r"\{[^}]*\}|(?:^|(?<=\.\.)):/(?:(?!\.\.).)*")
_RANGE = re.compile(r"[^:]*?(?<![./])(\.\.\.?)(?![./])")  # but not `../folder`


def split_range(text: str) -> tuple[str, str, str]:
    """The first revision, the dots and the second revision. Any may be empty."""
    if dots := _RANGE.match(_masked(text)):
        return text[: dots.start(1)], dots[1], text[dots.end(1) :]
    return text, "", ""


def split_folder(text: str) -> tuple[str, str]:
    """The revision, and the folder if there is one."""
    revision, _, folder = _masked(text).partition(":")
    return text[: len(revision)], text[len(text) - len(folder) :]


def _masked(text: str) -> str:
    return _LITERAL.sub(lambda literal: "_" * len(literal[0]), text)
