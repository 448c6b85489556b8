// The calls of meshweld/normals.hpp on either engine.
//
// 1. Each face is measured, and its corners are listed at their positions.
// 2. Each position finds its fans. Most have one, and are done.
// 3. The corners of the others are welded by vertex and normal, which gives the copies.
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
    if (!shading.has_area(face)) return;
    for (u32 corner = first; corner < end; ++corner) lists.push(shading.cluster_at(corner), corner);
  });
}

/// The corners of faces with an area, at the positions that have at least so many fans.
template <WeldEngine Engine>
Marked<Engine> mark_corners(Engine& engine, Shading shading, const u32* fans_at, Fans least) {
  return engine.mark(shading.corners.count, [=] MW_HD(u32 corner) {
    return fans_at[shading.cluster_at(corner)] >= least && shading.has_area(shading.corners.face_of(corner));
  });
}

/// Gives the listed corners vertices that have their normals, and returns how many copies that took.
template <WeldEngine Engine>
u32 split_vertices(Engine& engine, const u32* listed, u32 count, const Normal* of_corner, u32 vertex_count,
                   NormalBuffers out) {
  const auto normal_buffer = gather_points(engine, points_of(of_corner), listed, count);
  const auto vertex_buffer = looked_up(engine, out.indices, listed, count);
  const auto kind_buffer = engine.template allocate<u32>(count);
  const auto first_buffer = engine.template allocate<u32>(count);
  const Normal* normals = normal_buffer.data();
  const u32* vertices = vertex_buffer.data();
  u32* kind_of_listed = kind_buffer.data();
  u32* first_of_kind = first_buffer.data();
  const auto labels = engine.upload(std::vector{stream_of(view_of(vertices, count, 1))});
  const Key<float> key{points_of(normals), {labels.data(), 1}};
  const u32 kinds = engine.distinct(key, count, kind_of_listed, first_of_kind);

  const auto lowest_buffer = engine.template zeroed<u32>(vertex_count);
  u32* lowest_kind = lowest_buffer.data();
  engine.for_each(kinds, [=] MW_HD(u32 kind) { offer_lowest(lowest_kind[vertices[first_of_kind[kind]]], kind); });
  const Marked<Engine> copied =
      engine.mark(kinds, [=] MW_HD(u32 kind) { return ~lowest_kind[vertices[first_of_kind[kind]]] != kind; });
  const Marks copies = copied.marks();
  engine.for_each(count, [=] MW_HD(u32 k) {
    const u32 kind = kind_of_listed[k];
    const u32 vertex = copies.has(kind) ? vertex_count + copies.rank(kind) : vertices[k];
    out.indices[listed[k]] = vertex;
    if (first_of_kind[kind] != k) return;
    reinterpret_cast<Normal*>(out.normals)[vertex] = normals[k];
    out.sources[vertex] = vertices[k];
  });
  return copied.count;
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
  Normal* of_corner = corner_normals.data();
  u32* fans_at = lists.heads;  // A list is read only once.
  const u64 most_fans = engine.largest(cluster_count, [=] MW_HD(u32 cluster) {
    Umbrella umbrella;
    Fans found = many_corners;
    if (umbrella.collect(shading, lists, cluster)) {
      umbrella.join_smooth_faces(shading);
      found = umbrella.write_normals(shading, of_vertex, of_corner);
    }
    fans_at[cluster] = found;
    return u32{found};
  });
  if (most_fans == one_fan) return vertex_count;
  if (most_fans == many_corners) {
    Marked<Engine> crowded = mark_corners(engine, shading, fans_at, many_corners);
    const auto listed = select(engine, crowded, nullptr, corners.count);
    shade_by_sorting(engine, shading, listed.data(), crowded.count, of_corner);
  }

  Marked<Engine> unsettled = mark_corners(engine, shading, fans_at, several_fans);
  const auto listed = select(engine, unsettled, nullptr, corners.count);
  return vertex_count + split_vertices(engine, listed.data(), unsettled.count, of_corner, vertex_count, out);
}

}  // namespace meshweld::pipeline
