"""A short form of `opgen explain`, in Markdown."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from generator.dialect.reading.entries import OpEntry
from generator.model.ops import Op
from generator.review.explain.sections import sections_of
from generator.review.explain.subjects import matching_subjects
from generator.review.markdown import code_span, markdown

from .navigation import Cursor

_MOST_PLACES = 8


def hover(cursor: Cursor) -> str:
    if ops := cursor.named_ops():
        return "\n\n---\n\n".join("\n".join(_about_op(op, cursor)) for op in ops)
    if cursor.mention is None and (arguments := cursor.arguments()):
        return code_span(str(arguments[0]))
    places = cursor.definitions()[:_MOST_PLACES]
    return "\n".join(f"- {code_span(at.source.strip())}" for at in places)


def _about_op(entry: OpEntry, cursor: Cursor) -> Iterator[str]:
    outputs = ", ".join(output.as_output() for output in entry.output)
    yield code_span(f"{entry.name}({', '.join(map(str, entry.args))}) -> {outputs}")
    for op in cursor.resolved(entry)[:1]:
        yield f"\n{markdown(op.doc)}\n" if op.doc else ""
        yield from (f"- {name}: {code_span(text)}" for name, text in _facts(op, cursor))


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
            yield from ((markdown(row.name), row.text) for row in rows)
