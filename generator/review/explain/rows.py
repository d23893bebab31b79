"""An explanation is sections of rows, which each format prints in its own way."""

from __future__ import annotations

from typing import NamedTuple

from generator.source import Text


class Row(NamedTuple):
    name: str
    text: str
    origins: tuple[Text, ...] = ()  # the words of the spec that it came from


class Section(NamedTuple):
    title: str
    rows: list[Row]
