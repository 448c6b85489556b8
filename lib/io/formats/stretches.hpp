// A file that is too large to be read at once is cut into stretches, each of which is read as a mesh by itself.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "mesh/origin.hpp"
#include "platform/portable.hpp"

namespace meshweld::io {

/// A few counts of one stretch. Each format knows what they mean.
using Tally = std::array<u64, 4>;

inline Tally sum_of_tallies(std::span<const Tally> tallies) {
  Tally sum{};
  for (const Tally& tally : tallies) {
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += tally[k];
  }
  return sum;
}

struct Cutting {
  u64 stretch_bytes;
  /// Gives `tally(k)` for each k below `count`, with the work shared among threads and ranks.
  std::function<std::vector<Tally>(u64 count, const std::function<Tally(u64)>& tally)> tally_each;
};

/// It points at its source.
class Stretches {
 public:
  /// Where the indices of a stretch count from.
  enum class From { stretch, file };

  Stretches(From vertices, From corner_values)
      : vertices_count_from(vertices), corner_values_count_from(corner_values) {}
  Stretches(const Stretches&) = delete;
  Stretches& operator=(const Stretches&) = delete;
  virtual ~Stretches() = default;

  /// At least one.
  [[nodiscard]] virtual u64 count() const = 0;

  /// The rows that a stretch defines. A first part without statements continues the last one of the stretch before.
  /// Several threads may read at once, so it throws, but warns of nothing.
  virtual Mesh read(u64 stretch, Origin& origin, Tally& tally) const = 0;

  /// A format whose vertices are bare positions, which lie in the file as they do in memory, can give any of them
  /// again. `offset` and the size are in bytes, of whole positions.
  [[nodiscard]] virtual bool rereads_positions() const { return false; }
  virtual void reread_positions(u64 /*stretch*/, u64 /*offset*/, std::span<std::byte> /*to*/) const {}

  /// Gives the warnings and errors that need the tallies of all stretches.
  virtual void finish(std::span<const Tally> /*tallies*/) const {}

  const From vertices_count_from;
  const From corner_values_count_from;
};

}  // namespace meshweld::io
