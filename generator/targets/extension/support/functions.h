// Finding infer-meta functions and kernels: the project's own if it has one of
// that name, or else Paddle's.

#pragma once

#include <dlfcn.h>

#include <set>
#include <sstream>

#include "call.h"
#include "paddle/phi/core/kernel_registry.h"

namespace opgen {

// The metas of a tensor argument. They convert to the type of its parameter.
class MetaArgument {
 public:
  using List = std::vector<const phi::MetaTensor*>;

  template <typename Tensors>
  explicit MetaArgument(const Tensors& tensors)
      : metas_(tensors.begin(), tensors.end()) {}

  operator phi::MetaTensor*() { return metas_.empty() ? nullptr : &metas_[0]; }
  operator const phi::MetaTensor&() {
    return metas_.empty() ? metas_.emplace_back() : metas_[0];
  }
  operator paddle::optional<List>() {
    return paddle::make_optional<List>(!metas_.empty(), *this);
  }
  template <typename Meta>
  operator std::vector<Meta*>() {
    std::vector<Meta*> pointers;
    for (phi::MetaTensor& meta : metas_) pointers.push_back(&meta);
    return pointers;
  }

 private:
  paddle::small_vector<phi::MetaTensor, 1> metas_;
};

inline MetaArgument AsMeta(const Input& input) { return MetaArgument(input); }
inline MetaArgument AsMeta(const Output& output) { return MetaArgument(output); }
template <typename Attribute>
const Attribute& AsMeta(const Attribute& attribute) { return attribute; }

// Defines `infer_meta` in an op's namespace. In phi, such a function may or may
// not end in a MetaConfig, and the YAML does not say. Both forms are declared
// weak, so that a form which nothing defines is null.
#define OPGEN_INFER_META(space, name, ...)                                     \
  namespace phi {                                                              \
  __attribute__((weak)) void name(__VA_ARGS__);                                \
  __attribute__((weak)) void name(__VA_ARGS__, MetaConfig);                    \
  }                                                                            \
  namespace space {                                                            \
  const opgen::InferMeta<__VA_ARGS__> infer_meta(#name, phi::name, phi::name); \
  }

template <typename... Parameters>
class InferMeta {
 public:
  using Plain = void(Parameters...);
  using Configured = void(Parameters..., phi::MetaConfig);

  InferMeta(const char* name, Plain* plain, Configured* configured)
      : name_(name),
        plain_(IsBeside(configured) ? nullptr : plain),
        configured_(configured) {}

  template <typename... Arguments>
  void operator()(const Call& call, const Arguments&... arguments) const {
    if (plain_) return plain_(AsMeta(arguments)...);
    if (!configured_) ThrowNeedsCuda(name_);
    configured_(AsMeta(arguments)..., phi::MetaConfig(call.is_runtime(), false));
  }

  std::string Mismatch() const {
    if (plain_ || configured_ || NeedsCuda(name_)) return "";
    return "neither the sources nor Paddle define phi::" + name_ +
           " with the parameters that ops.h declares\n";
  }

 private:
  // Whether a function is in the same library as this object.
  bool IsBeside(Configured* function) const {
    Dl_info its, ours;
    return dladdr(reinterpret_cast<void*>(function), &its) &&
           dladdr(this, &ours) && its.dli_fbase == ours.dli_fbase;
  }

  std::string name_;
  Plain* plain_;
  Configured* configured_;
};

#define OPGEN_KERNEL(name)                               \
  opgen::Kernel(                                         \
      #name,                                             \
      OPGEN_APPLY(OPGEN_QUOTE, OPGEN_KERNEL_NAME(name)), \
      phi::KernelArgsParseFunctor<opgen::declared::name##_kernel*>::Parse)

class Kernel {
 public:
  // `parse` describes the parameters that the YAML gives it.
  Kernel(const char* name, const char* own_name, phi::KernelArgsParseFn parse)
      : name_(name), own_name_(own_name), parse_(parse) {}

  const std::string& name() const { return name_; }

  bool is_own() const {
    return phi::KernelFactory::Instance().kernels().count(own_name_);
  }

  const phi::KernelKeyMap* Registered() const {
    const phi::KernelNameMap& all = phi::KernelFactory::Instance().kernels();
    auto found = all.find(own_name_);
    if (found == all.end() && !NeedsCuda(name_)) found = all.find(name_);
    return found == all.end() ? nullptr : &found->second;
  }

  // For an error message.
  std::string DtypesOn(phi::Backend backend) const {
    std::set<std::string> dtypes;
    for (const auto& [key, kernel] : *Registered()) {
      if (key.backend() != backend) continue;
      dtypes.insert(phi::DataTypeToString(key.dtype()));
    }
    return dtypes.empty() ? "nothing" : Join(dtypes);
  }

  std::string Mismatch() const {
    const phi::KernelKeyMap* kernels = Registered();
    if (!kernels) {
      if (NeedsCuda(name_)) return "";
      return "neither the sources nor Paddle register a kernel `" + name_ +
             "`\n";
    }
    // Paddle's kernels for other backends may take other arguments.
    for (const auto& [key, kernel] : *kernels) {
      phi::KernelArgsDef declared;
      parse_(key, &declared);
      if ((is_own() || key.backend() == phi::Backend::CPU) &&
          Describe(declared) != Describe(kernel.args_def())) {
        return "the kernel `" + name_ + "` takes (" +
               Describe(kernel.args_def()) + "), but the YAML gives it (" +
               Describe(declared) + ")\n";
      }
    }
    return "";
  }

 private:
  static std::string Describe(const phi::KernelArgsDef& arguments) {
    std::vector<std::string> parts;
    for (const auto& input : arguments.input_defs())
      parts.push_back(Kind(input));
    for (const auto& attribute : arguments.attribute_defs()) {
      std::ostringstream type;
      type << attribute.type_index;
      parts.push_back(type.str());
    }
    for (const auto& output : arguments.output_defs()) {
      parts.push_back("output " + Kind(output));
    }
    return Join(parts);
  }

  static std::string Kind(const phi::TensorArgDef& tensor) {
    std::string type = tensor.type_index.name();
    auto has = [&](const char* part) {
      return type.find(part) != std::string::npos;
    };
    return std::string(has("optional") ? "optional " : "") +
           (has("DenseTensor") || has("TensorBase") ? "Tensor" : type) +
           (has("vector") ? "[]" : "");
  }

  template <typename Texts>
  static std::string Join(const Texts& texts) {
    std::string joined;
    for (const std::string& text : texts)
      joined += (joined.empty() ? "" : ", ") + text;
    return joined;
  }

  std::string name_;
  std::string own_name_;
  phi::KernelArgsParseFn parse_;
};

}  // namespace opgen
