"""An analysis that starts from an earlier one is equal to a fresh one."""

import gc
import weakref
from random import Random

import pytest

from generator.errors import UsageError
from generator.pipeline import analyse
from tests.support.editing import TANGLED, random_edit
from tests.support.specs import BLEND, MemoryFolder, config, edited, op

CONFIG = config(versions=("v1", "v2"))


def analysed(files, previous=None):
    return analyse(CONFIG, MemoryFolder(files), previous=previous)


def outcome(analysis):
    ops = [op for model in analysis.models.values() for op in model.ops]
    places = [(op.declared_name.location, op.type.location) for op in ops]
    return analysis.findings, analysis.models, places


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_give_the_result_of_a_fresh_analysis(seed):
    random, files, analysis = Random(seed), TANGLED, analysed(TANGLED)
    for _ in range(30):
        files = random_edit(files if random.random() < 0.8 else TANGLED, random)
        if random.random() < 0.05:
            del files[random.choice(sorted(files))]
        analysis = analysed(files, analysis)
        assert outcome(analysis) == outcome(analysed(files))


def chain_of(analysis, name):
    return next(chain for chain in analysis.model.chains if chain.head.name == name)


def test_only_the_edited_op_is_resolved_again():
    before = analysed(TANGLED)
    line = chain_of(before, "blond").head.declared_name.location.line
    after = analysed(
        edited("ops", "x, dims]", "x,\n      dims]", files=TANGLED), before
    )
    assert chain_of(after, "blond") is chain_of(before, "blond")
    assert chain_of(after, "blond").head.declared_name.location.line == line + 1
    assert chain_of(after, "blend") is not chain_of(before, "blend")


def test_an_op_that_was_only_moved_is_equal_and_hashes_alike():
    moved = {name: "# A comment.\n" + text for name, text in TANGLED.items()}
    assert len({analysed(TANGLED).model, analysed(moved).model}) == 1
    changed = edited("ops", "axis = -1", "axis = 0", files=TANGLED)
    assert analysed(changed).model != analysed(TANGLED).model


def test_other_settings_are_obeyed():
    files = edited("ops", "", "  colour : red\n")
    before = analyse(config(), MemoryFolder(files))
    assert [found.code for found in before.findings] == ["unknown-key"]
    after = analyse(config(ignore=("unknown-key",)), MemoryFolder(files), (), before)
    assert outcome(after)[:2] == outcome(analyse(config(), MemoryFolder(BLEND)))[:2]


def test_a_failed_analysis_leaves_the_earlier_one_usable():
    before = analysed(TANGLED)
    with pytest.raises(UsageError):
        analysed({}, before)
    assert outcome(analysed(TANGLED, before)) == outcome(analysed(TANGLED))


def test_a_replaced_entry_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        analysis = analysed(edited("ops", "[x, dims]", "[x, dims", files=TANGLED))
        sources = [weakref.ref(part.source) for part in analysis.spec.parts]
        for text in ("x, dims, 1", "x, ?", "x, dims"):
            analysis = analysed(edited("ops", "x, dims", text, files=TANGLED), analysis)
            sources += (weakref.ref(part.source) for part in analysis.spec.parts)
        alive = {source() for source in sources} - {None}
        assert alive == {part.source for part in analysis.spec.parts}
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "added", [op("absemt"), "- 1\n"], ids=["a name to suggest", "an unnamed loss"]
)
def test_an_unrelated_entry_changes_the_finding_on_an_absent_op(added):
    files = edited("backward", "invoke : blend", "invoke : absent")
    before = analysed(files)
    files = edited("ops", "", added, files=files)
    after = analysed(files, before)
    assert after.findings == analysed(files).findings
    assert not {found.message for found in after.findings} & {
        found.message for found in before.findings
    }
