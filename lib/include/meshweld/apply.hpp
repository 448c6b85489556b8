#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "meshweld/weld.hpp"

// What follows a weld of arrays. These calls run on the CPU, and cuda.hpp has each of them for device memory.
//
// For a caller that keeps its own arrays:
//   - `match_attributes` (weld_mesh.hpp) matches attributes by name, and never reads their values.
//   - For a percentage, `Tolerance::distance_for` needs only the two corners that `bounds` finds.
//   - `clean_faces_into` (faces.hpp) takes the weld's remap, and its anchors as the clusters if there are attributes. A
//     soup's faces are the remap itself, a row for each face.
//   - After `find_used_vertices`, `reindex` (remap.hpp) the faces by its remap, and `gather` the weld's sources and
//     anchors by its `kept`. `apply_means` needs the whole weld, so `gather` its rows by `kept` instead.
//   - After `find_normals_into` (normals.hpp), `gather` the vertices by its sources.
namespace meshweld {

/// The tables of a `Weld`, in memory that the caller owns.
struct WeldView {
  std::span<const std::uint32_t> remap{};  ///< Only `weld_effects` and `apply_means` read it.
  std::span<const std::uint32_t> sources{};
  std::span<const std::uint32_t> anchors{};  ///< Without attributes, these are the sources.
};

inline WeldView view_of(const Weld& weld) { return {weld.remap, weld.sources, weld.anchors}; }
inline WeldView view_of(const WeldVectors& weld) { return {weld.remap, weld.sources, weld.anchors}; }

/// Room for a row for each new vertex, of the same type as the old rows. With null `data`, those rows are skipped.
struct Destination {
  void* data = nullptr;
  std::size_t stride = 0;  ///< Bytes from one row to the next; 0 means packed.
};

struct VertexBuffers {
  Destination positions{};
  std::vector<Destination> attributes{};  ///< One for each attribute.
};

/// Writes the new vertices: attributes from the sources, in their order, and then positions from the anchors. With
/// `Order::sorted`, every zero and NaN is written one way. `options` are the weld's. The attributes need not be those
/// that it compared. No destination may overlap an input. On an error nothing has been written.
MESHWELD_API void apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out,
                             const WeldOptions& options);

/// What a merged vertex gets for an attribute in `apply_means`.
enum class Mean {
  first,      ///< Its source's value, as for a label.
  number,     ///< The mean of its members' values, rounded to their type.
  direction,  ///< The same for the first three components, made unit long. A fourth is the source's.
};

/// `apply_weld`, but a position is the mean of its cluster, and attributes are as `kinds` says, which has an entry for
/// each. No order of the members changes a mean. Members that are all equal keep their bits, and so does the first of
/// members that differ by what is not finite. It reads the weld's remap too, and returns the largest move,
/// or 0 if the positions are skipped.
MESHWELD_API double apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                                const VertexBuffers& out, const WeldOptions& options);

struct WeldEffects {
  double largest_move = 0;
  std::uint64_t kept_apart = 0;              ///< How many more vertices would merge if attributes were ignored.
  std::vector<std::size_t> kept_apart_by{};  ///< The places in `Vertices::attributes` of those in which they differ.
};

/// Measures a weld. `vertices` and `options` are the weld's.
MESHWELD_API WeldEffects weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options);

/// Numbers, in order, the vertices that some array of `indices` names, and returns how many they are. `remap` gets each
/// vertex's new number or `no_index`, and `kept` each used vertex's old number. Both have room for `vertex_count`.
MESHWELD_API std::uint64_t find_used_vertices(std::span<const View> indices, std::uint64_t vertex_count,
                                              std::uint32_t* remap, std::uint32_t* kept);

}  // namespace meshweld
