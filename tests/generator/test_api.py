import re

import pytest

from generator import api
from tests.support.specs import ROOT, edited, op, spec, write

PAGE = (ROOT / "docs/api.md").read_text("utf-8")


def test_the_example_of_the_docs_runs(tmp_path, monkeypatch, capsys):
    write(tmp_path / "released", spec(op(args="Tensor x")))
    write(tmp_path / "yaml", spec(op(args="Tensor x, int a = true")))
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"(?s)```python\n(.*?)```", PAGE)[1], {})
    lines = capsys.readouterr().out.splitlines()
    assert "ops.yaml:2:29 warning the default `true`" in lines[0]
    assert lines[1:3] == ["['f']", "6 files changed"]
    assert "pir pd_op.f breaking attribute-added" in lines
    assert (tmp_path / "build/ops/generated_sig.cc").is_file()


def test_the_page_has_every_public_name():
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", PAGE)] == []


def test_generating_writes_nothing_until_asked(tmp_path):
    generated = api.load(write(tmp_path)).generate()
    assert [each.state for each in generated.changes()] == ["missing"] * 3
    assert not generated.folder.exists()
    generated.write()
    assert generated.changes() == []


def test_an_error_carries_its_findings(tmp_path):
    project = api.load(write(tmp_path, edited("ops", ": mask", ": musk")))
    for work in (project.model, project.generate):
        with pytest.raises(api.SpecError) as caught:
            work()
        assert [(e.code, e.op) for e in caught.value.findings] == [
            ("unknown-argument", "blend")
        ]


def test_an_unknown_view_or_target_is_wrong_usage(tmp_path):
    with pytest.raises(api.UsageError, match="no target is `rust`"):
        api.load(write(tmp_path), target="rust")
    with pytest.raises(api.UsageError, match="no view is `static`"):
        api.load(tmp_path).model("static")


def test_one_name_stands_for_a_list_of_it(tmp_path):
    old = write(tmp_path / "old", spec(op("first") + op("second")))
    new = write(tmp_path / "new", spec(op("second")))
    assert not api.diff(old, new, views="eager", allow="first").is_breaking
    assert [each.name for each in api.load(old).generate("sec*").model.ops] == [
        "second"
    ]
    with pytest.raises(api.UsageError, match="old has no C"):
        api.load(old).check(sources=old, only="first")


def test_an_iterator_means_the_same_as_a_list(tmp_path):
    old = write(tmp_path / "old", spec(op("first") + op("second") + op("third")))
    new = write(tmp_path / "new", spec(op("third")))
    comparison = api.diff(old, new, views=iter(["pir"]), allow=iter(["first"]))
    assert [(c.op, c.allowed) for c in comparison.changes] == [
        ("pd_op.first", True),
        ("pd_op.second", False),
    ]
    with pytest.raises(api.UsageError, match=r"absent\.json"):
        api.diff(old, new, models=iter([tmp_path / "absent.json"]))
    project = api.load(old)
    assert [op.name for op in project.generate(iter(["second"])).model.ops] == [
        "second"
    ]
    assert len(list(project.generate(iter([])).model.ops)) == 3
    with pytest.raises(api.UsageError, match="old has no C"):
        project.check(sources=iter([old]), only=iter(["first"]))
