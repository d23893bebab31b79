// PD_REGISTER_KERNEL, for kernels that live outside Paddle.
//
// Paddle's macro would replace a kernel of Paddle's own, or of another
// package, that has the same name. This one registers under OPGEN_KERNEL_NAME,
// and holds the kernel to its declaration in ops.h.

#pragma once

#include <type_traits>

#include "paddle/phi/core/kernel_registry.h"

namespace opgen {

template <typename Declared, typename Context>
struct Matcher;

template <typename... Arguments, typename Context>
struct Matcher<void(const phi::CPUContext&, Arguments...), Context> {
  using Expected = void(const Context&, Arguments...);

  template <typename Function>
  static std::is_same<Function, Expected> Match(Function*, int);
  // A definition that differs from the declaration overloads it, and nothing
  // can be deduced from a set of overloads.
  static std::false_type Match(Expected*, ...);
};

}  // namespace opgen

#define OPGEN_FIRST(first, ...) first
// Expands the kernel's name, before Paddle's macro pastes it.
#define OPGEN_APPLY(macro, ...) macro(__VA_ARGS__)

#undef PD_REGISTER_KERNEL
#define PD_REGISTER_KERNEL(name, backend, layout, function, ...)             \
  static_assert(decltype(::opgen::Matcher<::opgen::declared::name##_kernel,  \
                                          ::phi::backend##Context>::         \
                             Match(&function<OPGEN_FIRST(__VA_ARGS__, ),     \
                                             ::phi::backend##Context>,       \
                                   0))::value,                               \
                #function                                                    \
                " must have the parameters that ops.h declares for " #name); \
  OPGEN_APPLY(_PD_REGISTER_KERNEL,                                           \
              ::phi::RegType::INNER,                                         \
              OPGEN_KERNEL_NAME(name),                                       \
              backend,                                                       \
              ::phi::backend##Context,                                       \
              layout,                                                        \
              function,                                                      \
              FUNCTION_KERNEL_INSTANTIATION,                                 \
              ARG_PARSE_FUNCTOR,                                             \
              PHI_KERNEL,                                                    \
              PHI_VARIADIC_KERNEL,                                           \
              __VA_ARGS__)

#undef PD_REGISTER_KERNEL_FOR_ALL_DTYPE
#define PD_REGISTER_KERNEL_FOR_ALL_DTYPE(name, backend, layout, function) \
  OPGEN_APPLY(_PD_REGISTER_KERNEL_FOR_ALL_DTYPE,                          \
              ::phi::RegType::INNER,                                      \
              OPGEN_KERNEL_NAME(name),                                    \
              backend,                                                    \
              layout,                                                     \
              function)
