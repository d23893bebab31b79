"""Comparing one spec with its evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from generator import targets
from generator.config import Config
from generator.evidence.cpp import Index
from generator.findings import fails
from generator.findings.formats import count, tally
from generator.pipeline import Analysis
from generator.rules.cpp import against_sources
from generator.rules.cpp_names import kernel_names
from generator.rules.installed import against_wheel
from generator.rules.outcome import Checked, Outcome
from generator.rules.plugin import Plugin
from generator.rules.registrations import unread_files

from .coverage import Coverage, compared, listed
from .evidence import Evidence
from .saved_models import SavedModels
from .selection import Selection


class Run(Coverage):
    """With a saved model or a plug-in, the findings are only about those."""

    def __init__(
        self,
        config: Config,
        analysis: Analysis,
        evidence: Evidence,
        selection: Selection,
    ) -> None:
        super().__init__()
        self.config, self.analysis = config, analysis
        self.evidence, self._selection = evidence, selection
        if index := evidence.plugin or evidence.sources:
            self.findings += unread_files(index)
        if not (evidence.models or evidence.plugin):
            self._check_spec()
            return
        kernels = None
        if evidence.models:
            models = SavedModels(config, analysis.models, evidence, selection)
            models.check(self)
            kernels = models.kernels
        elif not selection.has_all:
            ops = (op for model in analysis.models.values() for op in model.ops)
            chosen = filter(selection.has_op, ops)
            kernels = {name for op in chosen for name in kernel_names(op)}
        if evidence.plugin:
            self._check_plugin(evidence.plugin, kernels)
        if analysis.errors:
            hidden = tally(analysis.findings)
            self.summary.append(f"not shown: {hidden} in the spec itself")

    def _check_spec(self) -> None:
        analysis = self.analysis
        found = [*analysis.findings]
        if not analysis.errors:
            found += targets.load(self.config.target).unexpressible(analysis.model)
        self.findings += filter(self._selection.has_finding, found)
        if index := self.evidence.sources:
            outcomes = against_sources(analysis.models, index, self._selection.has_op)
            self._add_entries("sources", count(len(index.files), "C++ file"), outcomes)
        if wheel := self.evidence.wheel:
            outcomes = against_wheel(analysis.model, wheel)
            self._add_entries("wheel", f"Paddle {wheel.version}", outcomes)

    def _add_entries(self, kind: str, what: str, outcomes: Iterable[Outcome]) -> None:
        chosen = [outcome for outcome in outcomes if self._selection.has_op(outcome.op)]
        for op, found, *_ in chosen:
            self.findings += (f._replace(op=op.name) for f in dict.fromkeys(found))
        if all(o.gap and not fails(o.findings, strict=True) for o in chosen):
            self.fail(self.config.spec, f"no entry was resolved in {what}", "warning")
        results = [Checked(op.api_name, [], gap) for op, _, gap, _ in chosen]
        headline = f"{compared(results)} of {len(results)} entries resolved in {what}"
        self.add(kind, headline, results, "unresolved")
        for lacked, uses in Counter(k for o in chosen for k in o.elsewhere).items():
            names = listed(o.op.api_name for o in chosen if lacked in o.elsewhere)
            why = f"the {lacked} is not in the sources"
            self.summary.append(f"  {uses} partly checked ({why}): {names}")

    def _check_plugin(self, index: Index, kernels: Collection[str] | None) -> None:
        evidence = self.evidence
        installed = evidence.wheel.kernels if evidence.wheel else ()
        plugin = Plugin(self.analysis.models, index, evidence.sources, installed)
        results = [*plugin.kernels(kernels)]
        done = compared(results)
        mismatched = sum(fails(result.findings) for result in results)
        headline = (
            f"{count(len(results), 'plug-in kernel')}: {done} compared, {mismatched}"
            f" mismatched, {len(results) - done} not compared"
        )
        if results or not evidence.models:
            self.add("plugin", headline, results)
        if plugin.overruled:
            why = "compared with Paddle's kernel, because that does not fit its entry"
            self.summary.append(f"  {why}: {listed(sorted(plugin.overruled))}")
        # A model may use none of the kernels of a plug-in that was read correctly.
        if not (done or (evidence.models and index.kernels)):
            self.fail(self.config.plugin[0], "no kernel of the plug-in was compared")
