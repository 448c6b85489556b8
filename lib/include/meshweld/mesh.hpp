#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"
#include "meshweld/faces.hpp"
#include "meshweld/view.hpp"

namespace meshweld {

/// What the numbers of a column are, which decides how operations and formats treat them. Later releases may add
/// usages.
enum class Usage {
  by_name,     ///< What its name says: "normal", "uv", "color", "w", or a name for `vertex_index`; otherwise `other`.
  other,       ///< Numbers that are only compared and carried along.
  normal,      ///< A direction at right angles to the surface.
  tangent,     ///< A direction along the surface, and perhaps a fourth number for the handedness.
  uv,          ///< The first set of texture coordinates.
  further_uv,  ///< Any other set.
  color,       ///< The first set of colours.
  further_color,  ///< Any other set.
  homogeneous_w,  ///< A fourth coordinate, which is 1 where it is not given.
  label,          ///< Numbers that name something, and are no quantity.
  skin_joints,    ///< The joints that move a vertex.
  skin_weights,   ///< How much each of them does.
  morph_offset,   ///< What a morph target adds to what its name ends in, as in "target_0_position".
  vertex_index,   ///< In a `Table`, vertex numbers: "vertex_index", "vertex_indices", "vertex1" or "vertex2" by name.
};

/// Rows of numbers of one type.
struct Column {
  std::string name{};
  Scalar type = Scalar::float32;
  std::uint32_t components = 1;
  Array<std::byte> data{};
  /// Set for rows of varying length, which have one component: row `r` is items `offsets[r]` up to `offsets[r + 1]`.
  Array<std::uint64_t> offsets{};
  /// What a file calls each component, such as "nx". May be empty.
  std::vector<std::string> component_names{};
  Usage usage = Usage::by_name;

  [[nodiscard]] bool is_list() const { return !offsets.empty(); }
  [[nodiscard]] std::uint64_t rows() const { return is_list() ? offsets.size() - 1 : view().count; }
  /// The rows, or for a list, the items.
  [[nodiscard]] View view() const {
    return {data.data(), data.size() / (components * size_of(type)), type, components};
  }

  /// All the numbers. Throws `invalid_argument` unless they are of type T.
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    if (scalar_of<T>() != type) throw Error(ErrorCode::invalid_argument, "column '" + name + "' holds another type");
    return {reinterpret_cast<const T*>(data.data()), data.size() / sizeof(T)};
  }
  template <class T>
  std::span<T> values() {
    const auto all = static_cast<const Column&>(*this).values<T>();
    return {const_cast<T*>(all.data()), all.size()};
  }
};

/// The column's usage, with `by_name` resolved.
MESHWELD_API Usage usage_of(const Column& column);

/// A column that holds a copy of `values`.
MESHWELD_API Column make_column(std::string name, const View& values);

/// Data that belongs to corners, such as OBJ's `vt`. It never keeps vertices apart.
struct CornerColumn {
  Column values;
  /// For each corner, a row of `values` or `no_index`. If empty, `values` has a row for each corner.
  Array<std::uint32_t> indices{};

  [[nodiscard]] std::uint64_t row(std::uint64_t corner) const { return indices.empty() ? corner : indices[corner]; }
};

/// Faces, polylines or points, laid out as in `FaceView`.
struct Elements {
  Array<std::uint32_t> indices{};
  Array<std::uint64_t> offsets{};
  std::uint32_t arity = 3;
  std::vector<Column> attributes{};  ///< A row for each element.
  std::vector<CornerColumn> corner_attributes{};

  [[nodiscard]] FaceView view() const { return {indices, offsets, arity}; }
  [[nodiscard]] std::uint64_t size() const { return view().size(); }
};

/// A stretch of a mesh with one set of names. It ends where the next part starts.
struct Part {
  std::string object{};
  std::string group{};
  std::string material{};
  std::string smoothing{};
  std::vector<std::string> statements{};  ///< The OBJ lines, other than geometry, that open the part.
  std::uint64_t first_vertex = 0;         ///< Where the file defines vertices; faces may use any.
  std::uint64_t first_face = 0;
  std::uint64_t first_line = 0;
  std::uint64_t first_point = 0;
  bool starts_object = false;  ///< A new object starts here, even if it has the name of the one before.
};

/// Any other PLY element. Its columns of `Usage::vertex_index` follow a weld.
struct Table {
  std::string name;
  std::uint64_t rows = 0;
  std::vector<Column> columns{};
};

namespace detail {
struct Origin;
}

struct Mesh {
  Column positions{.name = "position", .components = 3};  ///< Two or three floats or doubles a row.
  std::vector<Column> attributes{};                       ///< A row for each vertex.
  Elements faces{};
  Elements lines{.arity = 2};
  Elements points{.arity = 1};
  std::vector<Part> parts{};  ///< May be empty; otherwise the first starts at 0.
  std::vector<Table> tables{};
  std::vector<std::string> comments{};
  std::vector<std::string> material_libraries{};
  /// What a reader noted so that a writer can restore it: encoding, type names, materials, the folder.
  std::shared_ptr<const detail::Origin> origin{};

  [[nodiscard]] std::uint64_t vertex_count() const { return positions.rows(); }
};

}  // namespace meshweld
