#include "mesh/usage.hpp"

#include <utility>

#include "base/text.hpp"

namespace meshweld {
namespace {

constexpr std::array<std::pair<Usage, std::string_view>, 4> customary_names{
    {{Usage::normal, "normal"}, {Usage::uv, "uv"}, {Usage::color, "color"}, {Usage::homogeneous_w, "w"}}};

}  // namespace

Usage usage_of(const Column& column) {
  if (column.usage != Usage::by_name) return column.usage;
  for (const auto& [usage, name] : customary_names) {
    if (column.name == name) return usage;
  }
  const bool names_vertices = is_one_of(column.name, {"vertex_index", "vertex_indices", "vertex1", "vertex2"});
  return names_vertices ? Usage::vertex_index : Usage::other;
}

std::string_view customary_name(Usage usage) {
  for (const auto& [known, name] : customary_names) {
    if (known == usage) return name;
  }
  return {};
}

Meaning meaning_of(std::string_view component) {
  if (component.empty()) return {};
  for (const ComponentNames& names : customary_components) {
    for (u32 place = 0; place < names.components.size(); ++place) {
      if (same_word(component, names.components[place])) return {names.column, place};
    }
  }
  return {};
}

}  // namespace meshweld
