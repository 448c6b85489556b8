// Applying a weld to device memory. Nothing here allocates or waits, and no index can lead outside an array.
#include "rules/indices.hpp"
#include "weld/cuda/entry.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {
namespace {

__device__ void note_bad(u64* first_bad, u64 at) {
  if (first_bad != nullptr && at < *first_bad) atomicMin(reinterpret_cast<unsigned long long*>(first_bad), at);
}

void clear_bad(u64* first_bad, cudaStream_t stream) {
  if (first_bad != nullptr) check(cudaMemsetAsync(first_bad, 0xFF, sizeof(u64), stream));
}

/// Strides are in words.
template <class Word>
struct RowCopy {
  const Word* from;
  u64 from_rows, from_stride;
  Word* to;
  u64 to_stride;
  u32 words;
};

/// A thread for each word, so that writes coalesce.
template <class Word>
__global__ void __launch_bounds__(block_threads) gather_kernel(RowCopy<Word> copy, RowList rows, u64* first_bad) {
  const u64 i = thread_number() / copy.words;
  const u64 word = thread_number() - i * copy.words;
  if (i >= rows.capacity || (rows.count != nullptr && i >= *rows.count)) return;
  const u32 row = rows.rows[i];
  if (row >= copy.from_rows) note_bad(first_bad, i);
  copy.to[i * copy.to_stride + word] = row < copy.from_rows ? copy.from[row * copy.from_stride + word] : Word{};
}

template <class Word>
void gather_words(const View& from, const RowList& rows, void* to, u64 to_step, u64* first_bad, cudaStream_t stream) {
  const RowCopy<Word> copy{static_cast<const Word*>(from.data),
                           from.count,
                           from.step() / sizeof(Word),
                           static_cast<Word*>(to),
                           to_step / sizeof(Word),
                           static_cast<u32>(from.row_size() / sizeof(Word))};
  launch(gather_kernel<Word>, rows.capacity * copy.words, stream, copy, rows, first_bad);
}

constexpr u32 indices_per_thread = 4;

template <class Index>
__global__ void __launch_bounds__(block_threads)
    reindex_kernel(Reindexer<Index> from, u64 count, Index* to, u64* first_bad) {
  const u64 base = u64{blockIdx.x} * block_threads * indices_per_thread + threadIdx.x;
  Index values[indices_per_thread];
#pragma unroll
  for (u32 k = 0; k < indices_per_thread; ++k) {  // All loads go before any store, which could alias them.
    const u64 i = base + k * block_threads;
    const bool good = i < count && from.is_good(i);
    values[k] = good ? from.new_index(i) : static_cast<Index>(-1);
    if (!good && i < count) note_bad(first_bad, i);
  }
#pragma unroll
  for (u32 k = 0; k < indices_per_thread; ++k) {
    if (base + k * block_threads < count) to[base + k * block_threads] = values[k];
  }
}

template <class Index>
void reindex_as(const Reindexer<Index>& from, u64 count, void* to, u64* first_bad, cudaStream_t stream) {
  launch(reindex_kernel<Index>, divide_up(count, block_threads * indices_per_thread) * block_threads, stream, from,
         count, static_cast<Index*>(to), first_bad);
}

__global__ void store_kernel(meshweld::Stream value, meshweld::Stream* place) {
  if (threadIdx.x == 0) *place = value;
}

}  // namespace

void gather_rows(const View& from, const RowList& rows, void* to, u64 to_step, u64* first_bad, cudaStream_t stream) {
  clear_bad(first_bad, stream);
  const auto all = reinterpret_cast<std::uintptr_t>(from.data) | reinterpret_cast<std::uintptr_t>(to) | from.step() |
                   to_step | from.row_size();
  if (all % sizeof(u32) == 0) {
    gather_words<u32>(from, rows, to, to_step, first_bad, stream);
  } else {
    gather_words<u8>(from, rows, to, to_step, first_bad, stream);
  }
}

void replace_indices(const View& indices, std::span<const u32> remap, void* to, u64* first_bad, cudaStream_t stream) {
  clear_bad(first_bad, stream);
  with_reindexer(indices, remap, [&](const auto& from) {
    reindex_as(from, indices.count * indices.components, to, first_bad, stream);
  });
}

void store_stream(const meshweld::Stream& value, meshweld::Stream* place, cudaStream_t stream) {
  launch(store_kernel, 1, stream, value, place);
}

void count_from_one(u32* indices, u64 count, cudaStream_t stream) {
  for_each(count, stream, [=] __device__(u32 i) { ++indices[i]; });
  check(cudaStreamSynchronize(stream));
}

}  // namespace meshweld::cuda
