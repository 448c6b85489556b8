// Rule 7 for faces that all have one size, and so cannot shrink: which of them stay.
#pragma once

#include "rules/indices.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

struct FaceFilter {
  View faces;                  ///< A row for each face. Without `to` they have been reindexed already.
  std::span<const u32> remap;  ///< With `to`, they are reindexed in the same pass. One with a bad index is dropped.
  void* to;
  const u32* clusters;  ///< Null makes each vertex its own.
  u32* kept;
};

template <class Engine, class Index>
Marked<Engine> mark_surviving(Engine& engine, Reindexer<Index> from, Index* to, u32 count, u32 arity,
                              const u32* clusters) {
  return engine.mark(count, [=] MW_HD(u32 f) {
    const u64 first = u64{f} * arity;
    const auto vertex = [&](u64 corner) {
      return to != nullptr ? from.new_index(first + corner) : from.old_index(first + corner);
    };
    const auto cluster = [&](Index index) {
      return row_of(clusters, static_cast<u32>(static_cast<std::make_unsigned_t<Index>>(index)));
    };
    bool good = true;
    for (u32 c = 0; to != nullptr && c < arity; ++c) good &= from.is_good(first + c);
    if (!good) return false;
    if (arity != 3) {
      for (u32 c = 0; to != nullptr && c < arity; ++c) to[first + c] = vertex(c);
      return !is_degenerate(0, arity, [&](u64 corner) { return cluster(vertex(corner)); });
    }
    const Index a = vertex(0), b = vertex(1), c = vertex(2);  // Loads that need not wait for each other.
    if (to != nullptr) to[first] = a, to[first + 1] = b, to[first + 2] = c;
    return !is_flat_triangle(cluster(a), cluster(b), cluster(c));
  });
}

/// Returns how many faces are not degenerate, and unless that is all of them, lists them in `kept`.
template <class Engine>
u32 surviving_faces(Engine& engine, const FaceFilter& job) {
  const auto count = static_cast<u32>(job.faces.count);
  u32 found = 0;
  if (count == 0) return found;
  with_reindexer(job.faces, job.remap, [&]<class Index>(const Reindexer<Index>& from) {
    auto marked = mark_surviving(engine, from, static_cast<Index*>(job.to), count, job.faces.components, job.clusters);
    if ((found = marked.count) != count) select_into(engine, marked, nullptr, count, job.kept);
  });
  return found;
}

}  // namespace meshweld::pipeline
