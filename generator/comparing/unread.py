"""What a diff cannot read.

It continues after errors in the old spec, because the new one is often their fix.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from generator.dialect.reading.files import SETS, find_files
from generator.dialect.reading.spec import Spec
from generator.dialect.views import SETS_OF, entries_of
from generator.findings import Finding
from generator.findings.formats import count
from generator.model.names import PROGRAM, model_view
from generator.pipeline import Analysis
from generator.review.diff.change import WHOLE_OP, Change, Difference
from generator.review.rules import Common
from generator.sides import Side


def trusted(changes: Iterable[Change], old: Analysis) -> list[Change]:
    """A row that an error in the old spec may have caused becomes `not-compared`."""
    spec = old.spec
    partial_compat = {entry.key for entry in spec.compat if not entry.is_whole}
    unsound = {op.prefix + op.key for op in spec.ops if not op.is_sound}
    guessed = {
        (op.prefix + op.key, argument.name)
        for op in spec.ops
        for argument in (*op.args, *op.output)
        if argument.is_guess
    }

    def is_doubtful(change: Change) -> bool:
        name, cause = change.declared_as, change.difference.cause
        bare = name.removeprefix("sparse_")
        if change.code in ("op-added", "op-moved-to-yaml"):
            return name in unsound or spec.lost_ops.may_hold(bare)
        if change.view == PROGRAM and change.code.endswith("-renamed"):
            return name in partial_compat or spec.lost_others.may_hold(name)
        return cause[:1] in (("type",), ("default",)) and (name, cause[-1]) in guessed

    rows = (_not_compared(c) if is_doubtful(c) else c for c in changes)
    return list({(row.op, row.code, row.message): row for row in rows}.values())


def vanished(
    view: str, old: Spec, new: Spec, name_in: Callable[[str, str], str]
) -> Iterator[Change]:
    """Forward ops whose entries could not be read, and that the new spec lacks."""
    roles = {SETS[name][0] for name in SETS_OF[model_view(view)]}
    for key, (role, at) in old.lost_ops.names.items():
        is_kept = any(item.set and item.name == key for item in new.items)
        if role in roles and not (is_kept or new.lost_ops.may_hold(key)):
            message = f"`{key}` is removed; an error in the old spec hides what it was"
            removed = Difference(Common.OP_REMOVED, message, at, WHOLE_OP)
            yield Change(name_in(view, key), view, key, removed)


def _not_compared(change: Change) -> Change:
    message = "an error in the old spec hides what this op was, wholly or in part"
    found = Difference(Common.NOT_COMPARED, message, change.location)
    return replace(change, difference=found)


def blocking(old: Analysis, new: Analysis) -> list[Finding]:
    """The new spec's errors, except those that it inherits in ops that are not generated."""
    inherited = {(e.code, e.op, e.location.source) for e in old.errors}
    generated = set(entries_of(PROGRAM, new.spec))

    def is_excused(error: Finding) -> bool:
        item = new.spec.item_at(error.location)
        is_elsewhere = item and item.set and item.entry and item.entry not in generated
        is_inherited = (error.code, error.op, error.location.source) in inherited
        return bool(is_elsewhere and is_inherited)

    return [error for error in new.errors if not is_excused(error)]


def notes(which: str, analysis: Analysis) -> Iterator[str]:
    """What of one side could not be read."""
    models, errors = analysis.models.values(), len(analysis.errors)
    names = sorted({name for model in models for name in model.unread})
    parts = [f"part of {', '.join(f'`{name}`' for name in names)}"] if names else []
    if not all(model.is_whole for model in models):
        parts.append("entries whose names are unknown")
    state = f"has {count(errors, 'error')}" if errors else "is not read whole"
    if parts:
        yield f"the {which} spec {state}; not compared: {', and '.join(parts)}"
    elif errors:
        yield f"the {which} spec {state}"


def changed_files(old: Side, new: Side) -> list[str]:
    """The YAML files of no view that are not the same on both sides."""
    before, after = _files_of_no_view(old), _files_of_no_view(new)
    return sorted(
        name for name in before | after if before.get(name) != after.get(name)
    )


def _files_of_no_view(side: Side) -> dict[str, list[bytes]]:
    """Each one's lines, since a checkout may have changed their ends."""
    if side.is_absent:
        return {}
    folder = side.folder
    findings: list[Finding] = []
    find_files(folder, findings)
    paths = {finding.location.path for finding in findings}
    files = {}
    for name in folder.names():
        if folder.label(name) in paths:
            with suppress(OSError):  # such as a folder or a broken link of that name
                files[name] = folder.read(name).splitlines()
    return files
