"""YAML as lists, mappings and located text.

The tree is built from the parser's events, so that no scalar is ever converted (`no`
stays a name), and limits on depth and aliases apply before any memory is used.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import yaml

from generator.findings import Finding, Rule, finding, rule
from generator.findings.common import LIMIT_EXCEEDED, WRONG_SHAPE, YAML_SYNTAX
from generator.source import Source, Text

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
MAX_VALUES = 1_000_000

_PLAIN_TAG = re.compile(r"!|tag:yaml.org,2002:(str|seq|map|int|float|bool|null|merge)")
_ENTRY_START = re.compile(r"\n-(?=[^-])")
_ANCHOR = re.compile(r"(?<!&)&\w")
_NAMING_KEYS = frozenset(("op", "backward_op"))
_ENTRY_NAME = re.compile(r"\b(?:backward_)?op\W+(\w+)")


class Items(list["Node"]):
    __slots__ = ("start",)
    start: Text


class Pairs(dict[Text, "Node"]):
    __slots__ = ("span", "start")
    start: Text
    span: tuple[int, int]


Node: TypeAlias = Text | Items | Pairs


def start_of(node: Node) -> Text:
    return node if isinstance(node, Text) else node.start


class Tree(NamedTuple):
    documents: list[Node]
    lost: list[Text] | None  # after an error, the op names found in the text
    has_anchor: bool
    is_unfinished: bool = False  # it ends inside quotes or brackets


class _Refused(Exception):
    def __init__(self, broken: Rule, at: Text, message: str) -> None:
        self.finding = finding(broken, at, message)


def entry_starts(text: str) -> list[int]:
    """Where the text can be split into entries. The first offset is always 0."""
    starts = [0, *(match.start() + 1 for match in _ENTRY_START.finditer(text))]
    return starts if len(starts) <= MAX_ITEMS else [0]  # `parse` rejects such a list


def parse(source: Source, findings: list[Finding], unread: Collection[str]) -> Tree:
    """A repeated key is only a warning if it is in `unread`, whose values are unused."""
    builder = _Builder(source, findings, unread)
    text, is_unfinished = source.text, False
    try:
        return Tree(builder.documents(), None, bool(builder.anchors))
    except yaml.MarkedYAMLError as error:
        findings.append(syntax_finding(source, error))
        is_unfinished = getattr(error.problem_mark, "index", 0) >= len(text.rstrip())
    except _Refused as refusal:
        findings.append(refusal.finding)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # from a bad escape
        message = f"invalid YAML: {error}"
        findings.append(finding(YAML_SYNTAX, source.locate(0), message))
    lost = []
    for match in _ENTRY_NAME.finditer(text):
        lost.append(Text(match[1]))
        lost[-1].origin = (source, *match.span(1))
    return Tree([], lost, bool(_ANCHOR.search(text)), is_unfinished)


class _Builder:
    def __init__(
        self, source: Source, findings: list[Finding], unread: Collection[str]
    ) -> None:
        self.source = source
        self.findings = findings
        self.anchors: dict[str, tuple[Node, int]] = {}
        self._unread = unread
        self._run_together: list[Node] = []  # entries followed by one without a dash
        self._aliased = 0  # how many characters the aliases so far expand to
        self._values = 0
        self._last: Any = None  # the event that ended the last list or mapping

    def documents(self) -> list[Node]:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self._next: Any = loader(self.source.text).get_event
        documents = []
        while type(event := self._next()) is not yaml.StreamEndEvent:
            if type(event) is yaml.DocumentStartEvent:
                documents.append(self._node(self._next(), 0))
        return documents

    def _text(self, event: Any, value: str) -> Text:
        text = Text(value)
        text.origin = (self.source, event.start_mark.index, event.end_mark.index)
        return text

    def _node(self, event: Any, depth: int) -> Node:
        kind: object = type(event)
        aliased = self._aliased
        node: Node
        if kind is yaml.ScalarEvent:  # as `_text`, without the cost of a call
            node = Text("" if event.value == "~" and not event.style else event.value)
            node.origin = (self.source, event.start_mark.index, event.end_mark.index)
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
            self.anchors[event.anchor] = (node, size)
        if event.tag and not _PLAIN_TAG.fullmatch(event.tag):
            message = f"the tag `{event.tag}` is not supported in a spec"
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
                pairs.span = first.start_mark.index, event.start_mark.index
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
        pairs.span = first.start_mark.index, self._last.start_mark.index
        for source in merged:
            if isinstance(source, Pairs):
                pairs.update({k: v for k, v in source.items() if k not in pairs})
            else:
                message = "`<<` merges a mapping or a list of mappings"
                self.findings.append(finding(WRONG_SHAPE, start_of(source), message))
        return pairs

    def _alias(self, event: Any) -> Node:
        at = self._text(event, f"*{event.anchor}")
        if event.anchor not in self.anchors:
            message = f"`{at}` does not refer to an earlier, complete anchor"
            raise _Refused(YAML_SYNTAX, at, message)
        node, size = self.anchors[event.anchor]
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
    first = next(known for known in pairs if known == key)
    agrees = pairs[key] == value
    message = f"the key `{key}` is given twice" + ", with the same value" * agrees
    label, harmless = "first given here", agrees or key in unread
    return finding(DUPLICATE_KEY, key, message, first, label, harmless=harmless)


def _joined(first: Node, second: Node) -> Node:
    """Merge the two values of a repeated key, so that both are checked."""
    if not (isinstance(first, Pairs) and isinstance(second, Pairs)):
        return first
    joined = Pairs({**second, **first})
    joined.start, joined.span = first.start, first.span
    return joined
