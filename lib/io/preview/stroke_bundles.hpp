#pragma once

#include <span>

#include "preview/mark_layer.hpp"

namespace meshweld::io {

/// Whether a stroke is long enough to gain from `draw_in_bundles`, and near enough to the screen for it.
bool is_worth_bundling(const Stroke& stroke);

/// Gives what drawing each stroke would, in far less time where they crowd. It changes their order.
void draw_in_bundles(std::span<Stroke> strokes, MarkLayer& layer);

}  // namespace meshweld::io
