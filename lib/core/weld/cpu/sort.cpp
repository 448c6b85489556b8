// Sorting on the CPU, and the exact weld in sorted order.
#include <algorithm>

#include "weld/cpu/distribute.hpp"
#include "weld/cpu/engine.hpp"

namespace meshweld::cpu {
namespace {

/// Sorts `make(0..count)` by `less`: a sample sort into up to 4096 buckets that fit the cache, each sorted on its own.
/// No two records may be equal, which keeps the buckets even.
template <class Record, class Make, class Less>
HostBuffer<Record> sorted_records(u32 count, const Make& make, const Less& less) {
  HostBuffer<Record> records(count);
  constexpr u32 fewest_buckets = 8;
  constexpr u32 most_buckets = 4096;
  const u64 bucket_size = block_size() / 16;  // Ordinarily, what fits the first-level cache.
  const u32 buckets = std::min(std::bit_floor(static_cast<u32>(count / bucket_size)), most_buckets);
  if (buckets < fewest_buckets) {
    for (u32 i = 0; i < count; ++i) records[i] = make(i);
    std::sort(records.data(), records.data() + count, less);
    return records;
  }

  constexpr u32 oversample = 8;
  std::vector<Record> sample(buckets * oversample);
  for (u32 k = 0; k < sample.size(); ++k) sample[k] = make(Hasher().add(k).finish() % count);
  std::sort(sample.begin(), sample.end(), less);
  std::vector<Record> splitters(buckets);
  for (u32 b = 0; b < buckets; ++b) splitters[b] = sample[b * oversample];

  const auto bucket_of = [&](u32 item) {
    const Record record = make(item);
    u32 bucket = 0;
    for (u32 step = buckets / 2; step != 0; step /= 2) bucket += less(record, splitters[bucket + step]) ? 0 : step;
    return bucket;
  };
  const std::vector<u32> starts =
      distribute(count, buckets, bucket_of, [&](u32 item, u32 place) { records[place] = make(item); });
  parallel_tasks(buckets, [&](u64 b) { std::sort(records.data() + starts[b], records.data() + starts[b + 1], less); });
  return records;
}

}  // namespace

void Engine::sort_by_key(u64* keys, u32* items, u32 count) {
  struct Pair {
    u64 key;
    u32 item;
  };
  const auto pairs = sorted_records<Pair>(
      count,
      [=](u32 i) {
        return Pair{keys[i], items[i]};
      },
      [](const Pair& a, const Pair& b) { return a.key != b.key ? a.key < b.key : a.item < b.item; });
  for_each(count, [=, from = pairs.data()](u32 i) {
    keys[i] = from[i].key;
    items[i] = from[i].item;
  });
}

/// Hashing drops the duplicates for a fraction of what sorting them would cost.
template <class T>
u32 Engine::sorted_distinct(const Key<T>& key, u32 count, u32* remap, u32* sources) {
  const HostBuffer<u32> firsts(count);
  const u32 found = distinct(key, count, remap, firsts.data());
  const auto records = with_plainest(key, [&](const auto& plain) {
    return sorted_records<SortRecord<T>>(
        found, [&](u32 i) { return sort_record(key.points, firsts[i]); },
        SortsBefore<T, decltype(plain.rest)>{plain.rest});
  });
  u32* places = firsts.data();
  for_each(found, [=, sorted = records.data()](u32 place) {
    places[remap[sorted[place].item]] = place;
    if (sources != nullptr) sources[place] = sorted[place].item;
  });
  for_each(count, [=](u32 i) { remap[i] = places[remap[i]]; });
  return found;
}

template u32 Engine::sorted_distinct(const Key<float>&, u32, u32*, u32*);
template u32 Engine::sorted_distinct(const Key<double>&, u32, u32*, u32*);

}  // namespace meshweld::cpu
