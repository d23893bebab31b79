"""Pairing the ops of the eager, PIR and extension views. One entry can give several."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar

from generator.lowerings.eager import EagerFunction
from generator.lowerings.pir import PirOp
from generator.review.rules import Common

from .change import WHOLE_OP, Difference
from .pairing import body, paired

Form = TypeVar("Form", EagerFunction, PirOp)


def paired_forms(
    olds: Mapping[str, Form],
    news: Mapping[str, Form],
    variant: Callable[[Form], Hashable],
) -> Iterator[tuple[Form, Form | None, Difference | None]]:
    """Each op, its new form if both sides have it, and any change to its presence.

    `variant` distinguishes the forms of one entry.
    """
    before, after = ({f.op.api_name for f in side.values()} for side in (olds, news))
    kept_entries = before & after
    for old, new in paired(
        olds,
        news,
        lambda form: (form.op.type, variant(form)),
        lambda form: (body(form.op), variant(form)),
    ):
        form = next(filter(None, (old, new)))
        if old and new and old.name == new.name:
            yield old, new, None
            continue
        if old and new:
            rule, text = Common.OP_RENAMED, f"`{old.name}` is renamed to `{new.name}`"
        elif old:
            rule, text = Common.OP_REMOVED, f"`{old.name}` is removed"
        else:
            rule, text = Common.OP_ADDED, f"new op `{form.name}`"
        cause: tuple[str, ...] = WHOLE_OP
        if form.op.api_name in kept_entries:
            cause = ("form", form.name.rpartition(".")[2])
        at = (new or form).op.declared_name.location
        yield form, new if old else None, Difference(
            rule, text, at, cause, is_gone=not new
        )
