// The tables of the exact weld, and their places in its scratch memory.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/table.hpp"
#include "weld/cuda/kernels.hpp"

namespace meshweld::cuda {

/// Below this many corners the positions stay in cache, and duplicates nearer than a quarter of it are cheap too.
inline constexpr u32 cached_corners = 1U << 22;
/// A sample of 8 sqrt(n) corners holds about 32 pairs for each further copy of the average vertex.
inline constexpr u32 samples_per_root = 8;
inline constexpr u32 far_pairs_wanted = 40;
inline constexpr u32 slots_per_sample = 4;

/// Slots of an inverted index and an inverted float position, so that zero means "not written yet" in every word.
/// A key that finds no room near its home goes to the index table, as all its duplicates will.
struct PositionTable {
  static constexpr u32 probes = 6;
  uint4* slots;
  u64 size;  ///< With `probes` more slots behind it.

  template <class Equals>
  __device__ bool claim(u32 hash, u32 item, const Vec3<u32>& p, Equals equals, Claim& claim) const {
    uint4* home = slots + (slot_of(hash, size) & ~u64{1});
    for (u32 probe = 0; probe < probes; ++probe) {
      uint4* slot = home + probe;
      uint4 seen = __ldcg(slot);
      if (seen.x == 0) seen.x = atomic_replace(slot->x, 0, ~item);
      if (seen.x == 0) {
        __stcg(&slot->y, ~p.x);
        __stcg(reinterpret_cast<uint2*>(&slot->z), make_uint2(~p.y, ~p.z));
        claim = {item};
        return true;
      }
      const bool written = seen.y != 0 && seen.z != 0 && seen.w != 0;
      if (written ? p == Vec3<u32>{~seen.y, ~seen.z, ~seen.w} : equals(~seen.x)) {
        claim = contest(slot->x, seen.x, ~item, no_index);
        return true;
      }
    }
    return false;
  }
};

/// What a sample says about the input.
struct SampleFindings {
  u32 pairs;             ///< Of duplicates.
  u32 far_pairs;         ///< Those that lie far apart in the input.
  u32 steps;             ///< From a corner to a different one that follows it.
  int step_exponents;    ///< The sum of the binary exponents of their lengths.
  float cells_per_unit;  ///< For `NearSlots`, or 0 if they would not pay.
};

/// The vertices of one small cell of space first try a few slots of one cache line. Corners that follow each other in
/// the input mostly lie close together, and so share their accesses to memory.
struct NearSlots {
  static constexpr u32 window = 32;
  static constexpr u32 probes = 3;
  static constexpr float steps_across_a_cell = 2;
  const IndexTable& table;
  float cells_per_unit;

  template <class T, class Equals>
  __device__ bool claim(const Vec3<T>& p, u32 hash, u32 item, Equals equals, Claim& found) const {
    const auto cell = [&](T x) { return static_cast<u32>(__float2int_rd(static_cast<float>(x) * cells_per_unit)); };
    const u32 cell_hash = Hasher().add(cell(p.x) | u64{cell(p.y)} << 32).add(cell(p.z)).finish();
    const u64 first = slot_of(cell_hash, table.size - window) / window * window;
    const u32 mine = table.entry(hash, item);
    found = {item};
    for (u32 probe = 0; probe < probes; ++probe) {
      if (table.try_slot(first + ((hash >> 16) + probe) % window, mine, equals, found)) return true;
    }
    return false;
  }
};

struct HashTables {
  SampleFindings* findings;
  IndexTable sample;
  IndexTable indices;
  Leaders leaders;
  PositionTable positions;
  u64 overflow_size;  ///< The size of the index table when it is behind the position table.
  void* scan_scratch;

  [[nodiscard]] __device__ bool are_duplicates_far() const { return findings->far_pairs >= far_pairs_wanted; }
};

/// The scratch memory, in order:
///
///    findings | sample | marks | index table               |                | displaced by | the scan's scratch
///                              | overflow | position table                  |
///
/// Everything up to the end of the index table is cleared for every weld, and the position table only if it is used.
class ScratchLayout {
 public:
  explicit ScratchLayout(u64 corners) : corners_(corners) {
    // An index table has to have more slots than keys, and every corner may be a key.
    index_slots_ = slots_for(corners, index_slots_per_corner, 2);
    overflow_slots_ = slots_for(corners, overflow_slots_per_corner, sizeof(uint4) / sizeof(u32));
    u64 table_bytes = index_slots_ * sizeof(u32);
    if (corners >= cached_corners) {
      sample_slots_ = slots_per_sample * samples_per_root * static_cast<u64>(std::sqrt(static_cast<double>(corners)));
      position_slots_ = slots_for(corners, position_slots_per_corner, 2);
      const u64 position_bytes = (position_slots_ + PositionTable::probes) * sizeof(uint4);
      table_bytes = std::max(table_bytes, overflow_slots_ * sizeof(u32) + position_bytes);
    }
    findings_at_ = append(sizeof(SampleFindings));
    sample_at_ = append(sample_slots_ * sizeof(u32));
    marks_at_ = append(Marks::words_for(corners) * sizeof(MarkWord));
    tables_at_ = append(table_bytes);
    displaced_by_at_ = append(corners * sizeof(u32));
    scan_at_ = append(count_marks_scratch(corners));
  }

  [[nodiscard]] u64 bytes() const { return bytes_; }
  [[nodiscard]] u64 cleared_bytes() const { return tables_at_ + index_slots_ * sizeof(u32); }

  [[nodiscard]] HashTables tables_in(void* scratch) const {
    auto* start = static_cast<std::byte*>(scratch);
    const auto words_at = [start](u64 offset) { return reinterpret_cast<u32*>(start + offset); };
    const u32 mask = IndexTable::mask_for(static_cast<u32>(corners_));
    return {.findings = reinterpret_cast<SampleFindings*>(start + findings_at_),
            .sample = {words_at(sample_at_), sample_slots_, mask},
            .indices = {words_at(tables_at_), index_slots_, mask},
            .leaders = {{reinterpret_cast<MarkWord*>(start + marks_at_)}, words_at(displaced_by_at_)},
            .positions = {reinterpret_cast<uint4*>(words_at(tables_at_) + overflow_slots_), position_slots_},
            .overflow_size = overflow_slots_,
            .scan_scratch = start + scan_at_};
  }

 private:
  /// At most two thirds full, which keeps probes short.
  static constexpr double index_slots_per_corner = 1.5;
  /// Behind a position table the index table gets few keys, so it lends that table the last quarter of its slots.
  static constexpr double overflow_slots_per_corner = 0.75 * index_slots_per_corner;
  /// As many as keep the whole scratch memory under 16 bytes for each corner.
  static constexpr double position_slots_per_corner = 4.0 / 9;

  /// The next multiple of `step` above so many slots for each corner.
  static u64 slots_for(u64 corners, double per_corner, u64 step) {
    return step * (static_cast<u64>(static_cast<double>(corners) * per_corner) / step + 1);
  }

  /// Returns the offset of a new part.
  u64 append(u64 part_bytes) {
    const u64 offset = bytes_;
    bytes_ += aligned_size(part_bytes);
    return offset;
  }

  u64 corners_;
  u64 sample_slots_ = 0;
  u64 index_slots_ = 0;
  u64 overflow_slots_ = 0;
  u64 position_slots_ = 0;
  u64 findings_at_ = 0;
  u64 sample_at_ = 0;
  u64 marks_at_ = 0;
  u64 tables_at_ = 0;
  u64 displaced_by_at_ = 0;
  u64 scan_at_ = 0;
  u64 bytes_ = 0;
};

}  // namespace meshweld::cuda
