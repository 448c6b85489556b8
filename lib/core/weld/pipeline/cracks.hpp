// The automatic tolerance: climbs a ladder of tolerances, and judges each by what it does to the open edges.
//
// A step costs a weld. Where few edges are open, the steps see only the part of the mesh that is within reach. Where
// many are, the same search on a sample says at which step to start.
#pragma once

#include "weld/pipeline/crack_ladder.hpp"

namespace meshweld::pipeline {

/// A quantile of the finite lengths of some sides, or of a sample if they are many. Null stands for all sides.
template <WeldEngine Engine, class T>
double length_quantile(Engine& engine, CrackView<T> mesh, const u32* sides, u32 count, double share) {
  constexpr u32 most_measured = 1U << 17;
  constexpr u32 sample_of_more = 1U << 14;  // A size far below the count, so that all sides are about as likely.
  const ItemSample sample(count, count <= most_measured ? count : sample_of_more);
  const auto buffer = engine.template allocate<u64>(sample.size);
  const auto unused_items = engine.template zeroed<u32>(sample.size);
  u64* lengths = buffer.data();  // Doubles that are not negative sort as their bits do.
  const auto measure = [=] MW_HD(u32 k) {
    lengths[k] = canonical(mesh.side_length(row_of(sides, sample[k])));
    return lengths[k] < Ieee<double>::infinity;
  };
  const u32 finite = engine.mark(sample.size, measure).count;
  if (finite == 0) return 0;
  engine.sort_by_key(lengths, unused_items.data(), sample.size);
  const auto place = static_cast<u32>(share * (finite - 1));
  return same_bits<double>(engine.largest(1, [=] MW_HD(u32 /*item*/) { return lengths[place]; }));
}

template <WeldEngine Engine, class T>
CrackScales measure_scales(Engine& engine, const CrackMesh<Engine, T>& mesh) {
  constexpr double long_edge_quantile = 0.9;
  constexpr double open_share_of_soup = 0.9;
  const u32 sides = mesh.faces.corners.count;
  const u32 open_count = mesh.open_sides.count;
  const auto open = select(engine, mesh.open_sides, nullptr, sides);
  const double long_edge = length_quantile(engine, mesh.view(), open.data(), open_count, long_edge_quantile);
  return {.steps = steps_up_to(widest_crack * long_edge),
          .median_edge = length_quantile(engine, mesh.view(), nullptr, sides, 0.5),
          .is_soup = open_count >= open_share_of_soup * sides};
}

inline constexpr u32 sides_worth_sampling = 1U << 15;

template <WeldEngine Engine, class T>
std::optional<CrackMesh<Engine, T>> sample_sides(Engine& engine, CrackView<T> mesh, u32 sides, double median_edge) {
  constexpr double least_sample = 8192;
  constexpr double usual_share = 1.0 / 16;
  constexpr double edges_across_a_patch = 4;
  return sample_patches(engine, mesh, edges_across_a_patch * median_edge, std::max(usual_share, least_sample / sides));
}

/// Nothing for a mesh that is small, or whose open sides are too few for a sample to stand for them.
template <WeldEngine Engine, class T>
std::optional<CrackMesh<Engine, T>> sample_for_a_guess(Engine& engine, const CrackMesh<Engine, T>& mesh,
                                                       const CrackScales& scales) {
  constexpr double least_open_share = 0.25;
  const u32 open = mesh.open_sides.count;
  if (open < sides_worth_sampling || open < least_open_share * mesh.faces.corners.count) return std::nullopt;
  return sample_sides(engine, mesh.view(), open, scales.median_edge);
}

template <WeldEngine Engine, class T>
std::optional<u32> choose_step(Engine& engine, const CrackMesh<Engine, T>& mesh, const CrackScales& scales,
                               const PinchTest& pinches) {
  if (scales.steps.end == 0) return std::nullopt;
  std::optional<u32> guess;
  if (const auto sample = sample_for_a_guess(engine, mesh, scales))
    guess = in_stage(0.2, [&] { return choose_step(engine, *sample, scales, {}); });
  std::optional<CrackMesh<Engine, T>> near;
  if (!scales.is_soup) near = part_within_reach(engine, mesh.view(), ladder(scales.steps.end - 1));
  const CrackMesh<Engine, T>& part = near ? *near : mesh;
  const u32 open_elsewhere = mesh.open_sides.count - part.open_sides.count;
  return Climb<Engine, T>(engine, part, open_elsewhere, scales, pinches).best_step(guess);
}

/// In a noisy soup a sample nearly always has the answer, which one weld of the input as it is can then confirm.
template <class T, WeldEngine Engine>
std::optional<FoundCracks> search_noisy_soup(Engine& engine, const View& positions, const FaceView& faces,
                                             const PinchTest& pinches, const WeldBuffers& out) {
  const auto sides = static_cast<u32>(faces.indices.size());
  if (sides < sides_worth_sampling || positions.count < sides / 2) return std::nullopt;
  const CrackMesh<Engine, T> input = unmerged_mesh<T>(engine, positions, faces);
  const auto patches =
      sample_sides(engine, input.view(), sides, length_quantile(engine, input.view(), nullptr, sides, 0.5));
  if (!patches) return std::nullopt;
  const CrackMesh<Engine, T> sample = make_crack_mesh<T>(engine, patches->positions, patches->face_view());
  if (sample.open_sides.count == 0) return std::nullopt;
  const CrackScales scales = measure_scales(engine, sample);
  if (!scales.is_soup) return std::nullopt;
  const std::optional<u32> guess = choose_step(engine, sample, scales, {});
  if (!guess) return std::nullopt;
  Climb<Engine, T> climb(engine, input, 0, scales, pinches);
  if (!climb.is_final(*guess)) return std::nullopt;
  return FoundCracks{ladder(*guess), climb.copy_last_weld(out)};
}

template <class T, WeldEngine Engine>
FoundCracks search_cracks_as(Engine& engine, const View& positions, const FaceView& faces, const PinchTest& pinches,
                             const WeldBuffers& out) {
  const auto in_soup = in_stage(0.5, [&] { return search_noisy_soup<T>(engine, positions, faces, pinches, out); });
  if (in_soup) return *in_soup;
  const CrackMesh<Engine, T> mesh = make_crack_mesh<T>(engine, positions, faces);
  if (mesh.open_sides.count == 0) return {};
  const CrackScales scales = measure_scales(engine, mesh);
  const std::optional<u32> step = choose_step(engine, mesh, scales, pinches);
  return {step ? ladder(*step) : 0};
}

/// Pointers and sizes have been checked. Indices and offsets are checked here.
template <WeldEngine Engine>
FoundCracks search_cracks(Engine& engine, const View& positions, const FaceView& faces, const PinchTest& pinches,
                          const WeldBuffers& out) {
  if (faces.indices.empty()) return {};
  if (positions.type == Scalar::float32) return search_cracks_as<float>(engine, positions, faces, pinches, out);
  return search_cracks_as<double>(engine, positions, faces, pinches, out);
}

}  // namespace meshweld::pipeline
