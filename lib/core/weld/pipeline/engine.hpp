// The pipeline is the weld written once, over an engine that the CPU and the GPU each supply. This is their contract.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "base/marks.hpp"
#include "meshweld/weld.hpp"
#include "rules/distance.hpp"

namespace meshweld::pipeline {

/// Engine memory, which its owner releases. A default one has null `data()`.
template <class Engine, class T>
using Buffer = typename Engine::template Buffer<T>;

template <class Words>
struct MarkedIn {
  Words words;
  u32 count = 0;
  [[nodiscard]] Marks marks() const { return Marks{words.data()}; }
};

/// A set of items, and its size.
template <class Engine>
using Marked = MarkedIn<Buffer<Engine, MarkWord>>;

/// Stands in the contract for any function of an item's number that can run on the engine.
template <class Result>
struct PerItem {
  MW_HD Result operator()(u32 /*item*/) const { return Result(); }
};

/// Stands in for anything that gives an item one or more 64-bit hashes.
struct HashesOfItem {
  template <class Use>
  MW_HD void for_each(u32 item, Use use) const {
    use(u64{item});
  }
};

/// Every pointer is in the engine's memory. Steps take effect in the order in which they are called, and the items of
/// one step in any order.
template <class Engine>
concept WeldEngine = requires(Engine engine, u32 count, u32* table, u64* numbers, const Key<float>& key,
                              const Space<double>& space, const std::vector<Stream>& on_host, const View& from,
                              std::span<const u32> rows, std::byte* to, u64 to_step, u64 expected, bool narrowest,
                              const Vertices& vertices) {
  // Memory: unset, zeroed, or a copy of a small host array.
  { engine.template allocate<u32>(count) } -> std::same_as<Buffer<Engine, u32>>;
  { engine.template zeroed<u32>(count) } -> std::same_as<Buffer<Engine, u32>>;
  { engine.upload(on_host) } -> std::same_as<Buffer<Engine, Stream>>;

  // Something whose `data()` the host can read, and null for no entries.
  { engine.download(table, count).data() } -> std::convertible_to<const u32*>;

  // Each of these calls its function once for each item. The last three need at least one item.
  engine.for_each(count, PerItem<void>{});
  { engine.mark(count, PerItem<bool>{}) } -> std::same_as<Marked<Engine>>;
  { engine.largest(count, PerItem<u64>{}) } -> std::same_as<u64>;
  { engine.exclusive_or(count, PerItem<u64>{}) } -> std::same_as<u64>;

  // Counts marks that were added to zeroed words.
  { engine.counted(engine.template zeroed<MarkWord>(count), count) } -> std::same_as<Marked<Engine>>;

  // Replaces each number by the sum of those before it. The total goes after the last, and is returned.
  { engine.prefix_sums(numbers, count) } -> std::same_as<u64>;
  // Row `rows[i]` goes to row `i`.
  engine.copy_rows(from, rows, to, to_step);
  // Sorts numbers and their items, ties in any order.
  engine.sort_by_key(numbers, table, count);

  // Marks each item that shares a hash with another, and perhaps more. A wrong `expected` number of hashes costs time.
  { engine.mark_repeats(count, HashesOfItem{}, expected) } -> std::same_as<Marked<Engine>>;
  // From how many items on that can pay.
  { engine.worth_filtering() } -> std::same_as<u64>;
  // From how many on a sample costs little beside a pass over all.
  { engine.worth_sampling() } -> std::same_as<u64>;

  // The exact weld, in input order or in sorted order, into a remap and optional sources. Returns the new count.
  { engine.distinct(key, count, table, table) } -> std::same_as<u32>;
  { engine.sorted_distinct(key, count, table, table) } -> std::same_as<u32>;

  // The whole pipeline, compiled once, for the steps that build on it.
  { engine.weld(vertices, WeldBuffers{}, WeldOptions{}) } -> std::same_as<u32>;

  // Rule 3, one item after another: gives each its anchor.
  engine.sweep(space, count, table);
  // The same in parallel. Returns false, with the table unset, if rounds are the better way.
  { engine.sweep_in_parallel(space, count, table) } -> std::same_as<bool>;
  // The sweep with `chain`, for a space that has spans.
  engine.sweep_chains(space, count, table);
  // Whether a sweep leaves the engine, and so costs more than finding chains does.
  { Engine::sweeps_elsewhere } -> std::convertible_to<bool>;
  // Whether another parallel round beats the sweep, given the items left and those that the last round settled.
  { engine.worth_a_round(count, count, narrowest) } -> std::same_as<bool>;
};

}  // namespace meshweld::pipeline
