// Helpers for writing kernels for the `toy` device.

#pragma once

#include <cmath>

#include "paddle/phi/backends/custom/custom_context.h"
#include "paddle/phi/core/kernel_registry.h"

extern "C" int ToyCurrentDevice();
extern "C" void ToyCountKernelCall();

namespace toy {

using phi::DenseTensor;

// Host memory can be read from any place, so this checks what real hardware
// would enforce: the kernel's device is current, and the inputs are on it.
template <typename... Tensors>
void Enter(const phi::DeviceContext& context, const Tensors&... inputs) {
  const phi::Place& place = context.GetPlace();
  PD_CHECK(ToyCurrentDevice() == place.GetDeviceId(),
           "a toy kernel ran while another device was current");
  PD_CHECK(((inputs.place() == place) && ...),
           "a toy kernel got an input from another place");
  ToyCountKernelCall();
}

// out[i] = function(inputs[i]...)
template <typename T, typename Function, typename... Tensors>
void Map(const phi::DeviceContext& context,
         DenseTensor* out,
         Function function,
         const Tensors&... inputs) {
  Enter(context, inputs...);
  T* values = context.Alloc<T>(out);
  for (int64_t i = 0; i < out->numel(); ++i) {
    values[i] = function(inputs.template data<T>()[i]...);
  }
}

}  // namespace toy
