#include "meshweld/appearance.hpp"

#include <charconv>

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "base/text.hpp"

namespace meshweld {

Normals Normals::parse(std::string_view text) {
  if (same_word(text, "keep")) return {};
  if (same_word(text, "flat")) return flat();
  if (same_word(text, "drop")) return drop();
  double degrees = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), degrees);
  if (error != std::errc() || end != text.data() + text.size())
    fail(ErrorCode::invalid_argument, "`normals` takes an angle, flat or drop, not {}", quote(text));
  check_crease_angle(degrees);
  return smooth(degrees);
}

UpChange UpChange::parse(std::string_view text) {
  constexpr std::string_view axes = "xyz";
  const std::string small = lower(text);
  const bool names_two_axes =
      small.size() == 3 && small[1] == ':' && axes.find(small[0]) < 3 && axes.find(small[2]) < 3;
  if (!names_two_axes)
    fail(ErrorCode::invalid_argument, "`up` takes two of x, y and z, as in z:y, not {}", quote(text));
  return {static_cast<Axis>(axes.find(small[0])), static_cast<Axis>(axes.find(small[2]))};
}

}  // namespace meshweld
