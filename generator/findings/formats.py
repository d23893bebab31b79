"""Findings as text, JSON, GitHub annotations and SARIF."""

from __future__ import annotations

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from .finding import Finding, Location
from .rules import RULES

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "place": "1"}
_CONTEXT = 60  # characters shown on each side of a caret in a long line


def printable(text: str) -> str:
    """`text` with escapes for what would move or recolour a terminal's cursor."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(findings: Sequence[Finding]) -> str:
    totals = Counter(found.severity for found in findings)
    notes = f", {count(totals['note'], 'note')}" if totals["note"] else ""
    return f"{count(totals['error'], 'error')}, {count(totals['warning'], 'warning')}{notes}"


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
    for found in findings:
        label = f"{found.severity}[{found.code}]"
        lines += block(found.location, found.severity, label, found.message)
        if found.other:
            lines += block(found.other, "note", "note", found.other_label)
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


def _full_message(found: Finding) -> str:
    if found.other is None:
        return found.message
    return f"{found.message} ({found.other}: {found.other_label})"


def as_json(findings: Sequence[Finding]) -> str:
    entries = [
        {
            "path": found.location.path,
            "line": found.location.line,
            "column": found.location.column,
            "severity": found.severity,
            "code": found.code,
            "message": _full_message(found),
        }
        for found in findings
    ]
    return json.dumps(entries, indent=2) + "\n"


def from_repository_root(findings: Sequence[Finding]) -> list[Finding]:
    """The findings with the paths that GitHub needs to attach them to a file."""

    def moved(at: Location) -> Location:
        return at._replace(path=_in_repository(at.path))

    return [found.moved(moved) for found in findings]


def _in_repository(path: str) -> str:
    """For a file in a submodule, the repository of the working directory counts."""
    real = Path(os.path.realpath(path))
    roots = [folder for folder in (real, *real.parents) if (folder / ".git").exists()]
    roots = [root for root in roots if Path.cwd().is_relative_to(root)] or roots
    return real.relative_to(roots[0]).as_posix() if roots else path


def as_github(findings: Sequence[Finding]) -> str:
    data = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    option = data | str.maketrans({":": "%3A", ",": "%2C"})
    lines = []
    for found in findings:
        at = found.location
        path = PurePath(at.path).as_posix().translate(option)
        command = "notice" if found.severity == "note" else found.severity
        lines.append(
            f"::{command} file={path},line={at.line},col={at.column},"
            f"endColumn={at.column + at.width},title={found.code}"
            f"::{printable(_full_message(found).translate(data))}\n"
        )
    return "".join(lines)


def as_sarif(findings: Sequence[Finding]) -> str:
    rules = [_sarif_rule(code) for code in sorted({found.code for found in findings})]
    run = {
        "tool": {"driver": {"name": "opgen", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(found) for found in findings],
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


def _sarif_result(found: Finding) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": found.code,
        "level": found.severity,
        "message": _sarif_message(found.message),
        "locations": [_sarif_location(found.location)],
    }
    if found.other:
        note = {"message": _sarif_message(found.other_label)}
        result["relatedLocations"] = [_sarif_location(found.other) | note]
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
