"""The project works once it is installed, away from its checkout."""

import shutil

import pytest

from tests.support.projects import ROOT, Environment, run

SOURCES = ["generated", "generator", "phi_sim", "pyproject.toml", "README.md"]
SCRIPT = """\
import generated
import phi_sim

x = phi_sim.to_tensor([0.0], stop_gradient=False)
phi_sim.tile(generated.sine_wave(x, 2.0), [3]).backward()
assert x.grad is not None
print(x.grad.item(), phi_sim.circular_pad([1, 2], [1, 0]).tolist(), phi_sim.__file__)
"""


def copy_of_sources(folder):
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    environment = Environment(folder / "venv")
    sources = copy_of_sources(folder / "sources")
    if request.param == "wheel":
        environment.pip("wheel", "--wheel-dir", folder, sources)
        (target,) = folder.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            run(*git, *words, cwd=sources)
        target = f"git+{sources.as_uri()}"
    environment.pip("install", target)
    shutil.rmtree(sources)
    return environment


def test_it_works_beside_another_generated_package(installed, tmp_path):
    for command in (["init", "."], ["generate", "--check"]):
        run(installed.scripts / "opgen", *command, cwd=tmp_path)
    printed = run(installed.python, "-c", SCRIPT, cwd=tmp_path).stdout
    assert printed.startswith(f"6.0 [2, 1, 2] {installed.site}")


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_mypy_sees_the_signatures(installed, tmp_path):
    run(installed.scripts / "opgen", "init", ".", cwd=tmp_path)
    wrong = ["phi_sim.tile(x, repeats=2)", "phi_sim.circular_pad(x, 1.5)"]
    (tmp_path / "use.py").write_text(SCRIPT + "\n".join(wrong))
    mypy = [installed.python, "-m", "mypy", "--strict", "use.py", "my_ops"]
    first, second = (
        line
        for line in run(*mypy, cwd=tmp_path, check=False).stdout.splitlines()
        if ": error:" in line
    )
    assert 'Unexpected keyword argument "repeats" for "tile"' in first
    assert 'Argument 2 to "circular_pad" has incompatible type "float"' in second
