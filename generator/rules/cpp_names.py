"""Whether the C++ sources have each name that the entries mention."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from os.path import basename, dirname, splitext

from generator.evidence.cpp import Index, Mention, functions_of, mentions_of
from generator.evidence.cpp import declarations as kinds
from generator.evidence.cpp.files import HEADERS
from generator.findings import Finding, Location, finding, nearest, rule
from generator.findings.spelling import is_one_slip
from generator.model.ops import Op
from generator.source import Text

UNKNOWN_KERNEL = rule(
    "unknown-kernel",
    summary="No kernel has this name.",
    reason="The op fails when it first runs. It is a warning if the kernel may be in"
    " Paddle, outside the sources.",
    fix="Correct the name, register the kernel, or add its folder to `--sources`.",
)
UNKNOWN_INFER_META = rule(
    "unknown-infer-meta",
    summary="No infer-meta function has this name.",
    reason="The generated C++ does not compile. It is a warning if the function may be"
    " in Paddle, outside the sources.",
    fix="Correct the name, declare the function, or add its folder to `--sources`.",
)
UNKNOWN_CPP_NAME = rule(
    "unknown-cpp-name",
    summary="An SPMD rule, composite rule, kernel key function, trait or interface"
    " does not exist.",
    reason="Paddle does not compile. `InferSymbolicShapeInterface` and"
    " `ParseKernelKeyInterface` also need a function for the op, and one for its"
    " in-place form.",
    fix="Correct the name, or write the C++.",
)
INCOMPLETE_FUNCTION = rule(
    "incomplete-function",
    summary="A function lacks its definition or its declaration in a header.",
    reason="Paddle does not compile or link. The header of an SPMD rule must also be"
    " included by `spmd_rules/rules.h`.",
    fix="Add the missing one, with the same name and namespace.",
)
MISSPELT_KERNEL = rule(
    "misspelt-kernel",
    summary="A kernel is registered under a misspelled name.",
    reason="No op uses the name, so that back end has no kernel for the op.",
    fix="Correct the registration.",
    severity="warning",
)

_UNKNOWN = {kinds.KERNEL: UNKNOWN_KERNEL, kinds.INFER_META: UNKNOWN_INFER_META}
_ABSENT = {kinds.KERNEL: "register no kernel", kinds.INFER_META: "declare no function"}
# The sources are part of a tree if they lack more names of a kind than both of these
# limits. A misspelled name does not count.
_FEW = 3
_SHARE = 0.06
_MOST_OF_PADDLE = 200  # kernels, or functions of another kind
_SPMD = "spmd_rules"  # the folder
_ALIKE = 0.8  # how similar a misspelled name is to the right one
_SLIP = 0.93  # likewise, with its namespace
# The parts that make any two names of a kind look alike.
_COMMON = ("infermeta", "inferspmd", "opinfersymbolicshape", "expectedkerneltype")


class Names:
    """The names of one kind. None is reported if it may be in other sources."""

    def __init__(self, kind: str, mentions: Collection[Mention], index: Index) -> None:
        self._kind, self._mentions, self._index = kind, mentions, index
        self._functions = index.of_kind(kind)
        self._known = (
            {*index.kernels}
            if kind == kinds.KERNEL
            else {f.name for f in self._functions}
        )
        self._used = {mention.name for mention in mentions}
        self._unused = {_stem(n): n for n in sorted(self._known - self._used)}
        self._is_paddle = max(len(index.kernels), len(self._known)) >= _MOST_OF_PADDLE
        self._most = max(_FEW, int(_SHARE * len(self._used)))
        absent = {mention.name for mention in mentions if self._is_absent(mention)}
        lost = (name for name in absent if not self._meant_by(name))
        self._is_partial = not self._known or any(islice(lost, self._most, None))

    @property
    def has_every_kernel(self) -> bool:
        """Whether a kernel that the sources lack is nowhere in Paddle."""
        return not (self._is_partial or self._lacks_fluid)

    def absence(self, mention: Mention, op: Op) -> list[Finding]:
        """For a name that the sources lack. Empty if that proves nothing."""
        if self._is_partial or not self._is_absent(mention):
            return []
        name = mention.name
        meant = op.name if op.name in self._unused.values() else self._meant_by(name)
        if self._kind == kinds.TRAIT:  # many entries use the right name
            known = (f"{f.namespace}::{f.name}" for f in self._functions)
            meant = nearest(mention.written, known, _SLIP)
        elif self._kind == kinds.INTERFACE_FUNCTION:  # its name follows from the op's
            meant = None
        if not meant and self._may_be_elsewhere(mention, op):
            return []
        verb = _ABSENT.get(self._kind, f"have no {self._kind}")
        message = f"the sources {verb} `{mention.written if meant else name}`"
        if self._kind == kinds.INTERFACE_FUNCTION:
            message += ", which this interface needs"
        elif meant:
            message += f"; did you mean `{meant}`?"
        elif mention.name in self._known:
            message += f" in `{mention.namespace}`, only in another namespace"
        elif closest := nearest(mention.name, self._known):
            message += f"; the nearest is `{closest}`"
        may_be_paddles = self._index.includes_paddle and not (self._is_paddle or meant)
        broken = _UNKNOWN.get(self._kind, UNKNOWN_CPP_NAME)
        return [finding(broken, mention.written, message, harmless=may_be_paddles)]

    def faults(self, mention: Mention) -> Iterator[Finding]:
        """For a name that the sources have."""
        if lacks := self._incomplete.get(mention.name):
            clause, at = lacks
            yield finding(INCOMPLETE_FUNCTION, mention.written, clause, at, "here")
        if self._kind == kinds.KERNEL:
            yield from self._misspelt(mention.written)

    @cached_property
    def _incomplete(self) -> dict[str, tuple[str, Location]]:
        """Empty if there are many, because that shows that files are left out."""
        found = {m.name: lacks for m in self._mentions if (lacks := self._lacks(m))}
        return found if len(found) <= self._most else {}

    @property
    def _lacks_fluid(self) -> bool:
        index = self._index
        return self._is_paddle and index.includes_paddle and not index.has_fluid

    def _is_absent(self, mention: Mention) -> bool:
        if mention.namespace:
            return not functions_of(mention, self._index)
        return not (mention.name in self._known or self._index.may_hide(mention.name))

    def _meant_by(self, name: str) -> str | None:
        """A name much like it that no entry uses."""
        stem = _stem(name)
        if stem not in self._unused:
            stem = nearest(stem, self._unused, _ALIKE) or stem
        return self._unused.get(stem)

    def _may_be_elsewhere(self, mention: Mention, op: Op) -> bool:
        """Paddle keeps kernels, composite rules and traits in two folders each."""
        if self._kind == kinds.KERNEL:
            return self._lacks_fluid and self._known.isdisjoint(kernel_names(op))
        if self._kind == kinds.COMPOSITE and not mention.namespace:
            return len({function.namespace for function in self._functions}) < 2
        return not any(map(mention.is_in_scope_of, self._functions))

    def _lacks(self, mention: Mention) -> tuple[str, Location] | None:
        """A missing definition or prototype, if the sources should have it."""
        index, name = self._index, mention.name
        if self._kind == kinds.KERNEL:
            is_whole = self._is_paddle and not self._is_partial
            for kernel in index.kernels.get(name, ()) if is_whole else ():
                if kernel.function and not index.defines(kernel):
                    return (
                        f"`{kernel.function}`, the {kernel.backend} kernel `{name}`, is"
                        " not defined"
                    ), kernel.location
            return None
        functions = functions_of(mention, index)
        headers = [f for f in functions if f.location.path.endswith(HEADERS)]
        scopes = {"", *(f.namespace for f in headers)}
        is_defined = any(f.has_body and f.namespace in scopes for f in functions)
        if not is_defined and any(index.implements(f.location.path) for f in headers):
            return f"`{name}` is declared, but not defined", headers[0].location
        visible = self._spmd_headers if self._kind == kinds.SPMD and headers else None
        if visible and visible.isdisjoint(basename(f.location.path) for f in headers):
            message = f"`rules.h` does not include the header of `{name}`"
            return message, headers[0].location
        # An extension declares its own infer-meta functions.
        needs_header = self._is_paddle or self._kind != kinds.INFER_META
        for function in functions if needs_header and not headers else ():
            if splitext(function.location.path)[0] + ".h" in index.files:
                return f"`{name}` is not declared in a header", function.location
        return None

    @cached_property
    def _spmd_headers(self) -> set[str]:
        """The names of those that Paddle's API sees, if the sources have `rules.h`."""
        files = self._index.files
        folder = {basename(p): files[p] for p in files if dirname(p).endswith(_SPMD)}
        seen = ["rules.h"] if "rules.h" in folder else []
        for name in seen:
            included = folder.keys() & map(basename, folder[name].includes)
            seen += included.difference(seen)
        return {*seen}

    def _misspelt(self, name: Text) -> Iterator[Finding]:
        """Unused names whose back ends are all among those that this kernel lacks."""
        ours = self._index.kernels[name]
        backends, functions = {r.backend for r in ours}, {r.function for r in ours}
        for other, theirs in self._strays.items():
            if not backends.isdisjoint(theirs):
                continue
            stray = self._index.kernels[other][0]
            if stray.function in functions or is_one_slip(other, name):
                message = f"no op uses the {stray.backend} kernel `{other}`"
                message += f"; did you mean `{name}`?"
                yield finding(
                    MISSPELT_KERNEL, stray.location, message, name, "the entry"
                )

    @cached_property
    def _strays(self) -> dict[str, set[str | None]]:
        """The back ends of each unused kernel."""
        return {
            name: {registration.backend for registration in same}
            for name, same in self._index.kernels.items()
            if name not in self._used
            if all(r.function and r.backend != "ALL_BACKEND" for r in same)
        }


def names_by_kind(ops: Iterable[Op], index: Index) -> dict[str, Names]:
    """All the spec's `ops` together show how much of it the sources cover."""
    by_kind = defaultdict(list)
    for mention in (mention for op in ops for mention in mentions_of(op)):
        by_kind[mention.kind].append(mention)
    return {kind: Names(kind, mentions, index) for kind, mentions in by_kind.items()}


def _stem(name: str) -> str:
    name = name.lower()
    return next((name.replace(part, "") for part in _COMMON if part in name), name)


def kernel_names(op: Op) -> list[Text]:
    return [variant.func for variant in op.kernel.variants] if op.kernel else []
