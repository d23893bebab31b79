"""Rules on the actions of op_version.yaml."""

from __future__ import annotations

from collections.abc import Iterator

from generator.dialect.reading.entries import ACTIONS
from generator.dialect.resolving.versions import Edition
from generator.findings import Finding, did_you_mean, finding, rule
from generator.findings.common import CONFLICTING_KEYS, MISSING_KEY
from generator.model.ops import Op

CHECKPOINT_MISMATCH = rule(
    "checkpoint-mismatch",
    summary="A checkpoint disagrees with its op.",
    reason="It adds a name that the op does not have, or deletes one that the op still"
    " has.",
    fix="Use the registered name, or add the checkpoint that is missing.",
    severity="warning",
)


def one_kind_each(edition: Edition) -> Iterator[Finding]:
    whole = (entry for entry in edition.spec.history if entry.is_whole)
    for keys in (a for entry in whole for step in entry.version for a in step.action):
        kinds = [kind for kind, _ in keys.steps]
        if not kinds:
            message = f"an action needs one of the keys {', '.join(ACTIONS)}"
            yield finding(MISSING_KEY, keys.keys_at["comment"], message)
        for kind in kinds[1:]:
            message = f"`{kind}` needs an action of its own, separate from `{kinds[0]}`"
            yield finding(CONFLICTING_KEYS, kind, message)


def actions_fit_the_proto(op: Op) -> Iterator[Finding]:
    """The last action on each name must agree with the op as it is now."""
    if not op.checkpoints:
        return
    present = {
        "attr": [attr.name for attr in op.attrs],
        "input": [var.name for var in op.proto_inputs],
        "output": [var.name for var in op.outputs],
    }
    extras = [attr.name for attr in op.extra_attrs]
    last = {
        (action.kind.partition("_")[2], action.subject): action
        for checkpoint in op.checkpoints
        # To delete and add a name in one checkpoint, in any order, is to replace it.
        for action in sorted(checkpoint.actions, key=lambda a: a.kind.startswith("add"))
        if action.subject and action.kind != "fix_bug"
    }
    for (part, name), action in last.items():
        is_deleted = action.kind.startswith("delete")
        if is_deleted and name in present[part]:
            message = f"`{action.kind}` names `{name}`, which `{op.type}` still has"
        elif not (is_deleted or name in present[part] or name in extras):
            hint = did_you_mean(name, present[part])
            message = f"`{action.kind}` names `{name}`, which `{op.type}` lacks{hint}"
        else:
            continue
        yield finding(CHECKPOINT_MISMATCH, name, message)
