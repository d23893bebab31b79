import re

import pytest

from generator.evidence.cpp import index_of
from generator.findings import for_report
from generator.pipeline import analyse
from generator.rules.cpp import against_sources
from tests.support.cpp import BLEND_CPP, registered
from tests.support.specs import BLEND, MemoryFolder, config, edited, marked, op, spec

KERNEL, META = "kernel-signature", "infer-meta-signature"


def outcomes(files, cpp):
    models = analyse(config(), MemoryFolder(files)).models
    return [*against_sources(models, index_of([("blend.h", cpp.encode())]))]


def found(files=BLEND, cpp=BLEND_CPP):
    return for_report(f for one in outcomes(files, cpp) for f in one.findings)


def changed(old, new):
    assert old in BLEND_CPP
    return BLEND_CPP.replace(old, new, 1)


def test_entries_that_fit_are_resolved():
    assert [one[1:] for one in outcomes(BLEND, BLEND_CPP)] == [([], None, ())] * 2


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("int axis,", "", KERNEL, "axis", "2 attributes, but the entry gives 3"),
        ("int axis,", "int axis, bool fast,", KERNEL, "blend", "also has `fast`"),
        ("int axis", "int64_t axis", KERNEL, "axis", "`axis` is `int`"),
        ("const Scalar& weight", "float weight", KERNEL, "weight", "is `Scalar`"),
        ("const Scalar& weight", "Scalar weight", KERNEL, "weight", "`const Scalar&`"),
        ("int axis", "size_t axis", KERNEL, "axis", "`axis` is `int`"),
        ("optional<DenseTensor>", "DenseTensor", KERNEL, "mask", "`mask` is optional"),
        ("DenseTensor& x", "optional<DenseTensor>& x", KERNEL, "x", "is not optional"),
        ("DenseTensor& x", "vector<const DenseTensor*>& x", KERNEL, "x", "not a list"),
        ("DenseTensor* out", "SelectedRows* out", KERNEL, "out", "`out` is `dense`"),
        (
            "DenseTensor* out",
            "DenseTensor* out, DenseTensor* b",
            KERNEL,
            "blend",
            "`b`",
        ),
        ("IntArray& dims, Meta", "vector<int>& dims, Meta", META, "dims", "`IntArray`"),
        ("const IntArray& dims, Meta", "Meta", META, "dims", "it has no `dims`"),
        (
            "const MetaTensor& x, const IntArray& dims",
            "const IntArray& dims, const MetaTensor& x",
            META,
            "x",
            "in the place of `x`",
        ),
    ],
)
def test_a_declaration_that_differs(old, new, code, word, message):
    (only,) = found(cpp=changed(old, new))
    assert (only.code, only.severity) == (code, "error")
    assert only.location.path == "ops.yaml" and only.location.source[
        only.location.column - 1 :
    ].startswith(word)
    assert message in only.message
    assert marked(only.other) in ("BlendKernel", "BlendInferMeta")


def test_a_kind_that_differs_is_marked_where_it_is_written():
    kinds = "func : blend {dense, dense -> selected_rows}"
    (only,) = found(edited("ops", "func : blend", kinds))
    assert marked(only.location) == "selected_rows"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dims, MetaTensor* out", "dims, MetaTensor* out, MetaTensor* b = nullptr"),
        ("void BlendInfer", "void BlendInferMeta(MetaTensor* out);\nvoid BlendInfer"),
    ],
)
def test_defaults_and_overloads_fit(old, new):
    assert found(cpp=changed(old, new)) == []


@pytest.mark.parametrize(("file", "codes"), [("ops", [KERNEL]), ("static_ops", [])])
def test_only_an_executor_converts_attributes(file, codes):
    cpp = registered("f", "const DenseTensor& x, const IntArray& a, DenseTensor* out")
    files = {f"{file}.yaml": op(args="Tensor x, int[] a")}
    assert [one.code for one in found(files, cpp)] == codes


def test_one_back_end_that_differs_is_a_warning():
    cpp = registered("f", "DenseTensor* out") + registered(
        "f", "bool a, DenseTensor* out", "XPU"
    )
    (only,) = found(spec(op(args="")), cpp)
    assert only.severity == "warning" and "on XPU" in only.message


def test_arguments_of_one_type_in_each_other_s_place():
    cpp = registered("f", "DenseTensor* dy, DenseTensor* dx")
    (only,) = found(spec(op("f", "", "Tensor(x_grad), Tensor(y_grad)")), cpp)
    assert (only.code, marked(only.location)) == ("parameter-order", "x_grad")


@pytest.mark.parametrize(
    ("old", "new", "code", "hint"),
    [
        ("func : blend", "func : blnd", "unknown-kernel", "did you mean `blend`?"),
        ("func : blend", "func : other", "unknown-kernel", "did you mean `blend`?"),
        (
            "BlendInferMeta",
            "ns::BlendInfermeta",
            "unknown-infer-meta",
            "`BlendInferMeta`?",
        ),
    ],
)
def test_a_name_that_does_not_exist(old, new, code, hint):
    (only,) = found(edited("ops", old, new))
    assert (only.code, only.severity) == (code, "error") and hint in only.message


@pytest.mark.parametrize(
    ("include", "severity"), [("", "error"), ('#include "paddle/a.h"\n', "warning")]
)
def test_a_name_may_be_paddle_s_if_the_sources_build_on_it(include, severity):
    (only,) = found(cpp=include + changed("UnchangedInferMeta", "RangeInferMeta"))
    assert (only.code, only.severity) == ("unknown-infer-meta", severity)


def test_a_partial_tree_gives_no_absent_names():
    files = spec("".join(op(name) for name in ("f", "aa", "bb", "cc", "dd")))
    every = outcomes(files, registered("f", "const DenseTensor& x, DenseTensor* out"))
    assert [(one.findings, "not in the sources" in one.gap) for one in every] == [
        ([], True)
    ] * 5


def test_many_slips_do_not_make_a_tree_partial():
    names = [f"{word}_norm" for word in ("batch", "layer", "group", "weight", "rms")]
    cpp = "".join(registered(name, "DenseTensor* out") for name in names)
    assert len(found(spec("".join(op(name[:-1]) for name in names)), cpp)) == 5


@pytest.mark.parametrize(
    "cpp",
    [
        changed("PD_REGISTER_KERNEL(blend,", "PD_REGISTER_UNARY_KERNEL(blend,"),
        changed("int axis", "Axis axis"),
    ],
)
def test_what_cannot_be_read_is_unresolved(cpp):
    _, findings, gap, _ = outcomes(BLEND, cpp)[0]
    assert findings == [] and "declaration is absent" in gap


@pytest.mark.parametrize(
    ("registration", "lacks"),
    [
        ("CPU, ANY, BlendKernel, double, int", "lacks float64 on CPU"),
        ("GPU, ANY, BlendKernel, float", "lacks a GPU kernel"),
    ],
)
def test_what_the_grad_kernel_lacks(registration, lacks):
    (only,) = found(cpp=f"{BLEND_CPP}PD_REGISTER_KERNEL(blend, {registration}) {{}}")
    assert only.severity == "note" and f"`blend_grad` {lacks}, which" in only.message


def test_infer_meta_that_copies_a_dtype_that_the_kernel_changes():
    cpp = registered("f", "const DenseTensor& x, DenseTensor* out").replace(
        "{}", "{ kernel->OutputAt(0).SetDataType(phi::DataType::BOOL); }"
    )
    (only,) = found(spec(op().replace("FInferMeta", "UnchangedInferMeta")), cpp)
    assert only.code == "output-dtype" and "BOOL" in only.message


def defined(name, old="", new=""):
    """A definition of the function that BLEND_CPP declares, with one edit."""
    declaration = re.search(rf"void {name}\(.*?\)", BLEND_CPP, re.DOTALL)[0]
    return declaration.replace(old, new) + " {}\n"


@pytest.mark.parametrize(
    ("name", "code"), [("BlendKernel", KERNEL), ("BlendInferMeta", META)]
)
def test_both_a_prototype_and_a_definition_must_fit(name, code):
    slip = "const IntArray& dims", "int dims"
    prototype, right = defined(name, *slip).replace(" {}", ";"), defined(name)
    wrong_header = BLEND_CPP.replace(right.replace(" {}", ";"), prototype)
    assert found(cpp=BLEND_CPP + right) == []
    for cpp in (wrong_header + right, BLEND_CPP + defined(name, *slip)):
        assert [(one.code, marked(one.location)) for one in found(cpp=cpp)] == [
            (code, "dims")
        ]


@pytest.mark.parametrize(
    ("include", "codes"), [('#include "a/f.h"\n', [KERNEL]), ("", [])]
)
@pytest.mark.parametrize("defined_in", ["a/f.cc", "a/f_impl.h"])
def test_only_a_header_that_the_kernel_includes_binds_it(include, codes, defined_in):
    head = "void FKernel(const Context& c, const DenseTensor& x, "
    cpp = {"a/f.h": head + "DenseTensor* out);", "a/f_impl.h": ""}
    cpp["a/f.cc"] = include + '#include "a/f_impl.h"\n'
    cpp[defined_in] += head + "int a, DenseTensor* out) {}\n"
    cpp["a/f.cc"] += "PD_REGISTER_KERNEL(f, CPU, ALL_LAYOUT, FKernel, float) {}"
    index = index_of((path, text.encode()) for path, text in cpp.items())
    files = spec(ops=op("f", "Tensor x, int a"))
    models = analyse(config(), MemoryFolder(files)).models
    findings = [f for one in against_sources(models, index) for f in one.findings]
    assert [one.code for one in findings if one.code == KERNEL] == codes


@pytest.mark.parametrize(("file", "codes"), [("ops", [META]), ("legacy_ops", [])])
def test_a_program_does_not_widen_a_number_for_infer_meta(file, codes):
    cpp = registered("f", "const DenseTensor& x, int a, DenseTensor* out")
    cpp += "void FInferMeta(const MetaTensor& x, int64_t a, MetaTensor* out);"
    files = {f"{file}.yaml": op(args="Tensor x, int a")}
    assert [one.code for one in found(files, cpp)] == codes


def test_one_of_several_kernels_that_spares_an_attribute_is_a_warning():
    cpp = registered("f", "const DenseTensor& x, int a, DenseTensor* out")
    cpp += registered("g", "const SelectedRows& x, DenseTensor* out")
    kernels = "func : f {dense -> dense}, g {selected_rows -> dense}"
    (only,) = found(spec(op(args="Tensor x, int a", kernel=kernels)), cpp)
    assert only.severity == "warning" and "it has no `a`" in only.message


def test_swapped_arguments_whose_names_are_only_alike():
    cpp = registered("f", "float in_bias, float in_scale, DenseTensor* out")
    (only,) = found(spec(op("f", "float scale, float bias")), cpp)
    assert (only.code, marked(only.location)) == ("parameter-order", "scale")


def test_a_prototype_that_fits_hides_nothing_in_the_definition():
    cpp = BLEND_CPP + defined("BlendKernel", "Scalar", "Scaler")
    assert "unknown type" in outcomes(BLEND, cpp)[0].gap
    cpp = registered("f", "int a, int b, DenseTensor* out")
    cpp += "void FCPUKernel(const Context& ctx, int b, int a, DenseTensor* out) {}"
    (only,) = found(spec(op("f", "int a, int b")), cpp)
    assert (only.code, only.other.line) == ("parameter-order", 3)


def test_an_unknown_type_does_not_hide_a_wrong_type():
    (only,) = found(cpp=changed("Scalar& weight, int axis", "Weight& w, bool axis"))
    assert only.message == "`BlendKernel` takes `bool axis`, but `axis` is `int`"


def test_a_wrong_count_shows_both_lists_if_no_name_explains_it():
    cpp = registered("f", "int p, int q, DenseTensor* out")
    (only,) = found(spec(op("f", "int a")), cpp)
    assert only.message.endswith("it has (p, q), and the entry (a)")


def test_an_unknown_type_does_not_hide_a_wrong_count():
    (only,) = found(cpp=changed("int axis", "Axis axis, bool fast"))
    assert "has 7 parameters, but the entry gives 6: it also has `fast`" in only.message
    assert found(cpp=changed("const Scalar& weight, int axis", "MORE")) == []


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ('PADDLE_THROW(Unimplemented("no out here"));', []),
        ("bool gpu = IsGpu(ctx); PADDLE_ENFORCE_EQ(gpu, true, E());", []),
        ("PADDLE_ENFORCE_EQ(axis, 0, E()); Blend(ctx, x, out);", ["grad-kernel-lacks"]),
    ],
)
def test_a_forward_kernel_that_only_throws_needs_no_grad_kernel(body, codes):
    cpp = changed("blend_grad, CPU", "blend_grad, GPU")
    cpp += defined("BlendKernel").replace("{}", f"{{ {body} }}")
    assert [finding.code for finding in found(cpp=cpp)] == codes


def test_a_macro_in_place_of_all_parameters_is_unresolved():
    cpp = "void F(ALL_PARAMETERS);\nPD_REGISTER_KERNEL(f, CPU, ANY, F, float) {}"
    ((_, findings, gap, _),) = outcomes(spec(op()), cpp)
    assert findings == [] and "unknown type" in gap
