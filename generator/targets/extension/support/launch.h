// What Paddle does around a kernel: it transforms the inputs, lets outputs share
// their memory, and returns the outputs to the device after a fallback.

#pragma once

#include "kernel_key.h"
#include "paddle/phi/core/tensor_utils.h"
#ifdef PADDLE_WITH_CUSTOM_DEVICE
#include "paddle/phi/backends/device_manager.h"
#endif
#if defined(PADDLE_WITH_CUDA) || defined(PADDLE_WITH_HIP)
#include "paddle/phi/backends/gpu/gpu_info.h"
#endif

namespace opgen {

// The inputs that the YAML lists under `data_transform`.
struct SkipTransform {
  Input& input;
};

struct SupportTransDtype {
  Input& input;
};

// Reuses the memory of `copy` where it can.
inline void Copy(const phi::DenseTensor& tensor,
                 const phi::Place& place,
                 phi::DenseTensor* copy) {
  bool changes_place = tensor.place() != place;
  if (changes_place) ContextOf(tensor.place())->Wait();
  bool is_to_cpu = place.GetType() == phi::AllocationType::CPU;
  const phi::DeviceContext& context =
      *ContextOf(is_to_cpu ? tensor.place() : place);
  phi::Copy(context, tensor, place, /*blocking=*/changes_place, copy);
}

// One run of a kernel. While a program is built, the steps change only metas.
class Launch {
 public:
  Launch(Call& call,
         const Kernel& kernel,
         const phi::Place& place,
         phi::DataType dtype)
      : call_(call),
        name_(kernel.name()),
        place_(Computing(place)),
        dtype_(dtype) {
    selected_ = Select(kernel, call, place_, dtype);
    if (!kernel.is_own()) call.AllowUnsetOutputs(dtype);
    if (!call.is_runtime()) return;
    if (!kernel.Registered()) ThrowNeedsCuda(name_);
    if (!selected_.kernel) {
      PADDLE_THROW(common::errors::NotFound(
          "The kernel `%s` is not registered for %s on %s. There it has: %s.",
          name_,
          phi::DataTypeToString(dtype),
          place_,
          kernel.DtypesOn(phi::TransToPhiBackend(place_))));
    }
    MakeDeviceCurrent();
    is_in_program_ = call.is_in_program();
    if (is_in_program_ && !call.operands().empty()) {
      operands_place_ = Computing(DeviceOf({call.operands()}));
    }
  }

  // Takes the kernel's inputs, in its order.
  template <typename... Inputs>
  void Transform(Inputs&&... inputs) {
    if (!selected_.kernel) return;
    size_t index = 0;
    (TransformInput(selected_.kernel->InputAt(index++), inputs), ...);
  }

  // `inplace`: the output starts as the input. Unless the call is in place, it
  // starts as a copy.
  void InPlace(Input& input, const Output& output) {
    for (size_t i = 0; i < std::min(input.size(), output.size()); ++i) {
      if (call_.is_in_place()) homes_.emplace(output[i], *output[i]);
      if (call_.is_in_place() || !input[i]->has_allocation()) {
        // In a program they are one object, which infer-meta would change.
        if (input[i] == output[i]) input[i] = call_.Keep(*input[i]);
        *output[i] = *input[i];
      } else {
        Copy(*input[i], input[i]->place(), output[i]);
      }
    }
  }

  // The same for a kernel that Paddle only ever runs in place. It may read
  // through the input what it wrote to the output, or check that both are one.
  void AlwaysInPlace(Input& input, const Output& output) {
    InPlace(input, output);
    std::copy_n(output.begin(), std::min(input.size(), output.size()), input.begin());
  }

  // `view`: the output shares the input's memory.
  void View(Input& input, const Output& output) {
    if (input.empty() || output.empty()) return;
    if (call_.is_overwritten(output[0])) return InPlace(input, output);
    if (auto moved = originals_.find(input[0]); moved != originals_.end()) {
      homes_.emplace(output[0], *moved->second);
    }
    *output[0] = *input[0];
    views_.push_back(output[0]);
  }

  template <typename... Arguments>
  void operator()(const Arguments&... arguments) {
    if (!call_.is_runtime()) return (MakeReal(arguments), ...);
    phi::KernelContext context(ContextOf(selected_.place));
    (Add(&context, arguments), ...);
    (*selected_.kernel)(&context);
    for (const Started& started : outputs_) Finish(started);
  }

 private:
  // An output, and what it had before the kernel ran.
  struct Started {
    phi::DenseTensor* output;
    const phi::Allocation* memory;  // which `inplace` or `view` gave it
    phi::DDim dims;
    phi::DataType dtype;
  };

  static const std::shared_ptr<phi::Allocation>& MemoryOf(
      const phi::DenseTensor* tensor) {
    return phi::DenseTensorUtils::GetHolder(*tensor);
  }

  // Pinned memory belongs to the current GPU.
  static phi::Place Computing(const phi::Place& place) {
    if (place.GetType() != phi::AllocationType::GPUPINNED) return place;
    return phi::TransToPhiPlace(phi::TransToPhiBackend(place));
  }

  void MakeDeviceCurrent() {
#ifdef PADDLE_WITH_CUSTOM_DEVICE
    if (place_.GetType() == phi::AllocationType::CUSTOM) {
      phi::DeviceManager::SetDevice(place_);
    }
#endif
#if defined(PADDLE_WITH_CUDA) || defined(PADDLE_WITH_HIP)
    if (place_.GetType() == phi::AllocationType::GPU) {
      gpu_guard_.emplace(place_.GetDeviceId());
    }
#endif
  }

  void TransformInput(const phi::TensorArgDef&, SkipTransform) {}

  void TransformInput(const phi::TensorArgDef& wanted, SupportTransDtype given) {
    for (auto& tensor : given.input) tensor = Moved(Cast(tensor, wanted), wanted);
  }

  void TransformInput(const phi::TensorArgDef& wanted, Input& input) {
    for (auto& tensor : input) {
      phi::DataType dtype = tensor->dtype();
      bool is_index = dtype == phi::DataType::INT32 ||
                      dtype == phi::DataType::INT64 ||
                      dtype == phi::DataType::BOOL;
      bool is_cast = phi::IsComplexType(wanted.dtype) && !is_index;
      tensor = Moved(is_cast ? Cast(tensor, wanted) : tensor, wanted);
    }
  }

  const phi::DenseTensor* Cast(const phi::DenseTensor* tensor,
                               const phi::TensorArgDef& wanted) {
    bool takes_any = wanted.dtype == phi::DataType::UNDEFINED;
    if (takes_any || tensor->dtype() == wanted.dtype) return tensor;
    if (tensor->has_allocation()) {
      auto cast = paddle::experimental::cast(AsTensor(*tensor), wanted.dtype);
      MakeDeviceCurrent();  // the input may be on another
      return call_.Keep(*Dense(cast));
    }
    phi::DenseTensor* meta = call_.Keep(*tensor);
    phi::MetaTensor(meta).set_dtype(wanted.dtype);
    return meta;
  }

  const phi::DenseTensor* Moved(const phi::DenseTensor* tensor,
                                const phi::TensorArgDef& wanted) {
    if (wanted.backend == phi::Backend::ALL_BACKEND) return tensor;
    bool is_on_cpu = wanted.backend == phi::Backend::CPU;
    phi::Place place = is_on_cpu ? phi::CPUPlace() : selected_.place;
    if (!tensor->has_allocation() || tensor->place() == place) return tensor;
    phi::DenseTensor* copy = call_.Keep({});
    Copy(*tensor, place, copy);
    MakeDeviceCurrent();  // a copy makes its source current
    originals_[copy] = tensor;
    return copy;
  }

  // Infer-meta sees a complex kernel's inputs as complex, even if the kernel has
  // registered an output as real.
  template <typename Argument>
  void MakeReal(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Output>) {
      if (!selected_.kernel || !phi::IsComplexType(dtype_)) return;
      phi::DataType dtype = selected_.kernel->OutputAt(next_output_++).dtype;
      for (phi::DenseTensor* output : argument) {
        if (dtype == phi::dtype::ToReal(dtype_) && output->dtype() == dtype_) {
          phi::MetaTensor(output).set_dtype(dtype);
        }
      }
    }
  }

  void Add(phi::KernelContext* context, const Input& input) {
    if (input.size() > 1)
      return context->EmplaceBackInputs({input.begin(), input.end()});
    context->EmplaceBackInput(input.empty() ? nullptr : input[0]);
  }

  void Add(phi::KernelContext* context, const Output& output) {
    for (phi::DenseTensor* tensor : output) {
      outputs_.push_back(
          {tensor, MemoryOf(tensor).get(), tensor->dims(), tensor->dtype()});
    }
    if (output.size() > 1)
      return context->EmplaceBackOutputs({output.begin(), output.end()});
    context->EmplaceBackOutput(output.empty() ? nullptr : output[0]);
  }

  template <typename Attribute>
  void Add(phi::KernelContext* context, const Attribute& attribute) {
    context->EmplaceBackAttr(attribute);
  }

  void Finish(const Started& started) {
    phi::DenseTensor* output = started.output;
    if (!output->has_allocation() && !Allocate(output)) return;
    if (is_in_program_ && selected_.is_strided) RequireInferredMeta(started);
    // As after `*out = x`. Only what the YAML declares may stay shared.
    bool is_borrowed = MemoryOf(output).use_count() > 1 &&
                       MemoryOf(output).get() != started.memory &&
                       output->numel() > 0;
    bool has_fallen_back = selected_.place != place_;
    bool has_moved = has_fallen_back || !originals_.empty();
    if (!is_borrowed && !has_moved && !is_in_program_) return;
    // A program knows of no strides and no shared memory, and would let a later
    // op write into the input.
    bool is_view = std::count(views_.begin(), views_.end(), output) > 0;
    if (!output->meta().is_contiguous()) {
      *output = *Dense(AsTensor(*output).contiguous());
      is_view = is_borrowed = false;
    }
    // It also expects every output on the device of the operands.
    phi::Place place =
        operands_place_.value_or(has_fallen_back ? place_ : output->place());
    if (ReturnHome(output)) is_borrowed = false;
    if (output->place() != place || is_borrowed || (is_view && is_in_program_)) {
      phi::DenseTensor own;
      Copy(*output, place, &own);
      *output = own;
    }
  }

  // Infer-meta gives `as_strided` the shape of its input, and `view_dtype` the
  // dtype. The rest of a program would be built for those.
  void RequireInferredMeta(const Started& started) const {
    const phi::DenseTensor& output = *started.output;
    bool has_dims = output.dims() == started.dims ||
                    common::contain_unknown_dim(started.dims);
    if (has_dims && output.dtype() == started.dtype) return;
    PADDLE_THROW(common::errors::Unimplemented(
        "The kernel `%s` gives %s [%s], but its infer-meta function gives %s "
        "[%s]. Such an op runs only eagerly.",
        name_,
        phi::DataTypeToString(output.dtype()),
        output.dims(),
        phi::DataTypeToString(started.dtype),
        started.dims));
  }

  // What was written elsewhere goes into the input that it was meant for.
  bool ReturnHome(phi::DenseTensor* output) {
    auto found = homes_.find(output);
    if (found == homes_.end()) return false;
    phi::DenseTensor& home = found->second;
    bool fits = home.dims() == output->dims() && home.dtype() == output->dtype() &&
                home.layout() == output->layout() && home.has_allocation();
    if (fits && home.data() != output->data()) {
      Copy(*output, home.place(), &home);
      *output = home;
    }
    return fits;
  }

  // Gives an empty output its memory. Reading one that has none would crash.
  bool Allocate(phi::DenseTensor* output) {
    if (output->dims().size() > 0 && output->numel() == 0 &&
        output->dtype() != phi::DataType::UNDEFINED) {
      ContextOf(selected_.place)->Alloc(output, output->dtype());
    } else if (call_.requires_data(output)) {
      PADDLE_THROW(common::errors::PreconditionNotMet(
          "The kernel `%s` did not allocate one of its outputs.", name_));
    }
    return output->has_allocation();
  }

  Call& call_;
  const std::string& name_;
  phi::Place place_;
  phi::DataType dtype_;
  Selection selected_;
  size_t next_output_ = 0;
  bool is_in_program_ = false;
  std::optional<phi::Place> operands_place_;
  paddle::small_vector<Started, 4> outputs_;
  paddle::small_vector<phi::DenseTensor*> views_;
  // For the copy of each input that was moved, that input.
  std::map<const phi::DenseTensor*, const phi::DenseTensor*> originals_;
  // For each output that writes an input, the memory that the caller sees.
  std::map<const phi::DenseTensor*, phi::DenseTensor> homes_;
#if defined(PADDLE_WITH_CUDA) || defined(PADDLE_WITH_HIP)
  std::optional<phi::backends::gpu::GPUDeviceGuard> gpu_guard_;
#endif
};

}  // namespace opgen
