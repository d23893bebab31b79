"""Names that the C++ sources lack: mistakes, or only outside a partial tree."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice

from generator.evidence.cpp import Index
from generator.findings import Finding, Rule, finding, nearest, rule
from generator.model.ops import Op
from generator.source import Text

UNKNOWN_KERNEL = rule(
    "unknown-kernel",
    summary="No kernel has this name.",
    reason="The op fails when it first runs. It is a warning if the kernel may be"
    " registered outside the sources.",
    fix="Correct the name, register the kernel, or add its folder to `--sources`.",
)
UNKNOWN_INFER_META = rule(
    "unknown-infer-meta",
    summary="No infer-meta function has this name.",
    reason="The generated C++ does not compile. It is a warning if the function may be"
    " declared outside the sources.",
    fix="Correct the name, declare the function, or add its folder to `--sources`.",
)

# Sources are a partial tree if they lack more names than both of these limits. A
# misspelled name does not count.
_FEW = 3
_SHARE = 0.06
_MOST_OF_PADDLE = 200  # kernels, or infer-meta functions
_ALIKE = 0.8  # how similar a misspelled name is to the right one


class AbsentNames:
    """Nothing is reported if the name may be in sources that were not given."""

    def __init__(self, index: Index, ops: Collection[Op]) -> None:
        """All the spec's `ops` together show how much of it the sources cover."""
        kernels = {name for op in ops for name in kernel_names(op)}
        metas = {unqualified(op.infer_meta.func) for op in ops if op.infer_meta}
        self._kernels = _Coverage(index, kernels, index.kernels)
        self._infer_metas = _Coverage(index, metas, index.infer_metas)
        # Some of Paddle's kernels are registered under paddle/fluid, beside its phi.
        self._lacks_fluid = self._kernels.is_paddle and not index.has_fluid
        self._index = index

    def kernel(self, op: Op, name: Text) -> list[Finding]:
        kernels = self._kernels
        if not kernels.lacks(name):
            return []
        meant = op.name if op.name in kernels.unused else kernels.meant_by(name)
        has_others = any(other in self._index.kernels for other in kernel_names(op))
        if self._lacks_fluid and not (meant or has_others):
            return []
        return kernels.absence(UNKNOWN_KERNEL, "register no kernel", name, meant)

    def infer_meta(self, name: Text) -> list[Finding]:
        metas = self._infer_metas
        if not metas.lacks(name):
            return []
        meant = metas.meant_by(name)
        return metas.absence(UNKNOWN_INFER_META, "declare no function", name, meant)


class _Coverage:
    """Of the names of one kind."""

    def __init__(
        self, index: Index, used: Collection[Text], known: Collection[str]
    ) -> None:
        self._known = known
        self.unused = [name for name in known if name not in used]
        self._unused_by_stem = {_stem(name): name for name in self.unused}
        self._absent = {n for n in used if n not in known and not index.may_hide(n)}
        lost = (name for name in self._absent if not self.meant_by(name))
        most = max(_FEW, int(_SHARE * len(used)))
        self._is_partial = not known or any(islice(lost, most, None))
        self.is_paddle = index.includes_paddle and len(known) >= _MOST_OF_PADDLE
        self._builds_on_paddle = index.includes_paddle and not self.is_paddle

    def lacks(self, name: str) -> bool:
        return name in self._absent and not self._is_partial

    def meant_by(self, name: str) -> str | None:
        """A name much like it that no entry uses."""
        stem = _stem(name)
        if stem not in self._unused_by_stem:
            stem = nearest(stem, self._unused_by_stem, _ALIKE) or stem
        return self._unused_by_stem.get(stem)

    def absence(
        self, broken: Rule, verb: str, name: Text, meant: str | None
    ) -> list[Finding]:
        message = f"the sources {verb} `{name}`"
        if meant:
            return [finding(broken, name, f"{message}; did you mean `{meant}`?")]
        if closest := nearest(name, self._known):
            message += f"; the nearest is `{closest}`"
        return [finding(broken, name, message, harmless=self._builds_on_paddle)]


def _stem(name: str) -> str:
    """Without the part that makes any two infer-meta functions look alike."""
    return name.lower().replace("infermeta", "")


def kernel_names(op: Op) -> list[Text]:
    return [variant.func for variant in op.kernel.variants] if op.kernel else []


def unqualified(func: Text) -> Text:
    name = func.rpartition("::")[2]
    return func.piece(name, len(func) - len(name))
