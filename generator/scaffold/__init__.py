"""The small working project that `opgen init` writes."""

from __future__ import annotations

import json
import keyword
import os
import re
from pathlib import Path

from generator.config import load_config
from generator.dialect.reading.schema import schema
from generator.errors import OpgenError
from generator.output import Change, apply, compare
from generator.pipeline import analyse
from generator.targets import render

# The folders of files for each target. A later file replaces an earlier one.
SCAFFOLDS = {"python": ("files",), "extension": ("files", "extension")}

_SUFFIX = ".in"  # which keeps the tools of this project away from those of the new one
# The first line of each YAML file points an editor to one of these.
_SCHEMAS = {"ops.schema.json": "ops", "op_compat.schema.json": "compat"}


def create_project(folder: Path, target: str = "python") -> list[Path]:
    """Write the project and its generated package, or nothing if a name is taken."""
    package = _package_name(folder).encode()
    sources = {
        path.relative_to(root)
        .with_suffix(""): path.read_bytes()
        .replace(b"$name", package)
        for root in map(Path(__file__).with_name, SCAFFOLDS[target])
        for path in sorted(root.rglob(f"*{_SUFFIX}"))
    }
    for file, kind in _SCHEMAS.items():
        sources[Path(file)] = f"{json.dumps(schema(kind), indent=2)}\n".encode()
    entries = sorted({"generated", *(name.parts[0] for name in sources)})
    twins = [name.replace(".yaml", ".yml") for name in entries if name.endswith("yaml")]
    if taken := [name for name in entries + twins if os.path.lexists(folder / name)]:
        raise OpgenError(
            f"{folder} already has {', '.join(taken)}; nothing was written."
            " Choose another folder"
        )
    for name, source in sources.items():
        path = folder / name
        apply([Change(path, None, source)], path.parent)
    config = load_config(folder)
    apply(compare(render(analyse(config).model, config), config.output), config.output)
    return [*(folder / name for name in sources), folder / "generated"]


def _package_name(folder: Path) -> str:
    """The folder's name, as far as Python and C++ can both spell it."""
    name = "_".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower()))
    is_usable = name.isidentifier() and not keyword.iskeyword(name) and name != "paddle"
    return name if is_usable else f"ops_{name}".rstrip("_")
