// The GPU's primitives for the pipeline; pipeline/engine.hpp says what each does.
#pragma once

#include <algorithm>

#include "platform/memory.hpp"
#include "weld/cpu/sweep.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"
#include "weld/pipeline/engine.hpp"

namespace meshweld::cuda {

template <class Test>
__global__ void __launch_bounds__(block_threads) mark_kernel(u32 count, Marks marks, Test test) {
  const u64 item = thread_number();
  const u32 bits = __ballot_sync(whole_warp, item < count && test(static_cast<u32>(item)));
  if (item % warp_threads == 0 && item < count) marks.words[item / warp_threads] = {bits, 0};
}

/// Each thread takes every so many items, so that few warps contend for the result.
template <class Value>
__global__ void __launch_bounds__(block_threads) largest_kernel(u32 count, u64* largest, Value value) {
  unsigned long long found = 0;
  for (u64 item = thread_number(); item < count; item += u64{gridDim.x} * block_threads)
    found = max(found, static_cast<unsigned long long>(value(static_cast<u32>(item))));
  for (u32 distance = warp_threads / 2; distance != 0; distance /= 2)
    found = max(found, __shfl_down_sync(whole_warp, found, distance));
  if (threadIdx.x % warp_threads == 0 && found != 0) atomicMax(reinterpret_cast<unsigned long long*>(largest), found);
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
    const auto scratch = allocate<std::byte>(count_marks_scratch(count));
    const auto total = allocate<u32>(1);
    launch(mark_kernel<Test>, count, queue.stream, count, Marks{words.data()}, test);
    count_marks({words.data()}, count, total.data(), scratch.data(), queue.stream);
    return {std::move(words), queue.read(total.data())};
  }

  template <class Value>
  u64 largest(u32 count, const Value& value) const {
    const auto result = zeroed<u64>(1);
    constexpr u32 most_threads = 1U << 18;  // About as many as the largest GPUs run at once.
    launch(largest_kernel<Value>, std::min(count, most_threads), queue.stream, count, result.data(), value);
    return queue.read(result.data());
  }

  template <class T>
  u32 distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return hash_weld(queue, key, count, remap, sources);
  }

  template <class T>
  u32 sorted_distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return sorted_weld(queue, key, count, remap, sources);
  }

  void sort_by_key(u64* keys, u32* items, u32 count) const;
  u64 prefix_sums(u64* numbers, u32 count) const;

  void copy_rows(const View& from, std::span<const u32> rows, std::byte* to, u64 to_step) const {
    gather_rows(from, {rows.data(), rows.size()}, to, to_step, nullptr, queue.stream);
  }

  /// What rounds cannot settle is a long chain of points that each wait for the one before. One CPU thread walks such
  /// a chain far faster than one GPU thread.
  template <class T>
  void sweep(const Space<T>& space, u32 count, u32* anchors) const {
    on_host(space, count, anchors, [=](const Space<T>& copied, u32* found) { cpu::sweep(copied, count, found); });
  }

  void sweep_chains(const Space<double>& space, u32 count, u32* anchors) const {
    on_host(space, count, anchors,
            [=](const Space<double>& copied, u32* found) { cpu::sweep_features(copied, count, true, found); });
  }

  template <class T, class Settle>
  void on_host(Space<T> space, u32 count, u32* anchors, const Settle& settle) const {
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

  /// For each point, a round costs under a hundredth of the sweep.
  static bool worth_a_round(u32 left, u32 settled, bool narrowest) { return !narrowest || settled >= left / 128; }
};

static_assert(pipeline::WeldEngine<Engine>);

}  // namespace meshweld::cuda
