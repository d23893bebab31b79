import pytest

from generator.evidence.cpp import index_of
from tests.support.specs import marked

DECLARED = """\
template <typename T, typename Context>
void MixKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out);
"""
REGISTERED = "PD_REGISTER_KERNEL(mix, CPU, ALL_LAYOUT, MixKernel, float) {}\n"


def index(*texts):
    return index_of((f"{n}.h", text.encode()) for n, text in enumerate(texts))


def declarations(found, kernel):
    return found.declarations_of(found.kernels[kernel][0])


@pytest.mark.parametrize(
    ("call", "backend", "function", "dtypes"),
    [
        (
            "PD_REGISTER_KERNEL(mix, GPU, ALL_LAYOUT, phi::Mix, float,\n#if A\n"
            " int64_t,\n#endif\n ::phi::dtype::complex<double>)",
            "GPU",
            "phi::Mix",
            {"float32", "int64", "complex128"},
        ),
        ("PD_REGISTER_PLUGIN_KERNEL(mix, npu, ANY, Mix, int)", "npu", "Mix", {"int32"}),
        ("PD_REGISTER_STRUCT_KERNEL(mix, CPU, ANY, Mix, bool)", "CPU", None, {"bool"}),
        ("PD_REGISTER_KERNEL_FOR_ALL_DTYPE(mix, CPU, ANY, M<A, B>)", "CPU", "M", None),
        (
            "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(mix, ANY, Mix)",
            "ALL_BACKEND",
            "Mix",
            None,
        ),
        ("PD_BUILD_PHI_KERNEL(mix, mps, ANY, Mix, int)", "mps", "Mix", {"int32"}),
        ("PD_BUILD_NEW_PHI_KERNEL(mix, a, ANY, Mix, Meta, int)", "a", "Mix", {"int32"}),
        ("PD_CUSTOM_KERNEL_REGISTER(mix, a, ANY, Mix, int)", "a", "Mix", {"int32"}),
        ("PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE(mix, a, ANY, Mix)", "a", "Mix", None),
        ("PD_REGISTER_KERNEL(mix, CPU, ANY, Mix, int, MORE_TYPES)", "CPU", "Mix", None),
        ("ADD_TO_TABLE(mix, npu, ALL_LAYOUT, Mix)", None, None, None),
        ("REGISTER_OP_CPU_KERNEL(mix, ops::Mix<float>);", "fluid", None, None),
        ("PD_REGISTER_ELSEWHERE_KERNEL(mix, Mix)", None, None, None),
    ],
)
def test_each_form_of_registration(call, backend, function, dtypes):
    (found,) = index(call).kernels["mix"]
    assert (found.backend, found.function, found.dtypes) == (backend, function, dtypes)
    assert marked(found.location) == "mix"


@pytest.mark.parametrize(
    "text",
    [
        "// {}",
        "/* a\n{}*/",
        "#if 0\n{}#endif\n",
        "#if (0) // off\n#ifdef A\n#else\n#endif\n{}#endif\n",
        "#if 1\n#elif A\n{0}#else\n{0}#endif\n",
        "#if A\n#elif false\n{}#endif\n",
        "// continued \\\n{}",
        "#define UNUSED_MACRO(a) /* a\n b */ {}",
        'auto s = R"x(\n{})x";',
        "#define UNUSED_MACRO(a) \\\n{}",
        "PD_REGISTER_BASE_KERNEL_NAME(mix, blend);",
        "PD_REGISTER_KERNEL(mix, CPU",
    ],
)
def test_what_is_not_compiled_registers_nothing(text):
    assert index(text.format(REGISTERED)).kernels == {}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_place_is_that_in_the_file(newline):
    text = (
        '\ufeff/* a\n b */\n#define A \\\n 1\nauto s = "//(";\n' + DECLARED + REGISTERED
    )
    found = index(text.replace("\n", newline))
    (function,) = declarations(found, "mix")
    assert (function.location.line, marked(function.location)) == (7, "MixKernel")
    assert found.kernels["mix"][0].location.line == 8


def test_macros_are_expanded_across_files_and_within_each_other():
    header = """\
#define DECLARE(name, ...) template <typename T, typename Context> \\
  void name##Kernel(const Context& ctx, __VA_ARGS__);
#define ONE(name, func) PD_REGISTER_KERNEL(name ## _coo, CPU, ANY, phi::func, float) {}
#define BOTH(name, func) ONE(name, func) \\
  ONE(name##_grad, func)
namespace phi {
DECLARE(Mix,
        const SparseCooTensor& x, SparseCooTensor* out)
}
"""
    found = index(header, "\nBOTH(mix, MixKernel)\n" + REGISTERED)
    assert [*found.kernels] == ["mix_coo", "mix_grad_coo", "mix"]
    assert [same[0].location.line for same in found.kernels.values()] == [2, 2, 3]
    (function,) = declarations(found, "mix_coo")
    assert [p.element for p in function.parameters] == ["sparse_coo"] * 2
    assert function.location[:2] == ("0.h", 7)


def test_a_file_means_its_own_macro():
    text = "#define ALL(n) PD_REGISTER_KERNEL(n, {}, ANY, Mix, float) {{}}\nALL(mix)"
    found = index(text.format("CPU"), text.format("GPU"))
    assert [kernel.backend for kernel in found.kernels["mix"]] == ["CPU", "GPU"]


def test_a_macro_from_outside_may_give_any_name_with_its_argument():
    found = index("PD_REGISTER_UNARY_KERNEL(mix, Mix)\nDECLARE_INFER_META(Blend)")
    assert found.may_hide("mix_coo") and found.may_hide("BlendInferMeta")
    assert not found.may_hide("mixer")


def test_a_registration_means_the_function_of_its_namespace():
    rows = DECLARED.replace("DenseTensor", "SelectedRows")
    header = f"namespace phi {{\nnamespace sr {{\n{rows}}}\n{DECLARED}}}\n"
    calls = [
        f"PD_REGISTER_KERNEL({name}, CPU, ANY, {space}::MixKernel, float) {{}}"
        for name, space in (("a", "phi"), ("b", "::phi::sr"), ("c", "phi::sparse"))
    ]
    found = index(header, *calls)
    kinds = [[f.parameters[0].element for f in declarations(found, k)] for k in "abc"]
    assert kinds == [["dense"], ["selected_rows"], []]


@pytest.mark.parametrize(
    ("written", "role", "element", "flags"),
    [
        ("const phi::MetaTensor &a", "input", "any", ""),
        ("const DenseTensor& a UNUSED", "input", "dense", ""),
        ("const paddle::optional<SelectedRows>& a", "input", "selected_rows", "o"),
        ("const optional<std::vector<const DenseTensor*>>& a", "input", "dense", "lo"),
        ("std::vector<MetaTensor*> a", "output", "any", "l"),
        ("const std::vector<DenseTensor*>& a", "output", "dense", "l"),
        ("const std::vector<std::string>& a = {}", "attribute", "str", "ld"),
        ("const IntArray& a", "attribute", "IntArray", ""),
        ("std::map<int, int> a", "unknown", "", ""),
    ],
)
def test_a_parameter_in_the_terms_of_the_yaml(written, role, element, flags):
    text = f"void MixInferMeta({written}, MetaConfig config = MetaConfig());"
    (found,) = index(text).infer_metas["MixInferMeta"][0].parameters
    assert (found.name, found.role, found.element) == ("a", role, element)
    assert [found.is_list, found.is_optional, found.has_default] == [
        flag in flags for flag in "lod"
    ]


def test_a_registration_s_body_gives_the_dtypes_of_outputs():
    body = "{\n kernel->OutputAt(1).SetDataType(phi::DataType::BOOL);\n}"
    (found,) = index(REGISTERED.replace("{}", body)).kernels["mix"]
    assert found.output_dtypes == ((1, "phi::DataType::BOOL"),)


def test_a_namesake_in_another_translation_unit_is_not_meant():
    files = {"a.cc": DECLARED, "b.cc": REGISTERED}
    found = index_of((name, text.encode()) for name, text in files.items())
    assert declarations(found, "mix") == []


@pytest.mark.parametrize(
    "text",
    [
        "#if 0\n#if A\n#endif\n#else\n{}#endif\n",
        "#if 0\n#elif A\n{}#endif\n",
        "#if 0 || A\n{}#endif\n",
        "#define ALL(n) /* a\n b */ \\\n {}ALL(mix)",
        "#define ALL(n) {}#if 0\n#define ALL(n)\n#endif\nALL(mix)",
        "char quote = '\"'; int n = 1'000;\n{}",
    ],
)
def test_what_may_be_compiled_is_registered(text):
    assert [*index(text.format(REGISTERED)).kernels] == ["mix"]


@pytest.mark.parametrize("context", ["const Ctx& c", "const D&", "Device const& d"])
def test_the_device_context_may_have_any_name(context):
    found = index(DECLARED.replace("const Context& ctx", context) + REGISTERED)
    assert [p.name for p in declarations(found, "mix")[0].parameters] == ["x", "out"]


def test_each_name_on_one_line_has_its_own_column():
    first, second = index(REGISTERED.strip() * 2).kernels["mix"]
    assert second.location.column - first.location.column == len(REGISTERED.strip())


@pytest.mark.parametrize(
    ("written", "required"),
    [
        ("Scalar a", "const Scalar&"),
        ("std::string a", "const std::string&"),
        ("const std::vector<int> a", "const std::vector<int>&"),
        ("const float& a", "float"),
        ("const DataType& a", "DataType"),
        ("int* a", "int"),
        ("paddle::optional<int> a", "int"),
        ("DenseTensor a", "const DenseTensor&"),
        ("DenseTensor& a", "const DenseTensor&"),
        ("const DenseTensor* a", "const DenseTensor&"),
        ("const vector<DenseTensor>& a", "const std::vector<const DenseTensor*>&"),
        ("const std::vector<DenseTensor*>& a", "std::vector<DenseTensor*>"),
        ("const float a", ""),
        ("phi::Scalar const &a", ""),
        ("DenseTensor* const a", ""),
        ("const paddle::optional<std::vector<const DenseTensor*>>& a UNUSED", ""),
    ],
)
def test_the_form_that_a_registered_kernel_needs(written, required):
    (function,) = index(f"void MixKernel(const Context& c, {written});").functions[
        "MixKernel"
    ]
    assert [p.required_type for p in function.parameters] == [required]


def test_an_update_scans_the_changed_file_and_the_users_of_its_macros():
    macro = "#define ALL(n) PD_REGISTER_KERNEL(n, {}, ANY, Mix, float) {{}}"
    before = index(macro.format("CPU"), "ALL(mix) // Kernel", DECLARED)
    after = before.updated({"0.h": macro.format("GPU").encode()})
    assert [found.kernels["mix"][0].backend for found in (before, after)] == [
        "CPU",
        "GPU",
    ]
    assert after.files["2.h"] is before.files["2.h"]
    assert after.updated({"0.h": None}).kernels == {}
