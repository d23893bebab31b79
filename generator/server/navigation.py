"""The names that entries use, and the places that those names lead to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from os.path import realpath
from typing import NamedTuple

from generator.config import Config
from generator.dialect.reading.entries import CompatEntry, Entry, OpEntry
from generator.dialect.reading.spec import Spec
from generator.evidence.cpp import Index, places_of
from generator.findings import Location
from generator.model.names import base_name
from generator.model.ops import Op
from generator.model.signatures import Argument
from generator.pipeline import Analysis
from generator.source import Text

from .buffers import Buffers
from .python_functions import registered


class Mention(NamedTuple):
    kind: str  # `op`, or the key that names a function: `kernel`, `infer_meta`, ...
    name: str
    at: Text


class Symbol(NamedTuple):
    name: Text
    first: Location  # the first and the last character of its entry
    last: Location


def mentions(entry: Entry) -> Iterator[Mention]:
    prefix = entry.prefix if isinstance(entry, OpEntry) else ""
    ops: list[Text | None] = [entry.name]
    if isinstance(entry, CompatEntry):
        ops += (grad.name for grad in entry.backward)
        ops += [*entry.manual_signature, *entry.get_expected_kernel_type]
    elif isinstance(entry, OpEntry):
        ops += [entry.backward, *(c.name for c in (entry.forward, entry.invoke) if c)]
    yield from (Mention("op", prefix + base_name(op), op) for op in ops if op)
    if isinstance(entry, OpEntry):
        yield from (Mention("kernel", func[0], func[0]) for func in entry.kernel.func)
        if func := entry.infer_meta.func:
            yield Mention("infer_meta", func.rpartition("::")[2], func)
        if call := entry.composite:
            yield Mention("composite", call.name, call.name)


def _named(wanted: Set[tuple[str, str]], entries: Iterable[Entry]) -> Iterator[Text]:
    """Where the entries mention one of these kinds and names."""
    return (m.at for entry in entries for m in mentions(entry) if m[:2] in wanted)


def ops_named(name: str, spec: Spec) -> list[OpEntry]:
    return [entry for entry in spec.ops if entry.prefix + entry.key == name]


def ops_of(entry: Entry, spec: Spec) -> list[OpEntry]:
    """The entry itself, or the ops that a compat or other entry is about."""
    return [entry] if isinstance(entry, OpEntry) else ops_named(entry.key, spec)


def symbols(spec: Spec, path: str) -> Iterator[Symbol]:
    """Also of the entries that are not valid YAML at the moment."""
    for part in spec.files[spec.roles[path]].parts if path in spec.roles else ():
        source = part.source
        for _, _, entry, (start, end) in part.items:
            if entry:
                last = source.locate(len(source.text[:end].rstrip()) - 1)
                at = entry.name.location  # an alias can put it outside the entry
                first = min(at, source.locate(start))
                yield Symbol(entry.name, first, max(at, last))
        yield from (Symbol(op, op.location, op.location) for op in part.lost)


@dataclass
class Cursor:
    """A place in an open file, with all that is known about its spec."""

    at: Location
    lines: list[str]
    config: Config
    analysis: Analysis
    indexes: list[Index]
    buffers: Buffers

    def __post_init__(self) -> None:
        self.spec = self.analysis.spec
        labels = {realpath(label): label for label in self.spec.roles}
        self.at = self.at._replace(path=labels.get(realpath(self.at.path), ""))
        words = re.finditer(r"\w+", self.at.source)
        column = self.at.column - 1
        self.word = next((w[0] for w in words if w.start() <= column <= w.end()), "")
        item = self.spec.item_at(self.at)
        self.entry = item.entry if item else None
        self.ops = ops_of(self.entry, self.spec) if self.entry else []
        used = mentions(self.entry) if self.entry else ()
        self.mention = next((m for m in used if self._is_on(m.at)), None)

    def definitions(self) -> list[Location]:
        """An op's own name leads to its compat entry, if it has one."""
        mention = self.mention
        if mention is None:
            return self._in_cpp() or [arg.name.location for arg in self.arguments()]
        if mention.kind != "op":
            return self._in_cpp() or self._in_python(mention)
        if any(mention.at is op.name for op in self.ops):
            in_compat = _named({mention[:2]}, self.spec.compat)
            return [next(in_compat, mention.at).location]
        return [op.name.location for op in self.named_ops()]

    def references(self, with_declarations: bool) -> list[Location]:
        """In a C++ or Python file, those of the function whose name is here."""
        spec, mention = self.spec, self.mention
        wanted = {mention[:2]} if mention else set()
        if not self.at.path:
            wanted = {
                (kind, self.word) for kind in ("kernel", "infer_meta", "composite")
            }
            wanted.update(
                ("kernel", name)
                for index in self.indexes
                for name, same in index.kernels.items()
                if any(f"::{r.function}".endswith(f"::{self.word}") for r in same)
            )
        entries = (*spec.ops, *spec.compat, *spec.history, *spec.python_api)
        found = [name.location for name in _named(wanted, entries)]
        if not with_declarations:
            declared = {op.name.location for op in self.named_ops()}
            return [at for at in found if at not in declared]
        return found + (self.definitions() if mention and mention.kind != "op" else [])

    def named_ops(self) -> list[OpEntry]:
        """Of several with the name, those in the same set and with the same spelling."""
        if not (self.mention and self.mention.kind == "op"):
            return []
        found = ops_named(self.mention.name, self.spec)
        if isinstance(self.entry, OpEntry):
            found = [op for op in found if op.set == self.entry.set] or found
        return [op for op in found if op.name == self.mention.at] or found

    def arguments(self) -> list[Argument]:
        """The declaration of the argument whose name is here."""
        every = (arg for op in self.ops for arg in (*op.args, *op.output))
        return [argument for argument in every if argument.name == self.word]

    def resolved(self, entry: OpEntry) -> list[Op]:
        models = self.analysis.models.values()
        ops = (
            op for m in models for chain in m.chains + m.left_out for op in chain.ops
        )
        return [op for op in ops if op.identity == (entry.set, entry.name)]

    def _is_on(self, text: Text) -> bool:
        at = text.location
        return at[:2] == self.at[:2] and 0 <= self.at.column - at.column <= at.width

    def _in_cpp(self) -> list[Location]:
        """Definitions come first."""
        ops = [op for entry in self.ops for op in self.resolved(entry)]
        places = [
            p for op in ops for index in self.indexes for p in places_of(op, index)
        ]
        places.sort(key=lambda place: place.role != "definition")
        return [*dict.fromkeys(p.location for p in places if self._is_on(p.written))]

    def _in_python(self, function: Mention) -> list[Location]:
        # A composite rule is registered under the name of its grad op.
        is_rule = function.kind == "composite"
        name = self.entry.key if self.entry and is_rule else function.name
        return registered(self.config, self.buffers, function.kind).get(name, [])
