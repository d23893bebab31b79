"""Whether op_version.yaml records a change to a proto, and the entry that would."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator import targets
from generator.model.ops import Attr, Op
from generator.review.rules import Program

from .change import Difference
from .uses import NO_USE, AnyOf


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
    recorded = [(difference, steps) for difference, steps in in_proto if steps]
    has_history = old.kernel and new.set != "sparse"
    if recorded and has_history and len(new.checkpoints) <= len(old.checkpoints):
        yield _missing(new, recorded)
    at = new.declared_name.location
    if _actions(old) != _actions(new)[: len(old.checkpoints)]:
        message = "a checkpoint that saved models may depend on is edited or removed"
        yield Difference(Program.CHECKPOINT, message, at)
    elif old.checkpoints != new.checkpoints and not recorded:
        message = "a checkpoint is added, or its description is edited"
        yield Difference(Program.CODE, message, at, touches=NO_USE)


def _actions(op: Op) -> list[list[tuple[str, str, str]]]:
    """What each checkpoint records, without its descriptions."""
    return [
        [(a.kind, a.subject, "".join((a.default or "").split())) for a in actions]
        for _, actions in op.checkpoints
    ]


def _missing(
    op: Op, recorded: Sequence[tuple[Difference, Sequence[Step]]]
) -> Difference:
    lines = [] if op.checkpoints else [f"- op : {op.name}", "  version :"]
    lines += [f"    - checkpoint : Upgrade {op.name}.", "      action :"]
    comments = {step: found.message for found, steps in recorded for step in steps}
    for step, comment in comments.items():
        lines.append(f"        - {step.kind} : {json.dumps(step.subject)}")
        lines.append(f"          comment : {json.dumps(comment.replace('`', ''))}")
        if step.default:
            lines.append(f"          default : {json.dumps(step.default)}")
    place = f"the `version` list of `{op.name}` in " * bool(op.checkpoints)
    return Difference(
        Program.MISSING_CHECKPOINT,
        f"the proto changed with no new checkpoint; add one to {place}`op_version.yaml`",
        op.declared_name.location,
        touches=AnyOf(tuple(found.touches for found, _ in recorded)),
        entry="\n".join(lines),
    )
