// The calls of meshweld/apply.hpp on either engine. Pointers and sizes have been checked, and indices are checked here.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/arguments.hpp"
#include "meshweld/apply.hpp"
#include "rules/distance.hpp"
#include "rules/indices.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

template <WeldEngine Engine>
void check_table(Engine& engine, std::span<const u32> table, u64 limit, const char* name) {
  if (table.empty()) return;
  const u32* entries = table.data();
  const u64 largest = engine.largest(static_cast<u32>(table.size()), [=] MW_HD(u32 i) { return entries[i]; });
  if (largest >= limit) refuse_table_entry(name, largest, limit);
}

template <WeldEngine Engine>
void check_sources_and_anchors(Engine& engine, const WeldView& weld, u64 old_count) {
  check_table(engine, weld.sources, old_count, "sources");
  if (weld.anchors.data() != weld.sources.data()) check_table(engine, weld.anchors, old_count, "anchors");
}

/// Rule 6. Which of several equal values survives depends on input order, so all are written alike.
template <class T, WeldEngine Engine>
void write_canonical(Engine& engine, std::byte* rows, u64 count, u32 components, u64 step) {
  engine.for_each(count, [=] MW_HD(u32 row) {
    for (u32 c = 0; c < components; ++c) {
      std::byte* number = rows + row * step + c * sizeof(T);
      store(number, canonical(load<T>(number)));
    }
  });
}

template <WeldEngine Engine>
void write_rows(Engine& engine, const View& from, std::span<const u32> rows, const Destination& to, Order order) {
  if (to.data == nullptr) return;
  auto* first = static_cast<std::byte*>(to.data);
  const u64 step = to.stride != 0 ? to.stride : from.row_size();
  engine.copy_rows(from, rows, first, step);
  if (order != Order::sorted) return;
  if (from.type == Scalar::float32) write_canonical<float>(engine, first, rows.size(), from.components, step);
  if (from.type == Scalar::float64) write_canonical<double>(engine, first, rows.size(), from.components, step);
}

template <WeldEngine Engine>
void apply_weld(Engine& engine, const Vertices& vertices, const WeldView& weld, const VertexBuffers& out, Order order) {
  check_sources_and_anchors(engine, weld, vertices.positions.count);
  for (std::size_t a = 0; a < vertices.attributes.size(); ++a)
    write_rows(engine, vertices.attributes[a].values, weld.sources, out.attributes[a], order);
  write_rows(engine, vertices.positions, weld.anchors, out.positions, order);
}

template <WeldEngine Engine, class T>
double largest_move(Engine& engine, Points<T> before, Points<T> after, std::span<const u32> remap, const u32* rows) {
  const u32* new_vertices = remap.data();
  // Doubles that are not negative sort as their bits do. A vertex that is not finite has not moved, and gives a NaN.
  const u64 bits = engine.largest(static_cast<u32>(remap.size()), [=] MW_HD(u32 v) {
    const double squared = squared_distance(before[v], after[row_of(rows, new_vertices[v])]);
    return same_bits<u64>(squared > 0 ? squared : 0.0);
  });
  return std::sqrt(same_bits<double>(bits));
}

/// `rows` names each new vertex's row of `after`, unless it is null.
template <WeldEngine Engine>
double largest_move(Engine& engine, const View& before, const View& after, std::span<const u32> remap,
                    const u32* rows) {
  if (before.type == Scalar::float32)
    return largest_move(engine, points_of<float>(before), points_of<float>(after), remap, rows);
  return largest_move(engine, points_of<double>(before), points_of<double>(after), remap, rows);
}

template <WeldEngine Engine>
WeldEffects weld_effects(Engine& engine, const Vertices& vertices, const WeldView& weld, double tolerance) {
  WeldEffects effects;
  if (vertices.positions.count == 0 || (tolerance == 0 && vertices.attributes.empty())) return effects;
  check_sources_and_anchors(engine, weld, vertices.positions.count);
  if (tolerance != 0) {
    check_table(engine, weld.remap, weld.anchors.size(), "remap");
    effects.largest_move =
        largest_move(engine, vertices.positions, vertices.positions, weld.remap, weld.anchors.data());
  }
  if (vertices.attributes.empty() || weld.sources.empty()) return effects;

  const auto count = static_cast<u32>(weld.sources.size());
  const u32* sources = weld.sources.data();
  const u32* anchors = weld.anchors.data();
  effects.kept_apart = engine.mark(count, [=] MW_HD(u32 v) { return sources[v] != anchors[v]; }).count;
  for (std::size_t a = 0; effects.kept_apart != 0 && a < vertices.attributes.size(); ++a) {
    if (vertices.attributes[a].match == Match::ignore) continue;
    const Stream values = stream_of(vertices.attributes[a].values);
    const auto differs = [=] MW_HD(u32 v) { return sources[v] != anchors[v] && !values.equal(sources[v], anchors[v]); };
    if (find_first(engine, count, differs) != no_index) effects.kept_apart_by.push_back(a);
  }
  return effects;
}

/// Sets the flag of each vertex that is named, and the flag after the last vertex's for an index that names none.
template <WeldEngine Engine, class Index>
void flag_named_vertices(Engine& engine, Reindexer<Index> indices, u64 count, u32* flags, u64 vertex_count) {
  for (u64 first = 0; first < count; first += max_vertices) {  // An engine numbers its items in 32 bits.
    engine.for_each(std::min(count - first, max_vertices), [=] MW_HD(u32 k) {
      const auto vertex = static_cast<u64>(static_cast<i64>(indices.old_index(first + k)));
      atomic_store(flags[vertex < vertex_count ? vertex : vertex_count], 1);
    });
  }
}

template <WeldEngine Engine>
u32 find_used_vertices(Engine& engine, std::span<const View> indices, u32 vertex_count, u32* remap, u32* kept) {
  const auto flag_buffer = engine.template zeroed<u32>(u64{vertex_count} + 1);
  u32* flags = flag_buffer.data();
  for (const View& view : indices) {
    with_reindexer(view, {}, [&](const auto& reader) {
      flag_named_vertices(engine, reader, view.count * view.components, flags, vertex_count);
    });
  }
  if (engine.largest(1, [=] MW_HD(u32 /*item*/) { return flags[vertex_count]; }) != 0) refuse_stray_index(vertex_count);
  if (vertex_count == 0) return 0;

  Marked<Engine> used = engine.mark(vertex_count, [=] MW_HD(u32 v) { return flags[v] != 0; });
  const Marks marks = used.marks();
  engine.for_each(vertex_count, [=] MW_HD(u32 v) { remap[v] = marks.has(v) ? marks.rank(v) : no_index; });
  select_into(engine, used, nullptr, vertex_count, kept);
  return used.count;
}

}  // namespace meshweld::pipeline
