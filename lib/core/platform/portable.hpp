// What lets one source serve the CPU and the GPU: qualifiers, unaligned loads and relaxed atomics.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define MW_HD __host__ __device__
#else
#define MW_HD
#endif

#ifdef __GNUC__
#define MW_INLINE MW_HD inline __attribute__((always_inline))
#define MW_NOINLINE __attribute__((noinline))
#else
#define MW_INLINE MW_HD inline
#define MW_NOINLINE
#endif

namespace meshweld {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

inline constexpr u64 mebibyte = u64{1} << 20;

MW_INLINE constexpr u64 divide_up(u64 count, u64 size) { return (count + size - 1) / size; }

/// Reads a T. Device memory is aligned by contract; host memory may not be.
template <class T>
MW_INLINE T load(const void* from) {
#ifdef __CUDA_ARCH__
  return *static_cast<const T*>(from);
#else
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
#endif
}

template <class T>
MW_INLINE void store(void* to, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<T*>(to) = value;
#else
  std::memcpy(to, &value, sizeof value);
#endif
}

template <class To, class From>
MW_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

#ifdef __CUDA_ARCH__
inline constexpr bool on_gpu = true;
MW_INLINE u32 count_bits(u32 bits) { return __popc(bits); }
MW_INLINE u32 atomic_load(u32& word) { return *static_cast<volatile u32*>(&word); }
MW_INLINE void atomic_store(u32& word, u32 value) { *static_cast<volatile u32*>(&word) = value; }
MW_INLINE u32 atomic_replace(u32& word, u32 expected, u32 value) { return atomicCAS(&word, expected, value); }
MW_INLINE u32 atomic_max(u32& word, u32 value) { return atomicMax(&word, value); }
MW_INLINE void atomic_flip(u32& word, u32 bits) { atomicXor(&word, bits); }
MW_INLINE u32 atomic_exchange(u32& word, u32 value) { return atomicExch(&word, value); }
MW_INLINE u32 atomic_or(u32& word, u32 bits) { return atomicOr(&word, bits); }
MW_INLINE u64 atomic_add(u64& word, u64 value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(&word), value);
}
MW_INLINE u32 lowest_bit(u32 bits) { return __ffs(bits) - 1; }
MW_INLINE u32 highest_bit(u32 bits) { return 31 - __clz(bits); }
#else
inline constexpr bool on_gpu = false;
MW_INLINE u32 count_bits(u32 bits) { return static_cast<u32>(std::popcount(bits)); }
MW_INLINE u32 atomic_load(u32& word) { return std::atomic_ref(word).load(std::memory_order_relaxed); }
MW_INLINE void atomic_store(u32& word, u32 value) { std::atomic_ref(word).store(value, std::memory_order_relaxed); }
/// Stores `value` if the word holds `expected`. Returns what it held, as `atomic_max` does.
MW_INLINE u32 atomic_replace(u32& word, u32 expected, u32 value) {
  std::atomic_ref(word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
MW_INLINE u32 atomic_max(u32& word, u32 value) {
  u32 seen = atomic_load(word);
  while (seen < value && !std::atomic_ref(word).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return seen;
}
MW_INLINE void atomic_flip(u32& word, u32 bits) { std::atomic_ref(word).fetch_xor(bits, std::memory_order_relaxed); }
MW_INLINE u32 atomic_exchange(u32& word, u32 value) {
  return std::atomic_ref(word).exchange(value, std::memory_order_relaxed);
}
MW_INLINE u32 atomic_or(u32& word, u32 bits) { return std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed); }
MW_INLINE u64 atomic_add(u64& word, u64 value) {
  return std::atomic_ref(word).fetch_add(value, std::memory_order_relaxed);
}
/// The place of the lowest bit that is set. There has to be one.
MW_INLINE u32 lowest_bit(u32 bits) { return static_cast<u32>(std::countr_zero(bits)); }
MW_INLINE u32 highest_bit(u32 bits) { return 31 - static_cast<u32>(std::countl_zero(bits)); }
#endif

// A byte that several threads of the CPU may use at once.
inline bool is_raised(u8& flag) { return std::atomic_ref(flag).load(std::memory_order_relaxed) != 0; }
inline void raise_flag(u8& flag) { std::atomic_ref(flag).store(1, std::memory_order_relaxed); }

/// The threads in a block of the GPU's kernels that take one item each.
inline constexpr u32 gpu_block_threads = 256;

/// An unset array of one thread, which may have only one for each `Tag`. On a GPU it lies in shared memory, since an
/// array on the stack would go through the caches.
template <class T, u32 size, class Tag>
class ThreadArray {
 public:
  MW_INLINE T& operator[](u32 k) const {
#ifdef __CUDA_ARCH__
    __shared__ T values[size][gpu_block_threads];
    return values[k][threadIdx.x];
#else
    return values_[k];
#endif
  }

#ifndef __CUDA_ARCH__
 private:
  mutable std::array<T, size> values_;
#endif
};

/// Asks for memory that will soon be needed.
MW_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

/// Keeps the lowest index offered to a word that starts at zero. The word holds the index inverted.
MW_INLINE void offer_lowest(u32& word, u32 index) {
  if (atomic_load(word) < ~index) atomic_max(word, ~index);
}

/// The first of `0..count` at which `before` is false. `before` is true up to some point and false after it.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Before>
MW_INLINE u64 first_not(u64 count, Before before) {
  u64 low = 0;
  while (low < count) {
    const u64 middle = low + (count - low) / 2;
    if (before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace meshweld
