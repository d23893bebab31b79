"""A slow comparison with the C++ waits for a pause in the typing."""

from generator.api import load
from generator.server import live_spec
from generator.server.buffers import Buffers
from tests.support.cpp import BLEND_CPP
from tests.support.specs import BLEND, op, write


def test_findings_on_the_cpp_move_with_their_entries_until_the_pause(
    folder, monkeypatch
):
    monkeypatch.setattr(live_spec, "SLOW_SECONDS", -1)
    cpp = BLEND_CPP.replace("int axis", "float axis")
    write(folder, {"pyproject.toml": '[tool.opgen]\nsources = ["a.cc"]', "a.cc": cpp})
    spec = live_spec.LiveSpec(folder)

    def shown(text, is_typing):
        spec.check(Buffers({folder / "ops.yaml": text}), is_typing)
        return [(found.location.line, found.code) for found in spec.findings]

    assert shown(BLEND["ops.yaml"], False) == []
    spec.index(Buffers({}))
    assert shown(BLEND["ops.yaml"], False) == [(2, "kernel-signature")]
    text = op(more="optional : y") + BLEND["ops.yaml"]
    assert shown(text, True) == [(7, "unknown-argument"), (9, "kernel-signature")]
    assert (6, "unknown-kernel") in shown(text, False)
    assert spec.findings == load(write(folder, {"ops.yaml": text})).findings()
    assert shown(BLEND["ops.yaml"] + "  doc : Edited.\n", True) == []
