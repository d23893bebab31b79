// Attributes, from the few types that a custom op can carry. attributes.py
// writes what this reads.

#pragma once

#include <clocale>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

#include "paddle/phi/core/attribute.h"
#include "paddle/phi/core/enforce.h"
#include "paddle/utils/any.h"

namespace opgen {

// A program that embeds Python may have a locale with a decimal comma.
inline double ParseDouble(const char* text) {
  static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return strtod_l(text, nullptr, locale);
}

inline phi::Scalar ParseScalar(const std::string& text) {
  if (text == "True" || text == "False") return text == "True";
  if (size_t comma = text.find(','); comma != std::string::npos) {
    return std::complex<double>(ParseDouble(text.c_str()),
                                ParseDouble(text.c_str() + comma + 1));
  }
  if (text.find_first_not_of("-0123456789") == std::string::npos) {
    return static_cast<int64_t>(std::stoll(text));
  }
  return ParseDouble(text.c_str());
}

inline phi::DataType ParseDataType(const std::string& name) {
  if (name.empty()) return phi::DataType::UNDEFINED;
  for (int i = 1; i < static_cast<int>(phi::DataType::NUM_DATA_TYPES); ++i) {
    auto dtype = static_cast<phi::DataType>(i);
    if (phi::DataTypeToString(dtype) == name) return dtype;
  }
  PADDLE_THROW(common::errors::InvalidArgument("No dtype is named %s.", name));
}

inline phi::Place ParsePlace(const std::string& text) {
  if (text.empty()) return phi::Place();
  size_t colon = text.find(':');
  std::string device = text.substr(0, colon);
  int id = colon == std::string::npos ? 0 : std::stoi(text.substr(colon + 1));
  if (device == "cpu") return phi::CPUPlace();
  if (device == "gpu") return phi::GPUPlace(id);
  if (device == "gpu_pinned" || device == "gpupinned") {
    return phi::GPUPinnedPlace();
  }
  if (device == "xpu") return phi::XPUPlace(id);
  return phi::CustomPlace(device, id);
}

template <typename T>
T Decode(const paddle::any& carried) {
  using Text = const std::string&;
  if constexpr (std::is_same_v<T, double>) {
    return ParseDouble(paddle::any_cast<Text>(carried).c_str());
  } else if constexpr (std::is_same_v<T, phi::Scalar>) {
    return ParseScalar(paddle::any_cast<Text>(carried));
  } else if constexpr (std::is_same_v<T, phi::DataType>) {
    return ParseDataType(paddle::any_cast<Text>(carried));
  } else if constexpr (std::is_same_v<T, phi::Place>) {
    return ParsePlace(paddle::any_cast<Text>(carried));
  } else if constexpr (std::is_same_v<T, phi::DataLayout>) {
    Text name = paddle::any_cast<Text>(carried);
    return name.empty() ? phi::DataLayout::UNDEFINED
                        : common::StringToDataLayout(name);
  } else if constexpr (std::is_same_v<T, phi::IntArray>) {
    return paddle::any_cast<const std::vector<int64_t>&>(carried);
  } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
    const auto& items = paddle::any_cast<const std::vector<int>&>(carried);
    return T(items.begin(), items.end());
  } else if constexpr (std::is_same_v<T, std::vector<double>> ||
                       std::is_same_v<T, std::vector<phi::Scalar>>) {
    T items;
    for (Text item : paddle::any_cast<std::vector<std::string>>(carried)) {
      items.push_back(Decode<typename T::value_type>(item));
    }
    return items;
  } else {
    return paddle::any_cast<T>(carried);
  }
}

}  // namespace opgen
