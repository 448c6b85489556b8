// The small steps that the stages of the pipeline share.
#pragma once

#include "platform/progress.hpp"
#include "weld/pipeline/engine.hpp"

namespace meshweld::pipeline {

template <class Test>
struct InvertedIfPasses {
  Test test;
  MW_INLINE u32 operator()(u32 item) const { return test(item) ? ~item : 0; }
};

/// The lowest of `0..count` that passes the test, or `no_index`.
template <WeldEngine Engine, class Test>
u32 find_first(Engine& engine, u32 count, const Test& test) {
  return ~static_cast<u32>(engine.largest(count, InvertedIfPasses<Test>{test}));
}

/// `rows[item]`, where a null list stands for 0, 1, 2 and so on.
MW_INLINE u32 row_of(const u32* rows, u32 item) { return rows != nullptr ? rows[item] : item; }

/// Writes 0, 1, 2 and so on.
template <WeldEngine Engine>
void write_counting(Engine& engine, u32 count, u32* out) {
  engine.for_each(count, [=] MW_HD(u32 i) { out[i] = i; });
}

/// `out[i] = values[rows[i]]`. `out` may be `rows`; null `out` asks for nothing.
template <WeldEngine Engine>
void look_up(Engine& engine, const u32* values, const u32* rows, u32 count, u32* out) {
  if (out != nullptr) engine.for_each(count, [=] MW_HD(u32 i) { out[i] = values[row_of(rows, i)]; });
}

/// The same into a new buffer, which stays empty, with null data, when `values` is null.
template <WeldEngine Engine>
Buffer<Engine, u32> looked_up(Engine& engine, const u32* values, const u32* rows, u32 count) {
  if (values == nullptr) return {};
  auto out = engine.template allocate<u32>(count);
  look_up(engine, values, rows, count, out.data());
  return out;
}

template <WeldEngine Engine, class T>
Buffer<Engine, Vec3<T>> gather_points(Engine& engine, Points<T> points, const u32* rows, u32 count) {
  auto gathered = engine.template allocate<Vec3<T>>(count);
  Vec3<T>* out = gathered.data();
  engine.for_each(count, [=] MW_HD(u32 i) { out[i] = points[rows[i]]; });
  return gathered;
}

/// The rows of the marked items, in order.
template <WeldEngine Engine>
void select_into(Engine& engine, const Marked<Engine>& marked, const u32* rows, u32 count, u32* out) {
  const Marks marks = marked.marks();
  constexpr u32 items_for_a_sparse_mark = 8;
  if (marked.count < count / items_for_a_sparse_mark) {
    return engine.for_each(Marks::words_for(count), [=] MW_HD(u32 w) {
      u32 place = marks.words[w].before;
      for (u32 bits = marks.words[w].bits; bits != 0; bits &= bits - 1)
        out[place++] = row_of(rows, 32 * w + lowest_bit(bits));
    });
  }
  engine.for_each(count, [=] MW_HD(u32 i) {
    if (marks.has(i)) out[marks.rank(i)] = row_of(rows, i);
  });
}

/// The same into a new buffer, with room for `spare` more.
template <WeldEngine Engine>
Buffer<Engine, u32> select(Engine& engine, const Marked<Engine>& marked, const u32* rows, u32 count, u32 spare = 0) {
  auto selected = engine.template allocate<u32>(u64{marked.count} + spare);
  select_into(engine, marked, rows, count, selected.data());
  return selected;
}

/// Takes each item's leader, who leads itself, and turns it in place into the leader's number among leaders.
/// `sources`, unless null, gets the rows of the leaders.
template <WeldEngine Engine>
u32 number_leaders(Engine& engine, u32* leaders, u32 count, u32* sources, const u32* rows = nullptr) {
  auto marked = engine.mark(count, [=] MW_HD(u32 i) { return leaders[i] == i; });
  const Marks marks = marked.marks();
  engine.for_each(count, [=] MW_HD(u32 i) {
    const u32 leader = leaders[i];
    const u32 number = marks.rank(leader);
    leaders[i] = number;
    if (leader == i && sources != nullptr) sources[number] = row_of(rows, i);
  });
  return marked.count;
}

}  // namespace meshweld::pipeline
