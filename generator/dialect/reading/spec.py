"""Reading a whole spec into entries whose values are parsed, but not yet resolved."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from generator.findings import Finding, Location, finding, rule
from generator.folders import Folder
from generator.model.names import base_name
from generator.syntax.decoding import decode
from generator.syntax.tree import entry_starts

from .entries import CompatEntry, OpEntry, PythonApiEntry, VersionEntry
from .files import COMPAT, EXCLUDES, PYTHON_API, SETS, VERSIONS, find_files
from .parts import MOST_STRAYS, Item, Part

UNREADABLE_FILE = rule(
    "unreadable-file",
    summary="A spec file cannot be read.",
    reason="The file's ops would be lost.",
    fix="Correct its permissions or its link.",
    is_essential=True,
)
EMPTY_SPEC = rule(
    "empty-spec",
    summary="A spec has no forward op.",
    reason="A failed export can cause this, and `generate` would then remove the code"
    " of every op.",
    fix="Restore the file.",
    severity="warning",
)
EMPTY_FILE = rule(
    "empty-file",
    summary="A compat or version file is empty.",
    reason="Every op loses its legacy names or its version. It is a note if the file"
    " has comments.",
    fix="Restore the file, delete it, or write `[]` in it.",
    severity="warning",
)


class Loss(NamedTuple):
    role: str  # of the file
    location: Location


@dataclass
class Losses:
    """What could not be read of some files."""

    names: dict[str, Loss] = field(default_factory=dict)
    has_unnamed: bool = False

    def may_hold(self, name: str) -> bool:
        return self.has_unnamed or name in self.names


class File(NamedTuple):
    data: bytes
    ignored: Collection[str]  # the rules that were disabled when it was read
    parts: list[Part]
    lines: list[int]  # the line on which each part starts


@dataclass
class Spec:
    ops: list[OpEntry] = field(default_factory=list)
    compat: list[CompatEntry] = field(default_factory=list)
    history: list[VersionEntry] = field(default_factory=list)  # op_version.yaml
    python_api: list[PythonApiEntry] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)  # the names in the exclude lists
    lost_ops: Losses = field(default_factory=Losses)
    lost_others: Losses = field(default_factory=Losses)  # compat and version entries
    is_3x: bool = False
    findings: list[Finding] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)  # by role
    roles: dict[str, str] = field(default_factory=dict)  # by path

    @property
    def parts(self) -> list[Part]:
        return [part for file in self.files.values() for part in file.parts]

    @property
    def items(self) -> list[Item]:
        return [item for part in self.parts for item in part.items]

    @property
    def ranged(self) -> list[OpEntry | CompatEntry]:
        """The entries that have a version range."""
        every: list[OpEntry | CompatEntry] = [*self.ops, *self.compat]
        return [entry for entry in every if entry.versions]

    def part_at(self, at: Location) -> tuple[Part, Location] | None:
        """The part that contains a place, and the place relative to that part."""
        file = self.files.get(self.roles.get(at.path, ""))
        if file is None:
            return None
        index = bisect_right(file.lines, at.line) - 1
        return file.parts[index], at._replace(line=at.line - file.lines[index] + 1)

    def item_at(self, at: Location) -> Item | None:
        """The item whose text contains this place."""
        if (found := self.part_at(at)) is None:
            return None
        part, within = found
        index = part.source.index_of(within.line, within.column)
        after = bisect_right(part.items, index, key=lambda item: item.span[0])
        item = part.items[after - 1] if after else None
        return item if item and index < item.span[1] else None


def read_spec(
    folder: Folder,
    ignored: Collection[str] = (),
    sets: Collection[str] = SETS,
    previous: Spec | None = None,
) -> Spec:
    """Read the op files of these sets, and the files that serve all sets.

    A part whose text is also in the `previous` spec is reused. It then reports its
    places in the new files.
    """
    spec = Spec()
    names = find_files(folder, spec.findings)
    spec.is_3x = any("/" in name for name in names.values())
    earlier = previous.files if previous else {}

    def read(role: str, losses: Losses) -> list[Part]:
        if role not in names:
            return []
        file = _read(
            folder, names[role], role, ignored, earlier.get(role), spec.findings
        )
        if file is None:
            losses.has_unnamed = True
            return []
        _add(spec, folder.label(names[role]), role, file, losses)
        return file.parts

    for role in EXCLUDES:
        spec.excluded.update(*(part.excluded for part in read(role, spec.lost_ops)))
    for role in (role for name in SETS if name in sets for role in SETS[name]):
        spec.ops += [e for part in read(role, spec.lost_ops) for e in part.entries]
    is_explained = any(found.severity != "note" for found in spec.findings)
    if not is_explained and all(entry.is_grad for entry in spec.ops):
        at = Location(folder.label(names.get("ops", "")))
        spec.findings.append(finding(EMPTY_SPEC, at, "the spec has no forward op"))
    for role, entries in ((COMPAT, spec.compat), (VERSIONS, spec.history)):
        parts = read(role, spec.lost_others)
        entries += [entry for part in parts for entry in part.entries]
        if parts and all(part.is_blank for part in parts):
            at = Location(folder.label(names[role]))
            empty = finding(EMPTY_FILE, at, f"`{names[role]}` is empty")
            if "#" in parts[0].source.text:
                empty = empty._replace(severity="note")
            spec.findings.append(empty)
    if "dygraph" in sets:  # only the eager view has public names
        parts = read(PYTHON_API, spec.lost_others)
        spec.python_api = [entry for part in parts for entry in part.entries]
    return spec


def _read(
    folder: Folder,
    name: str,
    role: str,
    ignored: Collection[str],
    earlier: File | None,
    findings: list[Finding],
) -> File | None:
    try:
        data = folder.read(name)
    except OSError as error:
        message = f"`{name}` cannot be read: {error.strerror}"
        findings.append(finding(UNREADABLE_FILE, Location(folder.label(name)), message))
        return None
    if earlier and (earlier.data, earlier.ignored) == (data, ignored):
        return earlier
    text = decode(folder.label(name), data, findings)
    if text is None:
        return None
    known = earlier.parts if earlier and earlier.ignored == ignored else []
    file, line, strays = File(data, ignored, [], []), 1, 0
    for part in _parts(role, text, ignored, known):
        file.parts.append(part)
        file.lines.append(line)
        line += part.source.text.count("\n")
        if (strays := strays + part.strays) >= MOST_STRAYS:
            break
    return file


def _parts(
    role: str, text: str, ignored: Collection[str], known: list[Part]
) -> Iterator[Part]:
    """One part for each entry, as long as the entries do not depend on each other."""
    unused = {part.source.text: part for part in known}

    def part_of(lines: str) -> Part:
        return unused.pop(lines, None) or Part(role, lines, ignored)

    starts = entry_starts(text)
    may_continue = True
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        part = part_of(text[start:end])
        # Later entries may use an anchor. A quoted text may have a line with a dash.
        if end < len(text) and (
            part.has_anchor or (part.is_unfinished and may_continue)
        ):
            rest = part_of(text[start:])
            if part.has_anchor or rest.is_parsed:
                yield rest
                return
            may_continue = False
        yield part


def _add(spec: Spec, path: str, role: str, file: File, losses: Losses) -> None:
    spec.files[role], spec.roles[path] = file, role
    for part, line in zip(file.parts, file.lines, strict=True):
        source = part.source
        source.path, source.first_line = path, line
        if part.findings:
            spec.findings += (found.moved(source.place) for found in part.findings)
            losses.names |= {base_name(op): Loss(role, op.location) for op in part.lost}
        losses.has_unnamed |= part.has_unnamed_loss
    if sum(part.strays for part in file.parts) >= MOST_STRAYS:
        last = spec.findings.pop()
        message = f"{last.message}; the rest of the file is not read"
        spec.findings.append(last._replace(message=message))
