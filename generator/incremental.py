"""Which results of an earlier analysis are still valid after an edit.

Entries affect each other only through the op names that they mention. So the entries to
check again are those that a chain of shared names connects to a changed entry.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from .dialect.reading.entries import OpEntry
from .dialect.reading.parts import Part
from .dialect.reading.spec import Spec
from .findings import Finding, Location
from .model.ops import Chain, Model


class Results(NamedTuple):
    """What resolving and checking the entries of some or all ops gave."""

    spec: Spec
    models: Mapping[str, Model]
    findings: list[Finding]
    # Ops that refer to an absent one. Their findings depend on the whole spec.
    loose_ends: Set[str]


def stale_names(earlier: Results, spec: Spec) -> set[str]:
    """The ops whose entries must be resolved and checked again."""
    parts = spec.parts
    removed, added = _changed(earlier.spec.parts, parts)
    names = {name for part in removed + added for name in part.names}
    if earlier.spec.lost_ops.has_unnamed != spec.lost_ops.has_unnamed:
        names |= earlier.loose_ends  # the absent op may be among the lost ones
    elif _outline(removed) != _outline(added):  # a finding may suggest another name
        items = (earlier.spec.item_at(found.location) for found in earlier.findings)
        names |= earlier.loose_ends & {item.name for item in items if item}
    while True:
        found = [part.names for part in parts if not names.isdisjoint(part.names)]
        if all(map(names.issuperset, found)):
            return names
        names.update(*found)


def _changed(before: list[Part], after: list[Part]) -> tuple[list[Part], list[Part]]:
    """The parts that were removed, and those added or moved behind a later one."""
    places = {part: place for place, part in enumerate(before)}
    added, furthest = [], 0
    for part in after:
        place = places.pop(part, -1)
        if place < furthest:
            added.append(part)
        else:
            furthest = place
    return [*places], added


def _outline(parts: list[Part]) -> object:
    ops = (e for part in parts for e in part.entries if isinstance(e, OpEntry))
    return [(op.set, op.name, op.is_grad, op.versions) for op in ops]


def updated(earlier: Results, fresh: Results, stale: Set[str]) -> Results:
    """The `fresh` results for the stale ops, and the earlier ones for all others."""
    kept = relocated(
        earlier.findings, earlier.spec, lambda p: p.names.isdisjoint(stale)
    )
    return Results(
        fresh.spec,
        {
            view: _updated_model(earlier.models[view], model, stale)
            for view, model in fresh.models.items()
        },
        [*kept, *fresh.findings],
        (earlier.loose_ends - stale) | fresh.loose_ends,
    )


def _updated_model(earlier: Model, fresh: Model, stale: Set[str]) -> Model:
    def joined(old: Iterable[Chain], new: Iterable[Chain]) -> tuple[Chain, ...]:
        kept = [chain for chain in old if chain.head.name not in stale]
        return tuple(sorted([*kept, *new], key=lambda chain: chain.head.type))

    compat = {n: c for n, c in earlier.compat.items() if n not in stale}
    kept = [entry for entry in earlier.hand_written if entry.name not in stale]
    return replace(
        fresh,
        chains=joined(earlier.chains, fresh.chains),
        left_out=joined(earlier.left_out, fresh.left_out),
        compat=MappingProxyType({**compat, **fresh.compat}),
        hand_written=tuple(sorted([*kept, *fresh.hand_written], key=lambda c: c.name)),
        dropped=(earlier.dropped - stale) | fresh.dropped,
        unread=(earlier.unread - stale) | fresh.unread,
    )


def relocated(
    findings: Iterable[Finding], earlier: Spec, is_kept: Callable[[Part], bool]
) -> Iterator[Finding]:
    """Findings of the `earlier` spec at today's places, except in parts not kept."""

    def current(at: Location) -> Location:
        found = earlier.part_at(at)
        return found[0].source.place(found[1]) if found else at

    for finding in findings:
        found = earlier.part_at(finding.location)
        if found is None or is_kept(found[0]):
            yield finding.moved(current)
