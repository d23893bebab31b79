"""An op's explanation as text, a Markdown reference entry, or a Mermaid chart."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath

from generator.findings.formats import printable
from generator.folders import SUBFOLDERS
from generator.model.names import PROGRAM
from generator.model.ops import Chain
from generator.review.markdown import code_span, markdown
from generator.source import Text
from generator.targets import python_functions

from .sections import cpp_text, sections_of
from .subjects import Subject

_MARKDOWN_TITLE = """\
# Operator reference

Each op's function, proto, kernel and grad ops, as `opgen explain` prints them.
"""
_TEXT_WIDTH = 56  # past it a row's place no longer lines up


def _places(origins: Iterable[Text]) -> str:
    found = (f"{_file_name(o.location.path)}:{o.location.line}" for o in origins)
    return " ".join(dict.fromkeys(found))


def _file_name(path: str) -> str:
    """With its subfolder, since two of those have a static_ops.yaml."""
    *_, folder, name = ("", *PurePath(path).parts)
    return f"{folder}/{name}" if folder in SUBFOLDERS else name


def _calls(subject: Subject) -> list[str]:
    """The headings of the functions that `generate` writes."""
    functions = python_functions(subject.chain.head) if PROGRAM in subject.views else []
    return [function.heading for function in functions]


def as_text(subjects: Sequence[Subject]) -> str:
    return "\n".join(map(_text, subjects))


def _text(subject: Subject) -> str:
    op, sections = subject.chain.head, sections_of(subject)
    title, origins = op.api_name, [op.declared_name]
    if PROGRAM in subject.views and op.name != op.type:
        title, origins = f"{op.name}, registered as {op.type}", [*origins, op.type]
    rows = [row for section in sections.values() for row in section]
    names = max((len(row.name) for row in rows), default=0)
    texts = min(max((len(row.text) for row in rows), default=0), _TEXT_WIDTH)
    lines = [f"{title}  ({op.set} set; {_places(origins)})"]
    lines += [f"  {line}" for line in (op.doc, *_calls(subject)) if line]
    lines.append(f"  views: {', '.join(subject.views)}")
    for heading, section in sections.items():
        lines.append(heading)
        for name, text, words, cpp in section:
            place = f"{cpp.path}:{cpp.line}" if cpp else _places(words)
            lines.append(f"  {name:{names}}  {text:{texts}}  {place}".rstrip())
    return "".join(printable(line) + "\n" for line in lines)


def as_markdown(subjects: Sequence[Subject]) -> str:
    """It has no line numbers, so that it changes only when an op does."""
    title = [_MARKDOWN_TITLE] if len(subjects) > 1 else []
    return "\n".join([*title, *map(_markdown, subjects)])


def _markdown(subject: Subject) -> str:
    op, calls, sections = subject.chain.head, _calls(subject), sections_of(subject)
    lines = [f"## {code_span(op.api_name)}", ""]
    if op.doc:
        lines += [markdown(op.doc), ""]
    if PROGRAM in subject.views and op.api_name != op.type:
        lines += [f"Registered as {code_span(op.type)}.", ""]
    if calls:  # each on one line, so no default can close the fence
        lines += ["```python", *(f"def {call}" for call in calls), "```", ""]
    lines += ["| | name | what |", "| --- | --- | --- |"]
    for heading, section in sections.items():
        for index, row in enumerate(section):
            title = "" if index else heading
            name = code_span(row.name) if row.name else ""
            file = f" in {code_span(row.cpp.path)}" if row.cpp else ""
            lines.append(f"| {title} | {name} | {code_span(_arrows(row.text))}{file} |")
    return "\n".join(lines) + "\n"


def _arrows(text: str) -> str:
    """Words for the signs that a table cannot hold."""
    if text[:3] in ("<- ", "-> "):
        return ("from " if text[0] == "<" else "to ") + text[3:]
    return text.replace(" | ", " or ")


def as_mermaid(subjects: Sequence[Subject]) -> str:
    """One chart for each op, from the first view that has it."""
    firsts = {s.chain.head.api_name: s for s in reversed(subjects)}
    charts = [
        (*(_chart if PROGRAM in s.views else _chart_by_name)(s.chain), *_cpp_nodes(s))
        for s in reversed(firsts.values())
    ]
    return "\n".join(
        "flowchart LR\n" + "".join(f"    {line}\n" for line in chart)
        for chart in charts
    )


def _cpp_nodes(subject: Subject) -> Iterator[str]:
    for index, op in enumerate(subject.chain.ops):
        for count, (mention, places) in enumerate(subject.cpp(op)):
            lines = [cpp_text(p) for p in places if p.role == "registration"]
            lines = lines or [mention.name + ", not in the sources" * (not places)]
            label = "<br>".join(map(html.escape, lines))
            yield f'op{index} -.-|"{mention.kind}"| cpp{index}_{count}(["{label}"])'


def _chart_by_name(chain: Chain) -> Iterator[str]:
    yield " --> ".join(f'op{i}["{op.api_name}"]' for i, op in enumerate(chain.ops))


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
