"""Expanding the macros that paste registrations and declarations together."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from .text import SOFT_BREAK, WORD, Macro, Source, enclosed, split

_CALL = re.compile(r"[\n\r;{}][ \t]*([A-Z][A-Z0-9_]*)\s*\(")
_PASTE = re.compile(r"\s*##\s*")
_DECLARES = re.compile(r"\bvoid\s[^(]*\([^{;]*(Context|MetaTensor)")
_DEEPEST = 6


class Macros:
    """The macros of all sources that lead to a declaration or to one of `forms`."""

    def __init__(self, sources: Iterable[Source], forms: Collection[str]) -> None:
        self._by_name: defaultdict[str, set[Macro]] = defaultdict(set)
        left = {m for each in sources for _, m in each.macros if m.name not in forms}
        words = {macro: set(WORD.findall(macro.body)) for macro in left}
        found = {m for m in left if _DECLARES.search(m.body) or words[m] & {*forms}}
        while found:
            for macro in found:
                self._by_name[macro.name].add(macro)
            left -= found
            found = {m for m in left if not words[m].isdisjoint(self._by_name)}

    def expand(self, source: Source) -> None:
        """Put each expansion in place of its call, on the call's first line."""
        for _ in range(_DEEPEST):
            pieces, done = [], 0
            for name, start, arguments in _calls(source.code, self._by_name):
                macro = self._meant(name, source, source.line_of(start))
                if macro and start >= done:
                    end = source.code.index("(", start) + len(arguments) + 2
                    breaks = "\n" * source.code.count("\n", start, end)
                    expansion = _substituted(macro, [*split(arguments)])
                    pieces += [source.code[done:start], SOFT_BREAK, expansion, breaks]
                    done = end
            if not pieces:
                return
            source.rewrite("".join(pieces) + source.code[done:])

    def _meant(self, name: str, source: Source, line: int) -> Macro | None:
        """The file's own latest definition, else the only one that any file has."""
        own = [m for at, m in source.macros if m.name == name and at <= line]
        known = self._by_name[name]
        if own:
            return own[-1] if own[-1] in known else None
        return next(iter(known)) if len(known) == 1 else None


def _calls(code: str, names: Collection[str]) -> Iterator[tuple[str, int, str]]:
    """The name, offset and arguments of each statement that calls one of `names`."""
    for call in _CALL.finditer(code):
        if call[1] in names and (arguments := enclosed(code, call.end())) is not None:
            yield call[1], call.start(1), arguments


def _substituted(macro: Macro, arguments: list[str]) -> str:
    values = dict(zip(macro.parameters, arguments, strict=False))
    if macro.parameters[-1:] == ("...",):
        values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])
    return _PASTE.sub("", WORD.sub(lambda w: values.get(w[0], w[0]), macro.body))
