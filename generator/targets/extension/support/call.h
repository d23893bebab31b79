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
#include "paddle/phi/core/dense_tensor.h"

namespace opgen {

// The tensors of one argument: none if it is absent, several if it is a list.
using Input = paddle::small_vector<const phi::DenseTensor*, 1>;
using Output = paddle::small_vector<phi::DenseTensor*, 1>;

inline bool IsGiven(const paddle::Tensor& tensor) {
  return tensor.defined() && tensor.dims().size() >= 0;
}

class Call {
 public:
  // To run the op.
  explicit Call(paddle::CustomOpKernelContext* context)
      : context_(context), attrs_(context->Attrs()) {}

  // To infer its outputs in a program. `metas` lists, for each input, its
  // number of tensors and then each one's dtype, rank and sizes.
  Call(const std::vector<int64_t>& metas, const std::vector<paddle::any>& attrs)
      : attrs_(attrs) {
    for (auto next = metas.begin(); next != metas.end();) {
      Input& input = traced_inputs_.emplace_back();
      for (int64_t count = *next++; count > 0; --count) {
        auto dtype = static_cast<phi::DataType>(*next++);
        int64_t rank = *next++;
        auto dims = common::make_ddim(std::vector<int64_t>(next, next + rank));
        next += rank;
        input.push_back(
            &temporaries_.emplace_back(std::shared_ptr<phi::Allocation>(),
                                       phi::DenseTensorMeta(dtype, dims)));
      }
    }
  }

  bool is_runtime() const { return context_ != nullptr; }

  Input input(size_t index) const {
    Input tensors = optional_input(index);
    if (tensors.empty()) {
      PADDLE_THROW(
          common::errors::InvalidArgument("Input %d is missing.", index));
    }
    return tensors;
  }

  Input optional_input(size_t index) const {
    if (!is_runtime()) return traced_inputs_.at(index);
    Input tensors;
    auto [start, end] = context_->InputRangeAt(index);
    for (size_t i = start; i < end; ++i) {
      const paddle::Tensor& tensor = context_->InputAt(i);
      if (IsGiven(tensor)) tensors.push_back(Dense(tensor));
    }
    return tensors;
  }

  template <typename T>
  T attr(size_t index) const {
    return Decode<T>(attrs_.at(index));
  }

  // A Scalar or an IntArray, for which the input `carrier` may stand.
  template <typename T>
  T attr(size_t index, size_t carrier) const {
    Input given = optional_input(carrier);
    T value = is_runtime() && !given.empty() ? T(*given[0]) : attr<T>(index);
    value.SetFromTensor(!given.empty());
    return value;
  }

  // An output that the kernel must allocate.
  Output output(size_t index, bool is_wanted = true) {
    Output tensors = optional_output(index);
    if (!is_wanted) return {};
    required_.append(tensors.begin(), tensors.end());
    return tensors;
  }

  Output optional_output(size_t index) {
    if (!is_runtime()) return {&traced_outputs_[index]};
    Output tensors = Outputs(index);
    // A program's executor leaves the last run's result in it.
    for (phi::DenseTensor* tensor : tensors) *tensor = phi::DenseTensor();
    return tensors;
  }

  // An output that takes the place of the input `source`, and reuses its
  // memory. A list can leave a custom op in no other way.
  Output output_in(size_t index, size_t source, bool is_wanted = true) {
    Input old = optional_input(source);
    Output tensors;
    if (!is_wanted || old.empty()) return tensors;
    if (is_runtime()) tensors = Outputs(index);
    for (size_t i = 0; i < old.size(); ++i) {
      if (!is_runtime()) tensors.push_back(&temporaries_.emplace_back());
      *tensors[i] = *old[i];
      overwritten_.emplace_back(const_cast<phi::DenseTensor*>(old[i]),
                                tensors[i]);
    }
    return tensors;
  }

  bool requires_data(const phi::DenseTensor* output) const {
    return std::count(required_.begin(), required_.end(), output) > 0;
  }

  // The gradient of a forward output. That of an unused one arrives undefined,
  // and becomes zeros like the input `output`.
  Input optional_output_grad(size_t index, size_t output) {
    Input gradient = optional_input(index);
    Input like = optional_input(output);
    if (!gradient.empty() || like.empty()) return gradient;
    return {Keep(paddle::experimental::full(common::vectorize(like[0]->dims()),
                                            0,
                                            like[0]->dtype(),
                                            like[0]->place()))};
  }

  Input output_grad(size_t index, size_t output) {
    input(output);  // which throws if the forward op left it out
    return optional_output_grad(index, output);
  }

  bool has_input(size_t index) const { return !optional_input(index).empty(); }

  bool has_any_input(std::initializer_list<size_t> indices) const {
    return std::any_of(indices.begin(), indices.end(), [&](size_t index) {
      return has_input(index);
    });
  }

  // Paddle also sends gradients to integers, where they mean nothing.
  bool has_gradient(size_t index) const {
    if (!has_input(index)) return false;
    std::string dtype = phi::DataTypeToString(input(index)[0]->dtype());
    return dtype != "bool" && dtype.find("int") == std::string::npos;
  }

  Input Cast(Input tensors, phi::DataType dtype) {
    for (const phi::DenseTensor*& each : tensors) {
      if (!is_runtime() || each->dtype() == dtype) continue;
      paddle::Tensor tensor(std::make_shared<phi::DenseTensor>(*each));
      each = Keep(paddle::experimental::cast(tensor, dtype));
    }
    return tensors;
  }

  void WriteBack() {
    for (auto [input, output] : overwritten_) *input = *output;
  }

  const std::map<size_t, phi::DenseTensor>& traced_outputs() const {
    return traced_outputs_;
  }

 private:
  static phi::DenseTensor* Dense(const paddle::Tensor& tensor) {
    if (!tensor.is_dense_tensor()) {
      PADDLE_THROW(
          common::errors::InvalidArgument("This op takes only dense tensors."));
    }
    return static_cast<phi::DenseTensor*>(tensor.impl().get());
  }

  Output Outputs(size_t index) {
    Output tensors;
    auto [start, end] = context_->OutputRangeAt(index);
    for (size_t i = start; i < end; ++i) {
      tensors.push_back(Dense(*context_->MutableOutputAt(i)));
    }
    return tensors;
  }

  const phi::DenseTensor* Keep(const paddle::Tensor& tensor) {
    return &temporaries_.emplace_back(*Dense(tensor));
  }

  paddle::CustomOpKernelContext* context_ = nullptr;
  const std::vector<paddle::any>& attrs_;
  std::vector<Input> traced_inputs_;
  std::map<size_t, phi::DenseTensor> traced_outputs_;
  std::list<phi::DenseTensor> temporaries_;
  paddle::small_vector<const phi::DenseTensor*> required_;
  std::vector<std::pair<phi::DenseTensor*, phi::DenseTensor*>> overwritten_;
};

}  // namespace opgen
