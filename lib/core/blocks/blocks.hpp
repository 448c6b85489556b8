// A mesh that is too large for one place is cut, in input order, into blocks. A job is a series of steps, in each of
// which every block is worked on by itself, and between which blocks exchange mail: the bulk synchronous model.
#pragma once

#include <limits>
#include <vector>

#include "blocks/kept.hpp"

namespace meshweld::blocks {

inline constexpr u64 unlimited = std::numeric_limits<u64>::max();

/// Stands where a 64-bit number names no row.
inline constexpr u64 no_row = std::numeric_limits<u64>::max();

/// What one rank may use.
struct Resources {
  Store* store = nullptr;        ///< Null keeps everything in memory.
  unsigned lanes = 1;            ///< How many blocks are worked on at once.
  u64 largest_mail = unlimited;  ///< The bytes that one block can take in at once.
};

/// Where the rows of each block start among those of all blocks.
class Starts {
 public:
  Starts() = default;
  explicit Starts(const std::vector<u64>& counts);

  u64 operator[](u32 block) const { return starts_[block]; }
  [[nodiscard]] u64 count(u32 block) const { return starts_[block + 1] - starts_[block]; }
  [[nodiscard]] u64 total() const { return starts_.back(); }
  [[nodiscard]] u64 largest_count() const { return largest_count_; }

  [[nodiscard]] u32 block_of(u64 row) const {
    u32 block = block_of_stretch_[row >> stretch_bits_];
    while (starts_[block + 1] <= row) ++block;
    return block;
  }

 private:
  std::vector<u64> starts_{0};
  u64 largest_count_ = 0;
  std::vector<u32> block_of_stretch_;  ///< For equal stretches of rows, the block that holds the first.
  int stretch_bits_ = 0;
};

/// The blocks of a team. Each rank owns some that follow each other, or none. Calls that involve other ranks are
/// marked as collective, here and in the rest of this folder: all ranks have to make them.
class Blocks {
 public:
  /// Collective.
  Blocks(Team& team, u32 own_count, const Resources& resources);

  [[nodiscard]] Team& team() const { return *team_; }
  [[nodiscard]] const Resources& resources() const { return resources_; }
  [[nodiscard]] u32 count() const { return first_of_rank_.back(); }
  [[nodiscard]] u32 first_of_rank(u32 rank) const { return first_of_rank_[rank]; }
  [[nodiscard]] u32 first_own() const { return first_of_rank_[team_->rank()]; }
  [[nodiscard]] u32 end_own() const { return first_of_rank_[team_->rank() + 1]; }
  [[nodiscard]] bool owns(u32 block) const { return block >= first_own() && block < end_own(); }

  /// One step: works on each of this rank's blocks, several at a time.
  void for_each(Callback<u32> work) const;

  /// Collective. A step that gives every rank `work(block)` of all blocks.
  template <class Work>
  auto map(const Work& work) const {
    using Result = std::invoke_result_t<Work, u32>;
    static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector of bits");
    std::vector<Result> own(end_own() - first_own());
    for_each([&](u32 block) { own[block - first_own()] = work(block); });
    return team_->all_gather(std::move(own));
  }

  /// Collective.
  template <class Work>
  u64 sum(const Work& work) const {
    return Starts(map([&](u32 block) -> u64 { return work(block); })).total();
  }

  template <class T>
  [[nodiscard]] Kept<T> keep(Array<T> items) const {
    return {resources_.store, std::move(items)};
  }

  /// A step that keeps the array which `make(block)` returns.
  template <class Make>
  auto keep_each(const Make& make) const {
    PerBlock<typename std::invoke_result_t<Make, u32>::value_type> arrays(count());
    for_each([&](u32 block) { arrays[block] = keep(make(block)); });
    return arrays;
  }

 private:
  Team* team_;
  Resources resources_;
  std::vector<u32> first_of_rank_{0};
};

/// Rows of one size, spread over the blocks and numbered through all of them.
struct RowTable {
  PerBlock<std::byte> rows;
  Starts starts;
  u64 row_size = 0;
};

/// Collective.
RowTable make_table(const Blocks& blocks, PerBlock<std::byte> rows, u64 row_size);

template <class To, class From>
PerBlock<To> arrays_as(const PerBlock<From>& arrays) {
  PerBlock<To> others;
  others.reserve(arrays.size());
  for (const Kept<From>& array : arrays) others.push_back(array.template as<To>());
  return others;
}

/// The rows named, one after another.
RawBytes pick_rows(ByteSpan rows, u64 row_size, std::span<const u32> chosen);

}  // namespace meshweld::blocks
