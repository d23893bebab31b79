"""C++ declarations that fit the spec `BLEND`, and a way to write others."""

BLEND_CPP = """\
void BlendInferMeta(const MetaTensor& x, const IntArray& dims, MetaTensor* out);
void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out);
template <typename T, typename Context>
void BlendKernel(const Context& ctx, const DenseTensor& x,
                 const optional<DenseTensor>& mask, const IntArray& dims,
                 const Scalar& weight, int axis, DenseTensor* out);
template <typename T, typename Context>
void BlendGradKernel(const Context& ctx, const DenseTensor& x,
                     const optional<DenseTensor>& mask, const DenseTensor& dout,
                     const Scalar& weight, DenseTensor* dx);
PD_REGISTER_KERNEL(blend, CPU, ALL_LAYOUT, BlendKernel, float) {}
PD_REGISTER_KERNEL(blend_grad, CPU, ALL_LAYOUT, BlendGradKernel, float) {}
"""


def registered(name, parameters, backend="CPU"):
    function = f"{name.title()}{backend}Kernel"
    return (
        f"void {function}(const Context& ctx, {parameters});\n"
        f"PD_REGISTER_KERNEL({name}, {backend}, ALL_LAYOUT, {function}, float) {{}}\n"
    )
