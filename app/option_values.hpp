// The values of options, from text. Each parser throws an error that says what the option takes.
#pragma once

#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "options.hpp"

namespace meshweld::app {

[[noreturn]] inline void refuse(const std::string& option, const std::string& wanted, const std::string& got) {
  throw Error(ErrorCode::invalid_argument, option + " takes " + wanted + ", not " + quote(got));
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
    if (same_word(name, text)) return value;
    names.emplace_back(name);
  }
  refuse(option, join(names, " or "), text);
}

inline Tolerance parse_tolerance(const std::string& text, bool allow_auto) {
  if (allow_auto && same_word(text, "auto")) return {Tolerance::Kind::automatic};
  const bool percent = text.ends_with('%');
  const std::string wanted = allow_auto ? "a finite distance of 0 or more, a percentage or auto"
                                        : "a finite distance of 0 or more, or a percentage";
  return {percent ? Tolerance::Kind::percent : Tolerance::Kind::distance,
          amount<double>("--tolerance", wanted, text, text.substr(0, text.size() - (percent ? 1 : 0)))};
}

inline void parse_device(const std::string& text, Execution& execution) {
  if (starts_like(text, "cuda:")) {
    execution.device = Device::cuda;
    execution.cuda_index = amount<int>("--device", "a GPU's number after 'cuda:'", text, text.substr(5));
  } else {
    execution.device =
        choose<Device>("--device", text, {{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}});
  }
}

}  // namespace meshweld::app
