// The values of options, from text. Each parser throws an error that says what the option takes.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "options.hpp"
#include "text.hpp"

namespace meshweld::app {

[[noreturn]] inline void refuse(const std::string& option, const std::string& wanted, const std::string& got) {
  throw Error(ErrorCode::invalid_argument, fmt::format("{} takes {}, not {}", option, wanted, quote(got)));
}

/// A finite number of 0 or more, from the part `digits` of `text`.
template <class T>
T amount(const std::string& option, const std::string& wanted, const std::string& text, std::string_view digits) {
  T value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || !std::isfinite(static_cast<double>(value)) || value < T{})
    refuse(option, wanted, text);
  return value + T{};
}

template <class T>
T choose(const std::string& option, const std::string& text, std::initializer_list<std::pair<const char*, T>> choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (name == lower(text)) return value;
    names.emplace_back(name);
  }
  refuse(option, join(names, " or "), text);
}

inline Tolerance parse_max_gap(const std::string& text) {
  try {
    return Tolerance::parse(text);
  } catch (const Error&) {  // Its message names the tolerance.
    refuse("--max-gap", "a finite distance of 0 or more, a percentage or auto", text);
  }
}

inline double parse_scale(const std::string& text) {
  constexpr const char* wanted = "a finite number other than 0";
  const bool mirrors = text.starts_with('-');
  const auto size = amount<double>("--scale", wanted, text, std::string_view(text).substr(mirrors ? 1 : 0));
  if (size == 0) refuse("--scale", wanted, text);
  return mirrors ? -size : size;
}

inline std::array<double, 3> parse_view(const std::string& text) {
  std::array<double, 3> direction{};
  const char* at = text.c_str();
  for (std::size_t axis = 0; axis < direction.size(); ++axis) {
    const auto [end, error] = std::from_chars(at, text.data() + text.size(), direction[axis]);
    const char separator = axis + 1 < direction.size() ? ',' : '\0';
    if (error != std::errc() || *end != separator) refuse("--view", "a direction such as 0,0,-1", text);
    at = end + 1;
  }
  return direction;
}

inline void parse_device(const std::string& text, Execution& execution) {
  if (lower(text).starts_with("cuda:")) {
    execution.device = Device::cuda;
    execution.cuda_index = amount<int>("--device", "a GPU's number after 'cuda:'", text, text.substr(5));
  } else {
    execution.device =
        choose<Device>("--device", text, {{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}});
  }
}

}  // namespace meshweld::app
