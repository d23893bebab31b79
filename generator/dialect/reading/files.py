"""Which files of a folder are the spec, in either of Paddle's layouts."""

from __future__ import annotations

from pathlib import PurePosixPath

from generator.errors import UsageError
from generator.findings import Finding, Location, finding, rule
from generator.findings.spelling import is_one_slip
from generator.folders import Folder

AMBIGUOUS_FILE = rule(
    "ambiguous-file",
    summary="Two files have the same role.",
    reason="Only one of them can be read.",
    fix="Keep one of them.",
    is_essential=True,
)
MISSPELT_FILE = rule(
    "misspelt-file",
    summary="A file's name is nearly that of a spec file.",
    reason="The file is not read.",
    fix="Rename it.",
    severity="warning",
)
UNREAD_FILE = rule(
    "unread-file",
    summary="A YAML file belongs to no view.",
    reason="Nothing in it is checked or compared.",
    fix="If it declares ops, give it the name of a spec file.",
    severity="note",
)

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
PYTHON_API = "python_api_info"
EXCLUDES = ("ops_exclude", "backward_exclude")

SET_OF_ROLE = {role: name for name, roles in SETS.items() for role in roles}
# A file's role by its path, without the suffix. Paddle 3 moved some to `legacy/`.
_ROLES = {
    **{role: role for role in (*SET_OF_ROLE, COMPAT, VERSIONS, PYTHON_API, *EXCLUDES)},
    **{f"legacy/{role}": role for role in (*SETS["static"], *EXCLUDES)},
}


def find_files(folder: Folder, findings: list[Finding]) -> dict[str, str]:
    """The name of the file that has each role, such as `ops` or `op_compat`."""
    files: dict[str, str] = {}
    others = []
    for name in sorted(folder.names()):
        stem, _, suffix = name.rpartition(".")
        role = _ROLES.get(stem) if suffix.lower() in ("yaml", "yml") else None
        if role is None:
            others.append(name)
        elif files.setdefault(role, name) != name:
            at, first = (Location(folder.label(file)) for file in (name, files[role]))
            message = f"`{name}` and `{files[role]}` cannot both be read; keep one"
            findings.append(finding(AMBIGUOUS_FILE, at, message, first, "the other"))
    absent = [stem for stem, role in _ROLES.items() if role not in files]
    unread = [found for name in others if (found := _unread(folder, name, absent))]
    if not any(role in files for role in SET_OF_ROLE):
        hints = (found.message for found in unread if found.code == MISSPELT_FILE.code)
        usual = "name the folder that has it, or start a project with `opgen init DIR`"
        hint = next(hints, usual)
        raise UsageError(f"{folder.label()} has no ops.yaml; {hint}")
    findings += unread
    return files


def _unread(folder: Folder, name: str, absent: list[str]) -> Finding | None:
    """A finding for a YAML file that has no role. Hidden files belong to other tools."""
    is_hidden = PurePosixPath(name).name.startswith(".")
    if is_hidden or not name.lower().endswith((".yaml", ".yml", ".yaml.txt")):
        return None
    at, stem = Location(folder.label(name)), name.lower().partition(".")[0]
    for meant in absent:
        if is_one_slip(stem, meant) or f"op_{stem}" == meant:
            message = f"`{name}` is not read; did you mean `{meant}.yaml`?"
            return finding(MISSPELT_FILE, at, message)
    return finding(UNREAD_FILE, at, f"`{name}` belongs to no view, and is not read")
