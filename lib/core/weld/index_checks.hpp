#pragma once

#include <cstdint>
#include <span>

#include "meshweld/view.hpp"

namespace meshweld {

/// Throws `index_out_of_range` for the first index that is past the remap, or whose new value does not fit its type.
void check_new_indices(const View& indices, std::span<const std::uint32_t> remap);

}  // namespace meshweld
