"""Rules on compat and version entries as wholes: whose they are, and their repeats."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from generator.findings import Finding, finding, nearest
from generator.findings.spelling import is_one_slip
from generator.model.scope import Scope
from generator.reading.phrases import Rename
from generator.reading.signatures import Argument
from generator.reading.source import Text
from generator.reading.spec import Entry, plain

from .names import roles

# A spec with more entries than this for ops that it lacks serves hand-written ops too.
_FEW_STRANGERS = 5


def entries_name_ops(scope: Scope) -> Iterator[Finding]:
    """An entry may be that of a hand-written op, so only a near miss is reported."""
    spec = scope.spec
    ops = {e.key: e for e in spec.ops if e.set != "sparse" and not e.is_grad}
    sparse = {e.prefix + e.key for e in spec.ops if e.set == "sparse"}
    grads = {e.key for e in spec.ops if e.is_grad}
    by_type: dict[str, str] = {
        old: n for n, c in scope.compat.items() if n in ops and (old := c.types.get(n))
    }
    compat = {name: each.entries for name, each in scope.compat.items()}
    for entries in (compat, scope.history):
        strangers = [
            group[0]
            for name, group in entries.items()
            if not (
                name in ops
                or name in sparse
                or name in spec.excluded
                or spec.may_define(name)
            )
        ]
        is_lenient = len(strangers) > _FEW_STRANGERS
        unserved = {n: e for n, e in ops.items() if n not in entries}
        candidates = {n: e for n, e in ops.items() if not (is_lenient and n in entries)}
        for entry in strangers:
            name = entry.name
            if entry.key in by_type and not _has_own_type(entry):
                meant = by_type[entry.key]
                message = (
                    f"the entry is ignored: `{name}` is a legacy name; write `{meant}`"
                )
                yield finding("ignored-value", name, message)
            elif entry.key in grads:
                if entries is compat:
                    message = f"the entry is ignored: `{name}` takes its forward op's"
                    yield finding("ignored-value", name, message)
            elif guess := _owner(entry, unserved) or _meant_op(
                entry, candidates, is_lenient
            ):
                message = f"`{name}` is no op of this spec; did you mean `{guess}`?"
                yield finding(
                    "near-miss-op", name, message, ops[guess].name, "defined here"
                )


def _has_own_type(entry: Entry) -> bool:
    return bool(getattr(entry.fields["op"], "legacy", None))


def _owner(entry: Entry, ops: Mapping[str, Entry]) -> str | None:
    """The op that the entry names in brackets, or whose grad op it lists."""
    legacy = getattr(entry.fields["op"], "legacy", None) or ""
    if legacy in ops and _fits(entry, ops[legacy]):
        return str(legacy)
    listed = {
        name for each in entry.fields.get("backward", ()) for name in each if name
    }
    found = (n for n, op in ops.items() if op.fields.get("backward") in listed)
    return next(found, None) if listed else None


def _meant_op(entry: Entry, ops: Mapping[str, Entry], is_lenient: bool) -> str | None:
    if not is_lenient:
        slips = (name for name in ops if is_one_slip(entry.key, name))
        return next(slips, None) or nearest(
            entry.key,
            [
                n
                for n in ops
                if _fits(entry, ops[n]) and abs(len(n) - len(entry.key)) <= 2
            ],
        )
    # Among many real ops, `conv2d` beside `conv3d` or `max` beside `fmax` is no slip.
    return next(
        (
            name
            for name, op in ops.items()
            if is_one_slip(entry.key, name)
            and name[0] == entry.key[0]
            and _digits(name) == _digits(entry.key)
            and _fits(entry, op)
        ),
        None,
    )


def _digits(name: str) -> list[str]:
    return [each for each in name if each.isdigit()]


def _fits(entry: Entry, op: Entry) -> bool:
    """Whether all that the entry renames are arguments of the op."""
    own = {arg.name for _, arg in roles(op)}
    keys = ("inputs", "outputs", "attrs")
    return all(name in own for key in keys for name in entry.fields.get(key, ()))


def repeated_entries(scope: Scope) -> Iterator[Finding]:
    declared = {each.key for each in scope.ops}
    for name, compat in scope.compat.items():
        if len(compat.entries) > 1:
            yield from _repeated(compat.entries, name in declared)
    for name, (first, *later) in scope.history.items():
        for entry in later:
            message = f"`{entry.name}` has a second version entry; join the two"
            yield finding(
                "conflicting-entries",
                entry.name,
                message,
                first.name,
                "the first",
                harmless=name not in declared,
            )


def _repeated(entries: Sequence[Entry], is_declared: bool) -> Iterator[Finding]:
    said: dict[tuple[str, ...], tuple[Text, object, Entry]] = {}
    for entry in entries:
        agrees = True
        for path, at, value in _statements(entry.fields, ()):
            first_at, first, first_entry = said.setdefault(path, (at, value, entry))
            if first != value and first_entry is not entry:
                agrees = False
                message = (
                    f"two entries of `{entry.name}` disagree on `{'.'.join(path)}`:"
                    f" `{value}` here, `{first}` there"
                )
                label = "the first entry"
                yield finding(
                    "conflicting-entries",
                    at,
                    message,
                    first_at,
                    label,
                    harmless=not is_declared,
                )
        if agrees and entry is not entries[0]:
            message = (
                f"`{entry.name}` has a second entry; the two agree, and are merged"
            )
            yield finding(
                "repeated-entry", entry.name, message, entries[0].name, "the first"
            )


def _statements(
    fields: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Text, object]]:
    """Each thing that another entry could deny: its keys, its place, its value."""
    for key, value in fields.items():
        here = (*path, key)
        if isinstance(value, dict):
            yield from _statements(value, here)
        elif isinstance(value, Text):
            yield here, value, value
        elif isinstance(value, bool):
            yield here, fields.keys_at[key], str(value).lower()  # type: ignore[attr-defined]
        else:
            for item in [value] if isinstance(value, Rename) else value:
                if isinstance(item, Rename) and item.legacy:
                    yield (*here, plain(item.name)), item.legacy, item.legacy
                elif isinstance(item, Argument) and item.default:
                    yield (
                        *here,
                        item.name,
                    ), item.name, f"{item.type} = {item.default.value}"
