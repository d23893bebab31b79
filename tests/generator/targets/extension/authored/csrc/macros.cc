// Each kernel fills its output with a number that comes from the settings.

#include <helper.h>

#include <algorithm>

namespace phi {

template <typename Context>
void Fill(const Context& dev_ctx, const DenseTensor&, DenseTensor* out) {
  std::fill_n(dev_ctx.template Alloc<float>(out),
              out->numel(),
              FROM_FLAG + FROM_HEADER + FromLibrary());
}

}  // namespace phi

// A macro instantiates its function, so each needs one of its own.
#define TYPED(name)                                                       \
  template <typename T, typename Context>                                 \
  void name(const Context& dev_ctx, const phi::DenseTensor& x,            \
            phi::DenseTensor* out) {                                      \
    phi::Fill(dev_ctx, x, out);                                           \
  }
#define UNTYPED(name)                                                     \
  template <typename Context>                                             \
  void name(const Context& dev_ctx, const phi::DenseTensor& x,            \
            phi::DenseTensor* out) {                                      \
    phi::Fill(dev_ctx, x, out);                                           \
  }

TYPED(Exp)
PD_REGISTER_KERNEL(exp, CPU, ALL_LAYOUT, Exp, float) {}

TYPED(Floor)
PD_REGISTER_BUILTIN_KERNEL(floor, CPU, ALL_LAYOUT, Floor, float) {}

UNTYPED(Ceil)
PD_REGISTER_KERNEL_FOR_ALL_DTYPE(ceil, CPU, ALL_LAYOUT, Ceil<phi::CPUContext>) {}

UNTYPED(Sign)
PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(sign, ALL_LAYOUT, Sign) {}

UNTYPED(Abs)
PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM(abs, ALL_LAYOUT, Abs) {}

TYPED(Sqrt)
TYPED(Sin)
#ifdef PD_REGISTER_CPU_KERNEL  // Paddle 3.0 has neither
PD_REGISTER_CPU_KERNEL(sqrt, CPU, ALL_LAYOUT, Sqrt, float) {}
PD_CUSTOM_KERNEL_REGISTER(sin, toy, ALL_LAYOUT, Sin, float) {}
#else
PD_REGISTER_KERNEL(sqrt, CPU, ALL_LAYOUT, Sqrt, float) {}
PD_REGISTER_PLUGIN_KERNEL(sin, toy, ALL_LAYOUT, Sin, float) {}
#endif

TYPED(Square)
PD_REGISTER_KERNEL(square, CPU, ALL_LAYOUT, Square, float) {}
PD_REGISTER_PLUGIN_KERNEL(square, toy, ALL_LAYOUT, Square, float) {}

TYPED(Tanh)
PD_REGISTER_PLUGIN_KERNEL(tanh, toy, ALL_LAYOUT, Tanh, float) {}
