"""Declarations of the functions and classes that an entry can name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.findings import Location

from .macros import Expanded
from .parameters import Parameter, parameters_in
from .text import WORD, alternatives, enclosed, first_block, matches

KERNEL = "kernel"
INFER_META = "infer-meta function"
SPMD = "SPMD rule"
COMPOSITE = "composite rule"
KERNEL_KEY = "kernel key function"
TRAIT = "trait or interface"
INTERFACE_FUNCTION = "interface function"

# A function's kind, by the first pattern that matches `RESULT NAMESPACE NAME(PARAMETERS)`.
_KINDS = {
    SPMD: re.compile(r"SpmdInfo "),
    KERNEL_KEY: re.compile(r"KernelKey .*OperatorWithKernel"),
    INTERFACE_FUNCTION: re.compile(r"KernelKeyTuple |bool .*InferSymbolicShapeContext"),
    INFER_META: re.compile(
        r"void (?!\S*strings |[^(]*\([^,]*Context).*(MetaTensor|InferMeta)"
    ),
    COMPOSITE: re.compile(r"void (\S*prim\S* [a-z]\w*| \w+_grad)\(.*\bTensor\b"),
    KERNEL: re.compile(r"void .*(Tensor|Context|SelectedRows|Kernel)"),
}
_RESULTS = ("void", "bool", "SpmdInfo", "KernelKey", "KernelKeyTuple")
_NAMESPACE = re.compile(r"namespace\b\s*(?:([\w:]+)\s*)?\{")
_DECLARATIONS = (
    *(re.compile(rf"{result}\s+(\w+)\s*\(") for result in _RESULTS),
    re.compile(r"Op(?:Trait|Interface)Base<(\w+)>\s*\{"),
    re.compile(r"using\s+(\w+(?:Trait|Interface))\s*=\s*(?:::)?pir::"),
    _NAMESPACE,
)
_ANY_DECLARATION = re.compile("|".join(pattern.pattern for pattern in _DECLARATIONS))
_BODY = re.compile(r"\)\s*(?:noexcept\s*)?\{([^{}]*\})?")  # and its text, if it is flat
_THROWS = re.compile(r"PADDLE_THROW|PADDLE_ENFORCE|PD_THROW|PD_CHECK|throw\b")
_READ = re.compile(
    r'(?:[Aa]ttr(?:ibutes?)?(?:<([^;()]{0,200})>)?|(?:\)|attr\w*)\.at)\(\s*(?:op,\s*)?"(\w+)"'
    r"(?:\s*\)\s*\.dyn_cast<([\w:]+)>)?"
)
_TESTED = re.compile(r'(?:HasAttribute|find|count)\(\s*"(\w+)"')
_PASSES_OP = re.compile(r"\b(\w+)\(\s*op,")


class Read(NamedTuple):
    attribute: str
    type: str  # as in `attribute<TYPE>` or `dyn_cast<TYPE>`, or empty
    location: Location


class Function(NamedTuple):
    """Also the class of a trait or an interface, which has no parameters."""

    name: str
    kind: str
    namespace: str  # such as `phi::sparse`
    listed: str  # the parameter list, which is parsed only if it is compared
    location: Location
    has_body: bool = True
    only_throws: bool = False  # it raises an error and writes no output
    # Of an interface function: the attributes that it reads without a test that they
    # exist, and the functions that it passes its op to.
    reads: tuple[Read, ...] = ()
    calls: tuple[str, ...] = ()

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters_in(self.listed, self.kind == KERNEL)

    @property
    def lacks_context(self) -> bool:
        """Whether its first parameter is a tensor or an attribute."""
        first = self.listed.partition(",")[0]
        return any(p.role != "unknown" for p in parameters_in(first, False))


def functions_in(file: Expanded) -> Iterator[Function]:
    code = file.code
    for found, namespace in _with_namespaces(code):
        name, start = found[1], found.start(1)
        if not found[0].endswith("("):
            yield Function(name, TRAIT, namespace, "", file.location(start, name))
        elif (written := enclosed(code, found.end())) is not None:
            for listed in (" ".join(text.split()) for text in alternatives(written)):
                head = f"{found[0].split()[0]} {namespace} {name}({listed})"
                if kind := next((k for k in _KINDS if _KINDS[k].match(head)), ""):
                    at = file.location(start, name)
                    function = Function(name, kind, namespace, listed, at)
                    yield _with_body(function, file, found.end() + len(written))


def _with_body(function: Function, file: Expanded, end: int) -> Function:
    """`end` is the offset of the parenthesis that closes its parameters."""
    if not (body := _BODY.match(file.code, end)):
        return function._replace(has_body=False)
    if function.kind == INTERFACE_FUNCTION:
        after = _ANY_DECLARATION.search(file.code, end)  # in case a brace is not closed
        text = first_block(file.code[end : after.start() if after else None])
        tested = _TESTED.findall(text)
        reads = [
            Read(
                read[2],
                read[1] or read[3] or "",
                file.location(end + read.start(2), read[2]),
            )
            for read in _READ.finditer(text)
            if read[2] not in tested
        ]
        return function._replace(reads=(*reads,), calls=(*_PASSES_OP.findall(text),))
    if body[1] and _THROWS.search(body[1]):
        outputs = {p.name for p in function.parameters if p.role == "output"}
        return function._replace(only_throws=outputs.isdisjoint(WORD.findall(body[1])))
    return function


def _with_namespaces(code: str) -> Iterator[tuple[re.Match[str], str]]:
    """The start of each declaration, and the namespace that it is in."""
    opened: list[tuple[int, str]] = []  # the depth of braces outside each, and its name
    depth = done = 0
    for found in matches(_DECLARATIONS, code):
        start = found.start()
        depth += code.count("{", done, start) - code.count("}", done, start)
        done = start
        while opened and opened[-1][0] >= depth:
            opened.pop()
        around = opened[-1][1] if opened else ""
        if found.re is _NAMESPACE:
            inner = "::".join(filter(None, (around, found[1])))
            opened.append((depth, inner))
        else:
            yield found, around
