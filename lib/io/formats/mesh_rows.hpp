// What the writer of a format made of rows sees of a mesh. It gathers facts about all rows, edits them until they fit
// the format, and then writes a header and the rows block by block.
//
// A mesh in memory is one block, and its own outline. One that is spread over the disk or over ranks has many, and all
// ranks run the same writer. So what a writer calls may depend on the outline and on facts, but on nothing else.
#pragma once

#include <functional>
#include <variant>

#include "file/target.hpp"
#include "mesh/attributes.hpp"
#include "mesh/parts.hpp"

namespace meshweld::io {

/// Which rows a function is shown. The mesh that it gets has the outline's columns, and may lack all other rows.
enum class Rows {
  vertices,       ///< The positions and the attributes.
  faces,          ///< Their indices and attributes, with the parts cut to them.
  corner_values,  ///< The values of the faces' corner attributes.
};

enum class Coverage { none, some, all };

inline Coverage coverage_of(u64 missing, u64 total) {
  if (missing == total) return Coverage::none;
  return missing == 0 ? Coverage::all : Coverage::some;
}

/// Those of the vertices or the faces.
inline std::vector<Column>& attributes_of(Mesh& mesh, Rows rows) {
  return rows == Rows::vertices ? mesh.attributes : mesh.faces.attributes;
}

/// The columns of such rows, without the positions.
std::vector<Column*> columns_of(Mesh& mesh, Rows rows);

/// For each corner its vertex, its row of the UVs and its row of the normals. All bits are set where it has none, and a
/// list is empty if no corner has one.
template <class Index>
using CornerRows = std::array<std::span<const Index>, 3>;

/// Some vertices and faces that follow each other, with the parts cut to them.
struct Block {
  Mesh& mesh;  ///< A writer may use it up.
  Sink& sink;
  bool writes_text = true;  ///< Just one block writes what is no row, such as the header.
  /// Null if there is just one block. Otherwise the file is all sections in order, each in the order of the blocks.
  u64* section = nullptr;

  // After `pool_uvs_and_normals`.
  std::array<Column, 2> pools{};
  std::array<std::variant<CornerRows<u32>, CornerRows<u64>>, element_kinds.size()> corners{};

  /// Sections have to be started in rising order.
  void start_section(u64 number) const {
    if (section == nullptr) return;
    sink.flush();
    *section = number;
  }
};

class MeshRows {
 public:
  MeshRows() = default;
  MeshRows(const MeshRows&) = delete;
  MeshRows& operator=(const MeshRows&) = delete;
  virtual ~MeshRows() = default;

  /// Its columns, parts, comments, tables and origin, and perhaps no rows. Its parts count those of the whole mesh.
  virtual Mesh& outline() = 0;
  /// With all its rows. A mesh in blocks refuses, and names `content` as the cause.
  virtual Mesh& whole(const std::string& content) = 0;
  [[nodiscard]] virtual u64 vertex_count() const = 0;
  [[nodiscard]] virtual u64 face_count() const = 0;
  Range faces_of_part(std::size_t part);

  // ---- Facts. The functions that these take may run on several threads at once, and change nothing. ----

  /// What `measure(block, number of its first row)` gives for each block, in turn.
  using Measure = std::function<std::vector<double>(Mesh&, u64)>;
  virtual std::vector<double> measure(Rows rows, const Measure& measure) = 0;
  /// Each block has to give as many.
  Facts gather(Rows rows, const std::function<Facts(Mesh&)>& facts_of);
  bool holds(Rows rows, const std::function<bool(Mesh&)>& fact_of);

  /// With the positions as they are, or rounded to floats.
  virtual u64 count_distinct_positions(Scalar type) = 0;
  /// As in rounding.hpp.
  virtual double short_edge() = 0;
  /// Whether all corners of each vertex have the same row of this corner attribute.
  virtual bool follows_vertices(Usage usage) = 0;
  /// How many corners have a row of it.
  virtual Coverage corners_with(Usage usage) = 0;
  /// Whether some element uses a vertex that a later part defines.
  virtual bool refers_forward() = 0;

  // ---- Edits ----

  /// Changes the columns of such rows, in each block and in the outline, whatever their values. The rows stay.
  virtual void edit(Rows rows, const std::function<void(Mesh&)>& change) = 0;
  /// As in triangulate.hpp.
  virtual u64 cut_polygons() = 0;
  /// As in convert/attributes.hpp.
  virtual void move_to_vertices(const std::vector<Usage>& usages, const Target& target) = 0;
  /// Turns each corner attribute of the faces into a face attribute.
  virtual void move_to_faces(const std::function<Column(const Elements&, CornerColumn)>& as_face_column) = 0;
  /// Moves UVs and normals from vertices and corners to `Block::pools`, which all kinds of element share.
  virtual void pool_uvs_and_normals() = 0;

  // ---- Writing ----

  /// Calls `write` with each block, on several threads at once. A face's indices count the vertices of the whole mesh
  /// or, in a format without shared vertices, those of its block. Afterwards the outline has the columns that `write`
  /// has left.
  virtual void write_blocks(Target& target, const std::function<void(Block&)>& write) = 0;
};

/// The `colour_facts` of the vertices or the faces.
Facts gather_colour_facts(MeshRows& rows, Rows which);

/// Calls `use` with a mesh in memory as its rows.
void with_rows_of(Mesh& mesh, Callback<MeshRows&> use);

/// A writer of rows as one of a mesh in memory.
template <void (*write)(MeshRows&, Target&)>
void write_whole(Mesh& mesh, Target& target) {
  with_rows_of(mesh, [&](MeshRows& rows) { write(rows, target); });
}

/// The column that a pool takes from a mesh's vertices.
std::optional<Column> take_pooled_attribute(Mesh& mesh, Usage usage);

}  // namespace meshweld::io
