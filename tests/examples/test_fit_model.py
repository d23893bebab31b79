import runpy

import numpy as np

from tests.support.projects import ROOT


def test_both_front_ends_recover_the_model(capsys):
    example = runpy.run_path(str(ROOT / "examples/fit_model.py"), run_name="__main__")
    assert "static: border 4.0" in capsys.readouterr().out
    target = example["observations"]()
    eager, static = example["fit_eager"](target), example["fit_static"](target)
    truth = [example["TRUE_PATTERN"], example["TRUE_BORDER"]]
    for ours, theirs, true in zip(eager, static, truth, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
        np.testing.assert_allclose(ours, true, atol=0.05)
