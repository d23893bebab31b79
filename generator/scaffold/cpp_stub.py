"""The C++ functions that some ops need, with bodies to fill in."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from generator.evidence.cpp import functions_of, mentions_of
from generator.evidence.cpp.declarations import INTERFACE_FUNCTION
from generator.evidence.cpp.files import read_sources
from generator.evidence.cpp.index import Index, index_of
from generator.lowerings.custom_op import kernel_operands
from generator.model.ops import Kernel, Op, Variant
from generator.targets import cpp_line_breaks
from generator.targets.extension import cpp_declarations
from generator.targets.naming import class_name
from generator.targets.templates import environment, helpers_in

_TENSORS = {
    "selected_rows": "SelectedRows",
    "sparse_coo": "SparseCooTensor",
    "sparse_csr": "SparseCsrTensor",
    "strings": "StringTensor",
}


def cpp_stub(ops: Sequence[Op], sources: Iterable[Path], is_dense_only: bool) -> str:
    """A source file, without what `sources` define or Paddle's shared infer-metas.

    Paddle's function that is named after the op may belong to another op of that name.
    """
    own, paddles = _index(sources), _index(_paddle_infer_metas())
    infer_metas: dict[str, Op] = {}
    kernels: dict[str, str] = {}
    for op in ops:
        if op.kernel is None:
            continue
        if op.infer_meta and not _has_infer_meta(own, op):
            is_shared = op.infer_meta.func != f"{class_name(op.name)}InferMeta"
            if not (is_shared and _has_infer_meta(paddles, op)):
                infer_metas.setdefault(op.infer_meta.func, op)
        for variant in op.kernel.variants:
            parameters = _kernel_parameters(op, op.kernel, variant)
            is_usable = not (is_dense_only and variant.special_kinds)
            if is_usable and variant.func not in own.kernels:
                kernels.setdefault(variant.func, parameters)
    methods = [] if is_dense_only else _interface_functions(ops, own)
    if not (infer_metas or kernels or methods):
        return ""
    templates = environment(__file__, helpers_in(cpp_declarations))
    template = templates.get_template("stub.cc.j2")
    return cpp_line_breaks.wrap(
        template.render(infer_metas=infer_metas, kernels=kernels, methods=methods)
    )


def _interface_functions(ops: Sequence[Op], own: Index) -> list[str]:
    """Those that an entry's `interfaces` need, such as `AbsOpInferSymbolicShape`."""
    return [
        mention.name
        for op in ops
        for mention in mentions_of(op)
        if mention.kind == INTERFACE_FUNCTION and not functions_of(mention, own)
    ]


def _index(paths: Iterable[Path]) -> Index:
    return index_of(read_sources(filter(Path.exists, paths)).files.items())


def _paddle_infer_metas() -> Iterator[Path]:
    paddle = importlib.util.find_spec("paddle")
    for folder in (paddle and paddle.submodule_search_locations) or ():
        yield Path(folder, "include/paddle/phi/infermeta")


def _has_infer_meta(known: Index, op: Op) -> bool:
    assert op.infer_meta is not None
    return op.infer_meta.func.rpartition("::")[2] in known.infer_metas


def _kernel_parameters(op: Op, kernel: Kernel, variant: Variant) -> str:
    def tensor(kind: str | None) -> str:
        return _TENSORS.get(kind or op.set, "DenseTensor")

    declare, kinds = cpp_declarations.parameters, dict(variant.kinds)
    pairs = [("const Context&", "dev_ctx")]
    inputs, attrs = kernel_operands(kernel)
    for var in inputs:
        pairs += declare([var], (), tensor(kinds.get(var)))
    pairs += declare(attrs, (), "")
    for var, kind in zip_longest(op.outputs, variant.output_kinds[: len(op.outputs)]):
        pairs += declare((), [var], tensor(kind))
    return ", ".join(map(" ".join, pairs))
