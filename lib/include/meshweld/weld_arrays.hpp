// `weld_mesh` on arrays that another library owns, in host or device memory. The Python package is built on it.
#pragma once

#include <functional>
#include <optional>

#include "meshweld/cuda.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::detail {

/// The library that owns the arrays. What it makes is packed, and lasts until the caller is done with the result.
struct ArrayLibrary {
  std::function<void*(std::uint64_t rows, std::uint32_t components, Scalar type)> make;
  std::function<void*(const View& integers, Scalar type)> copy_as;  ///< Of an array that it gave or made.
  std::function<void*(std::uint64_t count)> count_up;               ///< 0, 1, 2 and so on, in 32 bits.
  cuda::Workspace* workspace = nullptr;                             ///< Set for device memory.
  cuda::Stream stream = nullptr;
};

struct ArrayMesh {
  View positions;
  std::vector<NamedView> attributes{};
  std::optional<View> faces{};     ///< A row for each, of any integer type.
  std::uint32_t soup_corners = 0;  ///< Instead of faces: each so many vertices are one.
};

/// Each array is the first rows of one that the library made. The tables are `int32` that hold `uint32`.
struct WeldedArrays {
  View positions;
  std::vector<std::optional<View>> attributes;  ///< None for the one that `normals` has replaced or dropped.
  std::optional<View> normals;
  std::optional<View> faces;  ///< A soup's are a table.
  View remap;
  View sources;
  View anchors;
  std::optional<View> face_sources;  ///< If any face was dropped.
  MeshWeldReport report;             ///< Without its tables.
  std::optional<Topology> topology;  ///< Before creases split any vertex.
};

/// Refuses the steps that need a `Mesh`, such as a repair.
MESHWELD_API WeldedArrays weld_arrays(const ArrayMesh& mesh, const MeshWeldOptions& options, bool finds_topology,
                                      const ArrayLibrary& library);

}  // namespace meshweld::detail
