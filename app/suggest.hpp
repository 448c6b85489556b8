#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "text.hpp"

namespace meshweld::app {

/// How many letters have to be added, dropped, changed or swapped with a neighbour.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cell = table[i][j];
      cell = std::max(i, j);
      if (i == 0 || j == 0) continue;
      cell = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cell = std::min(cell, table[i - 2][j - 2] + 1);
    }
  }
  return table[a.size()][b.size()];
}

/// The name that `typed` is a slip or a part of, or nothing.
inline std::string suggest(std::string_view typed, const std::vector<std::string>& names) {
  const std::string word = lower(typed.substr(0, 64));
  std::string best;
  std::size_t least = 1 + std::max<std::size_t>(word.size() / 3, 1);
  for (const std::string& name : names) {
    const bool part = word.size() > 2 && name.find(word) != std::string::npos;
    const std::size_t distance = std::min<std::size_t>(edit_distance(word, name), part ? 1 : least);
    if (distance >= least) continue;
    least = distance;
    best = name;
  }
  return best;
}

}  // namespace meshweld::app
