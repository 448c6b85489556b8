#pragma once

#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

/// Some points of a space, packed.
template <class Engine, class T>
struct Subspace {
  Buffer<Engine, T> values;
  Buffer<Engine, u32> labels;
  Space<T> space;
};

template <WeldEngine Engine, class T>
Subspace<Engine, T> pack_subspace(Engine& engine, Space<T> space, const u32* items, u32 count) {
  const Points<T> all = space.points;
  const u64 width = space.span_count != 0 ? all.stride / sizeof(T) : all.dimensions;
  auto values = engine.template allocate<T>(width * count);
  T* packed = values.data();
  engine.for_each(count, [=] MW_HD(u32 k) {
    for (u64 c = 0; c < width; ++c) packed[k * width + c] = load<T>(all.address(items[k]) + c * sizeof(T));
  });
  auto labels = looked_up(engine, space.labels, items, count);
  space.points = {reinterpret_cast<const std::byte*>(packed), width * sizeof(T), all.dimensions};
  space.labels = labels.data();
  return {std::move(values), std::move(labels), space};
}

template <WeldEngine Engine>
void scatter_anchors(Engine& engine, const u32* items, const u32* anchor_among_items, u32 count, u32* anchors) {
  engine.for_each(count, [=] MW_HD(u32 k) { anchors[items[k]] = items[anchor_among_items[k]]; });
}

/// Gives the listed items the anchors that `cluster(space, count, anchors)` finds for them alone.
template <WeldEngine Engine, class T, class Cluster>
void cluster_subspace(Engine& engine, const Space<T>& space, const u32* items, u32 count, u32* anchors,
                      const Cluster& cluster) {
  if (count == 0) return;
  const Subspace<Engine, T> packed = pack_subspace(engine, space, items, count);
  const auto found = engine.template allocate<u32>(count);
  cluster(packed.space, count, found.data());
  scatter_anchors(engine, items, found.data(), count, anchors);
}

}  // namespace meshweld::pipeline
