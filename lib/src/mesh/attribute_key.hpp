#pragma once

#include <deque>

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// A mesh's vertex attributes as the streams of a weld, matched as the options say. It points into the mesh.
class AttributeKey {
 public:
  /// Throws `invalid_argument` for a name that the mesh does not have.
  AttributeKey(const Mesh& mesh, const MeshWeldOptions& options);

  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }

  /// The names of the compared attributes in which some vertex differs from its anchor's.
  [[nodiscard]] std::vector<std::string> differing(const Weld& weld) const;

 private:
  void add(const Column& column, const MeshWeldOptions& options);

  std::vector<Attribute> attributes_;
  std::vector<std::string> names_;
  std::deque<Column> stand_ins_;  ///< Fixed-width forms of lists.
};

/// Whether a user's `name` means this column as a whole.
bool is_called(const Column& column, std::string_view name);

}  // namespace meshweld
