"""Comparing two models op by op, under their registered types."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from generator.model.ops import Chain, Model, Op

from .behaviour import behaviour_changes, names_of
from .change import VERDICTS, Change
from .protos import proto_changes


def diff_versions(models: Mapping[str | None, tuple[Model, Model]]) -> list[Change]:
    """The changes in each framework version. Those not in the first name theirs."""
    versions: dict[Change, list[str | None]] = {}
    for version, (old, new) in models.items():
        for change in diff(old, new):
            versions.setdefault(change, []).append(version)
    changes = [
        (
            change
            if found[0] == next(iter(models))
            else change._replace(
                message=f"in {', '.join(map(str, found))}: {change.message}"
            )
        )
        for change, found in versions.items()
    ]
    return _in_order(changes)


def _in_order(changes: list[Change]) -> list[Change]:
    """By op, and for each the gravest first."""
    return sorted(changes, key=lambda each: (each.op, VERDICTS.index(each.verdict)))


def diff(old: Model, new: Model) -> list[Change]:
    olds, news = _forward_chains(old), _forward_chains(new)
    added = {c.head.api_name: c for type, c in news.items() if type not in olds}
    changes: list[Change] = []
    for type, chain in olds.items():
        if type in news:
            changes += _chain_changes(chain, news[type])
        elif renamed := added.pop(chain.head.api_name, None):
            at = renamed.head.type
            message = f"`{type}` is now registered as `{at}`"
            changes.append(Change(type, "op-renamed", message, at.location))
        else:
            at = chain.head.entry.name
            changes.append(
                Change(type, "op-removed", f"`{type}` is removed", at.location)
            )
    for op in (chain.head for chain in added.values()):
        at = op.entry.name
        changes.append(Change(op.type, "op-added", f"new op `{op.type}`", at.location))
    return _in_order(changes)


def _forward_chains(model: Model) -> dict[str, Chain]:
    return {c.head.type: c for c in model.chains if not c.head.entry.is_grad}


def _chain_changes(old: Chain, new: Chain) -> Iterator[Change]:
    before, after = old.head, new.head
    if before.kernel and not after.kernel:
        message = f"`{after.type}` is no longer registered: it only invokes another op"
        yield Change(after.type, "op-removed", message, after.entry.name.location)
        return
    in_proto = list(proto_changes(before, after))
    yield from in_proto
    recorded = [each for each in in_proto if each.steps]
    has_history = before.kernel and after.entry.set != "sparse"
    if recorded and has_history and len(after.checkpoints) <= len(before.checkpoints):
        yield _missing_checkpoint(after, recorded)
    if _recorded(before) != _recorded(after)[: len(before.checkpoints)]:
        message = "a checkpoint that saved models may count on is edited or removed"
        yield Change(
            after.type, "checkpoint-changed", message, after.entry.name.location
        )
    odd = names_of(before) ^ names_of(after)
    links = (zip_longest(chain.ops, chain.ops[1:]) for chain in (old, new))
    for old_link, new_link in zip(*links, strict=False):
        is_registered = old_link[0].kernel and new_link[0].kernel
        if old_link[0] is before or (
            is_registered and old_link[0].type == new_link[0].type
        ):
            yield from behaviour_changes(old_link, new_link, odd)


def _recorded(op: Op) -> list[list[tuple[str, str, str]]]:
    """What each checkpoint records, less its prose."""
    return [
        [(a.kind, a.subject, "".join((a.default or "").split())) for a in each.actions]
        for each in op.checkpoints
    ]


def _missing_checkpoint(op: Op, changes: Sequence[Change]) -> Change:
    lines = [] if op.checkpoints else [f"- op : {op.name}", "  version :"]
    lines += [f"    - checkpoint : Upgrade {op.name}.", "      action :"]
    for step, message in {s: c.message for c in changes for s in c.steps}.items():
        lines.append(f"        - {step.kind} : {json.dumps(step.subject)}")
        lines.append(f"          comment : {json.dumps(message.replace('`', ''))}")
        if step.default:
            lines.append(f"          default : {json.dumps(step.default)}")
    place = f"the `version` list of `{op.name}` in " * bool(op.checkpoints)
    message = (
        f"the proto changed with no new checkpoint; add one to {place}`op_version.yaml`"
    )
    at = op.entry.name.location
    return Change(op.type, "missing-checkpoint", message, at, entry="\n".join(lines))
