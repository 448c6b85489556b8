// Checks on what a caller passes. Each throws an `Error` that names the argument.
#pragma once

#include <span>
#include <string>

#include "meshweld/apply.hpp"
#include "meshweld/faces.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {

// These read no array, and so serve device memory too.

void check_view(const View& view, const std::string& name);
void check_vertex_count(std::uint64_t count);
void check_positions(const View& positions);
void check_tolerance(double tolerance, const std::string& name);
void check_weld(const Vertices& vertices, const WeldOptions& options);
void check_buffers(const WeldBuffers& out, std::uint64_t count);
void check_reindex(const View& indices, std::span<const std::uint32_t> remap, const void* to);
void check_apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out);
void check_weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options);
void check_find_used(std::span<const View> indices, std::uint64_t vertex_count, const std::uint32_t* remap,
                     const std::uint32_t* kept);
void check_clean_faces(const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options);
void check_apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                       const VertexBuffers& out);
void check_face_arrays(const FaceView& faces, std::uint64_t most_corners);
void check_crease_angle(double degrees);
void check_find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out,
                        const NormalOptions& options);

// These read host memory.

/// Offsets have to rise, and end at `limit` at most.
void check_offsets(std::span<const std::uint64_t> offsets, std::uint64_t limit);
/// The layout of faces, but not the range of their indices.
void check_layout(const FaceView& faces);
/// Every index has to be below `limit`.
void check_indices(std::span<const std::uint32_t> indices, std::uint64_t limit);

// For faults that are found elsewhere. The CUDA compiler cannot compile {fmt}, so its sources build no message.

[[noreturn]] void refuse_missing_vertex(std::uint64_t at, const std::string& index, std::uint64_t limit);
[[noreturn]] void refuse_table_entry(const char* table, std::uint64_t entry, std::uint64_t limit);
[[noreturn]] void refuse_stray_index(std::uint64_t limit);
[[noreturn]] void refuse_face(std::uint64_t face);
[[noreturn]] void refuse_offsets();

}  // namespace meshweld
