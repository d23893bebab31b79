"""Read, resolve, check: the path from a folder to a model that every command takes."""

from __future__ import annotations

from typing import NamedTuple

from .config import Config
from .errors import UsageError
from .findings import Finding, did_you_mean, settle
from .model.ops import Model
from .model.resolve import resolve
from .model.scope import Scope
from .model.versions import NEWEST, position
from .reading.layout import DiskFolder, Folder
from .reading.spec import read_spec
from .rules import check


class Analysis(NamedTuple):
    model: Model
    findings: list[Finding]


def analyse(config: Config, folder: Folder | None = None) -> Analysis:
    """The model of the chosen framework version, else of the newest.

    With no version chosen, the findings are those of every version.
    """
    spec = read_spec(folder or DiskFolder(config.spec), config.ignore)
    findings = spec.findings
    has_ranges = any("versions" in each.fields for each in spec.entries)
    versions = _versions_to_check(config)
    for version in versions if has_ranges else versions[-1:]:
        scope = Scope(spec, version, config.versions)
        model = resolve(scope)
        findings += check(scope, model)
    return Analysis(model, settle(findings, config.ignore))


def _versions_to_check(config: Config) -> list[str | None]:
    chosen, versions = config.framework_version, config.versions
    if chosen is None:
        return [*versions] or [None]
    index = position(chosen, versions)
    if index is None:
        known = ", ".join(versions) or "none"
        raise UsageError(
            f"framework version `{chosen}` is not among [tool.opgen] versions ({known})"
            + did_you_mean(chosen, [*versions, NEWEST])
        )
    return [versions[index]]
