"""Expanding the macros that produce registrations and declarations."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from generator.findings import Location

from .text import WORD, Macro, Source, enclosed, split

# A name that starts like `NAME`, not like `Name`, and its opening parenthesis.
MACRO_CALL = re.compile(r"([A-Z_](?<!\w.)(?![a-z])\w*)\s*\(")
_REVERSED_CALL = re.compile(r"\(\s*(\w+)")
_DECLARES = re.compile(
    r"\b(void|bool|SpmdInfo)\s[^(]{1,200}\([^{;]{0,2000}(Tensor|Context)"
)
_DEEPEST = 6
# Paddle defines it in `paddle/pir`, which sources that use it often lack.
_DECLARE_SHAPE = Macro(
    "OP_DECLARE_INFER_SYMBOLIC_SHAPE",
    ("name",),
    "bool name##OpInferSymbolicShape(Operation*, InferSymbolicShapeContext*);",
)


class Macros:
    """The macros of all files that lead to a declaration or to a call of `forms`."""

    def __init__(self, macros: Iterable[Macro], forms: Collection[str]) -> None:
        users = defaultdict(list)
        found = []
        for macro in {macro for macro in macros if macro.name not in forms}:
            found += [macro] if _DECLARES.search(macro.body) else []
            for name in MACRO_CALL.findall(macro.body):
                users[name].append(macro)
        found += (macro for form in forms for macro in users.pop(form, ()))
        self._by_name: dict[str, set[Macro]] = {}
        while found:
            macro = found.pop()
            self._by_name.setdefault(macro.name, set()).add(macro)
            found += users.pop(macro.name, ())
        self._by_name.setdefault(_DECLARE_SHAPE.name, {_DECLARE_SHAPE})

    def named(self, name: str) -> Collection[Macro]:
        return self._by_name.get(name, ())

    def differences(self, other: Macros) -> set[str]:
        """The names that the two define differently."""
        names = {*self._by_name, *other._by_name}
        return {name for name in names if self.named(name) != other.named(name)}


class _Splice(NamedTuple):
    start: int  # of an expansion in the new code
    end: int
    call_start: int  # of the macro's call in the file
    call_end: int


class Expanded:
    """A file's code with each call of `macros` replaced by its expansion."""

    def __init__(self, source: Source, macros: Macros) -> None:
        self.consulted: set[str] = set()  # the names whose definitions could matter
        self._source, self._macros = source, macros
        self._own = defaultdict(list)
        for offset, macro in source.macros:
            self._own[macro.name].append((offset, macro))
        self._splices = [_Splice(0, 0, 0, 0)]
        pieces = []
        for start, end, expansion in self._expansions(source.code, None, _DEEPEST):
            last = self._splices[-1]
            pieces += [source.code[last.call_end : start], expansion]
            at = last.end + start - last.call_end
            self._splices.append(_Splice(at, at + len(expansion), start, end))
        self.code = "".join(pieces) + source.code[self._splices[-1].call_end :]

    def location(self, offset: int, word: str) -> Location:
        """Of `word` at `offset`. In an expansion, of that argument or else the macro."""
        place = bisect_right(self._splices, offset, key=lambda splice: splice.start)
        splice = self._splices[place - 1]
        if offset >= splice.end:
            return self._source.location(
                offset - splice.end + splice.call_end, len(word)
            )
        words = [*WORD.finditer(self._source.code, splice.call_start, splice.call_end)]
        found = next((written for written in words if written[0] == word), words[0])
        return self._source.location(found.start(), len(found[0]))

    def _expansions(
        self, code: str, site: int | None, depth: int
    ) -> Iterator[tuple[int, int, str]]:
        """The span and text of each. `site` is the outermost call's offset in the file."""
        called = _called_names(code)
        self.consulted |= called
        if not (depth and any(map(self._macros.named, called))):
            return
        done = 0
        for call in MACRO_CALL.finditer(code):
            at = call.start() if site is None else site
            if call.start() < done or not (macro := self._meant(call[1], at)):
                continue
            if (arguments := enclosed(code, call.end())) is None:
                continue
            body = _substituted(macro, [*split(arguments)])
            for start, end, inner in [*self._expansions(body, at, depth - 1)][::-1]:
                body = body[:start] + inner + body[end:]
            done = call.end() + len(arguments) + 1
            yield call.start(), done, f" {body} "

    def _meant(self, name: str, offset: int) -> Macro | None:
        """The file's own latest definition, else the only one that any file has."""
        if not (known := self._macros.named(name)):
            return None
        if count := bisect_left(self._own[name], (offset,)):
            _, own = self._own[name][count - 1]
            return own if own in known else None
        return next(iter(known)) if len(known) == 1 else None


def _called_names(code: str) -> set[str]:
    """A parenthesis is much faster to find than a name, so this searches backwards."""
    names = set(_REVERSED_CALL.findall(code[::-1]))
    return {name[::-1] for name in names if not name[-1].islower()}


def _substituted(macro: Macro, arguments: list[str]) -> str:
    values = dict(zip(macro.parameters, arguments, strict=False))
    if macro.parameters[-1:] == ("...",):
        values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])
    body = WORD.sub(lambda word: values.get(word[0], word[0]), macro.body)
    return "".join(piece.strip() for piece in body.split("##"))
