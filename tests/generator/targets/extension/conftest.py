import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from generator.project import load
from tests.support.extensions import own_entries


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension") / "project"
    shutil.copytree(Path(__file__).with_name("project"), folder)
    for file in ("ops.yaml", "op_compat.yaml"):
        with (folder / file).open("a") as spec:
            spec.write("\n" + own_entries(file, "tile", "concat"))
    load(folder).generate().write()
    return folder


@pytest.fixture(scope="session")
def builds(project):
    """Set the variable to keep the build from one run of the tests to the next."""
    return os.environ.get("PADDLE_EXTENSION_DIR", str(project.parent / "built"))


@pytest.fixture(scope="session")
def import_package(builds):
    """Builds a project's package, and loads it into this process under a name."""

    def import_package(project, name):
        index = project / "generated" / "__init__.py"
        spec = importlib.util.spec_from_file_location(name, index)
        package = sys.modules[name] = importlib.util.module_from_spec(spec)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PADDLE_EXTENSION_DIR", builds)
            spec.loader.exec_module(package)
        return package

    return import_package


@pytest.fixture(scope="session")
def package(project, import_package):
    return import_package(project, "tried")


@pytest.fixture
def ops(package):
    from paddle.jit.sot.utils import min_graph_size_guard

    with min_graph_size_guard(0):  # or to_static would run small graphs eagerly
        yield package
