#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/row_sizes.hpp"
#include "formats/text/scanner.hpp"

namespace meshweld::io {

/// The three lists that a corner has an index into: `v`, `vt` and `vn`.
enum ObjPool : std::size_t { position_pool, uv_pool, normal_pool };
inline constexpr std::array obj_pools{position_pool, uv_pool, normal_pool};

/// `f`, `l` and `p`, in the order of `element_kinds`.
enum ObjKind : std::size_t { face_kind, line_kind, point_kind };
inline constexpr std::array obj_kinds{face_kind, line_kind, point_kind};

/// A number for each pool.
using ObjCounts = std::array<u64, obj_pools.size()>;

/// What some lines of an OBJ file hold.
struct alignas(64) ObjChunk {
  struct Elements {
    RowSizes sizes;
    /// For `v`, `vt` and `vn`; the last two stop at the last corner that has one.
    std::array<Array<u32>, 3> indices;
    /// The corners whose index was negative, and so far counts from the start of the chunk.
    std::array<Array<u64>, 3> relative;
  };

  /// A line that is not geometry, and how much of the chunk comes before it.
  struct Statement {
    std::string text;
    u64 vertices;
    std::array<u64, 3> elements;
  };

  std::array<Array<std::array<double, 3>>, 3> pools;  ///< Of `v`, `vt` and `vn`.
  Array<double> extras;                               ///< What follows z: a weight or a colour.
  RowSizes extra_sizes;
  std::array<Elements, 3> elements;  ///< Faces, lines and points.
  std::vector<Statement> statements;
  u32 uv_components = 0;
  u64 flat_vertices = 0;  ///< Those with x and y alone.
  ObjCounts highest{};    ///< The greatest positive index.
  ObjCounts furthest{};   ///< How far before the chunk the negative indices reach.

  [[nodiscard]] u64 count(ObjPool pool) const { return pools[pool].size(); }
};

/// What comes before a chunk and what the whole file has.
struct ObjContext {
  ObjCounts before;
  ObjCounts total;
};

/// The `v`, `vt` and `vn` lines.
ObjCounts count_obj_values(const Source& source, Range range);

/// Fills a chunk anew. With a context, it also fails at the first index that is out of range.
void parse_obj_chunk(const Source& source, Range range, ObjChunk& chunk, const ObjContext* context = nullptr);

}  // namespace meshweld::io
