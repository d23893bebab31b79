"""YAML as lists, mappings and located text.

The tree is built from the parser's events, so that no scalar is ever converted (`no`
stays a name), and depth and aliases are bounded before they cost anything.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import yaml

from generator.findings import Finding, Location, Rule, finding, rule
from generator.findings.common import LIMIT_EXCEEDED, WRONG_SHAPE, YAML_SYNTAX
from generator.source import SourceFile, Text

from .syntax_errors import MAX_DEPTH, TOO_DEEP, syntax_finding

DUPLICATE_KEY = rule(
    "duplicate-key",
    summary="A key is given twice.",
    reason="YAML loaders keep only one of the two values. It is a warning if they are"
    " equal.",
    fix="Merge the two values.",
)

MAX_ALIASED_CHARACTERS = 2**20
MAX_ITEMS = 50_000  # of one list or mapping
MAX_VALUES = 1_000_000  # of one file

_PLAIN_TAG = re.compile(r"!|tag:yaml.org,2002:(str|seq|map|int|float|bool|null|merge)")
_ENTRY_START = re.compile(r"^(?=-[^-])", re.MULTILINE)
_NAMING_KEYS = frozenset(("op", "backward_op"))
_ENTRY_NAME = re.compile(r"\b(?:backward_)?op\W+(\w+)")


class Items(list["Node"]):
    __slots__ = ("start",)
    start: Text


class Pairs(dict[Text, "Node"]):
    __slots__ = ("span", "start")
    start: Text
    span: tuple[SourceFile, int, int]


Node: TypeAlias = Text | Items | Pairs


def start_of(node: Node) -> Text:
    return node if isinstance(node, Text) else node.start


class Tree(NamedTuple):
    documents: list[Node]
    # The ops of unparsed entries, each with its place. None if they are unknown.
    lost: list[tuple[str, Location]] | None


class _Refused(Exception):
    def __init__(self, broken: Rule, at: Text, message: str) -> None:
        self.finding = finding(broken, at, message)


def parse(file: SourceFile, findings: list[Finding], unread: Collection[str]) -> Tree:
    """No value of the keys in `unread` is used, so repeating one loses nothing."""
    builder = _Builder(file, findings, unread)
    try:
        try:
            return Tree(builder.documents(0, len(file.text)), [])
        except yaml.MarkedYAMLError as error:
            first = syntax_finding(file, 0, error)
        return _parse_by_entry(builder, first)
    except _Refused as refusal:
        findings.append(refusal.finding)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # from a bad escape
        findings.append(finding(YAML_SYNTAX, file.locate(0), f"invalid YAML: {error}"))
    return Tree([], None)


def _parse_by_entry(builder: _Builder, first: Finding) -> Tree:
    """Parse each entry alone, so that one slip does not hide the rest of the file."""
    file = builder.file
    starts = sorted({0, *(each.start() for each in _ENTRY_START.finditer(file.text))})
    documents: list[Node] = []
    lost: list[tuple[str, Location]] = []
    errors = []
    for start, end in zip(starts, [*starts[1:], len(file.text)], strict=True):
        try:
            documents += builder.documents(start, end)
        except yaml.MarkedYAMLError as error:
            errors.append(syntax_finding(file, start, error))
            names = _ENTRY_NAME.finditer(file.text, start, end)
            lost += ((each[1], file.locate(each.start(1))) for each in names)
            if re.search(r"&\w", file.text[start:end]):
                break  # what follows may need the anchor that was lost
    else:
        builder.findings.extend(errors or [first])
        return Tree(documents, lost if len(lost) >= len(errors) else None)
    builder.findings.extend(errors)
    return Tree(documents, None)


class _Builder:
    def __init__(
        self, file: SourceFile, findings: list[Finding], unread: Collection[str]
    ) -> None:
        self.file = file
        self._unread = unread
        self.findings = findings
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._run_together: list[Node] = []  # entries that no dash has ended
        self._aliased = 0  # how many characters the aliases so far stand for
        self._values = 0
        self._last: Any = None  # the event that ended the last list or mapping

    def documents(self, start: int, end: int) -> list[Node]:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self._next = loader(self.file.text[start:end]).get_event
        self._base = start
        self._run_together = []
        self._values = 0
        documents = []
        while type(event := self._next()) is not yaml.StreamEndEvent:
            if type(event) is yaml.DocumentStartEvent:
                documents.append(self._node(self._next(), 0))
        return documents

    def _text(self, event: Any, value: str) -> Text:
        text, base = Text(value), self._base
        text.origin = (
            self.file,
            base + event.start_mark.index,
            base + event.end_mark.index,
        )
        return text

    def _node(self, event: Any, depth: int) -> Node:
        kind: object = type(event)
        aliased = self._aliased
        node: Node
        if kind is yaml.ScalarEvent:  # as `_text`, without the cost of a call
            node = Text("" if event.value == "~" and not event.style else event.value)
            start, end, base = event.start_mark.index, event.end_mark.index, self._base
            node.origin = (self.file, base + start, base + end)
        elif kind is yaml.AliasEvent:
            return self._alias(event)
        elif depth == MAX_DEPTH:
            raise _Refused(LIMIT_EXCEEDED, self._text(event, ""), TOO_DEEP)
        else:
            is_list = kind is yaml.SequenceStartEvent
            node = self._items(depth + 1) if is_list else self._pairs(event, depth + 1)
            node.start = self._text(event, "")
            self._values += len(node) + 1
            if self._values > MAX_VALUES:
                message = f"the file has more than {MAX_VALUES:,} values"
                raise _Refused(LIMIT_EXCEEDED, node.start, message)
        if event.anchor:
            end = (event if isinstance(node, Text) else self._last).end_mark.index
            size = end - event.start_mark.index + self._aliased - aliased
            self._anchors[event.anchor] = (node, size)
        if event.tag and not _PLAIN_TAG.fullmatch(event.tag):
            message = f"the tag `{event.tag}` means nothing in a spec"
            self.findings.append(finding(YAML_SYNTAX, self._text(event, ""), message))
        return node

    def _items(self, depth: int) -> Items:
        items = Items()
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            item = self._node(event, depth)
            if depth == 1 and self._run_together:
                items += self._run_together
                self._run_together = []
            items.append(item)
            if len(items) > MAX_ITEMS:
                raise self._too_long(event)
        self._last = event
        return items

    def _too_long(self, event: Any) -> _Refused:
        message = f"a list or a mapping has more than {MAX_ITEMS:,} items"
        return _Refused(LIMIT_EXCEEDED, self._text(event, ""), message)

    def _span(self, first: Any, after: Any) -> tuple[SourceFile, int, int]:
        start, end = first.start_mark.index, after.start_mark.index
        return self.file, self._base + start, self._base + end

    def _pairs(self, first: Any, depth: int) -> Pairs:
        pairs = Pairs()
        merged: list[Node] = []
        take, node = self._next, self._node
        while type(event := take()) is not yaml.MappingEndEvent:
            key, value = node(event, depth), node(take(), depth)
            if not isinstance(key, Text):
                message = "a key must be a word, not a list or a mapping"
                self.findings.append(finding(WRONG_SHAPE, key.start, message))
            elif key == "<<":
                merged += value if isinstance(value, Items) else [value]
            elif depth == 2 and key in _NAMING_KEYS and _is_named(pairs):
                message = f"a second `{key}` in one entry; a new entry starts with `- `"
                self.findings.append(finding(DUPLICATE_KEY, key, message))
                pairs.start = next(iter(pairs))
                pairs.span = self._span(first, event)
                self._run_together.append(pairs)
                first, pairs = event, Pairs({key: value})
            elif key in pairs:
                self.findings.append(_repeated_key(pairs, key, value, self._unread))
                pairs[key] = _joined(pairs[key], value)
            else:
                pairs[key] = value
            if len(pairs) > MAX_ITEMS:
                raise self._too_long(event)
        self._last = event
        pairs.span = self._span(first, event)
        for source in merged:
            if isinstance(source, Pairs):
                pairs.update({k: v for k, v in source.items() if k not in pairs})
            else:
                message = "`<<` merges a mapping or a list of mappings"
                self.findings.append(finding(WRONG_SHAPE, start_of(source), message))
        return pairs

    def _alias(self, event: Any) -> Node:
        at = self._text(event, f"*{event.anchor}")
        if event.anchor not in self._anchors:
            message = f"`{at}` names no anchor that ends before it"
            raise _Refused(YAML_SYNTAX, at, message)
        node, size = self._anchors[event.anchor]
        self._aliased += size
        if self._aliased > MAX_ALIASED_CHARACTERS:
            limit = MAX_ALIASED_CHARACTERS // 2**20
            message = f"with `{at}`, the file's aliases expand to more than {limit} MiB"
            raise _Refused(LIMIT_EXCEEDED, at, message)
        return node


def _is_named(pairs: Pairs) -> bool:
    return len(pairs) > 1 and not pairs.keys().isdisjoint(_NAMING_KEYS)


def _repeated_key(
    pairs: Pairs, key: Text, value: Node, unread: Collection[str]
) -> Finding:
    first = next(each for each in pairs if each == key)
    agrees = pairs[key] == value
    message = f"the key `{key}` is given twice" + ", with one value" * agrees
    label = "first given here"
    return finding(
        DUPLICATE_KEY, key, message, first, label, harmless=agrees or key in unread
    )


def _joined(first: Node, second: Node) -> Node:
    """What a repeated key most likely means, so that the rest of it is checked."""
    if not (isinstance(first, Pairs) and isinstance(second, Pairs)):
        return first
    joined = Pairs({**second, **first})
    joined.start, joined.span = first.start, first.span
    return joined
