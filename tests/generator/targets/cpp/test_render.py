"""Tiny specs, each with the exact C++ that it gives."""

import json
import re
from textwrap import dedent

import pytest

from generator.targets import load
from tests.support.specs import BLEND, edited, generated, grad, marked, model, op, spec

LINE = "f (Tensor x) -> Tensor(out)"
SHARDS = [f"generated_op{number}.cc" for number in (1, 2, 3, 4)]


def cpp(files, **settings):
    return generated(files, target="cpp", **settings)


def operators(files):
    texts = cpp(files)
    return "".join(texts[name] for name in SHARDS)


def body(text, opening):
    """The lines inside the braces that follow `opening`."""
    found = re.search(
        rf"(?ms)^( *)[^\n]*?{re.escape(opening)}.*?\{{\n(.*?)\n\1\}}", text
    )
    return dedent(found[2]).splitlines()


def test_a_whole_operator_file():
    files = cpp(
        spec("", static_ops=op(more="inplace : (x -> out)\nno_need_buffer : x"))
    )
    assert sorted(files) == [
        "generated_static_op.cc",
        "generated_static_sig.cc",
        "ops_extra_info.cc",
    ]
    assert files["generated_static_op.cc"].split('unary.h"\n')[1] == dedent("""
        namespace ops = paddle::operators;

        // f

        namespace paddle {
        namespace operators {

        class FOpMaker : public framework::OpProtoAndCheckerMaker {
         public:
          void Make() override {
            AddInput("x", "Tensor x");
            AddOutput("out", "Tensor out");
            AddComment("The f operator.");
          }
        };

        class FOp : public framework::OperatorWithKernel {
         public:
          using framework::OperatorWithKernel::OperatorWithKernel;
        };

        DECLARE_INPLACE_OP_INFERER(FInplaceInferer, {"x", "out"});
        DECLARE_NO_NEED_BUFFER_VARS_INFERER(FNoNeedBufferVarsInferer, "x");
        DECLARE_INFER_SHAPE_FUNCTOR(
            f, FInferShapeFunctor, PD_INFER_META(phi::FInferMeta));

        }  // namespace operators
        }  // namespace paddle

        REGISTER_OPERATOR(
            f,
            ops::FOp,
            ops::FOpMaker,
            paddle::framework::EmptyGradOpMaker<paddle::framework::OpDesc>,
            paddle::framework::EmptyGradOpMaker<paddle::imperative::OpBase>,
            ops::FInplaceInferer,
            ops::FNoNeedBufferVarsInferer,
            ops::FInferShapeFunctor);
    """)


def test_a_whole_signature_file():
    kernel = "func : a {dense, dense -> dense}, b {selected_rows, dense -> dense}"
    ops = op(
        args="Tensor[] x, Tensor y, IntArray k", kernel=kernel, more="optional : y"
    )
    text = cpp(spec(ops, "- op : f (g)"), cpp_includes=("vendor/npu.h",))[
        "generated_sig.cc"
    ]
    assert text.split("\n", 2)[2] == dedent("""
        #include "paddle/phi/core/compat/op_utils.h"
        #include "paddle/utils/small_vector.h"

        #include "vendor/npu.h"

        // g

        namespace phi {

        KernelSignature GOpArgumentMapping(const ArgumentMappingContext& ctx) {
          paddle::small_vector<const char*> inputs{"x", "y"};
          paddle::small_vector<const char*> attrs;
          attrs.emplace_back(
              ctx.HasInput("KTensor") ? "KTensor" :
              ctx.InputSize("KTensorList") > 0 ? "KTensorList" :
              "k");
          paddle::small_vector<const char*> outputs{"out"};
          if (ctx.IsDenseTensorInputs("x") &&
              (!ctx.HasInput("y") || ctx.IsDenseTensorInput("y"))) {
            return KernelSignature("a", inputs, attrs, outputs);
          }
          if (ctx.IsSelectedRowsInputs("x") &&
              (!ctx.HasInput("y") || ctx.IsDenseTensorInput("y"))) {
            return KernelSignature("b", inputs, attrs, outputs);
          }
          return KernelSignature("unregistered", {}, {}, {});
        }

        }  // namespace phi

        PD_REGISTER_BASE_KERNEL_NAME(g, f);
        PD_REGISTER_ARG_MAPPING_FN(g, phi::GOpArgumentMapping);
    """)


def test_a_hand_written_signature_registers_nothing():
    text = cpp(spec(op(), "- op : f (g)\n  manual_signature : f"))["generated_sig.cc"]
    assert all(line.startswith("//") for line in text.splitlines())


def test_a_proto_keeps_named_inputs_beside_support_tensor():
    ops = op(args="IntArray k = {1}, DataType t = DataType::INT64, float e = 1e-5")
    compat = "- op : f\n  int_array : {k : {support_tensor : true, tensors_name : L}}"
    assert body(operators(spec(ops, compat)), "void Make") == [
        'AddInput("L", "The attribute k, as a list of tensors.")',
        "    .AsDuplicable()",
        "    .AsDispensable();",
        'AddOutput("out", "Tensor out");',
        'AddAttr<std::vector<int64_t>>("k", "IntArray k")',
        "    .SetDefault({1})",
        "    .SupportTensor();",
        'AddAttr<int>("t", "DataType t")',
        "    .SetDefault(3 /* DataType::INT64 */);",
        'AddAttr<float>("e", "float e")',
        "    .SetDefault(1e-05f);",
        'AddComment("The f operator.");',
    ]


FROM_X = 'auto data_type = IndicateVarDataType(ctx, "x");'
RETURN = "return phi::KernelKey(data_type, ctx.GetPlace());"


@pytest.mark.parametrize(
    ("kernel", "compat", "lines"),
    [
        ("data_type : x", "", [FROM_X, RETURN]),
        (
            "data_type : complex(x)",
            "",
            [FROM_X, "data_type = framework::ToComplexType(data_type);", RETURN],
        ),
        (
            "data_type : t > x",
            "",
            [
                "auto data_type =",
                '    ctx.Attr<int>("t") >= 0 ?',
                '        framework::proto::VarType::Type(ctx.Attr<int>("t")) :',
                '    IndicateVarDataType(ctx, "x");',
                RETURN,
            ],
        ),
        (
            "backend : y\nforce_backend : cpu",
            "",
            [
                'auto data_type = IndicateVarDataType(ctx, "y");',
                "auto key = phi::KernelKey(data_type, ctx.GetPlace());",
                'for (auto backend : {BackendOfInput(ctx, "y")}) {',
                "  if (backend == phi::Backend::UNDEFINED) continue;",
                "  key.set_backend(backend);",
                "  break;",
                "}",
                'if (ctx.Attr<bool>("cpu")) key.set_backend(phi::Backend::CPU);',
                "return key;",
            ],
        ),
        (
            "",
            "complex_promote : [x, y]",
            ['auto data_type = IndicateOrPromoteVarDataTypes(ctx, "x", "y");', RETURN],
        ),
        ("", "get_expected_kernel_type : {f : GetKey}", ["return GetKey(ctx, this);"]),
    ],
)
def test_the_expected_kernel_type(kernel, compat, lines):
    ops = op(
        args="Tensor x, Tensor y, DataType t, bool cpu", kernel=f"func : f\n{kernel}"
    )
    text = operators(spec(ops, f"- op : f\n  {compat}"))
    assert body(text, "KernelKey GetExpectedKernelType") == lines
    assert ("get_expected_kernel_func.h" in text) == ("GetKey" in compat)


def test_the_kernel_type_for_each_variable():
    more = "data_transform : {skip_transform : x, support_trans_dtype : y}"
    text = operators(spec(op(args="Tensor x, Tensor y, Scalar k", more=more)))
    assert body(text, "KernelKey GetKernelTypeForVar") == [
        'if (var_name == "x" ||',
        '    var_name == "KTensor") {',
        "  return phi::KernelKey(",
        "      phi::Backend::ALL_BACKEND, expected.layout(), expected.dtype());",
        "}",
        'if (var_name == "y") {',
        "  return phi::KernelKey(tensor.place(), tensor.layout(), tensor.dtype());",
        "}",
        "return OperatorWithKernel::GetKernelTypeForVar(var_name, tensor, expected);",
    ]


def test_an_invoking_grad_maker():
    text = operators(BLEND)
    assert body(text[text.index("class BlendDoubleGradOpMaker") :], "void Apply") == [
        'grad_op->SetType("blend_v2");',
        'if (this->HasOutput("X@GRAD")) {',
        '  grad_op->SetInput("X", this->OutputGrad("X@GRAD"));',
        "}",
        'if (this->HasInput("Mask")) {',
        '  grad_op->SetInput("Mask", this->Input("Mask"));',
        "}",
        'if (this->HasInput("WeightTensor")) {',
        '  grad_op->SetInput("WeightTensor", this->Input("WeightTensor"));',
        "}",
        'grad_op->SetOutput("Out", this->InputGrad("Out@GRAD"));',
        'grad_op->SetAttr("dims", std::vector<int>{});',
        'grad_op->SetAttr("weight", this->GetAttr("weight"));',
        'grad_op->SetAttr("dim", 0);',
    ]


def test_a_composite_maker():
    line, rule = (
        "f (Tensor x, int k) -> Tensor(out)",
        "composite : g(out_grad, k, x_grad)",
    )
    ops = op(args="Tensor x, int k", more="backward : f_grad")
    text = operators(
        spec(ops + grad(line, "Tensor out_grad, int k", more=rule, kernel=False))
    )
    assert body(text, "void Apply") == [
        'auto in_out_grad = this->GetSingleOutputGrad("out");',
        'auto attr_k = this->Attr<int>("k");',
        'auto var_x_grad = this->GetSingleInputGrad("x");',
        "auto name_x_grad = this->GetOutputName(var_x_grad);",
        "auto* out_x_grad = this->GetOutputPtr(&var_x_grad);",
        "prim::g<prim::DescTensor>(in_out_grad, attr_k, out_x_grad);",
        "this->RecoverOutputName(var_x_grad, name_x_grad);",
    ]
    assert "    ops::FGradCompositeOpMaker,\n" in text
    assert "composite_grad_desc_maker.h" in text


@pytest.mark.parametrize(
    ("layout", "dense"),
    [({}, "LOD_TENSOR"), ({"legacy/ops_exclude.yaml": ""}, "DENSE_TENSOR")],
)
def test_variable_types_are_spelt_as_the_layouts_release_does(layout, dense):
    more = "infer_var_type : {out : {like : x, selected_rows_if : s}}"
    text = operators(spec(op(args="Tensor x, bool s", more=more)) | layout)
    assert body(text, "void operator()") == [
        'if (ctx->HasInput("x") && ctx->HasOutput("out")) {',
        '  auto type = PADDLE_GET_CONST(bool, ctx->GetAttr("s"))',
        "                  ? framework::proto::VarType::SELECTED_ROWS",
        f"                  : framework::proto::VarType::{dense};",
        '  auto data_type = ctx->GetInputDataType("x");',
        '  ctx->SetOutputType("out", type, framework::ALL_ELEMENTS);',
        '  ctx->SetOutputDataType("out", data_type, framework::ALL_ELEMENTS);',
        "}",
    ]


def test_paddles_own_variable_types_need_no_key():
    compat = "- op : assign\n  inputs : {x : X}\n  outputs : {out : Out}"
    said = op("assign", more="infer_var_type : {out : {like : x}}")
    assert "AssignVarTypeInference" in operators(spec(said, compat))
    assert cpp(spec(op("assign"), compat)) == cpp(spec(said, compat))


def test_checkpoints_keep_their_text_as_text():
    note = json.dumps('"); exit(1); // ??/ \u00e9\n')
    history = f"""\
        - op : f
          version :
            - checkpoint : {note}
              action :
                - {{add_attr : a, comment : b, default : 'std::vector<int>{{}}'}}
                - {{fix_bug : fix, comment : c}}
    """
    text = operators(spec(op(), op_version=history))
    assert "op_version_registry.h" in text
    assert text[text.index("REGISTER_OP_VERSION") :].split("\n//")[0].splitlines() == [
        "REGISTER_OP_VERSION(f)",
        "    .AddCheckpoint(",
        r'        "\"); exit(1); // ?\?/ \303\251\012",',
        "        paddle::framework::compatible::OpVersionDesc()",
        '            .NewAttr("a", "b", std::vector<int>{})',
        '            .BugfixWithBehaviorChanged("c"));',
    ]


def test_extra_attributes_include_those_of_hand_written_ops():
    entry = "- op : by_hand\n  extra : {attrs : ['str[] s = {\"a\"}', int64_t n = 1]}\n"
    text = cpp(edited("op_compat", "", entry))["ops_extra_info.cc"]
    assert re.findall(r"(?m)^  add\(.*", text) == [
        '  add("blend_v2", "use_fast", false);',
        '  add("blend_v2_grad", "use_fast", false);',
        '  add("by_hand", "s", std::vector<std::string>{"a"});',
        '  add("by_hand", "n", int64_t(1));',
    ]


def test_a_new_op_changes_one_shard():
    ops = "".join(op(f"f{number}") for number in range(20))
    before, after = cpp(spec(ops)), cpp(spec(op("added") + ops))
    assert all("REGISTER_OPERATOR" in before[name] for name in SHARDS)
    assert sum(before[name] != after[name] for name in SHARDS) == 1


def test_a_nested_kernel_is_a_located_finding():
    read = model(spec(op(kernel="func : f {nested -> dense}") + op("g")))
    (found,) = load("cpp").unexpressible(read)
    assert (found.code, marked(found.location)) == ("not-expressible", "nested")


def test_an_in_place_inferer_is_declared_for_exactly_one_pair():
    def code(pairs):
        outputs = "Tensor(a), Tensor(b)"
        return operators(
            spec(op("f", "Tensor x, Tensor y", outputs, f"inplace : {pairs}"))
        )

    assert 'DECLARE_INPLACE_OP_INFERER(FInplaceInferer, {"x", "a"});' in code(
        "(x -> a)"
    )
    assert "InplaceInferer" not in code("(x -> a), (y -> b)")
