"""Paddle's entries, built as an extension on Paddle's kernels, equal Paddle's own ops."""

import contextlib

import pytest
import yaml

from generator.project import load
from tests.support.extensions import needs_paddle
from tests.support.specs import needs_shared

pytest.importorskip("paddle")

from tests.support.paddle_entries import CALLS, NAMES, SPEC, write_project
from tests.support.parity import comparisons

pytestmark = [
    needs_paddle,
    needs_shared,
    pytest.mark.filterwarnings("ignore:Tensor do not have", "ignore:no variable in"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paddles")
    write_project(folder, NAMES)
    load(folder).generate().write()
    return folder


@pytest.fixture(scope="module")
def built(folder, import_package):
    from paddle.jit.sot.utils import min_graph_size_guard

    with min_graph_size_guard(0):  # or to_static would run small graphs eagerly
        yield import_package(folder, "paddles")


@pytest.fixture(params=CALLS)
def forms(built, request):
    """The functional and the in-place form of an op, as far as Paddle has them."""
    found = comparisons(built, request.param.partition(":")[0], CALLS[request.param])
    assert found
    return found


def test_the_entries_use_every_key_of_paddles_files(folder):
    def keys(path):
        entries = yaml.load(path.read_text(), yaml.CSafeLoader)
        pairs = [pair for entry in entries for pair in entry.items()]
        inner = {(k, key) for k, v in pairs if isinstance(v, dict) for key in v}
        return inner | {key for key, _ in pairs}

    assert len(NAMES) >= 25
    for file in ("ops.yaml", "backward.yaml"):
        assert keys(SPEC / file) - keys(folder / file) == set()


@pytest.mark.parametrize("mode", ["eager", "ast"])
def test_values_changed_inputs_and_gradients(forms, mode):
    for form in forms:
        is_limited = mode == "ast" and form.changes_metas
        warns = pytest.warns(UserWarning, match="use the result")
        with warns if is_limited else contextlib.nullcontext():
            form.check_values(mode)
        if form.has_gradient:
            form.check_gradients(mode)


def test_the_same_under_sot(forms):
    """With one translation, which is slow. Both checks compare values and inputs."""
    for form in forms:
        (form.check_gradients if form.has_gradient else form.check_values)("sot")


def test_strided_inputs(forms):
    for form in forms:
        form.check_strided()


@pytest.mark.parametrize("mode", ["eager", "ast"])
def test_no_grad(forms, mode):
    forms[0].check_no_grad(mode)


def test_saved_loaded_and_served(forms, tmp_path):
    for form in forms:
        if form.arrays:  # a saved model needs an input
            form.check_saved(tmp_path)
