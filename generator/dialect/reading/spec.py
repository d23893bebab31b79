"""Reading a whole spec into entries whose values are parsed, but not yet resolved."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from generator.findings import Finding, Location, Rule, finding, nearest, rule
from generator.findings.common import WRONG_SHAPE
from generator.folders import Folder
from generator.model.names import base_name
from generator.source import SourceFile, Text
from generator.syntax.decoding import decode
from generator.syntax.tree import Items, Node, Pairs, parse, start_of

from . import entries
from .entries import CompatEntry, Entry, OpEntry, VersionEntry
from .files import COMPAT, EXCLUDES, SETS, VERSIONS, find_files
from .grammars import Rename
from .records import RecordOf
from .value_readers import Reading

UNREADABLE_FILE = rule(
    "unreadable-file",
    summary="A spec file cannot be read.",
    reason="The file's ops would be lost.",
    fix="Correct its permissions or its link.",
    is_essential=True,
)
EMPTY_SPEC = rule(
    "empty-spec",
    summary="A spec declares no op.",
    reason="This can follow a failed export, and `generate` would remove the code of"
    " every op.",
    fix="Restore the file.",
    severity="warning",
)
EMPTY_FILE = rule(
    "empty-file",
    summary="A compat or version file is empty.",
    reason="If `op_compat.yaml` or `op_version.yaml` is empty, every op loses its"
    " legacy names or its version. It is a note if the file has comments.",
    fix="Restore the file, delete it, or write `[]` in it.",
    severity="warning",
)

E = TypeVar("E", bound=Entry)

_MOST_STRAYS_SHOWN = 20


class Item(NamedTuple):
    """A mapping in one of the files, whether or not it could be read as an entry."""

    node: Pairs
    name: str  # of the op that it is about, less a trailing `_`
    set: str  # empty in op_compat.yaml and op_version.yaml
    entry: Entry | None

    @property
    def identity(self) -> tuple[str, str] | None:
        """As `Op.identity`, if it defines an op."""
        return (self.set, self.entry.name) if self.set and self.entry else None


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


@dataclass
class Spec:
    ops: list[OpEntry] = field(default_factory=list)
    compat: list[CompatEntry] = field(default_factory=list)
    history: list[VersionEntry] = field(default_factory=list)  # op_version.yaml
    excluded: set[str] = field(default_factory=set)  # the names in the exclude lists
    lost_ops: Losses = field(default_factory=Losses)
    lost_others: Losses = field(default_factory=Losses)  # compat and version entries
    is_3x: bool = False
    findings: list[Finding] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    @property
    def ranged(self) -> list[OpEntry | CompatEntry]:
        """The entries that have a version range."""
        every: list[OpEntry | CompatEntry] = [*self.ops, *self.compat]
        return [each for each in every if each.versions]

    def item_at(self, at: Location) -> Item | None:
        """The item whose text holds this place."""
        file, items = self._items_by_path.get(at.path, (None, []))
        if file is None:
            return None
        index = file.index_of(at)
        after = bisect_right(items, index, key=lambda item: item.node.span[1])
        item = items[after - 1] if after else None
        return item if item and index < item.node.span[2] else None

    @cached_property
    def _items_by_path(self) -> dict[str, tuple[SourceFile, list[Item]]]:
        by_path: dict[str, tuple[SourceFile, list[Item]]] = {}
        for item in self.items:
            file = item.node.span[0]
            by_path.setdefault(file.path, (file, []))[1].append(item)
        return by_path


def read_spec(
    folder: Folder, ignored: Collection[str] = (), sets: Collection[str] = SETS
) -> Spec:
    """Read the op files of these sets, and the files that serve all sets."""
    reader = _Reader(folder, ignored)
    spec = reader.spec
    spec.excluded.update(name for role in EXCLUDES for name in reader.names(role))
    for set_name, roles in SETS.items():
        for role in roles if set_name in sets else ():
            spec.ops += reader.ops(role, set_name, in_backward_file=role != roles[0])
    if not (spec.ops or any(each.severity != "note" for each in spec.findings)):
        at = Location(folder.label(reader.files.get("ops", "")))
        spec.findings.append(finding(EMPTY_SPEC, at, "the spec declares no op"))
    spec.compat += reader.others(COMPAT, entries.COMPAT)
    spec.history += reader.others(VERSIONS, entries.VERSION)
    return spec


class _Reader:
    def __init__(self, folder: Folder, ignored: Collection[str]) -> None:
        self.spec = Spec()
        self.files = find_files(folder, self.spec.findings)
        self.spec.is_3x = any("/" in name for name in self.files.values())
        self._folder = folder
        self._ignored = ignored

    def names(self, role: str) -> Iterator[str]:
        for node in self._nodes(role, self.spec.lost_ops):
            if not (isinstance(node, Text) and re.fullmatch(r"\w+", node)):
                message = "an exclude list holds one op's name in each item"
                self._report(WRONG_SHAPE, start_of(node).location, message)
                return
            yield base_name(node)

    def ops(
        self, role: str, set_name: str, in_backward_file: bool
    ) -> Iterator[OpEntry]:
        losses = self.spec.lost_ops
        usual_key = "backward_op" if in_backward_file else "op"
        for node in self._mappings(role, usual_key, losses):
            is_grad = "backward_op" in node or (
                "op" not in node and ("forward" in node or in_backward_file)
            )
            table = entries.BACKWARD_OP if is_grad else entries.OP
            if entry := self._entry(node, table, losses, set_name):
                entry.set, entry.is_grad = set_name, is_grad
                yield entry

    def others(self, role: str, table: RecordOf[E]) -> Iterator[E]:
        losses = self.spec.lost_others
        for node in self._mappings(role, "op", losses):
            if entry := self._entry(node, table, losses, ""):
                yield entry

    def _entry(
        self, node: Pairs, table: RecordOf[E], losses: Losses, set_name: str
    ) -> E | None:
        name_key = next(iter(table.keys))
        written = _written_name(node, name_key)
        home_of = partial(entries.home_of, entry=table)
        reading = Reading(self.spec.findings, home_of, self._ignored)
        entry = table.read_pairs(node, written or next(iter(node), node.start), reading)
        name: Text | Rename | None = getattr(entry, name_key)
        if name is None:
            losses.has_unnamed = True
            first_word = re.search(r"\w+", written or "")
            about = base_name(first_word[0]) if first_word else ""
            self.spec.items.append(Item(node, about, set_name, None))
            return None
        entry.name = name if isinstance(name, Text) else name.name
        entry.key, entry.is_whole = base_name(entry.name), not reading.lossy
        self.spec.items.append(Item(node, entry.key, set_name, entry))
        return entry

    def _mappings(self, role: str, name_key: str, losses: Losses) -> Iterator[Pairs]:
        strays = 0
        for node in self._nodes(role, losses):
            if isinstance(node, Pairs):
                yield node
                continue
            losses.has_unnamed = True
            strays += 1
            given = "a list" if isinstance(node, Items) else f"`{node}`"
            message = (
                f"an entry is a mapping that starts `{name_key} : NAME`, not {given}"
            )
            if strays == _MOST_STRAYS_SHOWN:
                message += "; the rest of the file is not read"
            self._report(WRONG_SHAPE, start_of(node).location, message)
            if strays == _MOST_STRAYS_SHOWN:
                return

    def _nodes(self, role: str, losses: Losses) -> Iterator[Node]:
        """The items of the file that has this role, if there is one."""
        if role not in self.files:
            return
        name, findings = self.files[role], self.spec.findings
        at = Location(self._folder.label(name))
        try:
            file = decode(at.path, self._folder.read(name), findings)
        except OSError as error:
            message = f"`{name}` cannot be read: {error.strerror}"
            self._report(UNREADABLE_FILE, at, message)
            file = None
        documents, lost = (
            parse(file, findings, entries.UNREAD_KEYS) if file else ([], None)
        )
        losses.names |= {base_name(op): Loss(role, place) for op, place in lost or ()}
        losses.has_unnamed |= lost is None
        if file and role in (COMPAT, VERSIONS) and lost == [] and not documents:
            empty = finding(EMPTY_FILE, at, f"`{name}` is empty")
            has_comments = "#" in file.text
            findings.append(empty._replace(severity="note") if has_comments else empty)
        for document in documents:
            if isinstance(document, Items):
                yield from (item for item in document if item != "")
            elif document not in ("", "null", {}):
                message = f"`{name}` must be a list of entries, each starting with `- `"
                self._report(WRONG_SHAPE, start_of(document).location, message)
                losses.has_unnamed = True

    def _report(self, broken: Rule, at: Location, message: str) -> None:
        self.spec.findings.append(finding(broken, at, message))


def _written_name(node: Pairs, name_key: str) -> Text | None:
    """The value of the key that names the entry, even if that key is misspelt."""
    name = node.get(Text(name_key))
    if name is None and node and nearest(first := next(iter(node)), [name_key]):
        name = node[first]
    return name if isinstance(name, Text) and name else None
