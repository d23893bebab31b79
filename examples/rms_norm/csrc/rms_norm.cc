#include <algorithm>
#include <cmath>

#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/core/meta_tensor.h"

namespace phi {

using common::errors::InvalidArgument;

void RmsNormInferMeta(const MetaTensor& x,
                      const MetaTensor& weight,
                      double epsilon,
                      MetaTensor* out,
                      MetaTensor* inverse_rms) {
  DDim dims = x.dims();
  const int last = dims.size() - 1;
  if (last < 0 || dims[last] == 0) {
    PADDLE_THROW(InvalidArgument("x needs a last axis that is not empty."));
  }
  if (weight) {
    // In a program a size may be -1. This runs again once it is known.
    bool fits = weight.dims().size() == 1 && weight.dtype() == x.dtype() &&
                (dims[last] == -1 || dims[last] == weight.dims()[0]);
    if (!fits) {
      PADDLE_THROW(InvalidArgument(
          "weight must have the dtype and the last size of x."));
    }
  }
  PADDLE_ENFORCE_GT(epsilon, 0, InvalidArgument("epsilon must be positive."));
  out->set_dims(dims);
  out->set_dtype(x.dtype());
  dims[last] = 1;
  inverse_rms->set_dims(dims);
  inverse_rms->set_dtype(x.dtype());
}

template <typename T, typename Context>
void RmsNormKernel(const Context& dev_ctx,
                   const DenseTensor& x,
                   const paddle::optional<DenseTensor>& weight,
                   double epsilon,
                   DenseTensor* out,
                   DenseTensor* inverse_rms) {
  const int64_t width = x.dims()[x.dims().size() - 1];
  const T* scale = weight ? weight->data<T>() : nullptr;
  T* results = dev_ctx.template Alloc<T>(out);
  T* inverses = dev_ctx.template Alloc<T>(inverse_rms);
  for (int64_t row = 0; row < inverse_rms->numel(); ++row) {
    const T* values = x.data<T>() + row * width;
    double squares = 0;
    for (int64_t i = 0; i < width; ++i) squares += values[i] * values[i];
    inverses[row] = 1 / std::sqrt(squares / width + epsilon);
    for (int64_t i = 0; i < width; ++i) {
      const T normed = values[i] * inverses[row];
      results[row * width + i] = scale ? normed * scale[i] : normed;
    }
  }
}

template <typename T, typename Context>
void RmsNormGradKernel(const Context& dev_ctx,
                       const DenseTensor& x,
                       const paddle::optional<DenseTensor>& weight,
                       const DenseTensor& inverse_rms,
                       const DenseTensor& out_grad,
                       DenseTensor* x_grad,
                       DenseTensor* weight_grad) {
  const int64_t width = x.dims()[x.dims().size() - 1];
  const T* scale = weight ? weight->data<T>() : nullptr;
  T* x_grads = dev_ctx.template Alloc<T>(x_grad);
  std::vector<double> scale_grads(width);
  for (int64_t row = 0; row < inverse_rms.numel(); ++row) {
    const T* values = x.data<T>() + row * width;
    const T* grads = out_grad.data<T>() + row * width;
    const T inverse = inverse_rms.data<T>()[row];
    auto normed = [&](int64_t i) { return values[i] * inverse; };
    auto normed_grad = [&](int64_t i) {
      return scale ? grads[i] * scale[i] : grads[i];
    };
    double along = 0;
    for (int64_t i = 0; i < width; ++i) along += normed_grad(i) * normed(i);
    along /= width;
    for (int64_t i = 0; i < width; ++i) {
      x_grads[row * width + i] = (normed_grad(i) - normed(i) * along) * inverse;
      scale_grads[i] += grads[i] * normed(i);
    }
  }
  if (weight_grad) {
    std::copy(scale_grads.begin(),
              scale_grads.end(),
              dev_ctx.template Alloc<T>(weight_grad));
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(
    rms_norm, CPU, ALL_LAYOUT, phi::RmsNormKernel, float, double) {}

PD_REGISTER_KERNEL(
    rms_norm_grad, CPU, ALL_LAYOUT, phi::RmsNormGradKernel, float, double) {}
