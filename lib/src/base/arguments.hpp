// Checks on what a caller passes. Each throws an `Error` that names the argument.
#pragma once

#include <span>
#include <string>

#include "meshweld/weld.hpp"

namespace meshweld {

void check_view(const View& view, const std::string& name);
void check_vertex_count(std::uint64_t count);
void check_positions(const View& positions);
void check_tolerance(double tolerance, const std::string& name);
void check_weld(const Vertices& vertices, const WeldOptions& options);
void check_buffers(const WeldBuffers& out, std::uint64_t count);
/// Offsets have to rise, and end at `limit` at most.
void check_offsets(std::span<const std::uint64_t> offsets, std::uint64_t limit);
/// Every index has to be below `limit`.
void check_indices(std::span<const std::uint32_t> indices, std::uint64_t limit);
[[noreturn]] void refuse_missing_vertex(std::uint64_t at, const std::string& index, std::uint64_t limit);
void check_reindex(const View& indices, std::span<const std::uint32_t> remap, const void* to);

}  // namespace meshweld
