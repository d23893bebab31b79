"""Comparing two ops by what can be said of each in a phrase."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from generator.source import Text

from .change import Difference
from .uses import EVERY_USE, Uses

_SHORT = 100  # characters of both phrases, up to which they are shown whole


class Fact(NamedTuple):
    code: str  # of a change to it
    subject: str
    phrase: str  # empty if the op has no such thing
    at: Text
    touches: Uses = EVERY_USE
    cause: tuple[str, ...] = ()


def fact_differences(old: Iterable[Fact], new: Iterable[Fact]) -> Iterator[Difference]:
    before, after = ({each.subject: each for each in side} for side in (old, new))
    for subject, fact in (before | after).items():
        was, now = (
            side[subject].phrase if subject in side else "" for side in (before, after)
        )
        if was != now:
            was, now = _differing(was, now)
            message = f"{subject}: was {was}, and is {now}"
            yield Difference(
                fact.code, message, fact.at.location, fact.cause, fact.touches
            )


def _differing(was: str, now: str) -> list[str]:
    """Both in backticks. Long lists lose the start and the end that they share."""
    old, new = was.split(", "), now.split(", ")
    if len(was) + len(now) > _SHORT:
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        head, tail = max(head - 1, 0), max(tail - 1, 0)  # one of each is context
        old, new = (
            ["..."] * bool(head) + each[head : len(each) - tail] + ["..."] * bool(tail)
            for each in (old, new)
        )
    return [f"`{', '.join(each)}`" if any(each) else "none" for each in (old, new)]


def _shared(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(bool, map(eq, old, new))))
