#pragma once

#include "meshweld/array.hpp"
#include "meshweld/mesh.hpp"
#include "preview/canvas.hpp"
#include "preview/screen.hpp"

namespace meshweld::io {

// A depth buffer that threads share: each sample keeps the greatest of the words offered to it, whatever their order.

/// Red, green and blue bytes, from the highest down. Of two at one depth, the greater shows.
using PackedColour = u32;

class DepthBuffer {
 public:
  /// It asks for the colour only if nothing hides it yet.
  template <class FindColour>
  void paint(int sample, u32 depth, const FindColour& find_colour) {
    const std::atomic_ref word(words_[sample]);
    u64 found = word.load(std::memory_order_relaxed);
    if (depth < found >> colour_bits) return;
    const u64 offered = u64{depth} << colour_bits | find_colour();
    while (found < offered && !word.compare_exchange_weak(found, offered, std::memory_order_relaxed)) {
    }
  }

  /// 0 where nothing is painted.
  [[nodiscard]] u32 depth_at(int sample) const { return static_cast<u32>(words_[sample] >> colour_bits); }

  [[nodiscard]] Colour colour_at(int sample) const {
    const u64 word = words_[sample];
    if (word == 0) return {255, 255, 255};
    return {static_cast<u8>(word >> 16), static_cast<u8>(word >> 8), static_cast<u8>(word)};
  }

  /// A mark behind this depth is hidden.
  [[nodiscard]] u32 least_visible_depth(int sample) const {
    return std::max(depth_at(sample), depth_slack) - depth_slack;
  }

  /// Where the depth jumps, so that parallel faces do not run into each other.
  [[nodiscard]] bool is_outline(int sample) const {
    const auto jumps = [&](int step) {
      const u32 before = depth_at(std::max(sample - step, 0));
      const u32 after = depth_at(std::min(sample + step, screen_size * screen_size - 1));
      return 2 * depth_at(sample) > before + after + depth_slack;
    };
    return jumps(1) || jumps(screen_size);
  }

 private:
  static constexpr int colour_bits = 24;
  /// How far behind a surface an edge still counts as on it.
  static constexpr u32 depth_slack = 1 << 13;

  Array<u64> words_ = Array<u64>(screen_size * screen_size, 0);  ///< A depth, above a colour.
};

/// The faces, lines and points of a mesh, or its vertices if it has neither faces nor lines.
struct Painting {
  Painting(const Mesh& mesh, const Camera& camera);

  DepthBuffer buffer;
  bool has_faces = false;
};

}  // namespace meshweld::io
