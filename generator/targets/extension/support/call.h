// One call of a custom op, as the dense tensors and attributes that phi takes.

#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "attributes.h"
#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/phi/api/include/context_pool.h"
#include "paddle/phi/core/dense_tensor.h"
#include "paddle/phi/core/kernel_factory.h"
#include "paddle/phi/core/meta_tensor.h"
#include "slots.h"

namespace opgen {

// The tensors of one argument: none if it is absent, several if it is a list.
using Input = paddle::small_vector<const phi::DenseTensor*, 1>;
using Output = paddle::small_vector<phi::DenseTensor*, 1>;

inline phi::DeviceContext* ContextOf(const phi::Place& place) {
  return paddle::experimental::DeviceContextPool::Instance().GetMutable(place);
}

inline paddle::Tensor AsTensor(const phi::DenseTensor& tensor) {
  return paddle::Tensor(std::make_shared<phi::DenseTensor>(tensor));
}

inline phi::DenseTensor* Dense(const paddle::Tensor& tensor) {
  if (!tensor.is_dense_tensor()) {
    PADDLE_THROW(
        common::errors::InvalidArgument("This op takes only dense tensors."));
  }
  return static_cast<phi::DenseTensor*>(tensor.impl().get());
}

// The predictor gives a custom op oneDNN's blocked layouts as they are.
inline phi::DenseTensor FromOneDnn(const phi::DenseTensor& tensor) {
  const phi::Kernel& kernel = phi::KernelFactory::Instance().SelectKernel(
      "onednn_to_paddle_layout",
      {phi::Backend::CPU, phi::DataLayout::ALL_LAYOUT, tensor.dtype()});
  using Convert = void (*)(const phi::DeviceContext&,
                           const phi::DenseTensor&,
                           int layout,
                           phi::DenseTensor*);
  phi::DenseTensor plain;
  kernel.GetVariadicKernelFn<Convert>()(*ContextOf(phi::CPUPlace()),
                                        tensor,
                                        static_cast<int>(phi::DataLayout::ANY),
                                        &plain);
  phi::MetaTensor(&plain).set_layout(phi::DataLayout::NCHW);
  return plain;
}

class Call {
 public:
  // To run the op.
  Call(const Slots& slots, paddle::CustomOpKernelContext* context)
      : slots_(slots), context_(context), attrs_(context->Attrs()) {}

  // To infer its outputs in a program. `metas` lists, for each input, its
  // number of tensors and then each one's dtype, rank and sizes.
  Call(const Slots& slots,
       const std::vector<int64_t>& metas,
       const std::vector<paddle::any>& attrs)
      : slots_(slots), attrs_(attrs) {
    for (auto next = metas.begin(); next != metas.end();) {
      Output& input = traced_inputs_.emplace_back();
      for (int64_t count = *next++; count > 0; --count) {
        auto dtype = static_cast<phi::DataType>(*next++);
        int64_t rank = *next++;
        auto dims = common::make_ddim(std::vector<int64_t>(next, next + rank));
        next += rank;
        input.push_back(Keep({std::shared_ptr<phi::Allocation>(),
                              phi::DenseTensorMeta(dtype, dims)}));
      }
    }
  }

  bool is_runtime() const { return context_ != nullptr; }

  bool is_in_place() const { return slots_.is_in_place; }

  // Whether an executor runs the op. Only eager tensors have autograd data.
  bool is_in_program() const {
    auto is_eager = [](auto& tensor) { return tensor.get_autograd_meta(); };
    const auto& outputs = *context_->AllMutableOutput();
    return std::none_of(outputs.begin(), outputs.end(), is_eager);
  }

  Input input(std::string_view name) {
    Input tensors = optional_input(name);
    if (tensors.empty()) {
      PADDLE_THROW(common::errors::InvalidArgument("The input `%s` is missing.",
                                                   std::string(name)));
    }
    return tensors;
  }

  Input optional_input(std::string_view name) {
    Input tensors;
    for (phi::DenseTensor* tensor : Given(Find(slots_.inputs, name).value())) {
      bool is_blocked = tensor->layout() == phi::DataLayout::ONEDNN;
      tensors.push_back(is_blocked ? Keep(FromOneDnn(*tensor)) : tensor);
    }
    return tensors;
  }

  bool has_input(std::string_view name) const {
    return !Given(Find(slots_.inputs, name).value()).empty();
  }

  // Every tensor that the custom op was given.
  Input operands() const {
    Input tensors;
    for (size_t index = 0; index < slots_.inputs.size(); ++index) {
      for (phi::DenseTensor* tensor : Given(index)) tensors.push_back(tensor);
    }
    return tensors;
  }

  // An input of the same name may give the value of a Scalar or an IntArray.
  template <typename T>
  T attr(std::string_view name) {
    T value = Decode<T>(attrs_[Find(slots_.attrs, name).value()]);
    if constexpr (std::is_same_v<T, phi::Scalar> ||
                  std::is_same_v<T, phi::IntArray>) {
      if (Find(slots_.inputs, name) && has_input(name)) {
        if (is_runtime()) value = T(*input(name)[0]);
        value.SetFromTensor(true);
      }
    }
    return value;
  }

  // An output that the kernel must allocate.
  Output output(std::string_view name, bool is_wanted = true) {
    Output tensors = optional_output(name, is_wanted);
    required_.append(tensors.begin(), tensors.end());
    return tensors;
  }

  Output optional_output(std::string_view name, bool is_wanted = true) {
    if (auto flag = Find(slots_.flags, name)) {
      is_wanted = Decode<bool>(attrs_[*flag]);
    }
    size_t index = Find(slots_.outputs, name).value();
    auto source = slots_.written_into.find(index);
    if (source != slots_.written_into.end()) {
      return is_wanted ? WrittenInto(source->second, index) : Output();
    }
    Output tensors =
        is_runtime() ? Results(index) : Output{&traced_outputs_[index]};
    // A program's executor leaves the last run's result in it.
    for (phi::DenseTensor* tensor : tensors) *tensor = phi::DenseTensor();
    return is_wanted ? tensors : Output();
  }

  bool requires_data(const phi::DenseTensor* output) const {
    return std::count(required_.begin(), required_.end(), output) > 0;
  }

  // Some of Paddle's functions leave out an output that is not `optional`. A
  // program needs a type for it, since the kernel may still fill it.
  void AllowUnsetOutputs(phi::DataType dtype) {
    for (phi::MetaTensor output : is_runtime() ? Output() : required_) {
      if (output.dims().size() >= 0) continue;
      output.set_dims(common::make_ddim({-1}));
      output.set_dtype(dtype);
    }
    required_.clear();
  }

  bool is_overwritten(const phi::DenseTensor* output) const {
    return std::any_of(overwritten_.begin(), overwritten_.end(), [&](auto pair) {
      return pair.second == output;
    });
  }

  // The gradient of the forward op's `output`. That of an unused one arrives
  // undefined, and becomes zeros.
  Input optional_output_grad(const std::string& output) {
    Input gradient = optional_input(paddle::Grad(output));
    if (!gradient.empty() || !has_input(output)) return gradient;
    paddle::Tensor like = AsTensor(*input(output)[0]);
    return {Keep(*Dense(paddle::experimental::full(
        like.shape(), 0, like.dtype(), like.place())))};
  }

  Input output_grad(const std::string& output) {
    input(output);  // which throws if the forward op left it out
    return optional_output_grad(output);
  }

  // Paddle also sends gradients to integers, where they mean nothing.
  bool has_gradient(const std::string& output) {
    Input gradient = optional_input(paddle::Grad(output));
    if (gradient.empty()) return false;
    std::string dtype = phi::DataTypeToString(gradient[0]->dtype());
    return dtype != "bool" && dtype.find("int") == std::string::npos;
  }

  bool has_any_gradient(std::initializer_list<std::string> outputs) const {
    return std::any_of(outputs.begin(), outputs.end(), [&](auto& output) {
      return has_input(paddle::Grad(output));
    });
  }

  // Holds a tensor until the call ends.
  phi::DenseTensor* Keep(const phi::DenseTensor& tensor) {
    return &temporaries_.emplace_back(tensor);
  }

  void WriteBack() {
    for (auto [input, output] : overwritten_) *input = *output;
  }

  const std::map<size_t, phi::DenseTensor>& traced_outputs() const {
    return traced_outputs_;
  }

 private:
  Output Given(size_t input) const {
    if (!is_runtime()) return traced_inputs_.at(input);
    Output tensors;
    auto [start, end] = context_->InputRangeAt(input);
    for (size_t i = start; i < end; ++i) {
      const paddle::Tensor& tensor = context_->InputAt(i);
      if (tensor.defined() && tensor.dims().size() >= 0) {
        tensors.push_back(Dense(tensor));
      }
    }
    return tensors;
  }

  Output Results(size_t output) const {
    Output tensors;
    auto [start, end] = context_->OutputRangeAt(output);
    for (size_t i = start; i < end; ++i) {
      const paddle::Tensor& tensor = *context_->MutableOutputAt(i);
      if (tensor.defined()) tensors.push_back(Dense(tensor));
    }
    return tensors;
  }

  // An output that replaces an input. A list can leave a custom op in no other
  // way.
  Output WrittenInto(size_t input, size_t output) {
    Output old = Given(input), tensors;
    if (is_runtime() && !old.empty()) tensors = Results(output);
    if (is_runtime() && tensors.size() != old.size()) {
      PADDLE_THROW(common::errors::InvalidArgument(
          "`%s` cannot start with an empty tensor.", slots_.inputs[input]));
    }
    for (size_t i = 0; i < old.size(); ++i) {
      if (!is_runtime()) tensors.push_back(Keep({}));
      *tensors[i] = *old[i];
      overwritten_.emplace_back(old[i], tensors[i]);
    }
    return tensors;
  }

  const Slots& slots_;
  paddle::CustomOpKernelContext* context_ = nullptr;
  const std::vector<paddle::any>& attrs_;
  std::vector<Output> traced_inputs_;
  std::map<size_t, phi::DenseTensor> traced_outputs_;
  std::list<phi::DenseTensor> temporaries_;
  Output required_;
  std::vector<std::pair<phi::DenseTensor*, phi::DenseTensor*>> overwritten_;
};

}  // namespace opgen
