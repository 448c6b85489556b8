#include "formats/ply/names.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "mesh/usage.hpp"

namespace meshweld::io {
namespace {

bool holds_integers(const PlyProperty& property) { return property.type.scalar < Scalar::float32; }

/// Whether its name says that it holds something else.
bool is_known_attribute(const PlyProperty& property) {
  return !meaning_of(property.name).column.empty() || is_one_of(property.name, {"texcoord", "texnumber", "color"});
}

}  // namespace

const PlyProperty* find_corner_list(const PlyElement& element) {
  std::vector<const PlyProperty*> candidates;
  for (const PlyProperty& property : element.properties) {
    if (!property.list) continue;
    if (is_one_of(property.name, {"vertex_indices", "vertex_index"})) return &property;
    if (holds_integers(property) && !is_known_attribute(property)) candidates.push_back(&property);
  }
  return candidates.size() == 1 && is_one_of(element.name, {"face", "tristrips"}) ? candidates[0] : nullptr;
}

bool may_hold_vertex_numbers(const PlyElement& element, const PlyProperty& property) {
  const bool follows_weld = holds_integers(property) && usage_of(Column{property.name}) == Usage::vertex_index;
  if (element.rows == 0 || follows_weld || is_known_attribute(property)) return false;
  if (property.list && is_one_of(element.name, {"face", "tristrips"})) return true;
  if (!holds_integers(property)) return false;
  return property.list || starts_like(property.name, "vertex") || is_one_of(property.name, {"v0", "v1", "v2", "v3"});
}

}  // namespace meshweld::io
