#include "formats/threemf/attributes.hpp"

#include <charconv>
#include <utility>

namespace meshweld::io::threemf {

double metres_per_unit_of(const Element& model) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{{{"micron", 1e-6},
                                                                      {"millimeter", metres_per_millimetre},
                                                                      {"centimeter", 0.01},
                                                                      {"inch", 0.0254},
                                                                      {"foot", 0.3048},
                                                                      {"meter", 1}}};
  const std::string_view unit = trim(model.find("unit").value_or("millimeter"));
  for (const auto& [name, metres] : units) {
    if (same_word(unit, name)) return metres;
  }
  model.fail(message("{} is no unit of 3MF", quote(unit)));
}

Placement placement_of(const Element& instance) {
  const std::string_view whole = instance.find("transform").value_or("");
  std::string_view rest = trim(whole);
  Placement placement;
  if (rest.empty()) return placement;
  bool is_valid = true;
  for (std::size_t column = 0; column < 4; ++column) {
    for (std::array<double, 4>& row : placement.rows) {
      const std::optional<double> number = parse_number(take_word(rest));
      is_valid = is_valid && number.has_value();
      row[column] = number.value_or(0);
    }
  }
  if (!is_valid || !rest.empty()) instance.fail(message("the transform {} is not 12 finite numbers", quote(whole)));
  return placement;
}

std::optional<Colour> parse_colour(std::string_view text) {
  constexpr int hexadecimal = 16;
  text = trim(text);
  if (!text.starts_with('#')) return std::nullopt;
  text.remove_prefix(1);
  if (text.size() != 6 && text.size() != 8) return std::nullopt;
  Colour colour = white;
  for (std::size_t channel = 0; channel < text.size() / 2; ++channel) {
    const char* digits = text.data() + 2 * channel;
    if (std::from_chars(digits, digits + 2, colour[channel], hexadecimal).ptr != digits + 2) return std::nullopt;
  }
  return colour;
}

std::string colour_text(const Colour& colour) {
  return message("#{:02X}{:02X}{:02X}{:02X}", colour[0], colour[1], colour[2], colour[3]);
}

}  // namespace meshweld::io::threemf
