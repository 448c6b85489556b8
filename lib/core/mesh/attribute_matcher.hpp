// How the names in `ignore`, `attribute_tolerances` and `normal_angle` select attributes. Case never counts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// Whether a user's `name` means this column as a whole.
bool is_called(const Column& column, std::string_view name);

/// The attribute names of one mesh or of several.
class KnownAttributes {
 public:
  KnownAttributes() = default;
  explicit KnownAttributes(const Mesh& mesh) { add(mesh); }

  /// The columns of its vertices and their components, and the columns of its faces and their corners.
  void add(const Mesh& mesh);
  void add(const std::string& name);
  /// Accepts a name without listing it in a message.
  void accept(std::string_view name);

  /// Whether options may hold the name. "all", "normal", "tangent", "uv" and "color" are always accepted.
  [[nodiscard]] bool accepts(std::string_view name) const;

  /// Throws `invalid_argument` unless it is accepted. The message lists the known names after `whose`.
  void check(std::string_view name, std::string_view whose) const;

 private:
  std::vector<std::string> listed_;
  std::unordered_set<std::string> accepted_;  ///< In lower case.
};

/// Whether `name` selects something in the mesh: a column, a component, or a usage such as "normal".
bool has_attribute(const Mesh& mesh, std::string_view name);

/// The options without the names that the mesh would refuse, for one of several meshes that were checked together.
MeshWeldOptions without_unknown_names(MeshWeldOptions options, const Mesh& mesh);

/// Says how each attribute is compared. Ignoring wins over a tolerance, a tolerance by name over the normal angle, and
/// both over a tolerance for "all". The results have no values.
class AttributeMatcher {
 public:
  /// Throws `invalid_argument` for a tolerance or an angle that is negative or not finite.
  AttributeMatcher(std::vector<std::string> ignore, std::map<std::string, double> tolerances,
                   std::optional<double> normal_angle);
  explicit AttributeMatcher(const MeshWeldOptions& options)
      : AttributeMatcher(options.ignore, options.attribute_tolerances, options.normal_angle) {}

  /// Throws `invalid_argument` for a name in the options that is not known.
  void check_names(const KnownAttributes& known, std::string_view whose = "this mesh has") const;

  [[nodiscard]] Attribute matching(const Column& column) const;
  [[nodiscard]] Attribute matching(const std::string& name) const { return matching(Column{name}); }

  /// For a component, such as "alpha", of a column that is matched as `whole`.
  [[nodiscard]] Attribute matching_component(std::string_view component, const Attribute& whole) const;

 private:
  template <class Selects>
  [[nodiscard]] Attribute matching_where(const Selects& selects, const Attribute& otherwise) const;

  std::vector<std::string> ignore_;
  std::map<std::string, double> tolerances_;
  std::optional<double> normal_angle_;
};

}  // namespace meshweld
