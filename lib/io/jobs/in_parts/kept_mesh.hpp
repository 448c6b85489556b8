// Meshes that are put aside.
#pragma once

#include "blocks/blocks.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io {

/// The same column, or mesh, with no rows. A mesh keeps its parts and its tables as they are.
Column without_rows(const Column& column);
Mesh without_rows(const Mesh& mesh);

/// Whether they have the same names, types and widths, in the same order.
bool are_alike(const Column& a, const Column& b);
bool are_alike(const std::vector<Column>& a, const std::vector<Column>& b);
bool have_alike_vertices(const Mesh& a, const Mesh& b);

/// The bytes of a position and its attributes, side by side.
u64 vertex_size_of(const Mesh& mesh);
/// Its vertices as such rows. It may use the mesh up.
blocks::RawBytes vertex_rows_of(Mesh& mesh);

/// Fills the vertex columns of a mesh that has none with such rows.
void set_vertices(Mesh& mesh, blocks::ByteSpan rows);

/// Joins meshes, and gives the result the columns and types of `model`, which has no rows and includes theirs.
Mesh join_like(const Mesh& model, std::vector<Mesh> meshes);

/// Faces without their corners.
class KeptFaces {
 public:
  KeptFaces() = default;
  KeptFaces(const blocks::Blocks& blocks, Elements faces);

  [[nodiscard]] u64 size() const { return count_; }
  [[nodiscard]] u64 corner_count() const { return corner_count_; }
  [[nodiscard]] bool has_only_triangles() const { return offsets_.size() == 0 && arity_ == 3; }

  /// The indices have their size, but are not set.
  [[nodiscard]] Elements load() const;
  [[nodiscard]] Elements load_without_attributes() const;

  void drop_attribute(const std::string& name);

 private:
  struct Attribute {
    Column shape;
    blocks::Kept<std::byte> data;
    blocks::Kept<u64> offsets;
  };

  u64 count_ = 0;
  u64 corner_count_ = 0;
  u32 arity_ = 3;
  blocks::Kept<u64> offsets_;
  std::vector<Attribute> attributes_;
};

/// A mesh with faces alone, and with no lists on its vertices.
struct KeptMesh {
  struct CornerValues {
    blocks::Kept<std::byte> values;
    blocks::Kept<u32> indices;
  };

  KeptMesh() = default;
  /// `vertices_in_file`, if given, spares keeping a copy of them.
  KeptMesh(const blocks::Blocks& blocks, Mesh mesh, std::shared_ptr<const blocks::Extent> vertices_in_file = nullptr);

  [[nodiscard]] Mesh load() const;

  Mesh shape;  ///< Its columns and its origin.
  blocks::Kept<std::byte> vertices;
  KeptFaces faces;
  bool is_soup = true;  ///< Each corner is the vertex of its own number, and there are no `indices`.
  blocks::Kept<u32> indices;
  std::vector<CornerValues> corner_values;
};

}  // namespace meshweld::io
