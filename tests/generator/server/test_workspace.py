"""Finding a file's spec and settings, and following changes on disk."""

from tests.support.cpp import BLEND_CPP
from tests.support.editor import Editor, around
from tests.support.specs import BLEND, edited, op, write

TYPO = edited("ops", "data_type : x", "data_type : xx")["ops.yaml"]
WRONG_CPP = BLEND_CPP.replace("int axis", "float axis")
PLUGIN = """\
/* \U0001f600 */ void Blend(const Context& ctx, const DenseTensor& x, DenseTensor* out) {}
PD_REGISTER_PLUGIN_KERNEL(blend, npu, ALL_LAYOUT, Blend, float) {}
"""


def test_unsaved_text_counts_until_the_file_is_closed(editor, folder):
    editor.type(ops := folder / "ops.yaml", TYPO)
    [shown] = editor.shown(ops)
    assert around(TYPO, shown["range"])[1] == "xx"
    editor.close(ops)
    assert editor.shown(ops) == []


def test_each_spec_has_its_own_settings(editor, tmp_path):
    files = edited("ops", "", "  colour : red\n")
    ignoring = {"pyproject.toml": '[tool.opgen]\nignore = ["unknown-key"]'}
    paths = [
        write(tmp_path / "one", files) / "ops.yaml",
        write(tmp_path / "two", files | ignoring) / "ops.yaml",
    ]
    for path in paths:
        editor.type(path)
    assert [editor.codes(path) for path in paths] == [["unknown-key"], []]


def test_changed_settings_apply_and_bad_ones_are_reported(editor, folder):
    editor.type(ops := folder / "ops.yaml", BLEND["ops.yaml"] + "  colour : red\n")
    for settings, message, severity in [
        ("ignor = []", "did you mean `ignore`?", 1),
        ("ignore = [", "is not valid TOML", 1),
        ('rules = {unknown-key = "note"}', "unknown key `colour`", 3),
    ]:
        write(folder, {"pyproject.toml": f"[tool.opgen]\n{settings}"})
        editor.changed_on_disk(folder / "pyproject.toml")
        [shown] = editor.shown(ops)
        assert message in shown["message"]
        assert shown["severity"] == severity


def test_cpp_belongs_to_the_spec_that_its_project_names(editor, folder):
    settings = f'[tool.opgen]\nspec = "{folder.name}"\nsources = ["a.cc"]'
    root = write(folder.parent, {"pyproject.toml": settings, "a.cc": WRONG_CPP})
    editor.type(root / "a.cc")
    editor.wait_until(lambda: editor.codes(folder / "ops.yaml") == ["kernel-signature"])
    editor.changed_on_disk(write(root, {"pyproject.toml": settings + "\nx = 1"}))
    assert editor.codes(root / "a.cc") == ["not-checked"]


def test_a_file_in_a_subfolder_belongs_to_the_spec_above(editor, folder):
    write(folder, {"legacy/static_ops.yaml": op("g", more="backward : absent")})
    editor.type(folder / "legacy/static_ops.yaml")
    editor.type(folder / "legacy/static_ops.yaml", op("blend"))
    editor.settle()
    every = [found for shown in editor.diagnostics.values() for found in shown]
    assert [found["code"] for found in every] == ["duplicate-op"]


def test_a_file_of_no_spec_gets_no_answers(editor, tmp_path):
    write(tmp_path, {"pyproject.toml": "[tool.opgen]\nstrict = true"})
    editor.type(path := tmp_path / "compose.yaml", "- op : [")
    assert editor.shown(path) == []
    for feature in ("hover", "definition", "completion", "documentSymbol"):
        assert not editor.ask(feature, path, "o|p")


def test_a_spec_that_was_never_saved_is_checked(editor, tmp_path):
    editor.type(ops := tmp_path / "ops.yaml", op(more="optional : y"))
    assert editor.codes(ops) == ["unknown-argument"]


def test_a_spec_that_loses_its_ops_says_so_and_recovers(editor, folder):
    editor.type(compat := folder / "op_compat.yaml")
    editor.settle()
    for name in ("ops.yaml", "backward.yaml"):
        (folder / name).unlink()
        editor.changed_on_disk(folder / name)
    [shown] = editor.shown(compat)
    assert "has no ops.yaml" in shown["message"]
    editor.changed_on_disk(write(folder) / "ops.yaml")
    assert editor.shown(compat) == []


def test_uris_keep_the_clients_symbolic_link(editor, folder, tmp_path):
    (link := tmp_path / "link").symlink_to(folder)
    editor.type(link / "ops.yaml", edited("ops", "int axis", "float axis")["ops.yaml"])
    assert editor.codes(link / "backward.yaml") == ["forward-mismatch"]
    assert all(uri.startswith(link.as_uri()) for uri in editor.diagnostics)


def test_changed_cpp_is_noticed_without_a_message_from_the_client(editor, folder):
    settings = '[tool.opgen]\nsources = ["csrc"]'
    write(folder, {"pyproject.toml": settings, "csrc/blend.cc": WRONG_CPP})
    editor.type(ops := folder / "ops.yaml")
    editor.wait_until(lambda: editor.codes(ops) == ["kernel-signature"])
    [related] = editor.shown(ops)[0]["relatedInformation"]
    assert related["location"]["uri"] == (folder / "csrc/blend.cc").as_uri()
    write(folder, {"csrc/blend.cc": BLEND_CPP})
    editor.wait_until(lambda: editor.codes(ops) == [])
    editor.type(folder / "csrc/blend.cc", WRONG_CPP)
    editor.wait_until(lambda: editor.codes(ops) == ["kernel-signature"])


def test_sources_that_cannot_be_read_are_reported(editor, folder):
    write(folder, {"pyproject.toml": '[tool.opgen]\nsources = ["absent"]'})
    editor.type(ops := folder / "ops.yaml", TYPO)
    editor.wait_until(lambda: "not-checked" in editor.codes(ops))
    assert "unknown-argument" in editor.codes(ops)


def test_a_plugin_has_diagnostics_in_its_cpp(editor, folder, tmp_path):
    write(folder, edited("ops", "", "  intermediate : out, out\n"))
    settings = f'[tool.opgen]\nspec = "../{folder.name}"\nplugin = ["kernels"]'
    files = {"pyproject.toml": settings, "kernels/blend.cc": PLUGIN}
    editor.type(path := write(tmp_path / "npu", files) / "kernels/blend.cc")
    editor.settle()
    assert not any(uri.endswith(".yaml") for uri in editor.diagnostics)
    editor.wait_until(lambda: editor.shown(path))
    assert {around(PLUGIN, shown["range"])[1] for shown in editor.shown(path)} == {
        "Blend"
    }


def test_a_session_with_utf_8_positions_and_file_watchers(folder, tmp_path):
    """The editor's folder is a project that names a spec outside it."""
    settings = f'[tool.opgen]\nspec = "../{folder.name}"\nrules.unknown-key = "note"'
    editor = Editor(
        write(tmp_path / "project", {"pyproject.toml": settings}),
        general={"positionEncodings": ["utf-8"]},
        workspace={"didChangeWatchedFiles": {"dynamicRegistration": True}},
    )
    line = "  data_transform : {é\U0001f600 : x, zzz : x}\n"
    editor.type(folder / "ops.yaml", BLEND["ops.yaml"] + line)
    *_, last = editor.shown(folder / "ops.yaml")
    assert editor.capabilities["positionEncoding"] == "utf-8"
    assert last["range"]["start"]["character"] == line.encode().index(b"zzz")
    assert last["severity"] == 3
    assert [asked["method"] for asked in editor.from_server] == [
        "client/registerCapability"
    ]
    assert editor.quit() == 0
