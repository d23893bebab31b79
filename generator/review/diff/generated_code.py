"""The last resort for an edit with no row, so that no generated file changes unseen."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from generator import targets
from generator.config import TARGETS, Config
from generator.dialect.reading.records import Record
from generator.model.ops import Chain, Model

from .change import Difference
from .other_keys import OTHER_KEYS
from .uses import NO_USE

# Outside any project, whose style would only cost time.
_NO_SETTINGS = Config(Path(os.sep), Path(os.sep))


def code_differences(old: Chain, new: Chain, is_3x: bool) -> Iterator[Difference]:
    """Which of a target's files holds the op's code does not count."""
    moved = _in_set(old, new.head.set)
    before, after = (Model(chains=(chain,), is_3x=is_3x) for chain in (moved, new))
    if any(files(target, before) != files(target, after) for target in TARGETS):
        message = f"the generated code changes with {_edits(old, new)}"
        at = new.head.declared_name.location
        yield Difference("code-changed", message, at, touches=NO_USE)


def files(target: str, model: Model) -> Mapping[str, str] | None:
    """None if the target cannot express the model."""
    printer = targets.load(target)
    if any(each.severity == "error" for each in printer.unexpressible(model)):
        return None
    return printer.render(model, _NO_SETTINGS).files


def _in_set(chain: Chain, set_name: str) -> Chain:
    return Chain((replace(chain.head, set=set_name), *chain.ops[1:]))


def _edits(old: Chain, new: Chain) -> str:
    found: list[str] = []
    for before, after in zip(old.ops, new.ops, strict=False):
        was, now = before.entry.given(), after.entry.given()
        keys = (key for key in was | now if not _is_same(was.get(key), now.get(key)))
        found += (
            f"the `{key}` of `{after.name}`" for key in keys if key not in OTHER_KEYS
        )
        if before.checkpoints != after.checkpoints:
            found.append(f"the checkpoints of `{after.name}`")
    return ", ".join(found) or "its compat entry, or an op that it invokes"


def _is_same(old: object, new: object) -> bool:
    if isinstance(old, Record) and isinstance(new, Record):
        return old.says_same_as(new)
    return old == new
