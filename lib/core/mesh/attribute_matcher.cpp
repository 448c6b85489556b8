#include "mesh/attribute_matcher.hpp"

#include <algorithm>
#include <utility>

#include "base/arguments.hpp"
#include "base/text.hpp"
#include "mesh/usage.hpp"

namespace meshweld {

bool is_called(const Column& column, std::string_view name) {
  const Usage usage = usage_of(column);
  if (usage == Usage::color && same_word(name, "colour")) return true;
  return is_one_of(name, {"all", column.name}) || (!name.empty() && same_word(name, customary_name(usage)));
}

void KnownAttributes::add(const Mesh& mesh) {
  for (const Column& column : mesh.attributes) {
    add(column.name);
    for (const std::string& component : column.component_names) add(component);
  }
  for (const Column& column : mesh.faces.attributes) add(column.name);
  for (const CornerColumn& column : mesh.faces.corner_attributes) add(column.values.name);
}

void KnownAttributes::add(const std::string& name) {
  const bool is_new = accepted_.insert(lower(name)).second;
  if (is_new) listed_.push_back(name);
}

void KnownAttributes::accept(std::string_view name) { accepted_.insert(lower(name)); }

bool KnownAttributes::accepts(std::string_view name) const {
  return is_one_of(name, {"all", "normal", "tangent", "uv", "color", "colour"}) || accepted_.contains(lower(name));
}

void KnownAttributes::check(std::string_view name, std::string_view whose) const {
  if (accepts(name)) return;
  fail(ErrorCode::invalid_argument, "there is no attribute {}; {} {}", quote(name), whose,
       listed_.empty() ? "none" : join(listed_));
}

bool has_attribute(const Mesh& mesh, std::string_view name) {
  const auto is_selected = [&](const Column& column) {
    const auto is_name = [&](const std::string& component) { return same_word(component, name); };
    return is_called(column, name) || std::ranges::any_of(column.component_names, is_name);
  };
  return std::ranges::any_of(mesh.attributes, is_selected) || std::ranges::any_of(mesh.faces.attributes, is_selected) ||
         std::ranges::any_of(mesh.faces.corner_attributes, is_selected, &CornerColumn::values);
}

MeshWeldOptions without_unknown_names(MeshWeldOptions options, const Mesh& mesh) {
  const KnownAttributes known(mesh);
  std::erase_if(options.ignore, [&](const std::string& name) { return !known.accepts(name); });
  std::erase_if(options.attribute_tolerances, [&](const auto& entry) { return !known.accepts(entry.first); });
  return options;
}

AttributeMatcher::AttributeMatcher(std::vector<std::string> ignore, std::map<std::string, double> tolerances,
                                   std::optional<double> normal_angle)
    : ignore_(std::move(ignore)), tolerances_(std::move(tolerances)), normal_angle_(normal_angle) {
  for (const auto& [name, tolerance] : tolerances_)
    check_tolerance(tolerance, message("the tolerance of {}", quote(name)));
  check_tolerance(normal_angle_.value_or(0), "the normal angle");
}

void AttributeMatcher::check_names(const KnownAttributes& known, std::string_view whose) const {
  for (const std::string& name : ignore_) known.check(name, whose);
  for (const auto& entry : tolerances_) known.check(entry.first, whose);
}

template <class Selects>
Attribute AttributeMatcher::matching_where(const Selects& selects, const Attribute& otherwise) const {
  if (otherwise.match == Match::ignore || std::ranges::any_of(ignore_, selects)) return {{}, Match::ignore};
  Attribute found = otherwise;
  for (const auto& [name, tolerance] : tolerances_) {
    const bool overruled = same_word(name, "all") && found.match != Match::exact;
    if (selects(name) && !overruled) found = {{}, Match::distance, tolerance};
  }
  return found;
}

Attribute AttributeMatcher::matching(const Column& column) const {
  Attribute otherwise;
  if (normal_angle_ && is_called(column, "normal")) otherwise = {{}, Match::angle, *normal_angle_};
  return matching_where([&](const std::string& name) { return is_called(column, name); }, otherwise);
}

Attribute AttributeMatcher::matching_component(std::string_view component, const Attribute& whole) const {
  return matching_where([&](const std::string& name) { return same_word(name, component); }, whole);
}

std::vector<Attribute> match_attributes(const std::vector<NamedView>& attributes, const MeshWeldOptions& options) {
  const AttributeMatcher matcher(options);
  KnownAttributes known;
  std::vector<Attribute> matched;
  for (const auto& [name, values] : attributes) {
    known.add(name);
    const Column column{.name = name, .components = values.components};
    const bool is_replaced = options.normals.kind != Normals::Kind::keep && is_called(column, "normal");
    const Attribute how = is_replaced ? Attribute{{}, Match::ignore} : matcher.matching(column);
    matched.push_back({values, how.match, how.tolerance});
  }
  matcher.check_names(known);
  return matched;
}

}  // namespace meshweld
