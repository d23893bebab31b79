// The plug-in device `toy`: two places, both in host memory.

#include <cstdlib>
#include <cstring>

#include "paddle/phi/backends/device_ext.h"

namespace {

thread_local int current_device = 0;
int kernel_calls = 0;

template <typename... Arguments>
C_Status Ignore(Arguments...) {
  return C_SUCCESS;
}

C_Status Copy(const C_Device, void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
  return C_SUCCESS;
}

// Fresh memory is NaN as a float, so that reading it fails a test.
C_Status Allocate(const C_Device, void** memory, size_t size) {
  *memory = std::memset(std::malloc(size), 0xff, size);
  return C_SUCCESS;
}

C_Status Free(const C_Device, void* memory, size_t) {
  std::free(memory);
  return C_SUCCESS;
}

}  // namespace

extern "C" int ToyCurrentDevice() { return current_device; }
extern "C" int ToyKernelCalls() { return kernel_calls; }
extern "C" void ToyCountKernelCall() { ++kernel_calls; }

void InitPlugin(CustomRuntimeParams* params) {
  PADDLE_CUSTOM_RUNTIME_CHECK_VERSION(params);
  params->device_type = const_cast<char*>("toy");
  params->sub_device_type = const_cast<char*>("1");

  C_DeviceInterface& api = *params->interface;
  std::memset(&api, 0, sizeof api);
  api.size = sizeof api;
  api.set_device = [](const C_Device device) {
    current_device = device->id;
    return C_SUCCESS;
  };
  api.get_device = [](const C_Device device) {
    device->id = current_device;
    return C_SUCCESS;
  };
  api.get_device_count = [](size_t* count) {
    *count = 2;
    return C_SUCCESS;
  };
  api.get_device_list = [](size_t* devices) {
    devices[0] = 0;
    devices[1] = 1;
    return C_SUCCESS;
  };

  api.init_device = api.deinit_device = api.synchronize_device = Ignore;
  api.create_stream = Ignore;
  api.destroy_stream = api.synchronize_stream = Ignore;
  api.create_event = Ignore;
  api.destroy_event = api.synchronize_event = Ignore;
  api.record_event = api.stream_wait_event = Ignore;

  api.device_memory_allocate = api.host_memory_allocate = Allocate;
  api.device_memory_deallocate = api.host_memory_deallocate = Free;
  api.memory_copy_h2d = api.memory_copy_d2h = api.memory_copy_d2d = Copy;
  api.device_memory_stats = [](const C_Device, size_t* total, size_t* free) {
    *total = *free = size_t{1} << 30;
    return C_SUCCESS;
  };
  api.device_min_chunk_size = [](const C_Device, size_t* size) {
    *size = 64;
    return C_SUCCESS;
  };
}
