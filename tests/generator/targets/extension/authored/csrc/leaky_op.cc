// A custom op as it is written without opgen.

#include "paddle/extension.h"

std::vector<paddle::Tensor> Leaky(const paddle::Tensor& x, float slope) {
  paddle::Tensor out = paddle::empty_like(x);
  for (int64_t i = 0; i < x.numel(); ++i) {
    float value = x.data<float>()[i];
    out.data<float>()[i] = value < 0 ? slope * value : value;
  }
  return {out};
}

PD_BUILD_OP(custom_leaky)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"slope: float"})
    .SetKernelFn(PD_KERNEL(Leaky));
