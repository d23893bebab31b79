"""Changes as text, as Markdown for a pull request, and as JSON."""

from __future__ import annotations

import json
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from generator.findings.formats import printable

from .change import BREAKING, VERDICTS, Change
from .phrasing import code_span, markdown

_COMMENT_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters


def _verdict(change: Change, allowed: Collection[str]) -> str:
    is_allowed = change.verdict == BREAKING and change.op in allowed
    return change.verdict + " (allowed)" * is_allowed


def _tally(changes: Sequence[Change]) -> str:
    counts = Counter(each.verdict for each in changes)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)


def _by_op(changes: Sequence[Change]) -> list[tuple[str, list[Change]]]:
    """The ops with the gravest changes first."""
    groups: dict[str, list[Change]] = {}
    for each in changes:
        groups.setdefault(each.op, []).append(each)
    return sorted(groups.items(), key=lambda group: VERDICTS.index(group[1][0].verdict))


def as_text(changes: Sequence[Change], allowed: Collection[str]) -> str:
    lines = []
    for op, group in _by_op(changes):
        lines.append(op)
        for each in group:
            lines.append(
                printable(f"  {_verdict(each, allowed)}[{each.code}]: {each.message}")
            )
            lines.append(printable(f"    at {each.location}"))
            if each.entry:
                lines += ["", textwrap.indent(each.entry, "    ")]
        lines.append("")
    return "\n".join([*lines, _tally(changes) if changes else "no changes", ""])


def as_json(changes: Sequence[Change], allowed: Collection[str]) -> str:
    entries = [
        {
            "op": each.op,
            "verdict": each.verdict,
            "code": each.code,
            "message": f"{each.message}:\n{each.entry}" if each.entry else each.message,
            "path": each.location.path,
            "line": each.location.line,
            "allowed": _verdict(each, allowed) != each.verdict,
        }
        for each in changes
    ]
    return json.dumps(entries, indent=2) + "\n"


def as_markdown(changes: Sequence[Change], allowed: Collection[str]) -> str:
    if not changes:
        return "## Op changes\n\nNo op changes its meaning.\n"
    groups = _by_op(changes)
    lines = ["## Op changes", "", f"{_tally(changes)}.", ""]
    lines += [f"| op | {' | '.join(VERDICTS)} |", "| --- |" + " ---: |" * len(VERDICTS)]
    for op, group in groups:
        counts = Counter(each.verdict for each in group)
        cells = " | ".join(str(counts[verdict] or "") for verdict in VERDICTS)
        lines.append(f"| {code_span(op)}{' (allowed)' * (op in allowed)} | {cells} |")
    text = "\n".join(lines) + "\n"
    for index, (op, group) in enumerate(groups):
        details = "\n".join(_details(op, group, allowed)) + "\n"
        if len(text) + len(details) > _COMMENT_LIMIT:
            rest = len(groups) - index
            return f"{text}\n`opgen diff` prints the details of {rest} more ops.\n"
        text += details
    return text


def _details(
    op: str, group: Sequence[Change], allowed: Collection[str]
) -> Iterator[str]:
    yield from (
        "",
        "<details>",
        f"<summary><code>{op}</code>: {_verdict(group[0], allowed)}</summary>",
        "",
    )
    for each in group:
        place = code_span(f"{each.location.path}:{each.location.line}")
        verdict = _verdict(each, allowed)
        yield f"- **{verdict}** `{each.code}`: {markdown(each.message)} ({place})"
        if each.entry:
            fence = "`" * max(
                [3, *(len(run) + 1 for run in re.findall("`+", each.entry))]
            )
            yield textwrap.indent(f"{fence}yaml\n{each.entry}\n{fence}", "  ")
    yield from ("", "</details>")
