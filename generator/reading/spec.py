"""Reading a whole spec into entries whose values are parsed, but not yet resolved."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

from generator.findings import Finding, Location, finding, nearest

from . import keys, layout
from .records import Fields, Record
from .shapes import Reading
from .source import Text, decode
from .tree import Items, Node, Pairs, parse, start_of


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """One item of a file. `fields` has the values that its key table describes."""

    name: Text
    fields: Fields
    is_whole: bool  # false if a part was dropped, so that absence proves nothing
    key: str  # the name without a trailing `_`
    set: str = ""  # the set of an op or a grad op
    is_grad: bool = False

    @property
    def prefix(self) -> str:
        """What sets its name apart from that of a dense op."""
        return "sparse_" if self.set == "sparse" else ""


@dataclass(slots=True)
class Spec:
    ignored: Collection[str]  # the rules that are switched off
    ops: list[Entry] = field(default_factory=list)
    compat: list[Entry] = field(default_factory=list)
    history: list[Entry] = field(default_factory=list)  # op_version.yaml
    excluded: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)  # ops whose entries could not be read
    is_whole: bool = True  # false if ops were lost whose names are unknown
    is_3x: bool = False
    findings: list[Finding] = field(default_factory=list)

    def may_define(self, name: str) -> bool:
        """Whether an op of this name may stand in a part that could not be read."""
        return name in self.lost or not self.is_whole

    @property
    def entries(self) -> list[Entry]:
        """Those that may have a version range."""
        return self.ops + self.compat


def plain(name: str) -> str:
    """An op's name without the trailing `_` that marks in-place use."""
    return name.rstrip("_") or name


def read_spec(folder: layout.Folder, ignored: Collection[str] = ()) -> Spec:
    spec = Spec(ignored)
    files = layout.find_files(folder, spec.findings)
    spec.is_3x = any("/" in name for name in files.values())

    def items(role: str) -> Iterator[Node]:
        if role in files:
            yield from _items(folder, files[role], spec)

    for role in layout.EXCLUDES:
        spec.excluded.update(_excluded_names(items(role), spec.findings))
    for set_name, roles in layout.SETS.items():
        for role in roles:
            spec.ops += _op_entries(items(role), set_name, role == roles[1], spec)
    if not (spec.ops or spec.findings):
        at = Location(folder.label(files.get("ops", "")))
        spec.findings.append(finding("empty-spec", at, "the spec declares no op"))
    for role, table, entries in (
        (layout.COMPAT, keys.COMPAT, spec.compat),
        (layout.VERSIONS, keys.VERSION, spec.history),
    ):
        read = (_entry(node, table, "op", spec) for node in items(role))
        entries += filter(None, read)
    return spec


def _items(folder: layout.Folder, name: str, spec: Spec) -> Iterator[Node]:
    label = folder.label(name)
    try:
        file = decode(label, folder.read(name), spec.findings)
    except OSError as error:
        message = f"`{name}` cannot be read: {error.strerror}"
        spec.findings.append(finding("unreadable-file", Location(label), message))
        file = None
    documents, lost = parse(file, spec.findings) if file else ([], None)
    spec.lost.update(map(plain, lost or ()))
    spec.is_whole &= lost is not None
    for document in documents:
        if isinstance(document, Items):
            yield from (item for item in document if item != "")
        elif document not in ("", "null", {}):
            message = f"`{name}` must be a list of entries, each starting with `- `"
            spec.findings.append(finding("wrong-shape", start_of(document), message))
            spec.is_whole = False


def _excluded_names(nodes: Iterator[Node], findings: list[Finding]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Text) and re.fullmatch(r"\w+", node):
            yield plain(node)
        else:
            message = "an exclude list holds one op's name in each item"
            findings.append(finding("wrong-shape", start_of(node), message))


def _op_entries(
    nodes: Iterator[Node], set_name: str, in_backward_file: bool, spec: Spec
) -> Iterator[Entry]:
    for node in nodes:
        is_grad = _is_grad(node, in_backward_file)
        table, name_key = (
            (keys.BACKWARD_OP, "backward_op") if is_grad else (keys.OP, "op")
        )
        name = spec.excluded and set_name == "main" and _written_name(node, name_key)
        if name and plain(name) in spec.excluded:
            continue  # it feeds other generators, whose dialect may be wider
        if entry := _entry(node, table, name_key, spec, set_name):
            yield entry


def _is_grad(node: Node, in_backward_file: bool) -> bool:
    if not isinstance(node, Pairs):
        return in_backward_file
    return "backward_op" in node or (
        "op" not in node and ("forward" in node or in_backward_file)
    )


def _written_name(node: Node, name_key: str) -> Text | None:
    """The value of the key that names the entry, even if that key is misspelt."""
    if not (isinstance(node, Pairs) and node):
        return None
    pairs: dict[str, Node] = node  # type: ignore[assignment]
    name = pairs.get(name_key)
    if name is None and nearest(first := next(iter(pairs)), [name_key]):
        name = pairs[first]
    return name if isinstance(name, Text) and name else None


def _entry(
    node: Node, table: Record, name_key: str, spec: Spec, set_name: str = ""
) -> Entry | None:
    if not isinstance(node, Pairs):
        given = "a list" if isinstance(node, Items) else f"`{node}`"
        message = f"an entry is a mapping that starts `{name_key} : NAME`, not {given}"
        spec.findings.append(finding("wrong-shape", start_of(node), message))
        spec.is_whole = False
        return None
    reading = Reading(spec.findings, partial(keys.home_of, entry=table), spec.ignored)
    subject = _written_name(node, name_key) or next(iter(node), node.start)
    fields: Fields = table.read(node, subject, reading)
    if name_key not in fields:
        spec.is_whole = False
        return None
    name = fields[name_key]
    name = name if isinstance(name, Text) else name.name
    is_grad = table is keys.BACKWARD_OP
    return Entry(name, fields, not reading.lossy, plain(name), set_name, is_grad)
