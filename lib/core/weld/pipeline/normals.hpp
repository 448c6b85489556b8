// The calls of meshweld/normals.hpp on either engine.
//
// 1. Each face is measured, and its corners are listed at their positions.
// 2. Each position finds its fans. Most have one, and are done.
// 3. At the others, a vertex gets a copy for each further normal.
#pragma once

#include "meshweld/normals.hpp"
#include "weld/pipeline/corners.hpp"
#include "weld/pipeline/fans.hpp"
#include "weld/pipeline/features.hpp"

namespace meshweld::pipeline {

/// A little less than the angle, so that rounding does not decide at edges that bend by just that much.
inline float crease_limit(double degrees) {
  constexpr double margin = 0.01;
  constexpr float beyond_every_bend = 5;
  if (degrees >= 180) return beyond_every_bend;
  return degrees > margin ? static_cast<float>(squared_chord(degrees - margin)) : 0.0F;
}

template <WeldEngine Engine, class T>
void measure_faces(Engine& engine, Points<T> points, Shading shading, CornerLists lists, Normal* normals,
                   float* angles) {
  engine.for_each(shading.corners.face_count, [=] MW_HD(u32 face) {
    const u32 first = shading.corners.start(face);
    const u32 end = shading.corners.start(face + 1);
    normals[face] = measure_face(points, shading.corners.vertices + first, end - first, angles + first);
    const bool has_area = shading.has_area(face);
    for (u32 corner = first; corner < end; ++corner) {
      lists.links[corner] = 0;
      if (has_area) lists.push(shading.cluster_at(corner), corner);
    }
  });
}

/// Finds the fans of each position that has few corners, and returns the most that it found. The head of each list
/// becomes the position's `Fans`.
template <WeldEngine Engine>
u64 shade_umbrellas(Engine& engine, Shading shading, CornerLists lists, u32 cluster_count, FoundNormals found) {
  return engine.largest(cluster_count, [=] MW_HD(u32 cluster) {
    Umbrella umbrella;
    u32 fans = many_corners;
    if (umbrella.collect(shading, lists, cluster)) {
      umbrella.find_fans(shading);
      fans = umbrella.is_one_fan() ? one_fan : several_fans;
    }
    if (fans == one_fan) umbrella.write_one_fan(shading, found.of_vertex);
    if (fans == several_fans) umbrella.settle_corners(shading, found);
    lists.heads[cluster] = fans;
    return fans;
  });
}

template <WeldEngine Engine>
void shade_crowds(Engine& engine, Shading shading, const u32* fans_at, u32 vertex_count, FoundNormals found) {
  Marked<Engine> crowded = engine.mark(shading.corners.count, [=] MW_HD(u32 corner) {
    return fans_at[shading.cluster_at(corner)] == many_corners && shading.has_area(shading.corners.face_of(corner));
  });
  const auto listed = select(engine, crowded, nullptr, shading.corners.count);
  shade_by_sorting(engine, shading, listed.data(), crowded.count, found.of_corner);
  settle_by_welding(engine, shading.corners, listed.data(), crowded.count, vertex_count, found);
}

/// Numbers the copies by their first corners, and returns how many they are.
template <WeldEngine Engine>
u32 add_copies(Engine& engine, Shading shading, const u32* fans_at, u32 vertex_count, FoundNormals found,
               NormalBuffers out) {
  const Marked<Engine> starting = engine.mark(shading.corners.count, [=] MW_HD(u32 corner) {
    return found.copy_starts[corner] == corner + 1 && fans_at[shading.cluster_at(corner)] != one_fan;
  });
  const Marks starts = starting.marks();
  engine.for_each(shading.corners.count, [=] MW_HD(u32 corner) {
    if (found.copy_starts[corner] == 0 || fans_at[shading.cluster_at(corner)] == one_fan) return;
    const u32 first = found.copy_starts[corner] - 1;
    const u32 copy = vertex_count + starts.rank(first);
    if (corner == first) {
      found.of_vertex[copy] = found.of_corner[corner];
      out.sources[copy] = shading.corners.vertices[corner];
    }
    out.indices[corner] = copy;
  });
  return starting.count;
}

template <WeldEngine Engine>
u64 count_clusters(Engine& engine, const u32* clusters, u32 vertex_count) {
  if (clusters == nullptr) return vertex_count;
  const u64 largest = engine.largest(vertex_count, [=] MW_HD(u32 v) { return clusters[v]; });
  if (largest >= max_vertices) refuse_table_entry("clusters", largest, max_vertices);
  return largest + 1;
}

template <WeldEngine Engine>
u32 find_normals(Engine& engine, const View& positions, const FaceView& faces, NormalBuffers out,
                 const NormalOptions& options) {
  const auto vertex_count = static_cast<u32>(positions.count);
  const CheckedCorners<Engine> checked = check_corners(engine, faces, vertex_count);
  const Corners corners = checked.corners;
  auto* of_vertex = reinterpret_cast<Normal*>(out.normals);
  engine.for_each(vertex_count, [=] MW_HD(u32 v) {
    of_vertex[v] = {0, 0, 1};
    out.sources[v] = v;
  });
  if (corners.count == 0) return vertex_count;
  if (out.indices != corners.vertices) look_up(engine, corners.vertices, nullptr, corners.count, out.indices);

  const auto face_normals = engine.template allocate<Normal>(corners.face_count);
  const auto angles = engine.template allocate<float>(corners.count);
  const Shading shading{.corners = corners,
                        .clusters = options.clusters.empty() ? nullptr : options.clusters.data(),
                        .groups = options.groups.empty() ? nullptr : options.groups.data(),
                        .face_normals = face_normals.data(),
                        .angles = angles.data(),
                        .limit = crease_limit(options.angle)};
  const auto cluster_count = static_cast<u32>(count_clusters(engine, shading.clusters, vertex_count));
  const auto heads = engine.template zeroed<u32>(cluster_count);
  const auto links = engine.template allocate<u32>(corners.count);
  const CornerLists lists{heads.data(), links.data()};
  if (positions.type == Scalar::float32) {
    measure_faces(engine, points_of<float>(positions), shading, lists, face_normals.data(), angles.data());
  } else {
    measure_faces(engine, points_of<double>(positions), shading, lists, face_normals.data(), angles.data());
  }

  const auto corner_normals = engine.template allocate<Normal>(corners.count);
  const FoundNormals found{of_vertex, corner_normals.data(), lists.links};  // A list is read only once.
  const u64 most_fans = shade_umbrellas(engine, shading, lists, cluster_count, found);
  if (most_fans == one_fan) return vertex_count;
  if (most_fans == many_corners) shade_crowds(engine, shading, lists.heads, vertex_count, found);
  return vertex_count + add_copies(engine, shading, lists.heads, vertex_count, found, out);
}

}  // namespace meshweld::pipeline
