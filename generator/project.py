"""A spec with its settings, and what can be made of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from . import targets
from .config import Config, load_config
from .errors import SpecError, UsageError
from .findings import RULES, Finding, did_you_mean, fails, for_report
from .model.names import PROGRAM, VIEWS
from .model.ops import Model
from .output import Change, apply, compare
from .parameters import PathName, listed
from .pipeline import analyse, analyse_for_output
from .targets.files import Output

if TYPE_CHECKING:
    from .checking import Report


@dataclass(frozen=True)
class Generated:
    """A target's files, not yet written."""

    folder: Path
    model: Model  # the ops that the files hold
    warnings: list[Finding]
    _output: Output

    @property
    def files(self) -> Mapping[str, str]:
        """The text of each, by its name in `folder`."""
        return self._output.files

    def changes(self) -> list[Change]:
        """What differs from the folder. Empty if it is up to date."""
        return compare(self._output, self.folder)

    def write(self) -> list[Change]:
        """Bring the folder up to date, and return what changed."""
        changes = self.changes()
        apply(changes, self.folder)
        return changes


@dataclass(frozen=True)
class Project:
    """Each method reads the spec anew."""

    config: Config

    def findings(self) -> list[Finding]:
        """Every mistake in every view, and what the target cannot express."""
        return self.check().findings

    def check(
        self,
        *,
        sources: Iterable[PathName] | PathName | None = None,
        plugin: Iterable[PathName] | PathName | None = None,
        models: Iterable[PathName] | PathName = (),
        paddle: PathName | None = None,
        since: str | None = None,
        only: Iterable[str] = (),
    ) -> Report:
        """The findings, and a summary of how much was compared.

        `sources` and `plugin` are folders of C++, which replace the configured ones.
        With a plug-in or saved `models`, only findings about those are reported.
        `paddle` is a Python interpreter that has Paddle. Findings that the git revision
        `since` also has are left out, and so are ops that match no pattern in `only`.
        """
        from .checking import check  # `generate` needs no C++ reader and no git

        config = self.config
        if sources is not None:
            config = replace(config, sources=tuple(map(Path, listed(sources))))
        if plugin is not None:
            config = replace(config, plugin=tuple(map(Path, listed(plugin))))
        interpreter = None if paddle is None else os.fspath(paddle)
        report = check(
            config, interpreter, since, listed(only), [*map(Path, listed(models))]
        )
        notes = [
            f"not compared: {config.unused[key]}; set `spec` there, or pass --{key}"
            for key, given in (("sources", sources), ("plugin", plugin))
            if given is None and key in config.unused
        ]
        return replace(report, summary=[*report.summary, *notes])

    def model(self, view: str = PROGRAM) -> Model:
        """The ops of one view. Raises SpecError if their entries have errors."""
        if view not in VIEWS:
            raise UsageError(f"no view is `{view}`; known: {', '.join(VIEWS)}")
        analysis = analyse(self.config, views=[view])
        if analysis.errors:
            raise SpecError(analysis.errors, "fix the spec first")
        return analysis.models[view]

    def generate(self, only: Iterable[str] = ()) -> Generated:
        """The files of all ops, or of these. Raises SpecError if they have errors."""
        analysis = analyse_for_output(self.config, listed(only))
        model = analysis.model
        findings = [found for found in analysis.findings if found.severity != "note"]
        if not analysis.errors:
            limits = targets.load(self.config.target).unexpressible(model)
            findings = for_report(findings + limits)
        if fails(findings, self.config.strict):
            raise SpecError(findings, "nothing was written")
        output = targets.render(model, self.config)
        return Generated(self.config.output, model, findings, output)


def load(
    spec: PathName | None = None,
    *,
    output: PathName | None = None,
    target: str | None = None,
    strict: bool | None = None,
    framework_version: str | None = None,
) -> Project:
    """The spec in this folder. Keyword arguments override its `[tool.opgen]`."""
    config = load_config(spec)
    _check_rule_settings(config)
    try:
        chosen = targets.load(target or config.target)
    except UsageError as error:
        raise UsageError(
            f"{'' if target else '[tool.opgen] `target`: '}{error}"
        ) from None
    return Project(
        replace(
            config,
            output=Path(output or config.output),
            target=chosen.name,
            strict=config.strict if strict is None else strict,
            framework_version=framework_version or config.framework_version,
        )
    )


def _check_rule_settings(config: Config) -> None:
    """Raises UsageError for an unknown rule, or for lowering an essential one."""
    levels = {**config.levels, **dict.fromkeys(config.ignore, "off")}
    if not RULES.keys() >= levels.keys():
        from .rules import catalog  # noqa: F401 (it declares the rules on C++ too)
    for code, level in levels.items():
        if code not in RULES:
            problem = f"no rule is named `{code}`{did_you_mean(code, RULES)}"
        elif RULES[code].is_essential and level != "error":
            problem = f"`{code}` must stay an error, because the output would be wrong"
        else:
            continue
        raise UsageError(f"[tool.opgen] {problem}")
