"""Reading one part of a file, usually one entry, without looking at any other."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property, partial
from typing import Any, NamedTuple

from generator.findings import Finding, finding, nearest
from generator.findings.common import WRONG_SHAPE
from generator.model.names import base_name
from generator.source import Source, Text
from generator.syntax.tree import Items, Node, Pairs, parse, start_of

from . import entries
from .entries import Entry, OpEntry
from .files import COMPAT, EXCLUDES, PYTHON_API, SET_OF_ROLE, SETS, VERSIONS
from .grammars import Rename
from .records import RecordOf
from .value_readers import Reading

MOST_STRAYS = 20  # items that are not entries, after which a file is abandoned

_TABLES: dict[str, RecordOf[Any]] = {
    COMPAT: entries.COMPAT,
    VERSIONS: entries.VERSION,
    PYTHON_API: entries.PYTHON_API,
}


class Item(NamedTuple):
    """A mapping in one of the files, whether or not it could be read as an entry."""

    name: str  # of the op that it is about, without a trailing `_`
    set: str  # empty in a file that serves all sets
    entry: Entry | None
    span: tuple[int, int]  # in the text of its part

    @property
    def identity(self) -> tuple[str, str] | None:
        """As `Op.identity`, if it defines an op."""
        return (self.set, self.entry.name) if self.set and self.entry else None


class Part:
    """What some lines of a file say. It does not depend on where in the file they are.

    Its findings count lines from its own start: `Source.place` converts them.
    """

    def __init__(self, role: str, text: str, ignored: Collection[str]) -> None:
        self.role = role  # of its file
        self.source = Source("", text)
        self.items: list[Item] = []
        self.entries: list[Any] = []  # their class depends on the role
        self.excluded: list[str] = []  # the names in an exclude list
        self.findings: list[Finding] = []
        self.strays = 0
        tree = parse(self.source, self.findings, entries.UNREAD_KEYS)
        self.has_anchor, self.is_unfinished = tree.has_anchor, tree.is_unfinished
        self.is_parsed = tree.lost is None
        self.is_blank = self.is_parsed and not tree.documents
        self.lost = tree.lost or []  # the names of the entries that were not parsed
        self.has_unnamed_loss = not (self.is_parsed or self.lost)
        for document in tree.documents:
            self._read_document(document, ignored)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every op that it mentions. Parts with no name in common are independent."""
        mentioned = [name for entry in self.entries for name in entry.related_ops()]
        return frozenset(map(base_name, [*mentioned, *self.lost]))

    def _read_document(self, document: Node, ignored: Collection[str]) -> None:
        if not isinstance(document, Items):
            if document not in ("", "null", {}):
                message = "the file must be a list of entries, each starting with `- `"
                self._stray(document, message)
            return
        for node in document:
            if node == "" or self.strays >= MOST_STRAYS:
                continue
            if self.role not in EXCLUDES:
                self._read_item(node, ignored)
            elif isinstance(node, Text) and re.fullmatch(r"\w+", node):
                self.excluded.append(base_name(node))
            else:
                self._stray(node, "each item of an exclude list must be an op's name")

    def _read_item(self, node: Node, ignored: Collection[str]) -> None:
        set_name = SET_OF_ROLE.get(self.role, "")
        is_grad = bool(set_name) and self.role != SETS[set_name][0]
        if not isinstance(node, Pairs):
            given = "a list" if isinstance(node, Items) else f"`{node}`"
            start = f"{'backward_op' if is_grad else 'op'} : NAME"
            self._stray(node, f"an entry starts with `- {start}`; this is {given}")
            return
        is_grad = "backward_op" in node or (
            "op" not in node and ("forward" in node or is_grad)
        )
        table = _TABLES.get(self.role, entries.BACKWARD_OP if is_grad else entries.OP)
        name_key = next(iter(table.keys))
        written = _written_name(node, name_key)
        reading = Reading(self.findings, partial(entries.home_of, entry=table), ignored)
        entry = table.read_pairs(node, written or next(iter(node), node.start), reading)
        name: Text | Rename | None = getattr(entry, name_key)
        if name is None:
            self.has_unnamed_loss = True
            first_word = re.search(r"\w+", written or "")
            about = base_name(first_word[0]) if first_word else ""
            self.items.append(Item(about, set_name, None, node.span))
            return
        entry.name = name if isinstance(name, Text) else name.name
        entry.key, entry.is_whole = base_name(entry.name), not reading.lossy
        if isinstance(entry, OpEntry):
            entry.place(set_name, is_grad)
            entry.references = reading.references
        self.items.append(Item(entry.key, set_name, entry, node.span))
        self.entries.append(entry)

    def _stray(self, node: Node, message: str) -> None:
        self.findings.append(finding(WRONG_SHAPE, start_of(node), message))
        self.has_unnamed_loss = True
        self.strays += 1


def _written_name(node: Pairs, name_key: str) -> Text | None:
    """The value of the key that names the entry, even if that key is misspelled."""
    name = node.get(Text(name_key))
    if name is None and node and nearest(first := next(iter(node)), [name_key]):
        name = node[first]
    return name if isinstance(name, Text) and name else None
