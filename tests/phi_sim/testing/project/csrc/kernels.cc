#include <algorithm>
#include <limits>
#include <random>

#include "paddle/phi/common/scalar.h"
#include "paddle/phi/core/generator.h"
#include "paddle/phi/core/kernel_registry.h"
#include "paddle/phi/core/meta_tensor.h"

namespace phi {

void IgnoresUnknownInferMeta(const MetaTensor& x, MetaTensor* out) {
  out->set_dims({2 * x.dims()[0]});
  out->set_dtype(x.dtype());
}

void SizeInIntInferMeta(const MetaTensor& x, MetaTensor* out) {
  int size = x.dims()[0];
  out->set_dims({size < 0 ? -1 : 2 * size});
  out->set_dtype(x.dtype());
}

void IgnoresTensorInferMeta(const MetaTensor& x,
                            const Scalar& count,
                            MetaTensor* out) {
  out->set_dims({std::max<int64_t>(count.to<int64_t>(), 0)});
  out->set_dtype(x.dtype());
}

void SegmentMaxInferMeta(const MetaTensor& x,
                         const MetaTensor& ids,
                         int segments,
                         MetaTensor* out) {
  out->set_dims({segments});
  out->set_dtype(x.dtype());
}

void JitterInferMeta(const MetaTensor& x, MetaTensor* out, MetaTensor* noise) {
  out->share_meta(x);
  noise->share_meta(x);
}

template <typename T, typename Context>
void CarelessReverseKernel(const Context& context,
                           const DenseTensor& x,
                           DenseTensor* out) {
  T* values = context.template Alloc<T>(out);
  for (int64_t i = 0, size = x.numel(); i < size; ++i) {
    values[i] = x.data<T>()[size - 1 - i];
  }
}

template <typename T, typename Context>
void TwiceKernel(const Context& context,
                 const DenseTensor& x,
                 DenseTensor* out) {
  T* values = context.template Alloc<T>(out);
  for (int64_t i = 0; i < out->numel(); ++i) values[i] = x.data<T>()[i / 2];
}

template <typename T, typename Context>
void EndlessKernel(const Context& context,
                   const DenseTensor& x,
                   DenseTensor* out) {
  std::copy_n(x.data<T>(), x.numel(), context.template Alloc<T>(out));
  for (volatile bool stays = x.numel() == 1; stays;) {
  }
}

template <typename T, typename Context>
void OverrunKernel(const Context& context,
                   const DenseTensor& x,
                   DenseTensor* out) {
  std::fill_n(context.template Alloc<T>(out), 1 << 24, T(1));
}

template <typename T, typename Context>
void HeadKernel(const Context& context,
                const DenseTensor& x,
                const Scalar& count,
                DenseTensor* out) {
  out->Resize({count.to<int64_t>()});
  std::copy_n(x.data<T>(), out->numel(), context.template Alloc<T>(out));
}

// It trusts `ids`, as many kernels do.
template <typename T, typename Context>
void SegmentMaxKernel(const Context& context,
                      const DenseTensor& x,
                      const DenseTensor& ids,
                      int segments,
                      DenseTensor* out) {
  T* values = context.template Alloc<T>(out);
  std::fill_n(values, out->numel(), std::numeric_limits<T>::lowest());
  for (int64_t i = 0; i < x.numel(); ++i) {
    T& largest = values[ids.data<int64_t>()[i]];
    largest = std::max(largest, x.data<T>()[i]);
  }
}

template <typename T, typename Context>
void JitterKernel(const Context& context,
                  const DenseTensor& x,
                  DenseTensor* out,
                  DenseTensor* noise) {
  T* values = context.template Alloc<T>(out);
  T* factors = context.template Alloc<T>(noise);
  auto engine = context.GetGenerator()->GetCPUEngine();
  for (int64_t i = 0; i < x.numel(); ++i) {
    factors[i] = std::uniform_real_distribution<T>(1, 2)(*engine);
    values[i] = factors[i] * x.data<T>()[i];
  }
}

template <typename T, typename Context>
void JitterGradKernel(const Context& context,
                      const DenseTensor& noise,
                      const DenseTensor& out_grad,
                      DenseTensor* x_grad) {
  T* values = context.template Alloc<T>(x_grad);
  for (int64_t i = 0; i < noise.numel(); ++i) {
    values[i] = noise.data<T>()[i] * out_grad.data<T>()[i];
  }
}

}  // namespace phi

#define REGISTER(name, function) \
  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::function, double) {}

REGISTER(careless_reverse, CarelessReverseKernel)
REGISTER(twice, TwiceKernel)
REGISTER(endless, EndlessKernel)
REGISTER(overrun, OverrunKernel)
REGISTER(head, HeadKernel)
REGISTER(segment_max, SegmentMaxKernel)
REGISTER(jitter, JitterKernel)
REGISTER(jitter_grad, JitterGradKernel)
