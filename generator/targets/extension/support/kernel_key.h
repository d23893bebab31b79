// The place and the dtype that an op asks for, and the kernel that serves them.

#pragma once

#include "functions.h"
#include "paddle/common/flags.h"
#include "paddle/phi/common/type_traits.h"

COMMON_DECLARE_bool(enable_api_kernel_fallback);
COMMON_DECLARE_bool(use_stride_kernel);

namespace opgen {

// Of several candidates, the first that has a dtype or a place counts.

inline phi::DataType DtypeOf(phi::DataType dtype) { return dtype; }

inline phi::DataType DtypeOf(int code) { return phi::TransToPhiDataType(code); }

inline phi::DataType DtypeOf(const Input& input) {
  return input.empty() ? phi::DataType::UNDEFINED : input[0]->dtype();
}

template <typename First, typename... Rest>
phi::DataType DtypeOf(const First& first, const Rest&... rest) {
  phi::DataType dtype = DtypeOf(first);
  return dtype == phi::DataType::UNDEFINED ? DtypeOf(rest...) : dtype;
}

inline phi::Place PlaceOf(const phi::Place& place) { return place; }

inline phi::Place PlaceOf(const Input& input) {
  bool has_data = !input.empty() && input[0]->has_allocation();
  return has_data ? input[0]->place() : phi::Place();
}

template <typename First, typename... Rest>
phi::Place PlaceOf(const First& first, const Rest&... rest) {
  phi::Place place = PlaceOf(first);
  bool is_defined = place.GetType() != phi::AllocationType::UNDEFINED;
  return is_defined ? place : PlaceOf(rest...);
}

// `dtype`, unless an input is complex.
inline phi::DataType Promoted(phi::DataType dtype,
                              std::initializer_list<Input> inputs) {
  auto has = [&](phi::DataType wanted) {
    return std::any_of(inputs.begin(), inputs.end(), [&](const Input& input) {
      return DtypeOf(input) == wanted;
    });
  };
  if (has(phi::DataType::COMPLEX128)) return phi::DataType::COMPLEX128;
  if (!has(phi::DataType::COMPLEX64)) return dtype;
  return has(phi::DataType::FLOAT64) ? phi::DataType::COMPLEX128
                                     : phi::DataType::COMPLEX64;
}

// The last device that holds one of the tensors, or else the CPU.
inline phi::Place DeviceOf(std::initializer_list<Input> inputs) {
  phi::Place device = phi::CPUPlace();
  for (const Input& input : inputs) {
    for (const phi::DenseTensor* tensor : input) {
      if (!tensor->has_allocation()) continue;
      if (phi::TransToPhiBackend(tensor->place()) == phi::Backend::CPU) continue;
      device = tensor->place();
    }
  }
  return device;
}

struct Selection {
  const phi::Kernel* kernel = nullptr;  // null if there is none
  phi::Place place;                     // the CPU, after a fallback
  bool is_strided = false;
};

inline bool AllowsGpudnn(const Input& tensors) {
  return std::all_of(tensors.begin(), tensors.end(), [](auto* tensor) {
    return tensor->meta().use_gpudnn;
  });
}

using Backends = paddle::small_vector<phi::Backend, 3>;

// A strided kernel comes first, as in eager mode. Paddle's dense `view_shape`
// ignores the shape, and its dense `transpose` cannot write over its input.
inline Selection SelectAmong(const phi::KernelKeyMap& registered,
                             const Backends& backends,
                             const phi::Place& place,
                             phi::DataType dtype) {
  using phi::DataLayout;
  for (bool is_strided : {true, false}) {
    if (is_strided && !FLAGS_use_stride_kernel) continue;
    for (phi::Backend backend : backends) {
      auto layout = is_strided ? DataLayout::STRIDED : DataLayout::ALL_LAYOUT;
      auto found = registered.find({backend, layout, dtype});
      if (found == registered.end() && !is_strided) {
        found = registered.find({backend, DataLayout::NCHW, dtype});
      }
      if (found != registered.end()) return {&found->second, place, is_strided};
    }
  }
  return {};
}

inline Selection Select(const Kernel& kernel,
                        const Call& call,
                        const phi::Place& place,
                        phi::DataType dtype) {
  using phi::Backend;
  const phi::KernelKeyMap* registered = kernel.Registered();
  if (!registered) return {};
  Backend device = phi::TransToPhiBackend(place);
  Backends backends;
  if (device == Backend::GPU && AllowsGpudnn(call.operands())) {
    backends.push_back(Backend::GPUDNN);
  }
  backends.push_back(device);
  // CUSTOM is for the kernels that serve every plug-in device.
  if (device > Backend::NUM_BACKENDS) backends.push_back(Backend::CUSTOM);
  Selection selected = SelectAmong(*registered, backends, place, dtype);
  if (selected.kernel || !FLAGS_enable_api_kernel_fallback) return selected;
  return SelectAmong(*registered, {Backend::CPU}, phi::CPUPlace(), dtype);
}

}  // namespace opgen
