// The functions that PD_BUILD_OP is given. Only ops.cc may include this.

#pragma once

#include "call.h"

namespace opgen {

// One wrapper serves as an op's kernel, its InferShape and its InferDtype.
using Wrapper = void(Call&);

// PD_BUILD_OP takes plain function pointers, so each op needs its own.
#define OPGEN_RUN(type, order, wrapper)            \
  [](paddle::CustomOpKernelContext* context) {     \
    static const opgen::Slots slots(#type, order); \
    opgen::Run(wrapper, slots, context);           \
  }
#define OPGEN_KERNEL_FN(type, wrapper) OPGEN_RUN(type, 0, wrapper)
#define OPGEN_GRAD_KERNEL_FN(type, wrapper) OPGEN_RUN(type, 1, wrapper)
#define OPGEN_INFER(function, type, wrapper)         \
  [](const auto&, const auto&, const auto& attrs) {  \
    static const opgen::Slots slots(#type, 0);       \
    return function(opgen::Trace(wrapper, slots, attrs)); \
  }
#define OPGEN_SHAPE_FN(type, wrapper) OPGEN_INFER(opgen::Shapes, type, wrapper)
#define OPGEN_DTYPE_FN(type, wrapper) OPGEN_INFER(opgen::Dtypes, type, wrapper)

inline void Run(Wrapper wrapper,
                const Slots& slots,
                paddle::CustomOpKernelContext* context) {
  Call call(slots, context);
  wrapper(call);
  call.WriteBack();
}

// While Python adds an op to a program, it passes the inputs' metas here, since
// Paddle gives InferShape and InferDtype each only half of what infer-meta needs.
// An error goes back the same way, since Paddle would abort on an exception.
struct Tracing {
  std::optional<std::vector<int64_t>> metas;
  std::string error;
};

static thread_local Tracing tracing;

extern "C" void OpgenBeginTracing(const int64_t* metas, size_t size) {
  tracing = {std::vector<int64_t>(metas, metas + size), ""};
}

extern "C" const char* OpgenEndTracing() {
  tracing.metas.reset();
  return tracing.error.c_str();
}

using Metas = std::vector<phi::DenseTensorMeta>;

// The metas of the outputs that are not written into an input.
static Metas Trace(Wrapper wrapper,
                   const Slots& slots,
                   const std::vector<paddle::any>& attrs) {
  size_t count = slots.outputs.size() - slots.written_into.size();
  // Each output needs a type. custom_op.py knows this one as "absent".
  const phi::DenseTensorMeta absent(phi::DataType::BOOL,
                                    common::make_ddim({0, 0, 0, 0, 0, 0, 0}));
  Metas placeholders(count, absent), metas;
  // The executor asks again before each run, which then sets the metas itself.
  if (!tracing.metas) return placeholders;
  try {
    Call call(slots, *tracing.metas, attrs);
    wrapper(call);
    for (const auto& [index, tensor] : call.traced_outputs()) {
      bool has_dims = tensor.dims().size() >= 0;
      bool has_dtype = tensor.dtype() != phi::DataType::UNDEFINED;
      if (call.requires_data(&tensor) && !(has_dims && has_dtype)) {
        PADDLE_THROW(common::errors::PreconditionNotMet(
            "Infer-meta must set the dims and the dtype of `%s`.",
            slots.outputs[index]));
      }
      metas.push_back(has_dims ? tensor.meta() : absent);
      if (!has_dtype) metas.back().dtype = absent.dtype;
    }
  } catch (const std::exception& error) {
    tracing.error = error.what();
    return placeholders;
  }
  return metas;
}

inline std::vector<std::vector<int64_t>> Shapes(const Metas& metas) {
  std::vector<std::vector<int64_t>> shapes;
  for (const auto& meta : metas) shapes.push_back(common::vectorize(meta.dims));
  return shapes;
}

inline std::vector<phi::DataType> Dtypes(const Metas& metas) {
  std::vector<phi::DataType> dtypes;
  for (const auto& meta : metas) dtypes.push_back(meta.dtype);
  return dtypes;
}

inline void RefuseGradient(const char* op, const char* output) {
  PADDLE_THROW(common::errors::Unimplemented(
      "The YAML gives `%s` no gradient through `%s`. Declare a grad op that "
      "takes it, or detach() it.",
      op,
      output));
}

// The kernel of a grad op that only tells Paddle that there is a gradient.
// eager.py and programs.py compute it with the op's rule.
inline void LeftToPython(paddle::CustomOpKernelContext*) {
  PADDLE_THROW(common::errors::Unimplemented(
      "This op has a gradient only when called through its Python package."));
}

// Gives a zero if a gradient is all zeros, and fails otherwise. A program
// differentiates all its outputs, and feeds zeros to those that no loss uses.
inline void RefuseNonzero(paddle::CustomOpKernelContext* context) {
  namespace api = paddle::experimental;
  const paddle::Tensor& gradient = context->InputAt(0);
  if (gradient.numel() > 0) {
    auto is_nonzero = api::any(api::cast(gradient, phi::DataType::BOOL));
    if (*is_nonzero.copy_to(phi::CPUPlace(), true).data<bool>()) {
      PADDLE_THROW(
          common::errors::Unimplemented("%s", context->AttrAt<std::string>(0)));
    }
  }
  paddle::AssignTensorImpl(api::full({}, 0, gradient.dtype(), gradient.place()),
                           context->MutableOutputAt(0));
}

inline std::vector<std::vector<int64_t>> NoDims() { return {{}}; }

}  // namespace opgen
