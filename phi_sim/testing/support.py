"""The table of ops by back end by dtype."""

from __future__ import annotations

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpRegistry
from phi_sim.registry.devices import kernel_keys_in
from phi_sim.values.dtypes import ALL_DTYPES
from phi_sim.values.kernel_key import ANY, CPU


def support_table(*registries: OpRegistry) -> str:
    """A row for each back end that an op has kernels on; the built-in ops come last."""
    for registry in registries:
        registry.import_modules()
    rows = {("op", "backend"): "dtypes"}
    for registry in (*registries, built_in_registry()):
        keys = kernel_keys_in(registry.library)
        for info in sorted(registry.values(), key=lambda info: info.name):
            funcs = info.kernel.funcs if info.kernel else ()
            for func in funcs:
                op = info.name if len(funcs) == 1 else f"{info.name} ({func})"
                if func not in keys:
                    rows[op, "-"] = "no kernel"
                ordered = sorted(
                    keys.get(func, ()), key=lambda k: (k.backend != CPU, k[:2])
                )
                for backend, layout, _ in ordered:
                    dtypes = {k.dtype for k in ordered if k[:2] == (backend, layout)}
                    place = backend if layout == ANY else f"{backend} {layout}"
                    rows[op, place] = " ".join(
                        d.name for d in ALL_DTYPES if d in dtypes
                    )
    ops, places = (max(len(row[column]) for row in rows) for column in (0, 1))
    return "\n".join(
        f"{op:{ops}}  {place:{places}}  {dtypes}"
        for (op, place), dtypes in rows.items()
    )
