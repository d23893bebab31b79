"""After any edits, the diagnostics are the findings of a fresh `opgen check`."""

import re
import shutil
from itertools import zip_longest
from pathlib import Path
from random import Random

import pytest

from generator.api import load
from tests.support.cpp import BLEND_CPP
from tests.support.editing import TANGLED, random_edit
from tests.support.specs import write

SETTINGS = '[tool.opgen]\nversions = ["v1", "v2"]\n'
CPP = BLEND_CPP + "".join(
    BLEND_CPP.replace("blend", name)
    .replace("Blend", name.title())
    .replace("int ", type)
    for name, type in [("blond", "int "), ("mix", "/* \U0001f600 */ float ")]
)
SEVERITIES = {"error": 1, "warning": 2, "note": 3}


def as_saved(text, random):
    """With the line ends, marks and comments that real files have."""
    if random.random() < 0.3:
        text = re.sub("(?m)^(?=- )", "# \U0001f600 算子 \u2028 \f\n", text, count=1)
    if random.random() < 0.3:
        text = text.replace("{func", "{spmd_rule : é\U0001f600, func")
    line_end = random.choice(["\n", "\n", "\r\n", "\r"])
    return random.choice(["", "", "\ufeff"]) + text.replace("\n", line_end)


def checked(copy, folder, opened):
    """As diagnostics for `folder`, the findings in its saved copy."""

    def located(at):
        path = folder / Path(at.path).relative_to(copy)
        # An editor drops the byte order mark of a file that it loads.
        text = opened.get(path) or Path(at.path).read_bytes().decode("utf-8-sig")
        line = re.split("\r\n|\r|\n", text)[at.line - 1]
        start = at.column - 1 + line.startswith("\ufeff")
        start, end = (
            {"line": at.line - 1, "character": len(line[:n].encode("utf-16-le")) // 2}
            for n in (start, start + at.width)
        )
        return {"uri": path.as_uri(), "range": {"start": start, "end": end}}

    expected = {}
    for found in load(copy).findings():
        diagnostic = {
            "range": (location := located(found.location))["range"],
            "message": found.message,
            "severity": SEVERITIES[found.severity],
            "code": found.code,
            "source": "opgen",
        }
        if found.other:
            related = {"location": located(found.other), "message": found.other_label}
            diagnostic["relatedInformation"] = [related]
        expected.setdefault(location["uri"], []).append(diagnostic)
    return expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("has_cpp", [False, True])
def test_random_edits(editor, folder, tmp_path, seed, has_cpp):
    random, files, copy = Random(seed * 2 + has_cpp), dict(TANGLED), tmp_path / "copy"
    settings = SETTINGS + 'sources = ["csrc"]\n' * has_cpp
    for root in (folder, copy):
        write(root, TANGLED | {"pyproject.toml": settings, "csrc/ops.cc": CPP})
    editor.type(ops := folder / "ops.yaml")
    editor.wait_until(lambda: not has_cpp or "kernel-signature" in editor.codes(ops))
    for _ in range(25):
        edited = random_edit(files if random.random() < 0.8 else TANGLED, random)
        for name in (name for name in edited if edited[name] != files.get(name)):
            path, text = folder / name, as_saved(edited[name], random)
            write(copy, {name: text})
            if path in editor.texts or random.random() < 0.5:
                editor.type(path, text)
            else:
                write(folder, {name: text})
                editor.changed_on_disk(path)
        files, name = edited, random.choice(sorted(edited.keys() - {"ops.yaml"}))
        if (chance := random.random()) < 0.2:  # save or delete a file, and close it
            shutil.copy(copy / name, folder / name)
            if chance < 0.08:
                (copy / name).unlink(), (folder / name).unlink(), files.pop(name)
            is_open = folder / name in editor.texts
            (editor.close if is_open else editor.changed_on_disk)(folder / name)
        editor.settle()
        shown = {uri: found for uri, found in editor.diagnostics.items() if found}
        expected = checked(copy, folder, editor.texts)
        for uri in sorted({*shown, *expected}):
            pairs = zip_longest(shown.get(uri, ()), expected.get(uri, ()))
            for ours, theirs in pairs:
                assert ours == theirs, f"{ours}\n{theirs}"
