"""Rules on the actions of op_version.yaml."""

from __future__ import annotations

from collections.abc import Iterator

from generator.findings import Finding, did_you_mean, finding
from generator.model.ops import Op
from generator.model.scope import Scope
from generator.reading.keys import ACTIONS

from .names import repeats


def one_kind_each(scope: Scope) -> Iterator[Finding]:
    for entry in scope.spec.history:
        for checkpoint in entry.fields.get("version", ()) if entry.is_whole else ():
            for step in checkpoint["action"]:
                kinds = [at for name, at in step.keys_at.items() if name in ACTIONS]
                if not kinds:
                    message = f"an action needs one of the keys {', '.join(ACTIONS)}"
                    yield finding("missing-key", step.keys_at["comment"], message)
                for kind, first in repeats(kinds, lambda _: None):
                    message = f"`{kind}` needs an action of its own, beside `{first}`"
                    yield finding("conflicting-keys", kind, message)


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
        yield finding("checkpoint-mismatch", name, message)
