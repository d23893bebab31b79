"""Rules on compat and version entries as wholes: whose they are, and their repeats."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from generator.dialect.reading.entries import CompatEntry, Entry, OpEntry
from generator.dialect.reading.grammars import Rename
from generator.dialect.reading.records import Record
from generator.dialect.resolving.versions import Edition
from generator.findings import Finding, finding, nearest, rule
from generator.findings.common import IGNORED_VALUE
from generator.findings.spelling import is_one_slip
from generator.model.names import base_name
from generator.model.signatures import Argument
from generator.source import Text

from .names import roles

NEAR_MISS_OP = rule(
    "near-miss-op",
    summary="An entry's name is nearly that of an op.",
    reason="The entry is treated as belonging to a hand-written op, so the intended op"
    " loses its legacy names.",
    fix="Correct the name.",
    severity="warning",
)
REPEATED_ENTRY = rule(
    "repeated-entry",
    summary="An op has two entries that agree.",
    reason="The next edit may change only one of the two.",
    fix="Merge them.",
    severity="warning",
)
CONFLICTING_ENTRIES = rule(
    "conflicting-entries",
    summary="An op has two entries that disagree.",
    reason="Only one of them can apply. It is a warning for a hand-written op.",
    fix="Merge them.",
)

# A spec with more entries than this for ops that it lacks serves hand-written ops too.
_FEW_UNKNOWN = 5


def entries_name_ops(edition: Edition) -> Iterator[Finding]:
    """An entry may be that of a hand-written op, so only a near miss is reported."""
    spec = edition.spec
    ops = {e.key: e for e in spec.ops if e.set != "sparse" and not e.is_grad}
    sparse = {e.prefix + e.key for e in spec.ops if e.set == "sparse"}
    grads = {e.key for e in spec.ops if e.is_grad}
    compat = edition.compat_entries
    by_type: dict[str, str] = {
        legacy: name
        for name, entries in compat.items()
        if name in ops
        for legacy in filter(None, map(_own_type, entries))
    }
    files: list[Mapping[str, Sequence[Entry]]] = [compat, edition.history]
    for entries in files:
        unknown = [
            group[0]
            for name, group in entries.items()
            if not (
                name in ops
                or name in sparse
                or name in spec.excluded
                or spec.lost_ops.may_hold(name)
            )
        ]
        is_lenient = len(unknown) > _FEW_UNKNOWN
        unserved = {n: e for n, e in ops.items() if n not in entries}
        by_grad = {e.backward: n for n, e in reversed(unserved.items()) if e.backward}
        # Among many real ops, `conv2d` is not a typo of `conv3d`, nor `max` of `fmax`.
        alike: dict[str, list[OpEntry]] = {}
        for op in unserved.values() if is_lenient else ():
            alike.setdefault(_outline(op.key), []).append(op)
        for entry in unknown:
            name = entry.name
            if entry.key in by_type and not _own_type(entry):
                meant = by_type[entry.key]
                message = (
                    f"the entry is ignored: `{name}` is a legacy name; write `{meant}`"
                )
                yield finding(IGNORED_VALUE, name, message)
            elif entry.key in grads:
                if entries is compat:
                    message = f"the entry is ignored: `{name}` takes its forward op's"
                    yield finding(IGNORED_VALUE, name, message)
            elif guess := _owner(entry, unserved, by_grad) or (
                _slip(entry, alike) if is_lenient else _meant_op(entry, ops)
            ):
                message = f"`{name}` is not an op of this spec; did you mean `{guess}`?"
                yield finding(
                    NEAR_MISS_OP, name, message, ops[guess].name, "defined here"
                )


def _own_type(entry: Entry) -> str | None:
    return entry.op.legacy if isinstance(entry, CompatEntry) and entry.op else None


def _owner(
    entry: Entry, ops: Mapping[str, OpEntry], by_grad: Mapping[Text, str]
) -> str | None:
    """The op that the entry names in brackets, or whose grad op it lists."""
    legacy = _own_type(entry)
    if legacy and legacy in ops and _fits(entry, ops[legacy]):
        return legacy
    grads = entry.backward if isinstance(entry, CompatEntry) else ()
    listed = (name for grad in grads for name in grad if name)
    return next((by_grad[name] for name in listed if name in by_grad), None)


def _meant_op(entry: Entry, ops: Mapping[str, OpEntry]) -> str | None:
    key = entry.key
    slips = (name for name in ops if is_one_slip(key, name))
    fitting = (n for n in ops if _fits(entry, ops[n]) and abs(len(n) - len(key)) <= 2)
    return next(slips, None) or nearest(key, fitting)


def _slip(entry: Entry, by_outline: Mapping[str, list[OpEntry]]) -> str | None:
    ops = by_outline.get(_outline(entry.key), ())
    slips = (op for op in ops if is_one_slip(entry.key, op.key) and _fits(entry, op))
    return next((op.key for op in slips), None)


def _outline(name: str) -> str:
    """Its first letter and its digits."""
    return name[0] + "".join(filter(str.isdigit, name))


def _fits(entry: Entry, op: OpEntry) -> bool:
    """Whether all that the entry renames are arguments of the op."""
    if not isinstance(entry, CompatEntry):
        return True
    own = {arg.name for _, arg in roles(op)}
    return own.issuperset([*entry.inputs, *entry.outputs, *entry.attrs])


def repeated_entries(edition: Edition) -> Iterator[Finding]:
    for entries in edition.compat_entries.values():
        if len(entries) > 1:
            yield from _repeated(entries)
    for first, *later in edition.history.values():
        for entry in later:
            message = f"`{entry.name}` has a second version entry; join the two"
            yield finding(
                CONFLICTING_ENTRIES, entry.name, message, first.name, "the first"
            )


def _repeated(entries: Sequence[CompatEntry]) -> Iterator[Finding]:
    said: dict[tuple[str, ...], tuple[Text, object, Entry]] = {}
    for entry in entries:
        agrees = True
        for path, at, value in _statements(entry, ()):
            first_at, first, first_entry = said.setdefault(path, (at, value, entry))
            if first != value and first_entry is not entry:
                agrees = False
                message = (
                    f"two entries of `{entry.name}` disagree on `{'.'.join(path)}`:"
                    f" `{value}` here, `{first}` there"
                )
                label = "the first entry"
                yield finding(CONFLICTING_ENTRIES, at, message, first_at, label)
        if agrees and entry is not entries[0]:
            message = (
                f"`{entry.name}` has a second entry; the two agree, and are merged"
            )
            yield finding(
                REPEATED_ENTRY, entry.name, message, entries[0].name, "the first"
            )


def _statements(
    value: object, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Text, object]]:
    """Each thing that another entry could deny: its keys, its place, its value."""
    if isinstance(value, Record):
        for key, inner in value.given().items():
            if isinstance(inner, bool):
                yield (*path, key), value.keys_at[key], str(inner).lower()
            else:
                yield from _statements(inner, (*path, key))
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _statements(inner, (*path, key))
    elif isinstance(value, Text):
        yield path, value, value
    elif isinstance(value, Rename):
        if value.legacy:
            yield (*path, base_name(value.name)), value.legacy, value.legacy
    elif isinstance(value, Argument):
        default = value.default and value.default.value
        yield (*path, value.name), value.name, f"{value.type} = {default}"
    elif isinstance(value, tuple):  # lists of names add up, and cannot disagree
        for inner in value:
            if not isinstance(inner, Text):
                yield from _statements(inner, path)
