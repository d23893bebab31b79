"""A small tree in the style of Paddle's, with every kind of C++ that an entry can name."""

from tests.support.specs import write

SHAPE_PARAMETERS = "pir::Operation* op, pir::InferSymbolicShapeContext* context"
TREE = {
    "ops.yaml": """\
- op : soften
  args : (Tensor x, int axis = -1)
  output : Tensor(out)
  infer_meta :
    func : SoftenInferMeta
    spmd_rule : SoftenInferSpmd
  kernel :
    func : soften
  inplace : (x -> out)
  backward : soften_grad
  traits : pir::SideEffectTrait
  interfaces : [paddle::dialect::VjpInterface,paddle::dialect::InferSymbolicShapeInterface]
""",
    "backward.yaml": """\
- backward_op : soften_grad
  forward : soften (Tensor x, int axis) -> Tensor(out)
  args : (Tensor out_grad, int axis)
  output : Tensor(x_grad)
  composite : soften_grad(out_grad, axis, x_grad)
""",
    "op_compat.yaml": """\
- op : soften
  get_expected_kernel_type :
    soften : GetSoftenExpectedKernelType
""",
    "src/unary.h": """\
namespace phi {
void SoftenInferMeta(const MetaTensor& x, int axis, MetaTensor* out);
}
""",
    "src/unary.cc": """\
namespace phi {
void SoftenInferMeta(const MetaTensor& x, int axis, MetaTensor* out) {}
}
""",
    "src/cpu.cc": """\
void SoftenKernel(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out) {}
PD_REGISTER_KERNEL(soften, CPU, ALL_LAYOUT, SoftenKernel, float, double) {}
""",
    "src/gpu.cu": """\
void SoftenKernel(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out) {}
PD_REGISTER_KERNEL(soften, GPU, ALL_LAYOUT, SoftenKernel, float) {}
""",
    "src/spmd.h": """\
SpmdInfo SoftenInferSpmd(const DistMetaTensor& x, int axis, bool fast = false);
""",
    "src/spmd.cc": """\
SpmdInfo SoftenInferSpmd(const DistMetaTensor& x, int axis, bool fast) {}
""",
    "src/prim.h": """\
namespace paddle::prim {
void soften_grad(const Tensor& out_grad, int axis, Tensor* x_grad) {}
}
""",
    "src/key.h": """\
phi::KernelKey GetSoftenExpectedKernelType(const ExecutionContext& ctx,
                                           const OperatorWithKernel* op);
""",
    "src/pir.h": """\
namespace pir {
class IR_API SideEffectTrait : public OpTraitBase<SideEffectTrait> {};
}
""",
    "src/dialect.h": """\
namespace paddle::dialect {
class VjpInterface : public pir::OpInterfaceBase<VjpInterface> {};
using InferSymbolicShapeInterface = pir::InferSymbolicShapeInterface;
}
""",
    "src/shape.h": """\
OP_DECLARE_INFER_SYMBOLIC_SHAPE(Soften)
OP_DECLARE_INFER_SYMBOLIC_SHAPE(Soften_)
""",
    "src/shape.cc": f"""\
bool Reduced({SHAPE_PARAMETERS}) {{
  if (op->HasAttribute("keep")) {{ op->attribute<pir::BoolAttribute>("keep"); }}
  // op->attribute<pir::Int32Attribute>("old")
  return op->attribute<pir::Int32Attribute>("axis").data();
}}
bool SoftenOpInferSymbolicShape({SHAPE_PARAMETERS}) {{ return Reduced(op, context); }}
bool Soften_OpInferSymbolicShape({SHAPE_PARAMETERS}) {{ return true; }}
""",
}


def tree(folder, file=None, old="", new=""):
    """Write the tree, with one edit."""
    assert file is None or old in TREE[file]
    edit = {file: TREE[file].replace(old, new)} if file else {}
    return write(folder, TREE | edit)
