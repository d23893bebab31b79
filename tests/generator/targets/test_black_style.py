import black
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.commands import main
from tests.support.specs import BLEND, generated, grad, op, spec, write

lengths = st.lists(st.integers(1, 45), min_size=6, max_size=6)


def is_black(text, **mode):
    return black.format_str(text, mode=black.Mode(**mode)) == text


@given(lengths, st.integers(0, 4))
def test_black_leaves_names_of_any_length_alone(lengths, outputs):
    f, x, y, k, s, out = (c * n for c, n in zip("fxyksz", lengths, strict=True))
    args = f'Tensor {x}, Tensor[] {y}, IntArray {k} = {{1, 2}}, str {s} = "{s}, ["'
    output = ", ".join(f"Tensor[]({out}{n})" for n in range(outputs))
    kinds = ", ".join(["dense"] * outputs)
    funcs = f"func : {f} {{dense, dense -> {kinds}}}, b {{nested, dense -> {kinds}}}"
    ops = op(f, args, output, f"optional : {y}\nbackward : {f}_grad", funcs)
    line = f"{f} ({args}) -> {output}"
    ops += grad(
        line, f"Tensor {x}, IntArray {k}", f"Tensor({x}_grad)", name=f"{f}_grad"
    )
    assert all(map(is_black, generated(spec(ops)).values()))


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_users_black_style_is_followed(tmp_path, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    write(tmp_path, BLEND | {"pyproject.toml": "[tool.black]\nline-length = 60\n"})
    assert main(["generate", str(tmp_path)]) == 0
    text = (tmp_path / "generated/blend_op.py").read_text()
    assert is_black(text, line_length=60)
    assert text != generated(BLEND)["blend_op.py"]
    assert ("black: 3 of 3 files" in capsys.readouterr().err) == is_terminal
