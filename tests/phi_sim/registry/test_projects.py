"""Each generated package finds its own hand-written functions, in any load order."""

import itertools
import sys

import numpy as np
import pytest

import phi_sim
from phi_sim import device_guard, register_kernel, static
from phi_sim.samples import reference_of, samples_of
from tests.support.projects import generate, load, python

pytestmark = pytest.mark.usefixtures("scratch_tables")

X = np.float32(1)


def entry(op, kernel=None, args="Tensor x"):
    return (
        f"- op : {op}\n  args : ({args})\n  output : Tensor(out)\n"
        "  infer_meta : {func : UnchangedInferMeta, param : [x]}\n"
        f"  kernel : {{func : {kernel or op}}}\n"
    )


def kernel(name, result, backend="cpu"):
    return (
        f"phi_sim.register_kernel({name!r}, 'float32', backend={backend!r})"
        f"(lambda x, *rest: x * 0 + {result})\n"
    )


def project(folder, ops, code, module="my_ops.kernels"):
    file = folder.joinpath(*module.split(".")).with_suffix(".py")
    file.parent.mkdir(parents=True)
    (file.parent / "__init__.py").touch()
    file.write_text(f"import phi_sim\n{code}")
    (folder / "pyproject.toml").write_text(f"[tool.opgen]\nmodules = [{module!r}]")
    return generate(folder, ops)


def functions(*arguments):
    return phi_sim.load_ops(project(*arguments)).package


USES_SCALE = entry(
    "grow", "scale", "Tensor x, Scalar a = 3, Scalar b = 0, bool c = true"
)


def test_a_project_may_have_its_own_scale(tmp_path):
    ops = functions(tmp_path, entry("scale"), kernel("scale", 7))
    assert (ops.scale(X).item(), phi_sim.scale(X, 2).item()) == (7, 2)
    with pytest.raises(phi_sim.UnsupportedDTypeError):  # and not the built-in kernel
        ops.scale(np.float64(1))


def test_a_script_may_give_a_package_its_own_scale(tmp_path):
    registry = load(tmp_path, entry("scale"))
    register_kernel("scale")(lambda x: x + 6)
    assert (registry.package.scale(X).item(), phi_sim.scale(X, 2).item()) == (7, 2)
    assert not samples_of(registry["scale"]) and not reference_of(registry["scale"])


def test_a_project_never_runs_the_kernel_of_another(tmp_path):
    ours = entry("softplus") + entry("scale")
    first = functions(tmp_path / "a", ours, kernel("softplus", 1) + kernel("scale", 7))
    second = functions(tmp_path / "b", entry("softplus") + USES_SCALE, "")
    assert (first.softplus(X).item(), second.grow(X).item()) == (1, 3)
    with pytest.raises(NotImplementedError, match=r"kernels\.py belongs to another"):
        second.softplus(X)


HELPERS = {
    "decorator": "register_kernel(name, 'float32')(function)",
    "wrapper": "register_kernel(name, 'float32')(lambda x: function(x))",
    "partial": "register_kernel(name, 'float32')(functools.partial(function))",
}


@pytest.mark.parametrize("helper", HELPERS)
@pytest.mark.parametrize("first", ["a.generated.softplus(1.)", "import a_ops.kernels"])
def test_a_shared_helper_registers_for_the_project_that_calls_it(
    tmp_path, helper, first
):
    (tmp_path / "helper.py").write_text(
        "import functools\nfrom phi_sim import register_kernel\n"
        f"def register(name, function): {HELPERS[helper]}\n"
    )
    code = "from helper import register\nregister({!r}, lambda x: x * 0 + {})\n".format
    ops = entry("softplus") + entry("relu")
    project(tmp_path / "a", ops, code("softplus", 1) + code("relu", 2), "a_ops.kernels")
    project(tmp_path / "b", ops, code("relu", 3), "b_ops.kernels")
    lines = [
        "import sys; sys.path.append('a')",
        "import a.generated" * first.startswith("a."),
        first,
        "import b.generated as b; print(b.relu(1.).item()); b.softplus(1.)",
    ]
    done = python("-c", "\n".join(lines), cwd=tmp_path, check=False)
    assert done.stdout == "3.0\n"
    assert "kernel 'softplus' is missing" in done.stderr


def with_library(name, result, parent=None):
    return (
        f"library = phi_sim.Library('mine', {parent})\n"
        f"library.register_kernel({name!r}, 'float32')(lambda x: x * 0 + {result})\n"
    )


def test_a_package_uses_the_library_of_its_modules_and_no_other(tmp_path):
    ops = entry("softplus") + entry("scale")
    first = functions(tmp_path / "a", ops, with_library("softplus", 1))
    second = functions(tmp_path / "b", ops, with_library("scale", 2))
    assert (first.softplus(X).item(), second.scale(X).item()) == (1, 2)
    assert phi_sim.scale(X, 5).item() == 5
    with pytest.raises(NotImplementedError, match=r"Library\('mine'\) belongs to anot"):
        second.softplus(X)


def test_a_parent_may_be_a_module_beside_the_project(tmp_path):
    base = with_library("softplus", 1) + with_library("relu", 2, "library")
    (tmp_path / "base_ops.py").write_text(f"import phi_sim\n{base}")
    code = "import base_ops\n" + with_library("relu", 3, "base_ops.library")
    path, finders = list(sys.path), list(sys.meta_path)
    check = (
        f"import sys; assert (sys.path, len(sys.meta_path)) == {path, len(finders)}\n"
    )
    ops = functions(tmp_path, entry("softplus") + entry("relu"), check + code)
    assert (ops.softplus(X).item(), ops.relu(X).item()) == (1, 3)


def test_the_library_of_another_package_of_the_same_name_is_refused(tmp_path):
    packages = []
    for name in "ab":
        folder = tmp_path / name
        package = project(
            folder, entry("act"), "from twin import library", "twin.kernels"
        )
        (folder / "twin/__init__.py").write_text(
            "import phi_sim\n" + with_library("act", 1)
        )
        packages.append(phi_sim.load_ops(package).package)
    assert packages[0].act(X).item() == 1
    with pytest.raises(phi_sim.ImplementationError, match=r"from \. import library"):
        packages[1].act(X)


def test_a_listed_module_that_does_not_exist_is_named(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.opgen]\nmodules = ['no.such']")
    with pytest.raises(NotImplementedError, match=r"'no\.such', which \[tool\.opgen\]"):
        load(tmp_path, entry("act")).package.act(X)


def test_load_ops_takes_a_library(tmp_path):
    package, libraries = generate(tmp_path, entry("act")), []
    for function in np.negative, np.copy:
        libraries.append(phi_sim.Library(function.__name__))
        libraries[-1].register_kernel("act")(function)
    loaded = [phi_sim.load_ops(package, library=library) for library in libraries]
    assert [registry.package.act(X).item() for registry in loaded] == [-1, 1]


def test_projects_may_lie_in_one_python_package(tmp_path):
    packages = []
    for name, result in ("a", 1), ("b", 2):
        folder = tmp_path / "firm" / name
        folder.mkdir(parents=True)
        (folder / "kernels.py").write_text("import phi_sim\n" + kernel("act", result))
        settings = f"[tool.opgen]\nmodules = ['firm.{name}.kernels']"
        (folder / "pyproject.toml").write_text(settings)
        packages.append(load(folder, entry("act")).package)
    assert [ops.act(X).item() for ops in packages] == [1, 2]


def test_the_order_of_imports_does_not_matter(tmp_path):
    code = kernel("softplus", 1) + kernel("scale", 7)
    project(tmp_path / "a", entry("softplus") + entry("scale"), code, "a_ops.kernels")
    ops = entry("softplus") + USES_SCALE
    project(tmp_path / "b", ops, kernel("softplus", 2), "b_ops.kernels")
    steps = [
        "import a_ops.kernels",
        "import a.generated as a; assert (a.softplus(1.), a.scale(1.)) == (1, 7)",
        "import b.generated as b; assert (b.softplus(1.), b.grow(1.)) == (2, 3)",
    ]
    start = "import sys, phi_sim; sys.path += ['a', 'b']; import b_ops.kernels"
    for order in itertools.permutations(steps):
        lines = [start, *order, "print(phi_sim.scale(1., 5).item())"]
        assert python("-c", "\n".join(lines), cwd=tmp_path).stdout == "5.0\n"


def test_a_back_end_reaches_each_package_and_delegates_within_it(tmp_path):
    first = functions(tmp_path / "a", entry("softplus"), kernel("softplus", 1))
    second = functions(tmp_path / "b", entry("softplus"), kernel("softplus", 2))
    for name in "softplus", "tile":
        register_kernel(name, "float32", backend="npu")(
            lambda *arguments, n=name: -phi_sim.get_kernel(n, "float32")(*arguments)
        )
    with device_guard("npu", strict=True):
        results = first.softplus(X), second.softplus(X), phi_sim.tile(X, [1])
    assert [result.item() for result in results] == [-1, -2, -1]


def test_a_project_may_be_a_back_end_of_ops_that_it_does_not_define(tmp_path):
    code = kernel("scale", 7) + kernel("scale", 8, "npu") + kernel("tile", 9, "npu")
    ops = functions(tmp_path, entry("scale"), code)
    assert ops.scale(X).item() == 7
    with device_guard("npu"):
        results = ops.scale(X), phi_sim.scale(X, 2), phi_sim.tile(X, [])
    assert [result.item() for result in results] == [8, 2, 9]


def test_a_script_gets_the_kernel_of_the_one_package_that_has_it(tmp_path):
    functions(tmp_path, entry("only_here"), kernel("only_here", 4)).only_here(X)
    assert phi_sim.get_kernel("only_here", "float32")(X) == 4


def test_two_shared_kernels_of_one_key_are_an_error_that_names_both(tmp_path):
    registry = load(tmp_path, entry("twice"))
    for file in "one.py", "two.py":
        exec(kernel("twice", 1), {"__file__": file, "phi_sim": phi_sim})
    with pytest.raises(phi_sim.ImplementationError, match=r"one\.py.*two\.py"):
        registry.package.twice(X)


def test_a_type_that_several_packages_have_is_not_guessed(tmp_path):
    registries = [load(tmp_path / n, entry("contested") + entry("scale")) for n in "ab"]
    block = static.Program().global_block()
    block.create_var("x", [1])
    with pytest.raises(ValueError, match=r"several generated packages.*registry\["):
        block.append_op("contested", {"x": "x"})
    assert block.append_op(registries[0]["contested"], {"x": "x"}).type == "contested"
    assert "bias" in block.append_op("scale", {"X": "x"}).attrs
