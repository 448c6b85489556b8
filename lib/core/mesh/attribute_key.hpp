#pragma once

#include <deque>

#include "mesh/attribute_matcher.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// Whether one of the mesh's columns is to be dropped or computed anew. Tangents mean nothing without normals.
bool is_replaced(const Column& column, const Mesh& mesh, const Normals& normals);

/// Whether it holds tangents, which are set at right angles to the new normals.
bool follows_new_normals(const Column& column, const Mesh& mesh, const Normals& normals);

/// A mesh's vertex attributes as the streams of a weld, matched as the options say. It points into the mesh.
class AttributeKey {
 public:
  /// Throws `invalid_argument` for a name that the mesh does not have.
  AttributeKey(const Mesh& mesh, const MeshWeldOptions& options);

  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }

  /// The names of the columns behind these places in `attributes()`, each once.
  [[nodiscard]] std::vector<std::string> column_names(const std::vector<std::size_t>& places) const;

 private:
  void add_list(const Column& column, const Attribute& how);
  void add_rows(const Column& column, const AttributeMatcher& matcher);
  void add_stream(const Column& column, const View& values, const Attribute& how);

  std::vector<Attribute> attributes_;
  std::vector<std::string> names_;
  std::deque<Column> stand_ins_;  ///< Fixed-width forms of lists.
};

}  // namespace meshweld
