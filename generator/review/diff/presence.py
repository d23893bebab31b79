"""Ops of the eager and PIR views that come, go or change their names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from generator.lowerings.eager import EagerFunction
from generator.lowerings.pir import PirOp

from .change import WHOLE_OP, Change, Difference

Form = EagerFunction | PirOp  # one entry may give several


class Entries:
    """Tells an entry that comes or goes from one that gains or loses a form."""

    def __init__(self, olds: Iterable[Form], news: Iterable[Form]) -> None:
        before, after = ({each.op.api_name for each in side} for side in (olds, news))
        self._kept = before & after

    def changes(
        self, view: str, old: Form | None, new: Form | None
    ) -> Iterator[Change]:
        form = old or new
        if form is None or (old and new and old.name == new.name):
            return
        op = form.op
        cause: tuple[str, ...] = WHOLE_OP
        if op.api_name in self._kept:
            cause = ("form", form.name.rpartition(".")[2])
        if old and new:
            code, message = "op-renamed", f"`{old.name}` is renamed to `{new.name}`"
        elif old:
            code, message = "op-removed", f"`{old.name}` is removed"
        else:
            code, message = "op-added", f"new op `{form.name}`"
        at = (new or form).op.declared_name.location
        yield Change(form.name, view, op.api_name, Difference(code, message, at, cause))
