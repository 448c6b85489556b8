#include "mesh/usage.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "mesh/splats.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {
namespace {

constexpr std::array<std::pair<Usage, std::string_view>, 4> customary_names{
    {{Usage::normal, "normal"}, {Usage::uv, "uv"}, {Usage::color, "color"}, {Usage::homogeneous_w, "w"}}};

/// Point-cloud programs store classes as floats, under names such as "scalar_Classification". So they do with the other
/// codes of the LAS format.
bool names_a_label(std::string_view name) {
  if (name.ends_with("ID") || name.ends_with("Id")) return true;
  const std::size_t separator = name.rfind('_');
  const std::string_view last_word = separator == std::string_view::npos ? name : name.substr(separator + 1);
  // PCL packs the bytes of a colour into the float "rgb".
  if (is_one_of(last_word, {"id", "index", "ring", "rgb", "rgba"})) return true;

  std::string letters = lower(name);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  constexpr std::array label_words{"label",           "class",       "category",      "semantic",     "instance",
                                   "segment",         "material",    "flag",          "userdata",     "returnnumber",
                                   "numberofreturns", "pointsource", "scandirection", "edgeofflight", "scanchannel",
                                   "scannerchannel",  "synthetic",   "keypoint",      "withheld",     "overlap"};
  return std::ranges::any_of(label_words, [&](const char* word) { return letters.find(word) != std::string::npos; });
}

}  // namespace

Usage usage_of(const Column& column) {
  if (column.usage != Usage::by_name) return column.usage;
  for (const auto& [usage, name] : customary_names) {
    if (column.name == name) return usage;
  }
  if (column.components == 3 && same_word(column.name, "normals")) return Usage::normal;
  const bool names_vertices = is_one_of(column.name, {"vertex_index", "vertex_indices", "vertex1", "vertex2"});
  return names_vertices ? Usage::vertex_index : Usage::other;
}

Mean mean_for(const Column& column) {
  if (column.is_list()) return Mean::first;
  switch (usage_of(column)) {
    case Usage::normal:
    case Usage::tangent: return Mean::direction;
    case Usage::label:
    case Usage::skin_joints:
    case Usage::skin_weights:
    case Usage::vertex_index: return Mean::first;
    case Usage::other:
      if (names_a_label(column.name) || shapes_splats(column)) return Mean::first;
      return column.type >= Scalar::float32 ? Mean::number : Mean::first;
    default: return Mean::number;
  }
}

bool morphs(const Column& column, std::string_view attribute) {
  return usage_of(column) == Usage::morph_offset && column.name.ends_with("_" + std::string(attribute));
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
