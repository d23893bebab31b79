"""A comparison as text, as Markdown for a pull request, and as JSON."""

from __future__ import annotations

import html
import json
import re
import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from generator.findings.formats import count, printable
from generator.review.markdown import code_span, markdown
from generator.review.rules import VERDICTS

from .change import Change, Comparison
from .edits import Edit, EditedOp, by_op

_COMMENT_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_LONGEST_LIST = 2_000  # characters of one closing line in Markdown


def as_json(comparison: Comparison) -> str:
    return json.dumps(list(map(_json_row, comparison.changes)), indent=2) + "\n"


def _json_row(change: Change) -> dict[str, object]:
    message, entry = change.message, change.entry
    row: dict[str, object] = {
        "op": change.op,
        "view": change.view,
        "verdict": change.verdict,
        "code": change.code,
        "message": f"{message}:\n{entry}" if entry else message,
        "reason": change.difference.rule.reason,
        "path": change.location.path,
        "line": change.location.line,
        "allowed": change.allowed,
    }
    return row | ({"model": change.model, "uses": change.uses} if change.model else {})


def as_text(comparison: Comparison) -> str:
    ops, lines = by_op(comparison.changes), []
    for op in ops:
        lines.append(f"{op.name} ({', '.join(op.aliases)})" if op.aliases else op.name)
        for edit in op.edits:
            verdicts = (f"{c.view}: {_verdict(c)}[{c.code}]" for c in edit.verdicts)
            lines += [f"  {edit.shown.message}", f"    {'  '.join(verdicts)}"]
            lines += [
                f"    in {path}: {count(n, 'use')}" for path, n in edit.uses.items()
            ]
            lines.append(f"    at {edit.shown.location}")
            if edit.entry:
                lines += ["", *textwrap.indent(edit.entry, "    ").split("\n")]
        lines.append("")
    lines += [_tally(ops, comparison), *_closing_lines(comparison)]
    return "".join(printable(line) + "\n" for line in lines)


def as_markdown(comparison: Comparison) -> str:
    ops = by_op(comparison.changes)
    tally = _tally(ops, comparison)
    start = f"## Op changes\n\n{tally[0].upper()}{tally[1:]}.\n"
    end = "".join(
        f"\n{markdown(textwrap.shorten(line, _LONGEST_LIST))}\n"
        for line in _closing_lines(comparison)
    )
    if not ops:
        return start + end
    views = list(comparison.compared)
    start += f"\n| op | {' | '.join(views)} |\n|{' --- |' * (len(views) + 1)}\n"
    space = _COMMENT_LIMIT - len(start) - len(end)
    rows = _fitting((_table_row(op, views) for op in ops), space)
    space -= sum(map(len, rows))
    details = _fitting(("\n".join(_details(op)) for op in ops[: len(rows)]), space)
    if rest := len(ops) - len(details):
        details.append(f"\n`opgen diff` prints the details of {rest} more ops.\n")
    return "".join([start, *rows, *details, end])


def left_out(comparison: Comparison) -> Iterator[str]:
    """What was not compared, and why."""
    for path, ops in comparison.uncovered.items():
        if ops:
            listed = ", ".join(f"`{name}` ({uses})" for name, uses in ops.items())
            yield f"{path} has ops that the spec does not cover: {listed}"
    yield from comparison.notes


def _closing_lines(comparison: Comparison) -> Iterator[str]:
    yield from (f"Note: {note}." for note in left_out(comparison))
    views = (f"{view} ({count(n, 'op')})" for view, n in comparison.compared.items())
    models = len(comparison.uncovered)
    against = f", for {count(models, 'saved model')}" if models else ""
    yield f"Views compared: {', '.join(views)}{against}."


def _verdict(change: Change) -> str:
    return change.verdict + " (allowed)" * change.allowed


def _tally(ops: Sequence[EditedOp], comparison: Comparison) -> str:
    """Each edit counts once, by its most serious verdict."""
    if not ops:
        return "no changes" + " touch these models" * bool(comparison.uncovered)
    shown = [edit.shown for op in ops for edit in op.edits]
    counts = Counter(change.verdict for change in shown)
    breaking, *others = (f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
    if allowed := sum(change.allowed for change in shown):
        breaking += f" ({allowed} allowed)"
    return ", ".join([breaking, *others])


def _fitting(pieces: Iterable[str], space: int) -> list[str]:
    listed = list(pieces)
    return listed[: bisect_right(list(accumulate(map(len, listed))), space)]


def _table_row(op: EditedOp, views: Sequence[str]) -> str:
    cells = (_verdict(c) if (c := op.worst_in(view)) else "" for view in views)
    return f"| {code_span(op.name)} | {' | '.join(cells)} |\n"


def _details(op: EditedOp) -> Iterator[str]:
    verdict = _verdict(op.edits[0].shown)
    yield f"\n<details>\n<summary><code>{html.escape(op.name)}</code>: {verdict}</summary>\n"
    if op.aliases:
        yield f"As {', '.join(map(code_span, op.aliases))}.\n"
    for edit in op.edits:
        yield from _bullet(edit)
    yield "\n</details>\n"


def _bullet(edit: Edit) -> Iterator[str]:
    at = edit.shown.location
    yield f"- {markdown(edit.shown.message)} ({code_span(f'{at.path}:{at.line}')})"
    verdicts = (f"{c.view}: **{_verdict(c)}** `{c.code}`" for c in edit.verdicts)
    yield f"  - {'; '.join(verdicts)}"
    for path, uses in edit.uses.items():
        yield f"  - {count(uses, 'use')} in {code_span(path)}"
    if edit.entry:
        longest = max(map(len, re.findall("`+", edit.entry)), default=0)
        fence = "`" * max(3, longest + 1)
        yield textwrap.indent(f"{fence}yaml\n{edit.entry}\n{fence}", "  ")
