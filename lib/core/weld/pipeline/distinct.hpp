// The exact weld in input order, which hands the engine only the suspects where those are few.
#pragma once

#include "weld/pipeline/suspects.hpp"

namespace meshweld::pipeline {

/// Takes the first equal of each suspect, both counted among the suspects. Every other item is a new vertex.
template <WeldEngine Engine>
u32 number_with_suspects(Engine& engine, const Marked<Engine>& suspects, const u32* item_of_suspect,
                         const u32* first_of_suspect, u32 count, u32* remap, u32* sources) {
  auto words = engine.template zeroed<MarkWord>(Marks::words_for(count));
  const Marks is_repeat{words.data()};
  const Marks is_suspect = suspects.marks();
  engine.for_each(suspects.count, [=] MW_HD(u32 suspect) {
    if (first_of_suspect[suspect] != suspect) is_repeat.add(item_of_suspect[suspect]);
  });
  const Marked<Engine> repeats = engine.counted(std::move(words), count);
  engine.for_each(count, [=] MW_HD(u32 item) {
    const u32 first = is_repeat.has(item) ? item_of_suspect[first_of_suspect[is_suspect.rank(item)]] : item;
    const u32 number = first - is_repeat.rank(first);
    remap[item] = number;
    if (first == item && sources != nullptr) sources[number] = item;
  });
  return count - repeats.count;
}

/// Gives each item the first that equals it.
template <WeldEngine Engine, class T>
void find_first_equals(Engine& engine, const Key<T>& key, u32 count, u32* firsts) {
  const auto sources = engine.template allocate<u32>(count);
  engine.distinct(key, count, firsts, sources.data());
  look_up(engine, sources.data(), firsts, count, firsts);
}

template <WeldEngine Engine, class T>
u32 distinct(Engine& engine, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  if (!are_mostly_distinct(engine, key, count)) return engine.distinct(key, count, remap, sources);
  auto suspects = in_stage(0.7, [&] { return engine.mark_repeats(count, KeyHashes<Key<T>>{key}, count); });
  const auto items = select(engine, suspects, nullptr, count);
  const auto firsts = engine.template allocate<u32>(suspects.count);
  if (suspects.count != 0) {
    const Stage stage(0.5);
    const auto points = gather_points(engine, key.points, items.data(), suspects.count);
    const auto rows = looked_up(engine, key.rest.rows, items.data(), suspects.count);
    const Streams streams{key.rest.list, key.rest.count, key.rest.rows != nullptr ? rows.data() : items.data()};
    find_first_equals(engine, Key<T>{points_of(points.data()), streams}, suspects.count, firsts.data());
  }
  return number_with_suspects(engine, suspects, items.data(), firsts.data(), count, remap, sources);
}

}  // namespace meshweld::pipeline
