// Copies between pageable host memory and the current device. Pinning a whole array costs more than sending it, so
// several threads each pass pieces through a small pinned ring. Both calls return when the copy is complete.
#pragma once

#include "meshweld/view.hpp"

namespace meshweld::cuda {

/// Packs the rows on the way.
void upload(const View& from, void* to);

void download(const void* from, std::uint64_t bytes, void* to);

}  // namespace meshweld::cuda
