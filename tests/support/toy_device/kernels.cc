// The kernels of the `toy` device. Every other op falls back to the CPU.
//
// Right: tanh, tanh_grad, sin. Wrong: cos, sin_grad.

#include "toy.h"

namespace toy {

template <typename T, typename Context>
void Tanh(const Context& context, const DenseTensor& x, DenseTensor* out) {
  Map<T>(context, out, [](T x) { return std::tanh(x); }, x);
}

template <typename T, typename Context>
void TanhGrad(const Context& context,
              const DenseTensor& out,
              const DenseTensor& out_grad,
              DenseTensor* x_grad) {
  auto gradient = [](T out, T out_grad) { return out_grad * (1 - out * out); };
  Map<T>(context, x_grad, gradient, out, out_grad);
}

template <typename T, typename Context>
void Sin(const Context& context, const DenseTensor& x, DenseTensor* out) {
  Map<T>(context, out, [](T x) { return std::sin(x); }, x);
}

template <typename T, typename Context>
void SinGradOfWrongSign(const Context& context,
                        const DenseTensor& x,
                        const DenseTensor& out_grad,
                        DenseTensor* x_grad) {
  auto gradient = [](T x, T out_grad) { return -out_grad * std::cos(x); };
  Map<T>(context, x_grad, gradient, x, out_grad);
}

template <typename T, typename Context>
void CosOffByATenth(const Context& context,
                    const DenseTensor& x,
                    DenseTensor* out) {
  Map<T>(context, out, [](T x) { return std::cos(x) + T(0.1); }, x);
}

}  // namespace toy

#define REGISTER(name, function) \
  PD_REGISTER_PLUGIN_KERNEL(name, toy, ALL_LAYOUT, function, float, double) {}

REGISTER(tanh, toy::Tanh)
REGISTER(tanh_grad, toy::TanhGrad)
REGISTER(sin, toy::Sin)
REGISTER(sin_grad, toy::SinGradOfWrongSign)
REGISTER(cos, toy::CosOffByATenth)
