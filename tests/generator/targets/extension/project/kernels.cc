#include <iomanip>
#include <sstream>

#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/core/meta_tensor.h"

namespace phi {

// Paddle's function of this name gives a bool.
void IsfiniteInferMeta(const MetaTensor& x, MetaTensor* out, MetaConfig) {
  out->share_meta(x);
}

template <typename T, typename Context>
void SignKernel(const Context& dev_ctx,
                const DenseTensor& x,
                DenseTensor* out) {
  T* result = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[i] / 2;
}

void BlendInferMeta(
    const MetaTensor& x,
    const MetaTensor& weight,
    const paddle::optional<std::vector<const MetaTensor*>>& terms,
    MetaTensor* out,
    MetaTensor* square,
    MetaTensor* half,
    MetaTensor* count,
    MetaTensor* spare,
    MetaTensor* saved) {
  PADDLE_ENFORCE_EQ(!weight || weight.dtype() == x.dtype(),
                    true,
                    common::errors::InvalidArgument("weight's dtype differs."));
  for (MetaTensor* each : {out, square, half, saved}) each->share_meta(x);
  if (weight) spare->share_meta(x);
  count->set_dims(common::make_ddim({}));
  count->set_dtype(DataType::INT64);
}

template <typename T, typename Context>
void BlendKernel(const Context& dev_ctx,
                 const DenseTensor& x,
                 const paddle::optional<DenseTensor>& weight,
                 const paddle::optional<std::vector<const DenseTensor*>>& terms,
                 const paddle::optional<DenseTensor>& mask,
                 const Scalar& gain,
                 DenseTensor* out,
                 DenseTensor* square,
                 DenseTensor* half,
                 DenseTensor* count,
                 DenseTensor* spare,
                 DenseTensor* saved) {
  for (DenseTensor* each : {out, square, half, saved})
    dev_ctx.template Alloc<T>(each);
  if (weight) dev_ctx.template Alloc<T>(spare);
  *dev_ctx.template Alloc<int64_t>(count) = terms ? terms->size() : 0;
  for (int64_t i = 0; i < x.numel(); ++i) {
    T value = x.data<T>()[i];
    T factor = gain.to<T>() * (mask ? mask->data<T>()[i] : 1);
    T sum = factor * value * (weight ? weight->data<T>()[i] : 1);
    for (size_t j = 0; terms && j < terms->size(); ++j) {
      sum += (j + 1) * (*terms)[j]->template data<T>()[i];
    }
    out->data<T>()[i] = sum;
    square->data<T>()[i] = value * value;
    half->data<T>()[i] = value / 2;
    saved->data<T>()[i] = factor;
    if (weight) spare->data<T>()[i] = value;
  }
}

void BlendGradInferMeta(const MetaTensor& x,
                        MetaTensor* x_grad,
                        MetaTensor* weight_grad,
                        std::vector<MetaTensor*> terms_grad) {
  x_grad->share_meta(x);
  if (weight_grad) weight_grad->share_meta(x);
  for (MetaTensor* each : terms_grad) each->share_meta(x);
}

template <typename T, typename Context>
void BlendGradKernel(
    const Context& dev_ctx,
    const DenseTensor& x,
    const paddle::optional<DenseTensor>& weight,
    const paddle::optional<std::vector<const DenseTensor*>>& terms,
    const DenseTensor& saved,
    const DenseTensor& out_grad,
    const DenseTensor& square_grad,
    double two,
    DenseTensor* x_grad,
    DenseTensor* weight_grad,
    std::vector<DenseTensor*> terms_grad) {
  dev_ctx.template Alloc<T>(x_grad);
  if (weight_grad) dev_ctx.template Alloc<T>(weight_grad);
  for (DenseTensor* each : terms_grad) dev_ctx.template Alloc<T>(each);
  for (int64_t i = 0; i < x.numel(); ++i) {
    T value = x.data<T>()[i], grad = out_grad.data<T>()[i];
    T scaled = grad * saved.data<T>()[i];
    x_grad->data<T>()[i] = scaled * (weight ? weight->data<T>()[i] : 1) +
                           two * value * square_grad.data<T>()[i];
    if (weight_grad) weight_grad->data<T>()[i] = scaled * value;
    for (size_t j = 0; j < terms_grad.size(); ++j) {
      terms_grad[j]->data<T>()[i] = (j + 1) * grad;
    }
  }
}

void EchoInferMeta(const MetaTensor&, int size, MetaTensor* out) {
  out->set_dims(common::make_ddim({size}));
  out->set_dtype(DataType::UINT8);
}

template <typename T, typename Context>
void EchoKernel(const Context& dev_ctx,
                const DenseTensor& x,
                bool flag,
                int small,
                int64_t large,
                float single,
                double lambda,
                const std::string& text,
                const Scalar& number,
                const IntArray& sizes,
                DataType dtype,
                DataLayout layout,
                Place place,
                const std::vector<bool>& flags,
                const std::vector<int>& smalls,
                const std::vector<int64_t>& larges,
                const std::vector<float>& singles,
                const std::vector<double>& doubles,
                const std::vector<std::string>& texts,
                const std::vector<Scalar>& numbers,
                DenseTensor* out) {
  std::ostringstream line;
  line << std::setprecision(17) << flag << '|' << small << '|' << large << '|'
       << single << '|' << lambda << '|' << text << '|' << number.dtype()
       << ':';
  if (number.dtype() == DataType::INT64) {
    line << number.to<int64_t>();
  } else {
    auto value = number.to<phi::dtype::complex<double>>();
    line << value.real << ',' << value.imag;
  }
  line << '|' << dtype << '|' << layout << '|' << place;
  auto list = [&](const auto& items) {
    line << '|';
    for (const auto& item : items) line << item << ';';
  };
  list(sizes.GetData()), list(flags), list(smalls), list(larges);
  list(singles), list(doubles), list(texts);
  line << '|';
  for (const Scalar& item : numbers)
    line << item.dtype() << ':' << item.to<double>() << ';';
  std::string padded = line.str();
  padded.resize(out->numel(), ' ');
  std::copy(padded.begin(), padded.end(), dev_ctx.template Alloc<uint8_t>(out));
}

template <typename T, typename Context>
void WriteRowKernel(const Context& dev_ctx,
                    const DenseTensor& cache,
                    const DenseTensor& row,
                    int shift,
                    int index,
                    DenseTensor* out) {
  T* start = dev_ctx.template Alloc<T>(out) + index * row.numel();
  for (int64_t i = 0; i < row.numel(); ++i) start[i] = row.data<T>()[i] + shift;
}

template <typename T, typename Context>
void AccumulateKernel(const Context& dev_ctx,
                      const DenseTensor& total,
                      const DenseTensor& x,
                      DenseTensor* out) {
  T* sum = dev_ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) sum[i] = sum[i] + x.data<T>()[i];
}

template <typename T, typename Context>
void AccumulateGradKernel(const Context& dev_ctx,
                          const DenseTensor& out_grad,
                          DenseTensor* total_grad,
                          DenseTensor* x_grad) {
  for (DenseTensor* grad : {total_grad, x_grad}) {
    T* data = dev_ctx.template Alloc<T>(grad);
    std::copy_n(out_grad.data<T>(), out_grad.numel(), data);
  }
}

void CountInferMeta(const std::vector<const MetaTensor*>&,
                    std::vector<MetaTensor*>,
                    std::vector<MetaTensor*>) {}

template <typename T, typename Context>
void CountKernel(
    const Context& dev_ctx,
    const std::vector<const DenseTensor*>& counts,
    const paddle::optional<std::vector<const DenseTensor*>>& spares,
    std::vector<DenseTensor*> counts_out,
    std::vector<DenseTensor*> spares_out) {
  if (!spares) spares_out.clear();
  for (const auto& tensors : {counts_out, spares_out}) {
    for (DenseTensor* tensor : tensors) {
      T* data = dev_ctx.template Alloc<T>(tensor);
      for (int64_t i = 0; i < tensor->numel(); ++i) data[i] += 1;
    }
  }
}

template <typename T, typename Context>
void AliasKernel(const Context& dev_ctx,
                 const DenseTensor& x,
                 DenseTensor* first,
                 DenseTensor* second) {
  *first = *second = x;
}

// The toy device's memory is the host's, so this kernel also runs there.
template <typename T, typename Context>
void PlacesKernel(const Context& dev_ctx,
                  const DenseTensor& x,
                  const DenseTensor& moved,
                  const DenseTensor& on_cpu,
                  const DenseTensor& anywhere,
                  const DenseTensor& skipped,
                  DenseTensor* out) {
  uint8_t* code = dev_ctx.template Alloc<uint8_t>(out);
  for (Place place : {dev_ctx.GetPlace(),
                      x.place(),
                      moved.place(),
                      on_cpu.place(),
                      anywhere.place(),
                      skipped.place()}) {
    *code++ = place == CPUPlace() ? 9 : place.GetDeviceId();
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(sign, CPU, ALL_LAYOUT, phi::SignKernel, float, double) {}
PD_REGISTER_KERNEL(blend, CPU, ALL_LAYOUT, phi::BlendKernel, float, double) {
  kernel->OutputAt(3).SetDataType(phi::DataType::INT64);
}
PD_REGISTER_KERNEL(
    blend_grad, CPU, ALL_LAYOUT, phi::BlendGradKernel, float, double) {}
PD_REGISTER_KERNEL(echo, CPU, ALL_LAYOUT, phi::EchoKernel, double) {}
PD_REGISTER_KERNEL(write_row, CPU, ALL_LAYOUT, phi::WriteRowKernel, double) {}
PD_REGISTER_KERNEL(accumulate,
                   CPU,
                   ALL_LAYOUT,
                   phi::AccumulateKernel,
                   double,
                   phi::dtype::complex<double>) {}
PD_REGISTER_KERNEL(accumulate_grad,
                   CPU,
                   ALL_LAYOUT,
                   phi::AccumulateGradKernel,
                   double,
                   phi::dtype::complex<double>) {}
PD_REGISTER_KERNEL(count, CPU, ALL_LAYOUT, phi::CountKernel, double) {}
PD_REGISTER_KERNEL(alias, CPU, ALL_LAYOUT, phi::AliasKernel, double) {}
PD_REGISTER_KERNEL(places, CPU, ALL_LAYOUT, phi::PlacesKernel, float, double) {}
PD_REGISTER_KERNEL(places, Custom, ALL_LAYOUT, phi::PlacesKernel, double) {
  kernel->InputAt(2).SetBackend(phi::Backend::CPU);
  kernel->InputAt(3).SetBackend(phi::Backend::ALL_BACKEND);
}
