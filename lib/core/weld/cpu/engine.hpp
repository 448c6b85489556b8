// The CPU's primitives for the pipeline; pipeline/engine.hpp says what each does.
#pragma once

#include <numeric>
#include <vector>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"
#include "weld/copy_rows.hpp"
#include "weld/cpu/entry.hpp"
#include "weld/cpu/repeats.hpp"
#include "weld/cpu/sweep.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::cpu {

/// Fills in `before` from the bits, and returns the number of marks.
u32 count_marks(Marks marks, u64 items);

struct Engine {
  template <class T>
  using Buffer = HostBuffer<T>;

  template <class T>
  static Buffer<T> allocate(u64 count) {
    return Buffer<T>(count);
  }

  template <class T>
  static Buffer<T> zeroed(u64 count) {
    return Buffer<T>(count, Fill::zero);
  }

  template <class T>
  static Buffer<T> upload(const std::vector<T>& values) {
    if (values.empty()) return {};
    Buffer<T> copy(values.size());
    std::copy(values.begin(), values.end(), copy.data());
    return copy;
  }

  template <class T>
  static std::span<const T> download(const T* values, u64 count) {
    return {values, count};
  }

  template <class F>
  static void for_each(u64 count, const F& f) {
    parallel_for(count, [f](u64 i) { f(static_cast<u32>(i)); });
  }

  template <class Test>
  static pipeline::Marked<Engine> mark(u32 count, const Test& test) {
    Buffer<MarkWord> words(Marks::words_for(count));
    parallel_blocks(count, [&](u64 begin, u64 end) {
      const Test local = test;
      for (u64 first = begin; first < end; first += 32) {
        u32 bits = 0;
        for (u32 k = 0; k < 32 && first + k < end; ++k) bits |= u32{local(static_cast<u32>(first + k))} << k;
        words[first / 32].bits = bits;
      }
    });
    return counted(std::move(words), count);
  }

  static pipeline::Marked<Engine> counted(Buffer<MarkWord> words, u32 count) {
    const u32 marked = count_marks({words.data()}, count);
    return {std::move(words), marked};
  }

  template <class Value>
  static u64 largest(u32 count, const Value& value) {
    const auto in_block = [&](u64 begin, u64 end) {
      const Value local = value;
      decltype(local(0)) found = 0;
      for (u64 i = begin; i < end; ++i) found = std::max(found, local(static_cast<u32>(i)));
      return found;
    };
    return std::ranges::max(map_blocks(count, in_block));
  }

  template <class Value>
  static u64 exclusive_or(u32 count, const Value& value) {
    const auto in_block = [&](u64 begin, u64 end) {
      const Value local = value;
      u64 bits = 0;
      for (u64 i = begin; i < end; ++i) bits ^= local(static_cast<u32>(i));
      return bits;
    };
    const std::vector<u64> blocks = map_blocks(count, in_block);
    return std::reduce(blocks.begin(), blocks.end(), u64{0}, std::bit_xor());
  }

  template <class Hashes>
  static pipeline::Marked<Engine> mark_repeats(u32 count, const Hashes& hashes, u64 expected) {
    auto words = zeroed<MarkWord>(Marks::words_for(count));
    mark_repeated_hashes(count, hashes, expected, {words.data()});
    return counted(std::move(words), count);
  }

  static u64 worth_filtering() { return 8 * block_size(); }
  static u64 worth_sampling() { return block_size(); }

  static u64 prefix_sums(u64* numbers, u32 count);

  static void copy_rows(const View& from, std::span<const u32> rows, std::byte* to, u64 to_step) {
    meshweld::copy_rows(from, rows, to, to_step);
  }

  /// `expected` is a guess at the number of distinct keys; 0 has it estimated. A wrong guess costs only time.
  template <class T>
  static u32 distinct(const Key<T>& key, u32 count, u32* remap, u32* sources, u32 expected = 0);

  template <class T>
  static u32 sorted_distinct(const Key<T>& key, u32 count, u32* remap, u32* sources);

  static u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
    return cpu::weld(vertices, out, options);
  }

  static void sort_by_key(u64* keys, u32* items, u32 count);

  template <class T>
  static void sweep(const Space<T>& space, u32 count, u32* anchors) {
    cpu::sweep(space, count, anchors);
  }

  template <class T>
  static bool sweep_in_parallel(const Space<T>& space, u32 count, u32* anchors) {
    return cpu::sweep_in_slabs(space, count, anchors);
  }

  static void sweep_chains(const Space<double>& space, u32 count, u32* anchors) {
    sweep_features(space, count, true, anchors);
  }

  static constexpr bool sweeps_elsewhere = false;

  /// A round does about four times the sweep's work for each point.
  static bool worth_a_round(u32 left, u32 settled, bool /*narrowest*/) {
    return left > 2 * block_size() && settled >= left / 3 && thread_count() >= 5;
  }
};

static_assert(pipeline::WeldEngine<Engine>);

}  // namespace meshweld::cpu
