"""A short form of `opgen explain`, in Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from generator.dialect.reading.entries import OpEntry
from generator.findings.formats import printable
from generator.model.ops import Op
from generator.review.explain.sections import sections_of
from generator.review.explain.subjects import matching_subjects

from .completion import choices
from .navigation import Cursor


def hover(cursor: Cursor) -> str:
    if ops := cursor.named_ops():
        return "\n".join(_block(_about(op, cursor)) for op in ops)
    if cursor.mention is None:
        for choice in choices(cursor):
            if (choice.text, choice.kind) == (cursor.word, "key"):
                return choice.detail
        for argument in cursor.arguments():
            return _block([str(argument)])
    lines = dict.fromkeys(at.source.strip() for at in cursor.definitions())
    return _block(lines) if lines else ""


def _block(lines: Iterable[str]) -> str:
    """In a code block the spec's words stay text. A line cannot start with a fence."""
    shown = (printable(line).lstrip("`") for line in lines)
    return "\n".join(["```text", *shown, "```"])


def _about(entry: OpEntry, cursor: Cursor) -> Iterator[str]:
    outputs = ", ".join(output.as_output() for output in entry.output)
    yield f"{entry.name}({', '.join(map(str, entry.args))}) -> {outputs}"
    for op in cursor.resolved(entry)[:1]:
        yield from [op.doc, ""] if op.doc else [""]
        yield from (f"{name}: {text}" for name, text in _facts(op, cursor))


def _facts(op: Op, cursor: Cursor) -> Iterator[tuple[str, str]]:
    models = {
        view: replace(model, chains=tuple(c for c in model.chains if op in c.ops))
        for view, model in cursor.analysis.models.items()
    }
    for subject in matching_subjects(models, "*", cursor.config.extension_name)[:1]:
        sections, order = sections_of(subject), subject.chain.ops.index(op)
        yield "views", ", ".join(subject.views)
        if op.type != op.api_name:
            yield "registered as", op.type
        for title in ("Inputs", "Outputs", "Attributes") if not order else ():
            if names := [row.name for row in sections.get(title, ()) if row.name]:
                yield title.lower(), ", ".join(names)
        grads = [
            rows for title, rows in sections.items() if title.startswith("Gradient")
        ]
        for rows in [sections.get("Running", []), *grads][order : order + 1]:
            yield from ((row.name, row.text) for row in rows)
