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
