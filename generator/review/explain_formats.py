"""An op's explanation as text, a Markdown reference entry, or a Mermaid chart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePath

from generator.findings.formats import printable
from generator.model.ops import Chain, Op
from generator.reading.source import Text

from .explain import explain
from .phrasing import code_span, markdown

MARKDOWN_TITLE = """\
# Operator reference

Each op's function, proto, kernel and grad ops, as `opgen explain` prints them.
"""
_TEXT_WIDTH = 56  # past it a row's place no longer lines up


def _places(origins: Iterable[Text]) -> str:
    found = (f"{PurePath(o.location.path).name}:{o.location.line}" for o in origins)
    return " ".join(dict.fromkeys(found))


def _title(op: Op) -> str:
    return op.name if op.name == op.type else f"{op.name}, registered as {op.type}"


def as_text(chain: Chain) -> str:
    op, calls, sections = explain(chain)
    rows = [row for section in sections for row in section.rows]
    names = max((len(row.name) for row in rows), default=0)
    texts = min(max((len(row.text) for row in rows), default=0), _TEXT_WIDTH)
    lines = [f"{_title(op)}  ({op.entry.set} set; {_places([op.entry.name, op.type])})"]
    lines += [f"  {line}" for line in (op.doc, *calls) if line]
    for section in sections:
        lines.append(section.title)
        lines += [
            f"  {row.name:{names}}  {row.text:{texts}}  {_places(row.origins)}".rstrip()
            for row in section.rows
        ]
    return "".join(printable(line) + "\n" for line in lines)


def as_markdown(chain: Chain) -> str:
    """It has no line numbers, so that it changes only when the op does."""
    op, calls, sections = explain(chain)
    lines = [f"## {code_span(op.api_name)}", ""]
    if op.doc:
        lines += [markdown(op.doc), ""]
    if op.api_name != op.type:
        lines += [f"Registered as {code_span(op.type)}.", ""]
    if calls:  # each on one line, so no default can close the fence
        lines += ["```python", *(f"def {each}" for each in calls), "```", ""]
    lines += ["| | name | what |", "| --- | --- | --- |"]
    for section in sections:
        for index, row in enumerate(section.rows):
            title = "" if index else section.title
            name = code_span(row.name) if row.name else ""
            lines.append(f"| {title} | {name} | {code_span(_arrows(row.text))} |")
    return "\n".join(lines) + "\n"


def _arrows(text: str) -> str:
    """Words for the signs that a table cannot hold."""
    if text[:3] in ("<- ", "-> "):
        return ("from " if text[0] == "<" else "to ") + text[3:]
    return text.replace(" | ", " or ")


def as_mermaid(chain: Chain) -> str:
    return (
        "\n".join(["flowchart LR", *(f"    {line}" for line in _chart(chain))]) + "\n"
    )


def _chart(chain: Chain) -> Iterator[str]:
    yield f'op0["{chain.head.type}"]'
    for index, (_, grad) in enumerate(pairwise(chain.ops), 1):
        if (wiring := grad.wiring) is None:
            yield f'op{index - 1} -.->|"composite"| op{index}["{grad.name}"]'
            continue
        reads, writes = (
            ", ".join(wire.slot.name for wire in wires if not wire.slot.carries)
            for wires in (wiring.inputs, wiring.outputs)
        )
        label = grad.type if grad.kernel else f"{grad.name}<br>invokes {wiring.type}"
        edge = f"reads {reads}<br>writes {writes}"
        yield f'op{index - 1} -->|"{edge}"| op{index}["{label}"]'
