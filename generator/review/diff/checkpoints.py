"""Whether op_version.yaml records a change to a proto, and the entry that would."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from generator import targets
from generator.model.ops import Attr, Op, Var
from generator.review.rules import Program

from .change import Difference
from .uses import NO_USE, AnyOf


def action(kind: str, subject: Var | Attr) -> str:
    """An action of op_version.yaml, without its comment."""
    text = f"- {kind} : {json.dumps(subject.name)}"
    default = isinstance(subject, Attr) and targets.cpp_default(subject)
    if default and kind != "delete_attr":
        text += f"\n  default : {json.dumps(default)}"
    return text


def checkpoint_differences(
    old: Op, new: Op, in_proto: Sequence[Difference]
) -> Iterator[Difference]:
    to_record = [difference for difference in in_proto if difference.actions]
    has_history = old.kernel and new.set != "sparse"
    if to_record and has_history and len(new.checkpoints) <= len(old.checkpoints):
        yield _missing(new, to_record)
    at = new.declared_name.location
    if _recorded(old) != _recorded(new)[: len(old.checkpoints)]:
        message = "a checkpoint that saved models may depend on is edited or removed"
        yield Difference(Program.CHECKPOINT, message, at)
    elif old.checkpoints != new.checkpoints and not to_record:
        message = "a checkpoint is added, or its description is edited"
        yield Difference(Program.CODE, message, at, touches=NO_USE)


def _recorded(op: Op) -> list[list[tuple[str, str, str]]]:
    """What each checkpoint records, without its descriptions."""
    return [
        [(a.kind, a.subject, "".join((a.default or "").split())) for a in actions]
        for _, actions in op.checkpoints
    ]


def _missing(op: Op, to_record: Sequence[Difference]) -> Difference:
    lines = [] if op.checkpoints else [f"- op : {op.name}", "  version :"]
    lines += [f"    - checkpoint : Upgrade {op.name}.", "      action :"]
    comments = {text: found.message for found in to_record for text in found.actions}
    for text, comment in comments.items():
        first, *rest = text.split("\n")
        second = f"  comment : {json.dumps(comment.replace('`', ''))}"
        lines += (" " * 8 + line for line in (first, second, *rest))
    place = f"the `version` list of `{op.name}` in " * bool(op.checkpoints)
    return Difference(
        Program.MISSING_CHECKPOINT,
        f"the proto changed with no new checkpoint; add one to {place}`op_version.yaml`",
        op.declared_name.location,
        touches=AnyOf(tuple(found.touches for found in to_record)),
        entry="\n".join(lines),
    )
