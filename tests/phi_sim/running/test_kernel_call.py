"""What the generated registration says is what runs."""

import numpy as np
import pytest

import phi_sim
from phi_sim import (
    ImplementationError,
    MissingImplementationError,
    TensorMeta,
    register_infer_meta,
    register_kernel,
    static,
)
from phi_sim.framework import (
    InferMeta,
    KernelChoice,
    KernelSignature,
    OpMaker,
    OpRegistry,
)
from tests.support.projects import ROOT, generate, load

pytestmark = pytest.mark.usefixtures("scratch_tables")

X = np.arange(6.0).reshape(2, 3)


def probe(tmp_path, args="Tensor x", kernel="", compat="", output="Tensor(out)"):
    ops = f"""
    - op : probe
      args : ({args})
      output : {output}
      infer_meta : {{func : ProbeInferMeta, param : [x]}}
      kernel : {{func : probe, {kernel}}}
    """
    return load(tmp_path, ops, compat).package.probe


def identity_meta():
    register_infer_meta("ProbeInferMeta")(lambda x: x)


def test_an_error_names_just_the_parts_that_are_missing(tmp_path):
    function = probe(tmp_path, compat="[{op : probe, manual_signature : [probe]}]")
    parts = {
        "kernel 'probe' is missing": lambda: register_kernel("probe")(np.copy),
        "infer-meta function 'ProbeInferMeta' is missing": identity_meta,
        'register_signature("probe")': lambda: phi_sim.register_signature("probe")(
            lambda ctx: KernelSignature("probe", ["x"], [], ["out"])
        ),
    }
    missing = list(parts)
    while missing:
        with pytest.raises(MissingImplementationError, match=r"^probe: ") as caught:
            function(X)
        assert [part for part in parts if part in str(caught.value)] == missing
        parts[missing.pop(0)]()
    assert function(X).tolist() == X.tolist()


def test_attributes_reach_the_kernel_checked_and_with_their_defaults(tmp_path):
    function = probe(
        tmp_path,
        "Tensor x, int[] axes = {1}, float rate = 2, DataType dtype = DataType::INT8,"
        ' str mode = "a", DataLayout layout = DataLayout::NHWC, Place place = CPUPlace()',
    )
    seen = []
    identity_meta()
    register_kernel("probe")(lambda x, *attrs: seen.append(attrs) or x.copy())
    function(X)
    function(X, np.arange(2), 1, np.float16, "b", "nchw", None)
    assert seen == [
        ((1,), 2.0, np.dtype("int8"), "a", "NHWC", "cpu"),
        ((0, 1), 1.0, np.dtype("float16"), "b", "NCHW", None),
    ]
    for name, value in {"axes": 1, "rate": "2", "dtype": "x", "mode": 1}.items():
        with pytest.raises(TypeError, match=f"probe: {name} must be"):
            function(X, **{name: value})
    with pytest.raises(ValueError, match="axes must fit in 32 bits"):
        function(X, [2**31])


def test_a_required_argument_after_a_default_is_named(tmp_path):
    function = probe(tmp_path, "Tensor x, int first = 1, int second")
    with pytest.raises(TypeError, match="probe: argument second is required"):
        function(X)


def test_data_type_chooses_the_kernel(tmp_path):
    function = probe(
        tmp_path,
        "Tensor x, Tensor y, DataType dtype = DataType::UNDEFINED",
        "data_type : dtype > y",
    )
    identity_meta()
    for bits in (8, 16):
        register_kernel("probe", f"int{bits}")(lambda x, y, dtype, b=bits: x * 0 + b)
    y = np.int8(0)
    assert function(X, y).numpy()[0, 0] == 8
    assert function(X, y, "int16").numpy()[0, 0] == 16


def test_without_data_type_the_last_input_that_is_given_chooses(tmp_path):
    function = probe(tmp_path, "Tensor x, Tensor y, IntArray sizes = {}")
    info = function.__globals__["PROBE"]
    object.__setattr__(info.kernel, "data_type", ())  # as format 1 may have it
    identity_meta()
    register_kernel("probe", "float64")(lambda x, y, sizes: x + 64)
    assert function(X, np.int8(0)).numpy()[0, 0] == 64  # as it ran when it was written
    register_kernel("probe", "int8")(lambda x, y, sizes: x + 8)
    assert function(X, np.int8(0), phi_sim.to_tensor([1])).numpy()[0, 0] == 8


def test_a_kernel_may_take_an_extra_attribute():
    class Maker(OpMaker):
        def make(self):
            self.add_input("X")
            self.add_output("Out")

    info = OpRegistry(format_version=1).register(
        "seeded",
        maker=Maker,
        infer_meta=InferMeta("UnchangedInferMeta", ["X"]),
        kernel=KernelChoice(["seeded"], ["X", "seed"]),
        signature=lambda ctx: KernelSignature("seeded", ["X"], ["seed"], ["Out"]),
        extra_attrs={"seed": 3, "use_cudnn": False},
    )
    register_kernel("seeded")(lambda x, seed: x + seed)
    assert info.call({"X": 1}, {}).tensor("Out").item() == 4
    block = static.Program().global_block()
    inputs = {"X": phi_sim.to_tensor(1)}
    block.append_op(info, inputs, {"Out": "y"}, {"seed": 5, "use_cudnn": True})
    assert static.Executor().run(block.program, {}, ["y"]) == [6]


def test_kinds_choose_among_kernels(tmp_path):
    ops = """
    - op : count
      args : (Tensor x)
      output : Tensor(out)
      infer_meta : {func : CountInferMeta}
      kernel :
        func : count {dense -> dense}, count_nested {nested -> dense}
    """
    count = load(tmp_path, ops).package.count
    register_infer_meta("CountInferMeta")(lambda x: TensorMeta((), "int64"))
    register_kernel("count")(lambda x: np.int64(x.size))
    register_kernel("count_nested")(lambda x: np.int64(len(x.members)))
    assert count(X).item() == 6
    assert count(phi_sim.nested_tensor([X, X])).item() == 2


def test_an_op_without_kinds_takes_only_dense_tensors():
    with pytest.raises(TypeError, match="tile: x must be a dense tensor; got a nested"):
        phi_sim.tile(phi_sim.nested_tensor([X]), 1)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (np.ravel, r"returned float64\[6\] for out, but ProbeInferMeta inferred"),
        (np.float32, r"returned float32\[2, 3\]"),
        (lambda x: None, "returned None"),
    ],
)
def test_a_result_that_infer_meta_did_not_foresee_is_an_error(
    tmp_path, kernel, message
):
    function = probe(tmp_path)
    identity_meta()
    register_kernel("probe")(kernel)
    with pytest.raises(ImplementationError, match=message):
        function(X)


def test_a_size_may_depend_on_the_data(tmp_path):
    function = probe(tmp_path)
    register_infer_meta("ProbeInferMeta")(lambda x: TensorMeta((-1,), x.dtype))
    register_kernel("probe")(lambda x: x[x > 3])
    assert (function(X).shape, function(X + 1).shape) == ([2], [3])


def built_in_spec():
    names = ("ops.yaml", "op_compat.yaml")
    return [(ROOT / name).read_text(encoding="utf-8") for name in names]


def run_tile(registry, slot, repeats):
    """tile and its gradient in a program, with `repeats` fed through `slot`."""
    block = static.Program().global_block()
    x = block.create_var("x", [2, 3], "float64")
    names = [block.create_var(None, np.shape(r), "int64").name for r in repeats]
    block.append_op(registry["tile"], {"X": x, slot: names}, {"Out": "out"})
    fetches = ["out", *static.gradients(block.var("out"), x)]
    feed = {"x": X, **dict(zip(names, repeats, strict=True))}
    out, grad = static.Executor().run(block.program, feed, fetches)
    np.testing.assert_array_equal(out, np.tile(X, (2, 3)))
    np.testing.assert_array_equal(grad, np.full((2, 3), 6))


def test_tile_runs_on_generated_signatures(tmp_path):
    ops, compat = built_in_spec()
    manual = "  manual_signature : [tile, tile_grad]\n"
    assert manual in compat
    registry = load(tmp_path, ops, compat.replace(manual, ""))
    assert registry["tile"].signature and registry["tile_grad"].signature
    run_tile(registry, "RepeatTimes", [[2, 3]])
    run_tile(registry, "repeat_times_tensor", [2, 3])
    assert registry.package.tile(X, [2, phi_sim.to_tensor(3)]).shape == [4, 9]


def test_renaming_an_input_changes_what_runs(tmp_path, traced):
    ops, compat = built_in_spec()
    package = generate(tmp_path, ops, compat.replace("RepeatTimes", "Multiples"))
    registry = phi_sim.load_ops(package)
    with pytest.raises(ImplementationError, match=r"Multiples .* signature ignores it"):
        run_tile(registry, "Multiples", [[2, 3]])

    # The one other edit: the same rename in the hand-written signatures.
    source = (ROOT / "phi_sim/ops/tile.py").read_text(encoding="utf-8")
    start = source.index("def _repeat_times")
    source = source[start : source.index("\n\n\n", source.index('"X@GRAD"'))]
    names = {**vars(phi_sim.framework), "library": phi_sim}
    exec(source.replace("RepeatTimes", "Multiples"), names)
    run_tile(registry, "Multiples", [[2, 3]])
    traced.clear()
    assert registry.package.tile(X, phi_sim.to_tensor([2, 3])).shape == [4, 9]
    assert "attrs=[Multiples]" in traced.text
    with pytest.raises(ValueError, match="tile: there is no input 'RepeatTimes'"):
        run_tile(registry, "RepeatTimes", [[2, 3]])
