// Kernel registration for kernels that live outside Paddle.
//
// Paddle's macros would replace a kernel of the same name that belongs to
// Paddle or to another package. Here they register it under OPGEN_KERNEL_NAME.

#pragma once

// Enables PD_REGISTER_PLUGIN_KERNEL where Paddle supports plug-in devices. With
// CUDA, that setting would make Paddle's macros drop the GPU kernels. The wheel
// lacks the oneDNN headers that PADDLE_WITH_DNNL needs.
#ifndef PADDLE_WITH_CUDA
#pragma push_macro("PADDLE_WITH_DNNL")
#include "paddle/phi/config.h"
#pragma pop_macro("PADDLE_WITH_DNNL")
#endif

#include <string>
#include <type_traits>

#include "paddle/phi/core/kernel_registry.h"

#define OPGEN_FIRST(first, ...) first
#define OPGEN_QUOTE(text) #text
// Expands the arguments before the macro quotes or pastes them.
#define OPGEN_APPLY(macro, ...) macro(__VA_ARGS__)

namespace phi {

struct OpgenKernelRegistrar : KernelRegistrar {
  // Always INNER: Paddle reads the OUTER kernels only when it starts.
  template <typename... Rest>
  OpgenKernelRegistrar(RegType, const char* name, Rest... rest)
      : KernelRegistrar(RegType::INNER, OwnName(name).c_str(), rest...) {}

  static std::string OwnName(const std::string& name) {
    return OPGEN_APPLY(OPGEN_QUOTE, OPGEN_KERNEL_NAME()) + name;
  }
};

}  // namespace phi

// Every registration macro ends in a phi::KernelRegistrar.
#define KernelRegistrar OpgenKernelRegistrar

namespace opgen {

// Whether a kernel or an infer-meta function is in a .cu source that was left
// out because Paddle has no CUDA.
inline bool NeedsCuda([[maybe_unused]] const std::string& name) {
#ifdef OPGEN_NEEDS_CUDA
  return std::string(OPGEN_NEEDS_CUDA).find(' ' + name + ' ') != name.npos;
#else
  return false;
#endif
}

[[noreturn]] inline void ThrowNeedsCuda(const std::string& name) {
  PADDLE_THROW(common::errors::Unavailable(
      "`%s` is defined in a .cu source, and this Paddle has no CUDA.", name));
}

// What does not fit the YAML, in the format that build_log.py reads.
struct Mismatches {
  void Add(const std::string& op, const char* func, const std::string& text) {
    if (!text.empty()) lines += "mismatch\t" + op + '\t' + func + '\t' + text;
  }

  std::string lines =
      phi::CustomKernelMap::Instance().GetMap().empty()
          ? ""
          : "library: error: kernels of Paddle's C API (PD_BUILD_PHI_KERNEL) "
            "are not supported; use PD_REGISTER_PLUGIN_KERNEL\n";
};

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

// The most common macro also checks the kernel against its declaration.
#undef PD_REGISTER_KERNEL
#define PD_REGISTER_KERNEL(name, backend, layout, function, ...)             \
  static_assert(decltype(::opgen::Matcher<::opgen::declared::name##_kernel,  \
                                          ::phi::backend##Context>::         \
                             Match(&function<OPGEN_FIRST(__VA_ARGS__, ),     \
                                             ::phi::backend##Context>,       \
                                   0))::value,                               \
                #function                                                    \
                " must have the parameters that ops.h declares for " #name); \
  _PD_REGISTER_KERNEL(::phi::RegType::INNER,                                 \
                      name,                                                  \
                      backend,                                               \
                      ::phi::backend##Context,                               \
                      layout,                                                \
                      function,                                              \
                      FUNCTION_KERNEL_INSTANTIATION,                         \
                      ARG_PARSE_FUNCTOR,                                     \
                      PHI_KERNEL,                                            \
                      PHI_VARIADIC_KERNEL,                                   \
                      __VA_ARGS__)
