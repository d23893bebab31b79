// The names that PD_BUILD_OP gave a custom op, so that ops.cc can use them in
// place of positions.

#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/phi/api/ext/op_meta_info.h"

namespace opgen {

using Names = std::vector<std::string>;

inline std::optional<size_t> Find(const Names& names, std::string_view name) {
  auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

struct Slots {
  // `order` is 0 for the op itself, and 1 for its PD_BUILD_GRAD_OP.
  Slots(const char* type, size_t order) {
    using Helper = paddle::OpMetaInfoHelper;
    const auto& op = paddle::OpMetaInfoMap::Instance().GetMap().at(type)[order];
    for (auto& slot : Helper::GetInputs(op)) inputs.push_back(Name(slot));
    for (auto& slot : Helper::GetOutputs(op)) outputs.push_back(Name(slot));
    for (const std::string& declaration : Helper::GetAttrs(op)) {
      attrs.push_back(NameAfter("attr_", declaration));
      flags.push_back(NameAfter("wants_", declaration));
    }
    for (const auto& [input, output] : Helper::GetInplaceMap(op)) {
      written_into[*Find(outputs, Name(output))] = *Find(inputs, Name(input));
      is_in_place |= input.find("@BUFFER") == std::string::npos;
    }
  }

  Names inputs, outputs;
  Names attrs, flags;  // by position among all attributes; "" for the other kind
  std::map<size_t, size_t> written_into;  // from an output to an input
  bool is_in_place = false;

 private:
  static std::string Name(std::string slot) {
    for (std::string_view suffix : {"@OPTIONAL", "@VECTOR"}) {
      size_t start = slot.find(suffix);
      if (start != std::string::npos) slot.erase(start, suffix.size());
    }
    return slot;
  }

  static std::string NameAfter(std::string_view prefix, std::string text) {
    if (text.rfind(prefix, 0) != 0) return "";
    return text.substr(prefix.size(), text.find(':') - prefix.size());
  }
};

}  // namespace opgen
