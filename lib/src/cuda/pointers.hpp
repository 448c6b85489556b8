// A kernel that touched a bad pointer would take the caller's whole context down, so every call on device memory looks
// first. None of these waits, and all may run while a stream is captured.
#pragma once

#include <span>
#include <string>

#include "meshweld/weld.hpp"
#include "rules/portable.hpp"

namespace meshweld::cuda {

/// The first and the last row have to be memory that the current device can reach, aligned to the scalar.
void check_device_view(const View& view, const std::string& name);

template <class T>
void check_device_array(const T* data, u64 count, const std::string& name) {
  check_device_view(view_of(data, count, 1), name);
}

void check_device_weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options);
void check_device_gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride);
void check_device_reindex(const View& indices, std::span<const u32> remap, void* to);

}  // namespace meshweld::cuda
