#include "mesh/attribute_key.hpp"

#include <limits>

#include "base/arguments.hpp"
#include "base/text.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

constexpr u64 longest_loose_list = 64;

std::vector<std::string> names_in(const Mesh& mesh) {
  std::vector<std::string> names;
  for (const Column& column : mesh.attributes) {
    names.push_back(column.name);
    names.insert(names.end(), column.component_names.begin(), column.component_names.end());
  }
  for (const Column& column : mesh.faces.attributes) names.push_back(column.name);
  for (const CornerColumn& column : mesh.faces.corner_attributes) names.push_back(column.values.name);
  return names;
}

void check_name(const Mesh& mesh, const std::string& name) {
  if (is_one_of(name, {"all", "normal", "uv", "color", "colour"})) return;
  const std::vector<std::string> names = names_in(mesh);
  if (std::ranges::any_of(names, [&](const std::string& known) { return same_word(known, name); })) return;
  std::vector<std::string> listed;
  for (const std::string& known : names) add_once(listed, known);
  throw Error(ErrorCode::invalid_argument,
              "there is no attribute " + quote(name) + "; this mesh has " + (listed.empty() ? "none" : join(listed)));
}

/// How the options match a column or component for which `called(name)` holds. Ignoring wins over a tolerance.
template <class Called>
Attribute matching(const MeshWeldOptions& options, const Called& called, const Attribute& otherwise) {
  if (std::ranges::any_of(options.ignore, called)) return {{}, Match::ignore};
  Attribute found = otherwise;
  for (const auto& [name, tolerance] : options.attribute_tolerances) {
    const bool overruled = same_word(name, "all") && found.match != Match::exact;
    if (called(name) && !overruled && otherwise.match != Match::ignore) found = {{}, Match::distance, tolerance};
  }
  return found;
}

}  // namespace

bool is_called(const Column& column, std::string_view name) {
  const Usage usage = usage_of(column);
  if (usage == Usage::color && same_word(name, "colour")) return true;
  return is_one_of(name, {"all", column.name}) || (!name.empty() && same_word(name, customary_name(usage)));
}

AttributeKey::AttributeKey(const Mesh& mesh, const MeshWeldOptions& options) {
  for (const std::string& name : options.ignore) check_name(mesh, name);
  for (const auto& [name, tolerance] : options.attribute_tolerances) {
    check_name(mesh, name);
    check_tolerance(tolerance, "the tolerance of " + quote(name));
  }
  check_tolerance(options.normal_angle.value_or(0), "the normal angle");
  for (const Column& column : mesh.attributes) add(column, options);
}

void AttributeKey::add(const Column& column, const MeshWeldOptions& options) {
  const auto push = [&](const View& values, const Attribute& how) {
    attributes_.push_back({values, how.match, how.tolerance});
    names_.push_back(column.name);
  };
  Attribute whole;
  if (options.normal_angle && is_called(column, "normal")) whole = {{}, Match::angle, *options.normal_angle};
  whole = matching(
      options, [&](const std::string& name) { return is_called(column, name); }, whole);

  if (column.is_list()) {
    const bool loose = whole.match == Match::distance || whole.match == Match::angle;
    const u64 longest = longest_row(column);
    if (loose && longest > longest_loose_list) {
      throw Error(ErrorCode::too_large,
                  "a list of over 64 items, as in " + quote(column.name) + ", cannot have a tolerance");
    }
    // Padded with NaN, a short row joins only its equals.
    const auto width = static_cast<u32>(std::max<u64>(longest, 1));
    stand_ins_.push_back(loose ? reshape(column, Scalar::float64, width, std::numeric_limits<double>::quiet_NaN())
                               : rank_rows(column));
    push(stand_ins_.back().view(), whole);
    return;
  }

  // A component that the options name is a stream by itself; the runs between stay whole.
  u32 begin = 0;
  for (u32 c = 0; c < column.component_names.size(); ++c) {
    const Attribute own = matching(
        options, [&](const std::string& name) { return same_word(name, column.component_names[c]); }, whole);
    if (own.match == whole.match && own.tolerance == whole.tolerance) continue;
    if (c > begin) push(components_of(column, begin, c - begin), whole);
    push(components_of(column, c, 1), own);
    begin = c + 1;
  }
  if (begin < column.components) push(components_of(column, begin, column.components - begin), whole);
}

std::vector<std::string> AttributeKey::differing(const Weld& weld) const {
  std::vector<std::string> names;
  const u64 count = weld.sources.size();
  for (std::size_t a = 0; a < attributes_.size(); ++a) {
    if (attributes_[a].match == Match::ignore) continue;
    const Stream stream = stream_of(attributes_[a].values);
    const auto differs = [&](u64 v) {
      return weld.sources[v] != weld.anchors[v] && stream.compare(weld.sources[v], weld.anchors[v]) != 0;
    };
    if (parallel_find(count, differs) != count) add_once(names, names_[a]);
  }
  return names;
}

}  // namespace meshweld
