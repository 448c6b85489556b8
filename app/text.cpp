#include "text.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include "meshweld/options.hpp"

namespace meshweld::app {

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return out;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string with_commas(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t count, const char* one, const char* several) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? one : several);
}

std::string list_counts(Counts counts) {
  std::vector<std::string> parts;
  for (const auto& [count, kind] : counts) {
    if (count != 0) parts.push_back(fmt::format("{} {}", with_commas(count), kind));
  }
  return join(parts);
}

std::string point_text(const std::array<double, 3>& point, int digits) {
  return fmt::format("({:.{}g})", fmt::join(point, ", "), digits);
}

/// Far from the origin, it adds the digits that all coordinates have in common.
std::string box_text(const Bounds& box) {
  if (box.empty()) return "empty";
  double reach = 0;
  double size = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    reach = std::max({reach, std::abs(box.min[axis]), std::abs(box.max[axis])});
    size = std::max(size, box.max[axis] - box.min[axis]);
  }
  constexpr double most_further_digits = 8;
  const double common_digits = reach > size ? std::min(std::log10(reach / size), most_further_digits) : 0;
  const int digits = float_digits + static_cast<int>(common_digits);
  return fmt::format("{} to {}", point_text(box.min, digits), point_text(box.max, digits));
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB"};
  constexpr double rounds_to_a_thousand = 999.5;
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= rounds_to_a_thousand && unit + 1 < units.size(); ++unit) size /= 1000;
  return fmt::format("{:.3g} {}", size, units.at(unit));
}

std::string duration(double seconds) {
  constexpr double rounds_to_a_second = 0.9995;
  return seconds < rounds_to_a_second ? fmt::format("{:.3g} ms", seconds * 1000) : fmt::format("{:.4g} s", seconds);
}

std::string times(const Journal& journal, bool verbose) {
  if (!verbose) return duration(journal.seconds());
  std::vector<std::string> shares;
  shares.reserve(journal.stages.size());
  for (const auto& [name, seconds] : journal.stages) shares.push_back(fmt::format("{} {}", name, duration(seconds)));
  return fmt::format("{} ({})", duration(journal.seconds()), join(shares));
}

std::string row(const std::string& label, const std::string& text) { return fmt::format("  {:<10} {}", label, text); }

std::string flag_for(std::string_view option) {
  if (option == "output") return "-o";
  if (option == "attribute_tolerances") option.remove_suffix(1);
  std::string flag = "--" + std::string(option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string with_flags(std::string text) {
  if (text.find('`') == std::string::npos) return text;
  std::vector<std::string_view> options{"output", "in_place", "check"};
  for (const OptionInfo& option : list_options()) {
    if (!option.section.empty()) options.push_back(option.name);
  }
  for (const std::string_view option : options) {
    const std::string quoted = fmt::format("`{}`", option);
    for (std::size_t at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at))
      text.replace(at, quoted.size(), flag_for(option));
  }
  return text;
}

}  // namespace meshweld::app
