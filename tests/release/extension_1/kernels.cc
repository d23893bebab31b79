#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/core/meta_tensor.h"

namespace phi {

void TotalInferMeta(const MetaTensor& x,
                    MetaTensor* out,
                    MetaTensor* attributes) {
  out->share_meta(x);
  attributes->set_dims(common::make_ddim({16}));
  attributes->set_dtype(DataType::FLOAT64);
}

template <typename T, typename Context>
void TotalKernel(const Context& dev_ctx,
                 const DenseTensor& x,
                 const paddle::optional<DenseTensor>& bias,
                 bool flag,
                 int small,
                 int64_t large,
                 float single,
                 double precise,
                 const std::string& text,
                 DataType dtype,
                 DataLayout layout,
                 Place place,
                 const std::vector<bool>& flags,
                 const std::vector<int>& smalls,
                 const std::vector<int64_t>& larges,
                 const std::vector<float>& singles,
                 const std::vector<double>& precises,
                 const std::vector<std::string>& texts,
                 const std::vector<Scalar>& numbers,
                 DenseTensor* out,
                 DenseTensor* attributes) {
  T* sums = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) {
    sums[i] = x.data<T>()[i] + (bias ? bias->data<T>()[i] : 0);
  }
  double* next = dev_ctx.template Alloc<double>(attributes);
  auto write = [&](auto... values) { ((*next++ = values), ...); };
  write(flag, small, large, single, precise, text.size());
  write(dtype == DataType::INT16, layout == DataLayout::NHWC);
  write(place == CPUPlace(), flags[1], smalls[1], larges[1], singles[1]);
  write(precises[1], texts[1].size(), numbers[1].to<double>());
}

}  // namespace phi

PD_REGISTER_KERNEL(total, CPU, ALL_LAYOUT, phi::TotalKernel, float) {
  kernel->OutputAt(1).SetDataType(phi::DataType::FLOAT64);
}
