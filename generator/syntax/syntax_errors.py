"""Turning a YAML parser's error into a message that names the cause."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import yaml

from generator.findings import Finding, Location, finding, rule
from generator.findings.common import LIMIT_EXCEEDED, YAML_SYNTAX
from generator.source import Source

from .lookalikes import lookalike_finding, lookalikes

TAB_INDENTATION = rule(
    "tab-indentation",
    summary="A line is indented with a tab.",
    reason="YAML does not allow this.",
    fix="Indent with spaces.",
    is_essential=True,
)

MAX_DEPTH = 32
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"

# What the line where the parser stopped looks like, and what that means.
_CAUSES = {
    r"^(<{7}|={7}|>{7})": "this is a merge conflict marker",
    r"^\s*```": "this is a Markdown fence",
    r"\w\[\] +[\w@]+ *=[^)]*$": "quote an item that has brackets: 'int[] a = {}'",
    r"^[^{\[#]*?: [^{\['\"#][^#]*: ": "put a value that contains `: ` in quotes",
}
_INDENT_AND_REST = re.compile(r"^( *(?:- +)?)([^\s#].*)", re.MULTILINE)


def syntax_finding(file: Source, error: yaml.MarkedYAMLError) -> Finding:
    last = len(file.text.rstrip())
    problem, context = (
        file.locate(min(mark.index, last)) if mark else None
        for mark in (error.problem_mark, error.context_mark)
    )
    at = problem or context or file.locate(0)
    if "nesting" in (error.problem or ""):  # the scanner reads ahead of our own count
        return finding(LIMIT_EXCEEDED, at, TOO_DEEP)
    for line in _suspect_lines(file, getattr(error.problem_mark, "index", 0)):
        if tab := re.match(r"[ -]*\t", line.source):
            message = "this line is indented with a tab; YAML takes only spaces"
            return finding(TAB_INDENTATION, line._replace(column=tab.end()), message)
        for index, meant in lookalikes(line.source):
            place = line._replace(column=index + 1)
            return lookalike_finding(place, line.source[index], meant)
    if re.match(r"-\w", file.text):
        return _invalid(file.locate(0), "an entry starts with a dash and a space")
    for place in filter(None, (problem, context)):
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, place.source[:1000]):
                return _invalid(place, cause)
    cause = error.problem or ""
    if context and re.search("simple key|quoted scalar|flow", error.context or ""):
        # The parser notices these on a later line than the one to fix.
        at, cause = context, f"{cause}, {error.context} that starts here"
    elif re.search("expected (key|'-'|<block end>)|not allowed", cause):
        if above := _misindented_first_key(file, at):
            return _invalid(above, "this key is not indented like the one below it")
        cause += "; check the indentation of this line and the one above"
    return _invalid(at, cause)


def _misindented_first_key(file: Source, at: Location) -> Location | None:
    """The line above `at`, if that is the one to fix.

    The first key of a mapping sets its indent, so the parser blames the second.
    """
    lines = list(_INDENT_AND_REST.finditer(file.text))
    index = file.index_of(at.line, at.column)
    above = [line for line in lines if line.start() <= index][-3:]
    if len(above) < 3 or not above[0][2].partition(" #")[0].rstrip().endswith(":"):
        return None
    parent, first, second = (len(line[1]) for line in above)
    uses = Counter(len(line[1]) for line in lines)
    if second > parent and (first <= parent or uses[first] < uses[second]):
        return file.locate(above[1].start(2))
    return None


def _invalid(at: Location, cause: str) -> Finding:
    message = f"invalid YAML in `{at.source.strip()[:60]}`: {cause}"
    return finding(YAML_SYNTAX, at, message)


def _suspect_lines(file: Source, index: int) -> Iterator[Location]:
    """The line where the parser stopped, then the line before it."""
    start = file.text.rfind("\n", 0, index) + 1
    yield file.locate(start)
    if start:
        yield file.locate(file.text.rfind("\n", 0, start - 1) + 1)
