#include "mesh/attribute_key.hpp"

#include <limits>

#include "base/text.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

bool is_replaced(const Column& column, const Mesh& mesh, const Normals& normals) {
  const bool holds_normals = usage_of(column) == Usage::normal || morphs(column, "normal");
  if (normals.kind == Normals::Kind::compute) return holds_normals && mesh.faces.size() != 0;
  const bool holds_tangents = usage_of(column) == Usage::tangent || morphs(column, "tangent");
  return normals.kind == Normals::Kind::drop && (holds_normals || holds_tangents);
}

bool follows_new_normals(const Column& column, const Mesh& mesh, const Normals& normals) {
  const bool holds_tangents = usage_of(column) == Usage::tangent || morphs(column, "tangent");
  const bool has_directions = column.components == 3 || column.components == 4;
  return normals.kind == Normals::Kind::compute && mesh.faces.size() != 0 && holds_tangents && has_directions;
}

AttributeKey::AttributeKey(const Mesh& mesh, const MeshWeldOptions& options) {
  const AttributeMatcher matcher(options);
  matcher.check_names(KnownAttributes(mesh));
  for (const Column& column : mesh.attributes) {
    if (is_replaced(column, mesh, options.normals)) {
      if (!column.is_list()) add_stream(column, column.view(), {{}, Match::ignore});
    } else if (follows_new_normals(column, mesh, options.normals)) {
      // Only the handedness counts, which differs across the seam of a mirrored texture.
      add_stream(column, components_of(column, 0, 3), {{}, Match::ignore});
      if (column.components > 3) add_stream(column, components_of(column, 3, 1), matcher.matching(column));
    } else if (column.is_list()) {
      add_list(column, matcher.matching(column));
    } else {
      add_rows(column, matcher);
    }
  }
}

void AttributeKey::add_stream(const Column& column, const View& values, const Attribute& how) {
  attributes_.push_back({values, how.match, how.tolerance});
  names_.push_back(column.name);
}

void AttributeKey::add_list(const Column& column, const Attribute& how) {
  if (how.match == Match::distance || how.match == Match::angle) {
    constexpr u64 longest_loose_list = 64;  // Every row is padded to the longest.
    const u64 longest = longest_row(column);
    if (longest > longest_loose_list) {
      fail(ErrorCode::too_large, "a list of over {} items, as in {}, cannot have a tolerance: that is the limit",
           longest_loose_list, quote(column.name));
    }
    // Padded with NaN, a short row joins only its equals.
    const auto width = static_cast<u32>(std::max<u64>(longest, 1));
    stand_ins_.push_back(reshape(column, Scalar::float64, width, std::numeric_limits<double>::quiet_NaN()));
  } else {
    stand_ins_.push_back(rank_rows(column));
  }
  add_stream(column, stand_ins_.back().view(), how);
}

/// A component that the options name is a stream by itself, and the runs between stay whole.
void AttributeKey::add_rows(const Column& column, const AttributeMatcher& matcher) {
  const Attribute whole = matcher.matching(column);
  u32 begin = 0;
  for (u32 c = 0; c < column.component_names.size(); ++c) {
    const Attribute own = matcher.matching_component(column.component_names[c], whole);
    if (own.match == whole.match && own.tolerance == whole.tolerance) continue;
    if (c > begin) add_stream(column, components_of(column, begin, c - begin), whole);
    add_stream(column, components_of(column, c, 1), own);
    begin = c + 1;
  }
  if (begin < column.components) add_stream(column, components_of(column, begin, column.components - begin), whole);
}

std::vector<std::string> AttributeKey::column_names(const std::vector<std::size_t>& places) const {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const std::size_t place : places) {
    const bool is_new = seen.insert(names_[place]).second;
    if (is_new) names.push_back(names_[place]);
  }
  return names;
}

}  // namespace meshweld
