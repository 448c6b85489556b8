// The GPU's primitives for the pipeline; pipeline/steps.hpp says what each does.
#include <cub/device/device_radix_sort.cuh>

#include "platform/memory.hpp"
#include "weld/cpu/sweep.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"
#include "weld/pipeline/faces.hpp"
#include "weld/pipeline/weld.hpp"

namespace meshweld::cuda {

template <class Test>
__global__ void __launch_bounds__(block_threads) mark_kernel(u32 count, Marks marks, Test test) {
  const u64 item = thread_number();
  const u32 bits = __ballot_sync(whole_warp, item < count && test(static_cast<u32>(item)));
  if (item % 32 == 0 && item < count) marks.words[item / 32] = {bits, 0};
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

  template <class T>
  u32 distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return hash_weld(queue, key, count, remap, sources);
  }

  template <class T>
  u32 sorted_distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) const {
    return sorted_weld(queue, key, count, remap, sources);
  }

  void sort_by_key(u64* keys, u32* items, u32 count) const {
    const auto spare_keys = allocate<u64>(count);
    const auto spare_items = allocate<u32>(count);
    cub::DoubleBuffer<u64> key_pair(keys, spare_keys.data());
    cub::DoubleBuffer<u32> item_pair(items, spare_items.data());
    std::size_t bytes = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, key_pair, item_pair, count, 0, 64, queue.stream));
    const auto scratch = allocate<std::byte>(bytes);
    check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, key_pair, item_pair, count, 0, 64, queue.stream));
    if (key_pair.Current() != keys) copy(keys, key_pair.Current(), count);
    if (item_pair.Current() != items) copy(items, item_pair.Current(), count);
  }

  /// What rounds cannot settle is a long chain of points that each wait for the one before. One CPU thread walks such
  /// a chain far faster than one GPU thread.
  template <class T>
  void sweep(Space<T> space, u32 count, u32* anchors) const {
    const auto points = download(space.points.data, space.points.stride * count);
    const auto labels = download(space.labels, count);
    const auto spans = download(space.spans, space.span_count);
    space.points.data = points.data();
    space.labels = labels.data();
    space.spans = spans.data();
    const HostBuffer<u32> found(count);
    cpu::sweep(space, count, found.data());
    copy(anchors, found.data(), count);
    queue.wait();
  }

  /// For each point, a round costs under a hundredth of the sweep.
  static bool worth_a_round(u32 left, u32 settled, bool narrowest) { return !narrowest || settled >= left / 128; }
};

u32 run_weld(const Queue& queue, const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  Engine engine{queue};
  return pipeline::weld(engine, vertices, out, options);
}

u32 run_surviving_faces(const Queue& queue, const pipeline::FaceFilter& job) {
  Engine engine{queue};
  return pipeline::surviving_faces(engine, job);
}

}  // namespace meshweld::cuda
