"""Changes to the facts of an op: how it runs, and how its gradient is computed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile, zip_longest
from operator import eq

from generator.model.ops import Chain, Op
from generator.review.facts import Fact
from generator.review.fields import BACKWARD, facts_of
from generator.review.rules import Common, Program

from .change import Difference
from .pairing import Arguments
from .uses import EVERY_USE, NO_USE

NO_GRADIENT = ("gradient",)  # the cause, where an op loses its grad op
_SHORT = 100  # characters of both texts, up to which they are shown whole
# A saved model already contains the grad ops that it needs.
_NOT_IN_MODELS = (Common.GRAD_WIRING, Common.OTHER_KEY, Program.CODE)


def chain_differences(
    view: str, old: Chain, new: Chain, is_wanted: Callable[[Fact], bool] = bool
) -> Iterator[tuple[Op, Difference]]:
    """Each with the old op that it is about: the forward op, or a grad op that stays."""
    names = Arguments(old.head, new.head).names()
    kept = None  # the old op, if the new chain has the same op in its place
    for was, now in zip_longest(old.ops, new.ops):
        is_same = was and now and (was.name == now.name or was.type == now.type)
        forward, kept = kept, was if is_same or was is old.head else None
        if was == now:
            continue
        sides = [
            list(filter(is_wanted, facts_of(op, own, view))) if op else []
            for op, own in zip((was, now), names, strict=True)
        ]
        for subject, of_forward in ((forward, True), (kept, False)):
            if subject is None:
                continue
            facts = ([f for f in s if f.is_of_forward == of_forward] for s in sides)
            for found in fact_differences(*facts):
                if found.rule is Common.INPLACE:  # shown with the op that it adds
                    found = found._replace(cause=("form", f"{now.api_name}_"))
                yield subject, found


def fact_differences(old: Iterable[Fact], new: Iterable[Fact]) -> Iterator[Difference]:
    before, after = ({(f.label, f.owner): f for f in side} for side in (old, new))
    for key, fact in (before | after).items():
        if fact.is_detail and not (key in before and key in after):
            continue
        was, now = (side[key].text if key in side else "" for side in (before, after))
        if was != now:
            subject = f"the {fact.label}" if " " in fact.label else f"`{fact.label}`"
            subject += f" of `{fact.owner}`" * bool(fact.owner)
            message = f"{subject} was {', and is '.join(_differing(was, now))}"
            touches = NO_USE if fact.rule in _NOT_IN_MODELS else EVERY_USE
            at, is_gone = fact.at.location, key not in after
            cause = NO_GRADIENT if is_gone and fact.label == BACKWARD else ()
            yield Difference(fact.rule, message, at, cause, touches, is_gone)


def _differing(was: str, now: str) -> list[str]:
    """Both in backticks. Long lists lose the start and the end that they share."""
    old, new = was.split(", "), now.split(", ")
    if len(was) + len(now) > _SHORT:
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        head, tail = max(head - 1, 0), max(tail - 1, 0)  # one item stays, as context
        old, new = (
            ["..."] * bool(head) + side[head : len(side) - tail] + ["..."] * bool(tail)
            for side in (old, new)
        )
    return [f"`{', '.join(side)}`" if any(side) else "none" for side in (old, new)]


def _shared(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(bool, map(eq, old, new))))
