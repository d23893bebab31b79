// The GPU kernels. They compile, but they have not been run on a GPU.

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "paddle/phi/backends/gpu/gpu_context.h"
#include "paddle/phi/core/kernel_registry.h"

namespace {

constexpr int kThreads = 256;

// Each block loops, so there can be fewer blocks than tasks.
unsigned Blocks(int64_t tasks) { return std::clamp<int64_t>(tasks, 1, 65535); }

// The sum of all values in the block, for each of its threads.
__device__ double BlockSum(double value) {
  using Reduce = cub::BlockReduce<double, kThreads>;
  __shared__ Reduce::TempStorage storage;
  __shared__ double total;
  __syncthreads();  // the previous call may still be reading these
  const double sum = Reduce(storage).Sum(value);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  return total;
}

template <typename T>
__global__ void Normalize(const T* x,
                          const T* scale,
                          int64_t rows,
                          int64_t width,
                          double epsilon,
                          T* out,
                          T* inverses) {
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const T* values = x + row * width;
    double squares = 0;
    for (int64_t i = threadIdx.x; i < width; i += kThreads) {
      squares += values[i] * values[i];
    }
    const T inverse = rsqrt(BlockSum(squares) / width + epsilon);
    if (threadIdx.x == 0) inverses[row] = inverse;
    for (int64_t i = threadIdx.x; i < width; i += kThreads) {
      out[row * width + i] = values[i] * inverse * (scale ? scale[i] : 1);
    }
  }
}

template <typename T>
__global__ void InputGradient(const T* x,
                              const T* scale,
                              const T* inverses,
                              const T* out_grad,
                              int64_t rows,
                              int64_t width,
                              T* x_grad) {
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const int64_t start = row * width;
    auto normed = [&](int64_t i) { return x[start + i] * inverses[row]; };
    auto normed_grad = [&](int64_t i) {
      return out_grad[start + i] * (scale ? scale[i] : 1);
    };
    double along = 0;
    for (int64_t i = threadIdx.x; i < width; i += kThreads) {
      along += normed_grad(i) * normed(i);
    }
    along = BlockSum(along) / width;
    for (int64_t i = threadIdx.x; i < width; i += kThreads) {
      x_grad[start + i] = (normed_grad(i) - normed(i) * along) * inverses[row];
    }
  }
}

template <typename T>
__global__ void WeightGradient(const T* x,
                               const T* inverses,
                               const T* out_grad,
                               int64_t rows,
                               int64_t width,
                               T* weight_grad) {
  for (int64_t i = blockIdx.x; i < width; i += gridDim.x) {
    double sum = 0;
    for (int64_t row = threadIdx.x; row < rows; row += kThreads) {
      sum += out_grad[row * width + i] * x[row * width + i] * inverses[row];
    }
    sum = BlockSum(sum);
    if (threadIdx.x == 0) weight_grad[i] = sum;
  }
}

}  // namespace

namespace phi {

template <typename T, typename Context>
void RmsNormKernel(const Context& dev_ctx,
                   const DenseTensor& x,
                   const paddle::optional<DenseTensor>& weight,
                   double epsilon,
                   DenseTensor* out,
                   DenseTensor* inverse_rms) {
  const int64_t rows = inverse_rms->numel();
  const int64_t width = x.dims()[x.dims().size() - 1];
  const T* scale = weight ? weight->data<T>() : nullptr;
  T* results = dev_ctx.template Alloc<T>(out);
  T* inverses = dev_ctx.template Alloc<T>(inverse_rms);
  Normalize<<<Blocks(rows), kThreads, 0, dev_ctx.stream()>>>(
      x.data<T>(), scale, rows, width, epsilon, results, inverses);
}

template <typename T, typename Context>
void RmsNormGradKernel(const Context& dev_ctx,
                       const DenseTensor& x,
                       const paddle::optional<DenseTensor>& weight,
                       const DenseTensor& inverse_rms,
                       const DenseTensor& out_grad,
                       DenseTensor* x_grad,
                       DenseTensor* weight_grad) {
  const int64_t rows = inverse_rms.numel();
  const int64_t width = x.dims()[x.dims().size() - 1];
  const T* scale = weight ? weight->data<T>() : nullptr;
  const T* inverses = inverse_rms.data<T>();
  const T* grads = out_grad.data<T>();
  if (x_grad) {
    T* x_grads = dev_ctx.template Alloc<T>(x_grad);
    InputGradient<<<Blocks(rows), kThreads, 0, dev_ctx.stream()>>>(
        x.data<T>(), scale, inverses, grads, rows, width, x_grads);
  }
  if (weight_grad) {
    T* weight_grads = dev_ctx.template Alloc<T>(weight_grad);
    WeightGradient<<<Blocks(width), kThreads, 0, dev_ctx.stream()>>>(
        x.data<T>(), inverses, grads, rows, width, weight_grads);
  }
}

}  // namespace phi

PD_REGISTER_KERNEL(
    rms_norm, GPU, ALL_LAYOUT, phi::RmsNormKernel, float, double) {}

PD_REGISTER_KERNEL(
    rms_norm_grad, GPU, ALL_LAYOUT, phi::RmsNormGradKernel, float, double) {}
