#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace meshweld {

/// Hears of anything that is odd or that cannot be kept. Called on the caller's thread; the text names the file.
using WarningHandler = std::function<void(const std::string&)>;

/// Hears the name of each stage of a job, such as "read", as it starts.
using StageHandler = std::function<void(std::string_view)>;

/// Something that a reader ignored, or that a writer dropped or could not keep right.
struct Loss {
  std::string file;
  std::string what;  ///< In words, which may change between releases.
};

using Losses = std::vector<Loss>;

/// What every job on files reports, whether or not a handler was set.
struct Journal {
  Losses losses{};
  std::vector<std::string> warnings{};                   ///< Each loss is a warning too.
  std::vector<std::pair<std::string, double>> stages{};  ///< Names and seconds.

  [[nodiscard]] double seconds() const {
    double total = 0;
    for (const auto& stage : stages) total += stage.second;
    return total;
  }
};

}  // namespace meshweld
