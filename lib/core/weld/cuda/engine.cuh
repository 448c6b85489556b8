// The GPU's primitives for the pipeline; pipeline/engine.hpp says what each does.
#pragma once

#include <algorithm>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"
#include "weld/cpu/sweep.hpp"
#include "weld/cuda/cell_lists.cuh"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"
#include "weld/cuda/repeats.cuh"
#include "weld/pipeline/engine.hpp"

namespace meshweld::cuda {

template <class Test>
__global__ void __launch_bounds__(block_threads) mark_kernel(u32 count, Marks marks, Test test) {
  const u64 item = thread_number();
  const u32 bits = __ballot_sync(whole_warp, item < count && test(static_cast<u32>(item)));
  if (item % warp_threads == 0 && item < count) marks.words[item / warp_threads] = {bits, 0};
}

struct Largest {
  __device__ static u64 of(u64 a, u64 b) { return max(a, b); }
  __device__ static void offer(unsigned long long* result, u64 value) { atomicMax(result, value); }
};

struct ExclusiveOr {
  __device__ static u64 of(u64 a, u64 b) { return a ^ b; }
  __device__ static void offer(unsigned long long* result, u64 value) { atomicXor(result, value); }
};

/// Each thread takes every so many items, so that few warps contend for the result. Zero has to change nothing.
template <class Reduction, class Value>
__global__ void __launch_bounds__(block_threads) reduce_kernel(u32 count, unsigned long long* result, Value value) {
  u64 found = 0;
  for (u64 item = thread_number(); item < count; item += u64{gridDim.x} * block_threads)
    found = Reduction::of(found, value(static_cast<u32>(item)));
  for (u32 distance = warp_threads / 2; distance != 0; distance /= 2)
    found = Reduction::of(found, __shfl_down_sync(whole_warp, found, distance));
  if (threadIdx.x % warp_threads == 0 && found != 0) Reduction::offer(result, found);
}

struct Engine {
  template <class T>
  using Buffer = DeviceBuffer<T>;

  Queue queue;

  template <class T>
  Buffer<T> allocate(u64 count) const {
    return {queue.pool, count};
  }

  template <class T>
  Buffer<T> zeroed(u64 count) const {
    Buffer<T> buffer(queue.pool, count);
    check(cudaMemsetAsync(buffer.data(), 0, count * sizeof(T), queue.stream));
    return buffer;
  }

  /// Copies from pageable memory have left it by the time the call returns.
  template <class T>
  void copy(T* to, const T* from, u64 count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, queue.stream));
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) const {
    if (values.empty()) return {};
    Buffer<T> buffer(queue.pool, values.size());
    copy(buffer.data(), values.data(), values.size());
    return buffer;
  }

  template <class T>
  HostBuffer<T> download(const T* values, u64 count) const {
    if (values == nullptr || count == 0) return {};
    HostBuffer<T> buffer(count);
    copy(buffer.data(), values, count);
    queue.wait();
    return buffer;
  }

  template <class F>
  void for_each(u64 count, const F& f) const {
    cuda::for_each(count, queue.stream, f);
  }

  template <class Test>
  pipeline::Marked<Engine> mark(u32 count, const Test& test) const {
    auto words = allocate<MarkWord>(Marks::words_for(count));
    launch(mark_kernel<Test>, count, queue.stream, count, Marks{words.data()}, test);
    return counted(std::move(words), count);
  }

  template <class Hashes>
  pipeline::Marked<Engine> mark_repeats(u32 count, const Hashes& hashes, u64 expected) const {
    auto words = zeroed<MarkWord>(Marks::words_for(count));
    mark_repeated_hashes(queue, count, hashes, expected, {words.data()});
    return counted(std::move(words), count);
  }

  /// Smaller tables stay in the L2 cache. It goes by the block size so that tests can make it small.
  static u64 worth_filtering() { return 256 * block_size(); }
  /// A sample means a wait for the host.
  static u64 worth_sampling() { return worth_filtering(); }

  pipeline::Marked<Engine> counted(Buffer<MarkWord> words, u32 count) const {
    const auto scratch = allocate<std::byte>(count_marks_scratch(count));
    const auto total = allocate<u32>(1);
    count_marks({words.data()}, count, total.data(), scratch.data(), queue.stream);
    return {std::move(words), queue.read(total.data())};
  }

  template <class Reduction, class Value>
  u64 reduce(u32 count, const Value& value) const {
    const auto result = zeroed<unsigned long long>(1);
    constexpr u32 most_threads = 1U << 18;  // About as many as the largest GPUs run at once.
    launch(reduce_kernel<Reduction, Value>, std::min(count, most_threads), queue.stream, count, result.data(), value);
    return queue.read(result.data());
  }

  template <class Value>
  u64 largest(u32 count, const Value& value) const {
    return reduce<Largest>(count, value);
  }

  template <class Value>
  u64 exclusive_or(u32 count, const Value& value) const {
    return reduce<ExclusiveOr>(count, value);
  }

  template <class T>
  u32 distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return hash_weld(queue, key, count, remap, sources);
  }

  template <class T>
  u32 sorted_distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return sorted_weld(queue, key, count, remap, sources);
  }

  u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) const {
    return run_weld(queue, vertices, out, options);
  }

  void sort_by_key(u64* keys, u32* items, u32 count) const;
  u64 prefix_sums(u64* numbers, u32 count) const;

  void copy_rows(const View& from, std::span<const u32> rows, std::byte* to, u64 to_step) const {
    gather_rows(from, {rows.data(), rows.size()}, to, to_step, nullptr, queue.stream);
  }

  /// What neither rounds nor lists can settle is a long chain of points that each wait for the one before. One CPU
  /// thread walks such a chain far faster than one GPU thread.
  template <class T>
  void sweep(const Space<T>& space, u32 count, u32* anchors) const {
    if (settle_in_cell_lists(queue, space, count, anchors)) return;
    on_host(space, count, anchors, [=](const Space<T>& copied, u32* found) { cpu::sweep(copied, count, found); });
  }

  template <class T>
  bool sweep_in_parallel(const Space<T>& space, u32 count, u32* anchors) const {
    return count < worth_filtering() && settle_in_cell_lists(queue, space, count, anchors);
  }

  void sweep_chains(const Space<double>& space, u32 count, u32* anchors) const {
    on_host(space, count, anchors,
            [=](const Space<double>& copied, u32* found) { cpu::sweep_features(copied, count, true, found); });
  }

  template <class T, class Settle>
  void on_host(Space<T> space, u32 count, u32* anchors, const Settle& settle) const {
    const NvtxRange range("sweep on the host");
    const auto points = download(space.points.data, space.points.stride * count);
    const auto labels = download(space.labels, count);
    const auto spans = download(space.spans, space.span_count);
    space.points.data = points.data();
    space.labels = labels.data();
    space.spans = spans.data();
    const HostBuffer<u32> found(count);
    settle(space, found.data());
    copy(anchors, found.data(), count);
    queue.wait();
  }

  static constexpr bool sweeps_elsewhere = true;

  /// For each point, a round costs under a hundredth of the sweep, and its launches as much as a thousand points.
  static bool worth_a_round(u32 left, u32 settled, bool narrowest) {
    return !narrowest || settled >= left / 128 + 1024;
  }
};

static_assert(pipeline::WeldEngine<Engine>);

}  // namespace meshweld::cuda
