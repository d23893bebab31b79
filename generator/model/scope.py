"""The entries that one framework version keeps, and how they refer to each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from generator.reading.spec import Entry, Spec, plain

from .compat import NO_COMPAT, Compat, merge
from .versions import covers


class Scope:
    def __init__(
        self, spec: Spec, version: str | None = None, versions: Sequence[str] = ()
    ) -> None:
        def kept(entries: Iterable[Entry]) -> list[Entry]:
            return [each for each in entries if covers(each, version, versions)]

        self.spec = spec
        self.version = version
        self.versions = versions
        self.ops = _without_stranded_grads(kept(spec.ops), spec.ops)
        self._by_name = _by_name(self.ops)
        every = _by_name(spec.ops) if len(self.ops) < len(spec.ops) else {}
        self.dropped = {n: e for n, e in every.items() if n not in self._by_name}
        self.compat = {
            name: merge(entries)
            for name, entries in _grouped(kept(spec.compat)).items()
        }
        self.history = _grouped(spec.history)
        self.parents = self._claim_grads()

    def find(self, name: str, beside: Entry) -> Entry | None:
        """The op of this name in the set of `beside`."""
        return self._by_name.get((beside.set, plain(name)))

    def compat_of(self, entry: Entry) -> Compat:
        """The compat of a forward op."""
        if entry.is_grad:
            return NO_COMPAT
        if entry.set != "sparse":
            return self.compat.get(entry.key, NO_COMPAT)
        # Paddle 3 takes a sparse op's renames, and no more, from `sparse_NAME`.
        own = self.compat.get(entry.prefix + entry.key)
        return Compat(renames=own.renames) if own else NO_COMPAT

    def backward_of(self, entry: Entry) -> Entry | None:
        """The grad op that `entry` names, whoever else names it."""
        grad = "backward" in entry.fields and self.find(entry.fields["backward"], entry)
        return grad if grad and grad.is_grad else None

    def invoked_by(self, entry: Entry) -> Entry | None:
        call = entry.fields.get("invoke")
        target = call and self.find(call.name, entry)
        return target if target and not target.is_grad else None

    def chain(self, head: Entry) -> list[Entry]:
        """`head`, which no op claims, and its grad ops in order."""
        chain = [head]
        while (grad := self.backward_of(chain[-1])) and self.parents[grad] is chain[-1]:
            chain.append(grad)
        return chain

    def is_unclaimed(self, entry: Entry) -> bool:
        return entry.is_grad and entry not in self.parents

    def heads(self) -> list[Entry]:
        return [each for each in self._by_name.values() if each not in self.parents]

    def _claim_grads(self) -> dict[Entry, Entry]:
        """Each grad op's forward op: of several, the one that its `forward` names."""
        parents: dict[Entry, Entry] = {}
        for entry in self._by_name.values():
            grad = self.backward_of(entry)
            if grad and (grad not in parents or forward_name(grad) == entry.key):
                parents[grad] = entry
        return parents


def forward_name(grad: Entry) -> str:
    return plain(grad.fields["forward"].name) if "forward" in grad.fields else ""


def is_sound(entry: Entry) -> bool:
    """Whether the entry's signatures were read, so that its names can be resolved."""
    fields = entry.fields
    has_forward = "forward" in fields or not entry.is_grad
    return has_forward and "args" in fields and "output" in fields


def _by_name(entries: Sequence[Entry]) -> dict[tuple[str, str], Entry]:
    named: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        named.setdefault((entry.set, entry.key), entry)
    return named


def _grouped(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.key, []).append(entry)
    return groups


def _without_stranded_grads(kept: list[Entry], every: list[Entry]) -> list[Entry]:
    """A grad op goes with the ops that claim it, and needs no range of its own."""
    if len(kept) == len(every):
        return kept

    def claims(entries: list[Entry]) -> set[tuple[str, str]]:
        return {(e.set, plain(e.fields.get("backward", ""))) for e in entries}

    ever_claimed = claims(every)
    while True:
        stranded = ever_claimed - claims(kept)
        rest = [e for e in kept if not (e.is_grad and (e.set, e.key) in stranded)]
        if len(rest) == len(kept):
            return kept
        kept = rest
