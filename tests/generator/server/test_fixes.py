import pytest

from tests.support.editor import around
from tests.support.specs import edited, op

WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
ARGS = """Tensor x, DataType t = DataType::FLOAT32, str mode = "fast",
    float most = std::numeric_limits<float>::max()"""
FILES = edited("ops", "", op(args=ARGS, kernel="func : f {dense -> dense}"))


def fixes(editor, path, span=WHOLE_FILE):
    document, context = {"uri": path.as_uri()}, {"diagnostics": []}
    actions = editor.request(
        "textDocument/codeAction", textDocument=document, range=span, context=context
    )
    return [
        edit for action in actions for edit in action["edit"]["changes"][path.as_uri()]
    ]


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("ops", "kernel :", "kernal :"),
        ("ops", "[x, dims]", "[x, dimz]"),
        ("ops", "IntArray dims", "IntAray dims"),
        ("ops", ": blend_grad", ": blend_gard"),
        ("ops", "= DataType::FLOAT32", "= DataType::FLAOT32"),
        ("ops", '= "fast"', "= fast"),
        ("ops", "::max()", "::mxa()"),
        ("ops", "{dense -> dense}", "{dense -> dnese}"),
        ("op_compat", "backward : blend_grad", "backward : blend_xy_grad"),
        ("backward", "invoke : blend", "invoke : blemd"),
        ("backward", "Scalar weight)\n  output", "Scalar wieght)\n  output"),
        ("op_compat", "op : blend", "op : blnd"),
        ("op_compat", "mask : Mask", "maks : Mask"),
        ("op_compat", "data_type", "datatype"),
        ("op_compat", "= false", "= False"),
    ],
)
def test_a_fix_restores_the_text(editor, folder, file, right, wrong):
    path, original = folder / f"{file}.yaml", FILES[f"{file}.yaml"]
    editor.type(path, text := original.replace(right, wrong, 1))
    results = [
        fix["newText"].join(around(text, fix["range"])[::2])
        for fix in fixes(editor, path)
    ]
    assert results == [original]


def test_the_wrong_word_may_follow_the_diagnostic(editor, folder):
    files = edited(
        "ops", "  backward : blend_grad\n", "", "backward", ": blend (", ": blemd ("
    )
    for name, text in files.items():
        editor.type(folder / name, text)
    [shown] = editor.shown(path := folder / "backward.yaml")
    [fix] = fixes(editor, path, shown["range"])
    assert (around(files[path.name], fix["range"])[1], fix["newText"]) == (
        "blemd",
        "blend",
    )
    assert fixes(editor, path, dict.fromkeys(WHOLE_FILE, WHOLE_FILE["end"])) == []
