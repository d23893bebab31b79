"""The names that entries use, and the places that those names lead to."""

from __future__ import annotations

import re
from collections.abc import Iterator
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
    detail: str
    end: Location  # of its entry
    start: Location


def mentions(entry: Entry) -> Iterator[Mention]:
    """The first is the op that the entry is about."""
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


def definitions_of(name: str, spec: Spec) -> list[OpEntry]:
    return [entry for entry in spec.ops if entry.prefix + entry.key == name]


def symbols(spec: Spec, path: str) -> Iterator[Symbol]:
    """Also of the entries that are not valid YAML at the moment."""
    for part in spec.files[spec.roles[path]].parts if path in spec.roles else ():
        source = part.source
        for _, _, entry, (start, end) in part.items:
            if entry:
                last = source.locate(len(source.text[:end].rstrip()) - 1)
                args = entry.args if isinstance(entry, OpEntry) else ()
                detail = ", ".join(argument.name for argument in args)
                yield Symbol(entry.name, detail, last, source.locate(start))
        yield from (Symbol(op, "", op.location, op.location) for op in part.lost)


@dataclass
class Cursor:
    """A place in an open file, with all that is known about its spec."""

    at: Location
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
        used = mentions(self.entry) if self.entry else ()
        self.mention = next((m for m in used if self._is_on(m.at)), None)

    def definitions(self) -> list[Location]:
        """An op's own name leads to its compat entry, if it has one."""
        mention, entry = self.mention, self.entry
        if mention is None:
            return self._in_cpp() or [arg.name.location for arg in self.arguments()]
        if mention.kind != "op":
            return self._in_cpp() or self._in_python(mention)
        if isinstance(entry, OpEntry) and mention.at is entry.name:
            compat = (m for e in self.spec.compat for m in mentions(e))
            lines = {m.at.location.line: m.at for m in compat if m[:2] == mention[:2]}
            return [name.location for name in lines.values() or [entry.name]][:1]
        return [op.name.location for op in self.named_ops()] or self._in_cpp()

    def references(self, with_declarations: bool) -> list[Location]:
        """In a C++ or Python file, those of the function whose name is here."""
        spec, mention = self.spec, self.mention
        names = {self.word}
        for index in self.indexes if not self.at.path else ():
            every = (r for same in index.kernels.values() for r in same if r.function)
            names |= {
                r.name for r in every if f"::{r.function}".endswith(f"::{self.word}")
            }
        found = [
            m.at.location
            for entry in (*spec.ops, *spec.compat, *spec.history)
            for m in mentions(entry)
            if (m[:2] == mention[:2] if mention else m.kind != "op" and m.name in names)
            if with_declarations
            or not (isinstance(entry, OpEntry) and m.at is entry.name)
        ]
        is_function = mention and mention.kind != "op"
        return found + (self.definitions() if is_function and with_declarations else [])

    def named_ops(self) -> list[OpEntry]:
        """Of several with the name, those in the same set and with the same spelling."""
        if not (self.mention and self.mention.kind == "op"):
            return []
        found = definitions_of(self.mention.name, self.spec)
        if isinstance(self.entry, OpEntry):
            found = [op for op in found if op.set == self.entry.set] or found
        return [op for op in found if op.name == self.mention.at] or found

    def arguments(self) -> list[Argument]:
        """The declaration of the argument whose name is here."""
        ops = [self.entry] if isinstance(self.entry, OpEntry) else []
        if self.entry and not ops:
            ops = definitions_of(self.entry.key, self.spec)
        every = (arg for op in ops for arg in (*op.args, *op.output))
        return [argument for argument in every if argument.name == self.word]

    def resolved(self, entry: OpEntry) -> list[Op]:
        models = self.analysis.models.values()
        ops = (
            op for m in models for chain in m.chains + m.left_out for op in chain.ops
        )
        return [op for op in ops if op.identity == (entry.set, entry.name)]

    def _is_on(self, text: Text) -> bool:
        at = text.location
        return at.line == self.at.line and 0 <= self.at.column - at.column <= at.width

    def _in_cpp(self) -> list[Location]:
        ops = self.resolved(self.entry) if isinstance(self.entry, OpEntry) else []
        places = (p for op in ops[:1] for i in self.indexes for p in places_of(op, i))
        return [*dict.fromkeys(p.location for p in places if self._is_on(p.written))]

    def _in_python(self, function: Mention) -> list[Location]:
        # A composite rule is registered under the name of its grad op.
        is_rule = function.kind == "composite"
        name = self.entry.key if self.entry and is_rule else function.name
        return registered(self.config, self.buffers, function.kind).get(name, [])
