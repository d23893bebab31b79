"""One spec, checked as `opgen check` does it, again after each change."""

from __future__ import annotations

from pathlib import Path
from time import thread_time

from generator.checking.evidence import Evidence
from generator.checking.report import presented
from generator.checking.run import Run
from generator.checking.selection import Selection
from generator.config import Config
from generator.errors import OpgenError
from generator.findings import Finding, Location
from generator.incremental import relocated
from generator.pipeline import Analysis, analyse
from generator.project import load

from .buffers import Buffers, EditedFolder
from .indexing import Indexed

SLOW_SECONDS = 0.05  # a slower comparison with the C++ waits for a pause in the typing


class LiveSpec:
    def __init__(self, root: Path) -> None:
        self.root = root  # the SPEC that a command would be given
        self.config: Config | None = None
        self.analysis: Analysis | None = None  # none if the spec cannot be read
        self.findings: list[Finding] = []
        self.indexes = [Indexed()] * 3  # of `sources`, `plugin`, `extension-sources`
        self._checked: object = None  # what the last whole check read
        self._compared: list[Finding] = []  # those that the analysis does not give
        self._is_slow = False

    def index(self, buffers: Buffers) -> None:
        """Bring the C++ up to date. Another thread may check the spec meanwhile."""
        if config := self.config:
            folders = config.sources, config.plugin, config.extension_sources
            self.indexes = [
                indexed.refreshed(paths, buffers)
                for indexed, paths in zip(self.indexes, folders, strict=True)
            ]

    def check(self, buffers: Buffers, is_typing: bool) -> None:
        sources, plugin, _ = self.indexes
        problems = [sources.problem, plugin.problem]
        try:
            self.config = config = load(self.root).config
            # After a change of the settings, the indexes are briefly out of date.
            evidence = Evidence(sources.index, plugin.index if config.plugin else None)
            folder = EditedFolder(config.spec, buffers)
            files = {n: buffers.version(config.spec / n) for n in folder.names()}
            if (inputs := (config, files, evidence, problems)) == self._checked:
                return
            earlier, self._checked = self.analysis, None
            self.analysis = analysis = analyse(config, folder, previous=earlier)
            if config.plugin and not plugin.index:
                found = []  # only the plug-in's findings are shown, once it is read
            elif earlier and is_typing and self._is_slow:
                is_kept = set(analysis.spec.parts).__contains__
                self._compared = [*relocated(self._compared, earlier.spec, is_kept)]
                found = [*(() if config.plugin else analysis.findings), *self._compared]
            else:
                found, self._checked = self._run(config, analysis, evidence), inputs
            found = presented(found, config)
        except (OpgenError, OSError) as error:
            self.analysis, self._checked, found, problems = None, None, [], [str(error)]
        at = Location(str(self.root))
        failures = (Finding(at, "not-checked", "error", why) for why in problems if why)
        self.findings = [*found, *failures]

    def _run(self, config: Config, analysis: Analysis, cpp: Evidence) -> list[Finding]:
        start = thread_time()
        found = Run(config, analysis, cpp, Selection(analysis, ())).findings
        self._is_slow = cpp != Evidence() and thread_time() - start > SLOW_SECONDS
        self._compared = [*set(found).difference(analysis.findings)]
        return found
