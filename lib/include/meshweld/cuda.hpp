#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "meshweld/apply.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/faces.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/weld.hpp"

struct CUstream_st;

namespace meshweld::detail {
class DevicePool;
}

// For data that is already on a GPU. This header needs no CUDA header or compiler; a build without CUDA throws
// `no_device`. Calls run on the current CUDA device. Every data pointer is a device pointer, aligned to its scalar: a
// null pointer or a pageable host pointer throws `invalid_argument` before anything is queued. A call clears any
// error that the caller has left for `cudaGetLastError`.
namespace meshweld::cuda {

/// The same type as `cudaStream_t`.
using Stream = CUstream_st*;

// ---- Calls that wait. Each works on `stream` alone, and has waited for it when it returns or throws. ----

/// Where a workspace gets device memory.
struct Allocator {
  /// Memory aligned to 256 bytes and ready for use on the stream of the call, or null if there is none.
  std::function<void*(std::size_t bytes)> allocate;
  /// Must not throw. Called when the workspace ends, or during a call that ran out of memory. May be empty.
  std::function<void(void* block, std::size_t bytes)> release{};
};

/// Device memory that calls reuse, so that only the first allocates. It serves one call at a time, on one device.
class MESHWELD_API Workspace {
 public:
  /// Holds `limit` bytes at most; 0 means what is free. It uses `cudaMalloc` and `cudaFree`, which can wait for the
  /// whole device, unless it is given an allocator.
  explicit Workspace(std::uint64_t limit = 0);
  explicit Workspace(Allocator allocator, std::uint64_t limit = 0);
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  ~Workspace();

  /// How much device memory it holds now.
  [[nodiscard]] std::uint64_t bytes() const;

 private:
  friend class detail::DevicePool;
  std::unique_ptr<detail::DevicePool> pool_;
};

/// Any weld. Of `options.execution` it uses only `on_progress`. It also waits for the stream between its stages.
MESHWELD_API std::uint64_t weld_into(const Vertices& vertices, const WeldBuffers& out, Workspace& workspace,
                                     const WeldOptions& options = {}, Stream stream = nullptr);

/// `gather` and `reindex` of remap.hpp. A bad index throws `index_out_of_range`, after `to` has been written as by the
/// calls below.
MESHWELD_API void gather(const View& from, std::span<const std::uint32_t> rows, void* to, std::size_t to_stride,
                         Workspace& workspace, Stream stream = nullptr);
MESHWELD_API void reindex(const View& indices, std::span<const std::uint32_t> remap, void* to, Workspace& workspace,
                          Stream stream = nullptr);

/// The calls of apply.hpp. Lists of attributes, destinations and views are in host memory, and so are the results that
/// are returned.
MESHWELD_API void apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out,
                             const WeldOptions& options, Workspace& workspace, Stream stream = nullptr);
MESHWELD_API double apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                                const VertexBuffers& out, const WeldOptions& options, Workspace& workspace,
                                Stream stream = nullptr);
MESHWELD_API WeldEffects weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options,
                                      Workspace& workspace, Stream stream = nullptr);
MESHWELD_API std::uint64_t find_used_vertices(std::span<const View> indices, std::uint64_t vertex_count,
                                              std::uint32_t* remap, std::uint32_t* kept, Workspace& workspace,
                                              Stream stream = nullptr);

/// `clean_faces_into` of faces.hpp. Offsets, the remap and the clusters are device memory too.
MESHWELD_API FaceCounts clean_faces_into(const FaceRows& faces, const FaceBuffers& out, Workspace& workspace,
                                         const CleanOptions& options = {}, Stream stream = nullptr);

/// `find_normals_into` of normals.hpp. Offsets, clusters and groups are device memory too.
MESHWELD_API std::uint64_t find_normals_into(const View& positions, const FaceView& faces, const NormalBuffers& out,
                                             Workspace& workspace, const NormalOptions& options = {},
                                             Stream stream = nullptr);

/// `crack_tolerance` of tolerance.hpp. Unless the mesh is a soup, the faces at its cracks are also checked on the host.
MESHWELD_API double crack_tolerance(const View& positions, const FaceView& faces, Workspace& workspace,
                                    Stream stream = nullptr);

/// `topology` of topology.hpp.
MESHWELD_API Topology topology(const FaceView& faces, std::uint64_t vertex_count, Workspace& workspace,
                               Stream stream = nullptr);

MESHWELD_API Bounds bounds(const View& positions, Workspace& workspace, Stream stream = nullptr);

// ---- Calls that only queue work. They never allocate device memory or wait, so a CUDA graph can capture them. ----

/// Device memory that one call has to itself until its work is done. It needs no alignment and no initial value.
struct Scratch {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Enough for up to so many vertices and attributes. Neither query touches a device.
MESHWELD_API std::size_t weld_scratch_bytes(std::uint64_t vertices, std::size_t attributes = 0);
MESHWELD_API std::size_t bounds_scratch_bytes(std::uint64_t positions);

/// The exact weld in input order, which leaves the number of new vertices in `*count`. `out.anchors` needs
/// `out.sources`, and with attributes costs a second pass; for positions, the sources do as well here.
MESHWELD_API void weld_async(const Vertices& vertices, const WeldBuffers& out, std::uint32_t* count,
                             const Scratch& scratch, Stream stream = nullptr);

/// Gathers the first `*count` of `rows`, or all if `count` is null. A row that does not exist gives zeros.
MESHWELD_API void gather_async(const View& from, std::span<const std::uint32_t> rows, const std::uint32_t* count,
                               void* to, std::size_t to_stride = 0, Stream stream = nullptr);

/// A bad index becomes all ones. If `first_bad` is set, it gets the place of the first, or all ones if there is none.
MESHWELD_API void reindex_async(const View& indices, std::span<const std::uint32_t> remap, void* to,
                                std::uint64_t* first_bad = nullptr, Stream stream = nullptr);

MESHWELD_API void bounds_async(const View& positions, Bounds* out, const Scratch& scratch, Stream stream = nullptr);

}  // namespace meshweld::cuda
