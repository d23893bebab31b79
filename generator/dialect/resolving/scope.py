"""The entries of one view in one framework version, and how they refer to each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from generator.dialect.reading.entries import OpEntry
from generator.model.compat import NO_COMPAT, Compat
from generator.model.names import base_name
from generator.model.ops import Op

from .versions import Edition

Address = tuple[str, str]  # a namespace, and a name in it
InView = Callable[[Sequence[OpEntry]], list[OpEntry]]  # keeps the entries of one view


class Scope:
    """Each set is a namespace, in which `full_` means `full`. With `joins_sets` the
    dense sets share one namespace, in which `full_` and `full` may be different ops.
    """

    def __init__(self, edition: Edition, in_view: InView, *, joins_sets: bool) -> None:
        self.edition = edition
        self.spec = edition.spec
        self.joins_sets = joins_sets
        self._in_view = in_view
        self.declared = entries = in_view(edition.ops)  # in any version
        self.ops = self._without_stranded_grads(list(filter(edition.has, entries)))
        self._by_address = self._addressed(self.ops)
        every = self._addressed(entries) if len(self.ops) < len(entries) else {}
        self.dropped = {at: e for at, e in every.items() if at not in self._by_address}
        self._dense_sets = dict.fromkeys(e.set for e in self.ops if not e.prefix)
        self._grads = {
            entry: grad
            for entry in self.ops
            if entry.backward and (grad := self.find(entry.backward, entry))
            if grad.is_grad
        }
        self.parents = self._claim_grads()

    def address(self, name: str, user: OpEntry | Op) -> Address:
        """What `name` means in the entry `user`."""
        if self.joins_sets:
            return user.prefix, name
        return user.set, base_name(name)

    def find(self, name: str, user: OpEntry) -> OpEntry | None:
        space, exact = self.address(name, user)
        found = self._by_address.get((space, exact))
        if found or not self.joins_sets:
            return found
        twin = exact[:-1] if exact.endswith("_") else f"{exact}_"
        return self._by_address.get((space, twin))

    def find_invoked(self, name: str, user: OpEntry) -> OpEntry | None:
        """An invoke creates an op by its type, so the op may be in any dense set."""
        found = self.find(name, user)
        if found or self.joins_sets or user.prefix:
            return found
        others = (self._by_address.get((s, base_name(name))) for s in self._dense_sets)
        return next(filter(None, others), None)

    def forward_ops(self) -> list[OpEntry]:
        """All that the view has, even those that the edition does not resolve."""
        every = self._in_view(self.spec.ops)
        return [e for e in every if not e.is_grad and self.edition.has(e)]

    def loose_ends(self) -> list[OpEntry]:
        """The entries that refer to an absent op, or that no op claims."""
        return [
            entry
            for entry in self.ops
            if self.is_unclaimed(entry)
            or (entry.backward and not self.backward_of(entry))
            or (entry.invoke and not self.invoked_by(entry))
        ]

    def entry_of(self, op: Op) -> OpEntry:
        return self._by_address[self.address(op.declared_name, op)]

    def compat_of(self, entry: OpEntry) -> Compat:
        """The compat of a forward op."""
        if entry.is_grad:
            return NO_COMPAT
        own = self.edition.compat.get(entry.prefix + entry.key, NO_COMPAT)
        # Paddle 3 takes a sparse op's renames, and no more, from `sparse_NAME`.
        return replace(NO_COMPAT, renames=own.renames) if entry.prefix else own

    def backward_of(self, entry: OpEntry) -> OpEntry | None:
        """The grad op that `entry` names, even if another op also names it."""
        return self._grads.get(entry)

    def invoked_by(self, entry: OpEntry) -> OpEntry | None:
        target = entry.invoke and self.find_invoked(entry.invoke.name, entry)
        return target if target and not target.is_grad else None

    def chain(self, head: OpEntry) -> list[OpEntry]:
        """`head`, which no op claims, and its grad ops in order."""
        chain = [head]
        while (grad := self.backward_of(chain[-1])) and self.parents[grad] is chain[-1]:
            chain.append(grad)
        return chain

    def is_unclaimed(self, entry: OpEntry) -> bool:
        return entry.is_grad and entry not in self.parents

    def heads(self) -> list[OpEntry]:
        return [
            entry for entry in self._by_address.values() if entry not in self.parents
        ]

    def _claim_grads(self) -> dict[OpEntry, OpEntry]:
        """Each grad op's forward op. If several claim it, its `forward` line decides."""
        parents: dict[OpEntry, OpEntry] = {}
        for entry in self._by_address.values():
            grad = self.backward_of(entry)
            if grad and (grad not in parents or forward_name(grad) == entry.key):
                parents[grad] = entry
        return parents

    def _addressed(self, entries: Iterable[OpEntry]) -> dict[Address, OpEntry]:
        found: dict[Address, OpEntry] = {}
        for entry in entries:
            found.setdefault(self.address(entry.name, entry), entry)
        return found

    def _without_stranded_grads(self, kept: list[OpEntry]) -> list[OpEntry]:
        """A grad op is dropped with the ops that claim it, so it needs no range."""
        if len(kept) == len(self.declared):
            return kept

        def claims(entries: Iterable[OpEntry]) -> set[Address]:
            return {self.address(e.backward, e) for e in entries if e.backward}

        ever_claimed = claims(self.declared)
        while True:
            stranded = ever_claimed - claims(kept)
            rest = [
                entry
                for entry in kept
                if not (entry.is_grad and self.address(entry.name, entry) in stranded)
            ]
            if len(rest) == len(kept):
                return kept
            kept = rest


def forward_name(grad: OpEntry) -> str:
    return base_name(grad.forward.name) if grad.forward else ""
