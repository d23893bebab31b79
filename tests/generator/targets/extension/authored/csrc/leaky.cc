#include "paddle/phi/api/include/tensor.h"

std::vector<paddle::Tensor> Leaky(const paddle::Tensor& x, float slope);

namespace phi {
template <typename T, typename Context>
void LeakyKernel(const Context&, const DenseTensor& x, float slope, DenseTensor* out) {
  auto results = Leaky(paddle::Tensor(std::make_shared<DenseTensor>(x)), slope);
  *out = static_cast<const DenseTensor&>(*results[0].impl());
}
}  // namespace phi

PD_REGISTER_KERNEL(leaky, CPU, ALL_LAYOUT, phi::LeakyKernel, float) {}
