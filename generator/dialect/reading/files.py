"""Which files of a folder are the spec, in either of Paddle's layouts."""

from __future__ import annotations

from pathlib import PurePosixPath

from generator.errors import UsageError
from generator.findings import Finding, Location, finding
from generator.findings.spelling import is_one_slip
from generator.folders import Folder

# The files of each set: that of its forward ops, then that of its grad ops.
SETS = {
    "main": ("ops", "backward"),
    "static": ("static_ops", "static_backward"),
    "fused": ("fused_ops", "fused_backward"),
    "sparse": ("sparse_ops", "sparse_backward"),
    "legacy": ("legacy_ops", "legacy_backward"),
    "dygraph": ("inconsistent/dygraph_ops", "inconsistent/dygraph_backward"),
    "inconsistent": ("inconsistent/static_ops", "inconsistent/static_backward"),
    "update": ("inconsistent/update_ops",),
}
COMPAT = "op_compat"
VERSIONS = "op_version"
EXCLUDES = ("ops_exclude", "backward_exclude")

_OP_FILES = [role for roles in SETS.values() for role in roles]
# A file's role by its path, less the suffix. Paddle 3 moved some to `legacy/`.
_ROLES = {
    **{role: role for role in (*_OP_FILES, COMPAT, VERSIONS, *EXCLUDES)},
    **{f"legacy/{role}": role for role in (*SETS["static"], *EXCLUDES)},
}


def find_files(folder: Folder, findings: list[Finding]) -> dict[str, str]:
    """The name of the file that has each role, such as `ops` or `op_compat`."""
    files: dict[str, str] = {}
    strangers = []
    for name in sorted(folder.names()):
        stem, _, suffix = name.rpartition(".")
        role = _ROLES.get(stem) if suffix.lower() in ("yaml", "yml") else None
        if role is None:
            strangers.append(name)
        elif files.setdefault(role, name) != name:
            at, first = (Location(folder.label(each)) for each in (name, files[role]))
            message = f"`{name}` and `{files[role]}` cannot both be read; keep one"
            findings.append(finding("ambiguous-file", at, message, first, "the other"))
    absent = [stem for stem, role in _ROLES.items() if role not in files]
    unread = [each for name in strangers if (each := _unread(folder, name, absent))]
    if not any(role in files for role in _OP_FILES):
        hints = (each.message for each in unread if each.code == "misspelt-file")
        hint = next(hints, "`opgen init DIR` starts a project")
        raise UsageError(f"{folder.label()} has no ops.yaml; {hint}")
    findings += unread
    return files


def _unread(folder: Folder, name: str, absent: list[str]) -> Finding | None:
    """A finding for a YAML file that has no role. Hidden ones are other tools'."""
    is_hidden = PurePosixPath(name).name.startswith(".")
    if is_hidden or not name.lower().endswith((".yaml", ".yml", ".yaml.txt")):
        return None
    at, stem = Location(folder.label(name)), name.lower().partition(".")[0]
    for meant in absent:
        if is_one_slip(stem, meant) or f"op_{stem}" == meant:
            message = f"`{name}` is not read; did you mean `{meant}.yaml`?"
            return finding("misspelt-file", at, message)
    return finding("unread-file", at, f"`{name}` belongs to no view, and is not read")
