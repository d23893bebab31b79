"""Definitions, references, symbols and hover."""

from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support.cpp import BLEND_CPP
from tests.support.editor import around
from tests.support.specs import BLEND, edited, op, write

KERNELS = """\
raise SystemExit("the server must not run this")
# @library.register_kernel("blend")
@library.register_kernel(
    "blend", ["float32"]
)
def blend_on_cpu(x): ...
@library.register_infer_meta(name='BlendInferMeta')
def blend_meta(x): ...
def _add(name, function):
    library.register_kernel(name)(function)
_add("blend_grad", print)
"""


def marked(locations):
    """Each as its file's name and its line, with the range in angle brackets."""
    lines = []
    for location in locations:
        path = Path(unquote(location["uri"].removeprefix("file://")))
        before, word, _ = around(path.read_bytes().decode(), location["range"])
        lines.append(f"{path.stem}: {before.split(chr(10))[-1].lstrip()}<{word}>")
    return lines


@pytest.mark.parametrize(
    ("file", "place", "expected"),
    [
        ("ops", "backward : |blend_grad", "backward: - backward_op : <blend_grad>"),
        ("ops", "op : blend|", "op_compat: - op : <blend>"),
        ("ops", "optional : ma|sk", "ops: args : (Tensor x, Tensor <mask>"),
        ("backward", "forward : bl|end (", "ops: - op : <blend>"),
        ("backward", "forward : bl|end_grad", "backward: - backward_op : <blend_grad>"),
        ("backward", "invoke : bl|end", "ops: - op : <blend>"),
        ("backward", "op : bl|end_grad", "op_compat: backward : <blend_grad>"),
        ("op_compat", "op : bl|end", "ops: - op : <blend>"),
        ("op_compat", "bl|end_grad", "backward: - backward_op : <blend_grad>"),
        ("op_compat", "{|x : X", "ops: args : (Tensor <x>"),
        (
            "sparse_ops",
            "backward : b|lend",
            "sparse_backward: - backward_op : <blend_grad>",
        ),
    ],
)
def test_definitions_in_yaml(editor, folder, file, place, expected):
    write(
        folder,
        {f"sparse_{name}": BLEND[name] for name in ("ops.yaml", "backward.yaml")},
    )
    assert marked(editor.ask("definition", folder / f"{file}.yaml", place)) == [
        expected
    ]


def test_positions_follow_moved_lines_and_wide_characters(editor, folder):
    editor.type(ops := folder / "ops.yaml")
    entry = "- {doc : \U0001f600é, op : g, args : (Tensor x), output : Tensor, invoke : blend(x)}\n"
    text = "\ufeff" + (entry + "# \u2028\n" + BLEND["ops.yaml"]).replace("\n", "\r\n")
    editor.type(write(folder, {"ops.yaml": text}) / "ops.yaml")
    assert marked(editor.ask("definition", ops, ": |blend(x)")) == [
        "ops: - op : <blend>"
    ]
    assert editor.ask("definition", ops, ":| blend(x)") == []


@pytest.mark.parametrize("with_declaration", [True, False])
def test_references_to_an_op(editor, folder, with_declaration):
    context = {"includeDeclaration": with_declaration}
    found = editor.ask(
        "references", folder / "ops.yaml", "op : b|lend", context=context
    )
    assert marked(found) == [
        *["ops: - op : <blend>"] * with_declaration,
        "backward: forward : <blend>",
        "backward: invoke : <blend>",
        "op_compat: - op : <blend>",
    ]


@pytest.mark.parametrize("setting", ["sources", "extension-sources"])
def test_between_yaml_and_cpp(editor, folder, setting):
    settings = f'[tool.opgen]\n{setting} = ["blend.cc"]'
    ops = (
        write(folder, {"pyproject.toml": settings, "blend.cc": BLEND_CPP}) / "ops.yaml"
    )
    editor.wait_until(lambda: editor.ask("definition", ops, "func : b|lend"))
    assert sorted(marked(editor.ask("definition", ops, "func : b|lend"))) == [
        "blend: PD_REGISTER_KERNEL(<blend>",
        "blend: void <BlendKernel>",
    ]
    assert marked(editor.ask("definition", ops, "Blend|Infer")) == [
        "blend: void <BlendInferMeta>"
    ]
    assert "void BlendInferMeta(" in str(editor.ask("hover", ops, "Blend|Infer"))
    context = {"includeDeclaration": True}
    users = editor.ask(
        "references", folder / "blend.cc", "Blend|GradKernel", context=context
    )
    assert marked(users) == ["backward: func : <blend_grad>"]


def test_definitions_in_python(editor, folder):
    settings = '[tool.opgen]\nmodules = ["my_ops"]'
    write(
        folder,
        {
            "pyproject.toml": settings,
            "my_ops/__init__.py": "",
            "my_ops/cpu.py": KERNELS,
        },
    )
    ops, grads = folder / "ops.yaml", folder / "backward.yaml"
    for path, place, expected in [
        (ops, "func : b|lend", "cpu: def <blend_on_cpu>"),
        (ops, "Blend|Infer", "cpu: def <blend_meta>"),
        (grads, "func : b|lend_grad", 'cpu: _add("<blend_grad>'),
    ]:
        assert marked(editor.ask("definition", path, place)) == [expected]
    [built_in] = editor.ask("definition", grads, "Unchanged|InferMeta")
    assert "/phi_sim/ops/" in built_in["uri"]


def test_hover(editor, folder):
    editor.type(
        ops := folder / "ops.yaml", BLEND["ops.yaml"] + "  doc : A <b>mix</b>.\n"
    )

    def hover(place):
        return editor.ask("hover", ops, place)["contents"]["value"]

    forward, grad = hover("op : b|lend"), hover("backward : b|lend_grad")
    assert "blend(Tensor x, Tensor mask, IntArray dims = {}" in forward
    assert "registered as: blend_v2\ninputs: X, Mask, Dims" in forward
    assert "BlendInferMeta" in forward
    assert "\nA <b>mix</b>.\n" in forward
    assert "blend_v2_grad" in grad and "UnchangedInferMeta" in grad
    assert "BlendInferMeta" not in grad
    assert hover("[x, d|ims]") == "```text\nIntArray dims = {}\n```"
    assert hover("opt|ional") == "The inputs and outputs that may be absent."
    assert editor.ask("hover", ops, "A| <b>") is None


def test_symbols_cover_their_entries_and_include_half_typed_ones(editor, folder):
    text = edited("ops", "", "\n- op : half\n  args : [\n" + op("last"))["ops.yaml"]
    editor.type(folder / "ops.yaml", text)
    symbols = editor.ask("documentSymbol", folder / "ops.yaml", "|")
    assert [symbol["name"] for symbol in symbols] == ["blend", "half", "last"]
    assert all(around(text, s["selectionRange"])[1] == s["name"] for s in symbols)
    assert f"- {around(text, symbols[0]['range'])[1]}\n" == BLEND["ops.yaml"]
