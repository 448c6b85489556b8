#pragma once

#include "meshweld/face_view.hpp"
#include "rules/corners.hpp"
#include "rules/faces.hpp"
#include "weld/pipeline/apply.hpp"

namespace meshweld::pipeline {

/// `Corners`, with the table that they point at.
template <class Engine>
struct CheckedCorners {
  Buffer<Engine, u32> face_of_corner;
  Corners corners;
};

/// Pointers and sizes have been checked. Indices and offsets are checked here.
template <WeldEngine Engine>
CheckedCorners<Engine> check_corners(Engine& engine, const FaceView& faces, u64 vertex_count) {
  check_table(engine, faces.indices, vertex_count, "indices");
  Corners corners{.vertices = faces.indices.data(),
                  .offsets = nullptr,
                  .face_of_corner = nullptr,
                  .arity = faces.arity,
                  .count = static_cast<u32>(faces.indices.size()),
                  .face_count = static_cast<u32>(faces.size())};
  if (faces.offsets.size() < 2) return {{}, corners};

  const FaceReader<u32> reader = face_reader<u32>({view_of(faces.indices), faces.offsets}, {});
  if (find_first(engine, corners.face_count, [=] MW_HD(u32 f) { return !reader.is_laid_out(f); }) != no_index)
    refuse_offsets();
  auto table = engine.template allocate<u32>(corners.count);
  u32* face_of_corner = table.data();
  corners.offsets = faces.offsets.data();
  corners.face_of_corner = face_of_corner;
  engine.for_each(corners.face_count, [=] MW_HD(u32 face) {
    for (u32 corner = corners.start(face); corner < corners.start(face + 1); ++corner) face_of_corner[corner] = face;
  });
  return {std::move(table), corners};
}

}  // namespace meshweld::pipeline
