"""Whether op_version.yaml keeps up with a proto, and the entry that would make it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator import targets
from generator.model.ops import Attr, Op

from .change import Difference
from .uses import AnyOf


class Step(NamedTuple):
    """An action of op_version.yaml that records a change."""

    kind: str
    subject: str
    default: str | None = None

    @classmethod
    def of(cls, kind: str, attr: Attr) -> Step:
        return cls(kind, attr.name, targets.cpp_default(attr))


def checkpoint_differences(
    old: Op, new: Op, in_proto: Sequence[tuple[Difference, Sequence[Step]]]
) -> Iterator[Difference]:
    recorded = [(each, steps) for each, steps in in_proto if steps]
    has_history = old.kernel and new.set != "sparse"
    if recorded and has_history and len(new.checkpoints) <= len(old.checkpoints):
        yield _missing(new, recorded)
    if _actions(old) != _actions(new)[: len(old.checkpoints)]:
        message = "a checkpoint that saved models may count on is edited or removed"
        yield Difference("checkpoint-changed", message, new.declared_name.location)


def _actions(op: Op) -> list[list[tuple[str, str, str]]]:
    """What each checkpoint records, less its prose."""
    return [
        [(a.kind, a.subject, "".join((a.default or "").split())) for a in each.actions]
        for each in op.checkpoints
    ]


def _missing(
    op: Op, recorded: Sequence[tuple[Difference, Sequence[Step]]]
) -> Difference:
    lines = [] if op.checkpoints else [f"- op : {op.name}", "  version :"]
    lines += [f"    - checkpoint : Upgrade {op.name}.", "      action :"]
    comments = {step: each.message for each, steps in recorded for step in steps}
    for step, comment in comments.items():
        lines.append(f"        - {step.kind} : {json.dumps(step.subject)}")
        lines.append(f"          comment : {json.dumps(comment.replace('`', ''))}")
        if step.default:
            lines.append(f"          default : {json.dumps(step.default)}")
    place = f"the `version` list of `{op.name}` in " * bool(op.checkpoints)
    return Difference(
        "missing-checkpoint",
        f"the proto changed with no new checkpoint; add one to {place}`op_version.yaml`",
        op.declared_name.location,
        touches=AnyOf(tuple(each.touches for each, _ in recorded)),
        entry="\n".join(lines),
    )
