"""Declarations of kernel and infer-meta functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.findings import Location

from .macros import Expanded
from .parameters import Parameter, parameters_in
from .text import WORD, enclosed

_FUNCTION_OR_NAMESPACE = re.compile(r"void\s+(\w+)\s*\(|namespace\b\s*([\w:]*)\s*\{")
_MAY_MATTER = re.compile(r"Tensor|Context|SelectedRows|Kernel|InferMeta")
_BODY = re.compile(r"\)\s*(?:noexcept\s*)?\{([^{}]*\})?")  # and its text, if it is flat
_THROWS = re.compile(r"PADDLE_THROW|PADDLE_ENFORCE|PD_THROW|PD_CHECK|throw\b")


class Function(NamedTuple):
    name: str
    namespace: str  # such as `phi::sparse`
    listed: str  # the parameter list, which is parsed only if it is compared
    location: Location
    has_body: bool
    only_throws: bool  # it raises an error and writes no output

    @property
    def is_infer_meta(self) -> bool:
        is_alike = "MetaTensor" in self.listed or "InferMeta" in self.name
        return is_alike and "Context" not in self.listed.partition(",")[0]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Without a kernel's device context or an infer-meta function's MetaConfig."""
        every = parameters_in(self.listed)
        if self.is_infer_meta:
            return tuple(p for p in every if "MetaConfig" not in p.text)
        # The context's type is a template parameter, so it may have any name.
        has_context = every and every[0].role == "unknown" and "&" in every[0].text
        return every[1:] if has_context else every


def functions_in(file: Expanded) -> Iterator[Function]:
    """Those that return void, and may be kernels or infer-meta functions."""
    code = file.code
    for found, namespace in _with_namespaces(code):
        name, listed = found[1], enclosed(code, found.end())
        if listed is None or not _MAY_MATTER.search(name + listed):
            continue
        body = _BODY.match(code, found.end() + len(listed))
        yield Function(
            name,
            namespace,
            " ".join(listed.split()),
            file.location(found.start(1), name),
            has_body=bool(body),
            only_throws=bool(body and body[1] and _only_throws(body[1], listed)),
        )


def _only_throws(body: str, listed: str) -> bool:
    if not _THROWS.search(body):
        return False
    outputs = {p.name for p in parameters_in(listed) if p.role == "output"}
    return outputs.isdisjoint(WORD.findall(body))


def _with_namespaces(code: str) -> Iterator[tuple[re.Match[str], str]]:
    """The start of each function, and the namespace that it is in."""
    opened: list[tuple[int, str]] = []  # the depth of braces outside each, and its name
    depth = done = 0
    for found in _FUNCTION_OR_NAMESPACE.finditer(code):
        start = found.start()
        depth += code.count("{", done, start) - code.count("}", done, start)
        done = start
        while opened and opened[-1][0] >= depth:
            opened.pop()
        around = opened[-1][1] if opened else ""
        if found[1]:
            yield found, around
        else:
            opened.append((depth, "::".join(filter(None, (around, found[2])))))
