#pragma once

#include <deque>

#include "formats/ply/header.hpp"
#include "formats/ply/ply.hpp"
#include "rules/key.hpp"

namespace meshweld::io {

/// A property to write, and where its numbers are.
struct PlyOutput {
  PlyProperty property;
  Stream numbers;                ///< One component; its rows are the element's, or a list's items.
  const u64* offsets = nullptr;  ///< Of a list; if null, each row has `common` items.
  u64 common = 1;
  const PlyProperty* earlier = nullptr;  ///< In the file that the mesh came from.

  [[nodiscard]] u64 start(u64 row) const { return offsets != nullptr ? offsets[row] : row * common; }
};

struct PlyOutputTable {
  std::string name;
  u64 rows;  ///< Of the block that it was laid out for.
  std::vector<PlyOutput> outputs{};
  std::optional<Rows> kind{};  ///< None for a table that lies whole in the outline.
};

bool is_colour(const PlyProperty& property);
bool is_uv(const PlyProperty& property);

/// The elements and properties for a mesh that has been fitted to PLY, with the order, names and types of the file that
/// it came from wherever those still fit.
class PlyLayout {
 public:
  PlyLayout(MeshRows& rows, const PlyHeader& earlier, const WriteOptions& options, bool text);

  [[nodiscard]] const std::vector<PlyElement>& elements() const { return elements_; }

  /// A table for each element. It points into the block, and into `converted` for numbers that are stored otherwise.
  [[nodiscard]] std::vector<PlyOutputTable> tables_of(const Mesh& block, std::deque<Array<std::byte>>& converted) const;

 private:
  [[nodiscard]] std::vector<PlyOutputTable> lay_out(const Mesh& mesh) const;

  const PlyHeader& earlier_;
  u64 vertex_count_;
  u64 face_count_;
  bool text_;
  std::vector<PlyElement> elements_;
};

/// Leaves a mesh with only what PLY has: columns on vertices, faces, edges and tables, and comments.
void fit_to_ply(MeshRows& rows, const PlyHeader& earlier, Target& target, bool text);

}  // namespace meshweld::io
