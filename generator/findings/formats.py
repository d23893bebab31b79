"""Findings as text, JSON, GitHub annotations and SARIF."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from .catalog import RULES
from .finding import Finding, Location

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "place": "1"}
_CONTEXT = 60  # characters shown on each side of a caret in a long line


def printable(text: str) -> str:
    """`text` with escapes for what would move or recolour a terminal's cursor."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(findings: Sequence[Finding]) -> str:
    found = Counter(each.severity for each in findings)
    notes = f", {count(found['note'], 'note')}" if found["note"] else ""
    return (
        f"{count(found['error'], 'error')}, {count(found['warning'], 'warning')}{notes}"
    )


def as_text(findings: Sequence[Finding], *, colour: bool = False) -> str:
    def paint(role: str, text: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    def block(at: Location, role: str, label: str, message: str) -> list[str]:
        place = paint("place", printable(f"{at}:"))
        lines = [f"{place} {paint(role, label + ':')} {printable(message)}"]
        if at.source:
            source, indent, width = _excerpt(at)
            lines.append(f"{at.line:>5} | {source}")
            lines.append(f"{'':>5} | {' ' * indent}{paint(role, '^' * width)}")
        return lines

    lines: list[str] = []
    for each in findings:
        label = f"{each.severity}[{each.code}]"
        lines += block(each.location, each.severity, label, each.message)
        if each.other:
            lines += block(each.other, "note", "note", each.other_label)
        lines.append("")
    return "".join(line + "\n" for line in lines)


def _excerpt(at: Location) -> tuple[str, int, int]:
    """The line to show, and the caret's indent and width in terminal cells."""
    source, start = at.source.replace("\t", " "), at.column - 1
    end = start + min(at.width, _CONTEXT)
    before, word, after = source[:start], source[start:end], source[end:]
    if len(source) > 2 * _CONTEXT:
        before = "..." + before[-_CONTEXT:] if len(before) > _CONTEXT else before
        after = after[:_CONTEXT] + "..." if len(after) > _CONTEXT else after
    before, word, after = map(printable, (before, word, after))
    return before + word + after, _cells(before), max(1, _cells(word))


def _cells(text: str) -> int:
    spacing = [c for c in text if not unicodedata.combining(c)]
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def _full_message(each: Finding) -> str:
    if each.other is None:
        return each.message
    return f"{each.message} ({each.other}: {each.other_label})"


def as_json(findings: Sequence[Finding]) -> str:
    entries = [
        {
            "path": each.location.path,
            "line": each.location.line,
            "column": each.location.column,
            "severity": each.severity,
            "code": each.code,
            "message": _full_message(each),
        }
        for each in findings
    ]
    return json.dumps(entries, indent=2) + "\n"


def as_github(findings: Sequence[Finding]) -> str:
    data = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    option = data | str.maketrans({":": "%3A", ",": "%2C"})
    lines = []
    for each in findings:
        at = each.location
        path = PurePath(at.path).as_posix().translate(option)
        lines.append(
            f"::{each.severity} file={path},line={at.line},col={at.column},"
            f"endColumn={at.column + at.width},title={each.code}"
            f"::{printable(_full_message(each).translate(data))}\n"
        )
    return "".join(lines)


def as_sarif(findings: Sequence[Finding]) -> str:
    rules = [_sarif_rule(code) for code in sorted({each.code for each in findings})]
    run = {
        "tool": {"driver": {"name": "opgen", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each) for each in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    log = {"$schema": schema, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _sarif_rule(code: str) -> dict[str, Any]:
    """GitHub requires both descriptions, and the help."""
    rule = RULES[code]
    return {
        "id": code,
        "shortDescription": _sarif_message(rule.summary),
        "fullDescription": _sarif_message(f"{rule.summary} {rule.reason}"),
        "help": _sarif_message(rule.fix),
        "defaultConfiguration": {"level": rule.severity},
    }


def _sarif_result(each: Finding) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": each.code,
        "level": each.severity,
        "message": _sarif_message(each.message),
        "locations": [_sarif_location(each.location)],
    }
    if each.other:
        note = {"message": _sarif_message(each.other_label)}
        result["relatedLocations"] = [_sarif_location(each.other) | note]
    return result


def _sarif_message(text: str) -> dict[str, str]:
    """A single brace would start a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _sarif_location(at: Location) -> dict[str, Any]:
    from urllib.parse import quote

    path = PurePath(at.path)
    uri = quote(
        path.as_posix(), safe="/:" if path.drive else "/", errors="surrogateescape"
    )
    if path.is_absolute():
        uri = "file:///" + uri.lstrip("/")
    region = {
        "startLine": at.line,
        "startColumn": at.column,
        "endColumn": at.column + at.width,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
