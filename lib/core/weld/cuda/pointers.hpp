#pragma once

#include <span>
#include <string>

#include "meshweld/cuda.hpp"
#include "platform/portable.hpp"

namespace meshweld::cuda {

/// A kernel that touched a bad pointer would take the caller's whole context down, so every call on device memory looks
/// first. No check waits, and all may run while the stream is captured.
struct PointerChecks {
  Stream stream;

  /// The first and the last row have to be memory that the current device can reach, aligned to the scalar.
  void view(const View& rows, const std::string& name) const;

  template <class T>
  void array(const T* data, u64 count, const std::string& name) const {
    view(view_of(data, count, 1), name);
  }

  void weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) const;
  void gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride) const;
  void reindex(const View& indices, std::span<const u32> remap, void* to) const;
  void apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out) const;
  void weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options) const;
  void find_used(std::span<const View> indices, u64 vertex_count, const u32* remap, const u32* kept) const;
  void clean_faces(const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options) const;
  void face_arrays(const FaceView& faces) const;
  void find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out,
                    const NormalOptions& options) const;
};

}  // namespace meshweld::cuda
