#pragma once

#include <cstdint>
#include <vector>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"
#include "meshweld/execution.hpp"
#include "meshweld/view.hpp"

namespace meshweld {

/// When two values of an attribute let their vertices merge.
enum class Match {
  exact,     ///< Equal as numbers: -0 equals +0, and every NaN equals every other.
  distance,  ///< No further apart than `tolerance`.
  angle,     ///< Directions no more than `tolerance` degrees apart, whatever their lengths.
  ignore,    ///< Always. The values still break ties in `Order::sorted`.
};

/// A per-vertex stream that can keep vertices at one position apart.
struct Attribute {
  View values;
  Match match = Match::exact;
  double tolerance = 0;
};

/// The vertices of a soup, an indexed mesh or a point cloud. A weld does not look at faces.
struct Vertices {
  View positions;                         ///< Two or three floats or doubles a row, `max_vertices` rows at most.
  std::vector<Attribute> attributes{};    ///< Each has as many rows as `positions`.
  const std::uint32_t* labels = nullptr;  ///< If set, one for each vertex: only equal labels merge.
};

enum class Order {
  first,   ///< Vertices are visited, and survive, in input order.
  sorted,  ///< By x, y, z, then attributes, whatever the input order.
};

struct WeldOptions {
  double tolerance = 0;  ///< A vertex joins the earliest anchor within this distance.
  bool chain = false;    ///< Join whatever a chain of steps within the tolerance connects.
  Order order = Order::first;
  Execution execution{};
};

/// The product of a weld. It is the same on every device and for every number of threads.
struct Weld {
  Array<std::uint32_t> remap;    ///< For each old vertex, the new vertex.
  Array<std::uint32_t> sources;  ///< For each new vertex, the old vertex that supplies its attributes.
  Array<std::uint32_t> anchors;  ///< For each new vertex, the old vertex whose position it takes.
  Device device = Device::cpu;   ///< Where the weld ran.
};

/// Caller-owned room for the tables of `Weld`. Each holds as many entries as there are old vertices.
struct WeldBuffers {
  std::uint32_t* remap = nullptr;
  std::uint32_t* sources = nullptr;  ///< May be null.
  std::uint32_t* anchors = nullptr;  ///< May be null.
};

/// The tables of `Weld` as plain vectors.
struct WeldVectors {
  std::vector<std::uint32_t> remap;
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> anchors;
};

/// Finds which vertices merge. `apply_weld` in apply.hpp and `reindex` in remap.hpp apply the result.
MESHWELD_API Weld weld(const Vertices& vertices, const WeldOptions& options = {});

/// The same into the caller's memory. Returns the number of new vertices.
MESHWELD_API std::uint64_t weld_into(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options = {});

/// The same into vectors, which are resized and keep their capacity from one call to the next.
MESHWELD_API std::uint64_t weld_into(const Vertices& vertices, WeldVectors& out, const WeldOptions& options = {});

}  // namespace meshweld
