import pytest

from generator.commands import main
from generator.targets.extension.limits import unexpressible
from tests.support.specs import BLEND, grad, marked, model, op, spec, write

FORWARD = "f (Tensor x) -> Tensor(out)"
ALIAS = """\
- op : alias
  args : (Tensor x)
  output : Tensor(out)
  invoke : f(x)
"""
COMPOSITE = f"""\
- backward_op : f_grad
  forward : {FORWARD}
  args : (Tensor out_grad)
  output : Tensor(x_grad)
  composite : f_grad(out_grad, x_grad)
"""


@pytest.mark.parametrize(
    ("ops", "word", "message"),
    [
        (op(args="Tensor x, int n", output="Tensor[](parts){n}"), "parts", "the list"),
        (op(kernel="func : f {selected_rows -> dense}"), "selected_rows", "only dense"),
        (op(kernel="func : f {dense -> sparse_coo}"), "sparse_coo", "only dense"),
        (op(args="Tensor x, int size = limits::Size()"), "size", "write its value"),
        (op(args="int size"), "f", "needs a `data_type`"),
        (op(more="backward : f_grad") + COMPOSITE, "f_grad", "no way to run"),
        (op() + ALIAS + "  inplace : (x -> out)\n", "alias", "in place"),
        (
            op(more="backward : f_grad")
            + grad(
                FORWARD, "Tensor out_grad", kernel="func : g {dense -> selected_rows}"
            ),
            "selected_rows",
            "`f_grad` has no kernel for those",
        ),
    ],
)
def test_what_a_custom_op_cannot_carry_is_refused_at_its_word(ops, word, message):
    (found,) = unexpressible(model(spec(ops)))
    assert (found.code, marked(found.location)) == ("not-expressible", word)
    assert message in found.message


def test_a_dense_kernel_among_others_will_do():
    kernels = "func : f_sr {selected_rows -> selected_rows}, f {dense -> dense}"
    assert unexpressible(model(spec(op(kernel=kernels)))) == []
    assert unexpressible(model(BLEND)) == []


def test_check_refuses_it_and_generate_writes_nothing(tmp_path, capsys):
    write(tmp_path, spec(op(args="Tensor x, int n", output="Tensor[](parts){n}")))
    assert main(["check", str(tmp_path)]) == 0
    (tmp_path / "pyproject.toml").write_text('[tool.opgen]\ntarget = "extension"\n')
    assert main(["check", str(tmp_path)]) == 1
    assert "ops.yaml:3:21" in capsys.readouterr().out
    assert main(["generate", str(tmp_path)]) == 1
    assert not (tmp_path / "generated").exists()
