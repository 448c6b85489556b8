// Rule 7 for faces that all have one size, and so cannot shrink: which of them stay.
#pragma once

#include "pipeline/steps.hpp"
#include "rules/indices.hpp"

namespace meshweld::pipeline {

/// `faces` has a row of checked indices for each face, and null `clusters` make each vertex its own. Returns how many
/// faces are not degenerate, and unless that is all of them, lists them in `kept`.
template <class Engine>
u32 surviving_faces(Engine& engine, const View& faces, const u32* clusters, u32* kept) {
  const Stream rows = stream_of(faces);
  const auto count = static_cast<u32>(faces.count);
  if (count == 0) return 0;
  auto marked = engine.mark(count, [=] MW_HD(u32 f) {
    return !is_degenerate(0, rows.components, [&](u64 corner) {
      return row_of(clusters, static_cast<u32>(rows.number(f, static_cast<u32>(corner))));
    });
  });
  if (marked.count != count) select_into(engine, marked, nullptr, count, kept);
  return marked.count;
}

}  // namespace meshweld::pipeline
