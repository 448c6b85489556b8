// The automatic tolerance: tries round tolerances in rising *steps*, and judges each by what it does to the open edges.
//
// A step costs a weld. Where few edges are open, the steps see only a part of the mesh that is within reach. Where
// many are, the same search on a sample says at which step to start.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "weld/crack_search.hpp"
#include "weld/pipeline/crack_mesh.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

// ---- What a weld does to the open edges ----
//
// A crack is two open edges that lie much closer to each other than they are long, with their faces on different sides.
// Shrinking a real hole does not close one, and neither does pressing two sheets together.

/// A crack is at most this share of its edges' length.
inline constexpr double widest_crack = 0.1;

struct Merges {
  const u32* remap;
  const u32* anchors;
};

/// Whether a weld collapses an edge longer than `sliver`, or a long side of a face that has no open one.
template <WeldEngine Engine, class T>
bool eats_detail(Engine& engine, CrackView<T> mesh, Merges merges, double sliver) {
  const auto loses_real_edge = [=] MW_HD(u32 face) {
    const u32 first = mesh.corners.start(face);
    const u32 end = mesh.corners.start(face + 1);
    double collapsed = 0;
    for (u32 side = first; side < end; ++side) {
      const u32 from = mesh.from(side);
      const u32 to = mesh.from(side + 1 == end ? first : side + 1);
      if (merges.remap[from] == merges.remap[to]) collapsed = fmax(collapsed, mesh.distance(from, to));
    }
    if (collapsed == 0) return false;
    double longest = 0;
    bool is_intact = true;
    for (u32 side = first; side < end; ++side) {
      longest = fmax(longest, mesh.side_length(side));
      is_intact = is_intact && !mesh.open_sides.has(side);
    }
    return collapsed > sliver || (is_intact && collapsed > widest_crack * longest);
  };
  return find_first(engine, mesh.corners.face_count, loses_real_edge) != no_index;
}

/// Whether a weld leaves every edge with an even number of sides, so that none is open. Their hashes then cancel.
template <WeldEngine Engine, class T>
bool closes_all_edges(Engine& engine, CrackView<T> mesh, Merges merges) {
  const auto hash_sides = [=] MW_HD(u32 face) {
    const u32 end = mesh.corners.start(face + 1);
    u64 hashes = 0;
    if (end == mesh.corners.start(face)) return hashes;
    u64 from = merges.remap[mesh.from(end - 1)];
    for (u32 corner = mesh.corners.start(face); corner < end; ++corner) {
      const u64 to = merges.remap[mesh.from(corner)];
      if (from != to) hashes ^= Hasher().add(from < to ? from << 32 | to : to << 32 | from).wide();
      from = to;
    }
    return hashes;
  };
  return engine.exclusive_or(mesh.corners.face_count, hash_sides) == 0;
}

/// A unit vector across a side into its face, or zero.
template <class T>
MW_INLINE Vec3<double> inward_direction(const CrackView<T>& mesh, u32 side) {
  const u32 face = mesh.corners.face_of(side);
  const Vec3<double> start = mesh.position(mesh.from(side));
  Vec3<double> inward{};
  for (u32 corner = mesh.corners.start(face); corner < mesh.corners.start(face + 1); ++corner)
    inward += mesh.position(mesh.from(corner)) - start;
  const Vec3<double> along = mesh.position(mesh.to(side)) - start;
  const Vec3<double> across = inward - along * (dot(inward, along) / dot(along, along));
  const Vec3<double> unit = across * (1 / length(across));
  return is_finite(unit) ? unit : Vec3<double>{};
}

enum class SeamKind : u8 { open, closed_crack, fold, other };

/// `list` and `next` are those of `Seams`.
template <class T>
MW_INLINE SeamKind kind_of_seam(const CrackView<T>& mesh, Merges merges, const u32* sides, u32 list, const u32* next) {
  // Faces whose directions from a shared edge average to more than this lie on each other, within about 10 degrees.
  constexpr double folded = 0.996;
  constexpr double fixed_one = 0x1p30;  // Directions are summed in fixed point, so that their order does not matter.
  if (merges.remap[mesh.from(sides[~list])] == merges.remap[mesh.to(sides[~list])]) return SeamKind::other;
  if (next[~list] == 0) return SeamKind::open;

  const auto move = [&](u32 v) {
    return squared_distance(mesh.points[v], mesh.points[merges.anchors[merges.remap[v]]]);
  };
  Vec3<i64> inward{};
  u32 count = 0;
  for (; list != 0; list = next[~list]) {
    const u32 from = mesh.from(sides[~list]);
    const u32 to = mesh.to(sides[~list]);
    const double farthest = widest_crack * widest_crack * squared_distance(mesh.points[from], mesh.points[to]);
    if (move(from) > farthest || move(to) > farthest) return SeamKind::other;
    inward += vec3_cast<i64>(inward_direction(mesh, sides[~list]) * fixed_one);
    ++count;
  }
  return length(vec3_cast<double>(inward)) > folded * fixed_one * count ? SeamKind::fold : SeamKind::closed_crack;
}

struct Verdict {
  i64 score = 0;  ///< The cracks that a weld closes, less the edges that it folds together.
  u32 still_open = 0;
};

template <WeldEngine Engine>
u32 count_seams(Engine& engine, const SeamKind* kinds, u32 count, SeamKind kind) {
  return engine.mark(count, [=] MW_HD(u32 seam) { return kinds[seam] == kind; }).count;
}

template <WeldEngine Engine, class T>
Verdict judge_seams(Engine& engine, CrackView<T> mesh, Merges merges, const u32* open_sides, u32 open_count) {
  if (open_count == 0) return {};
  const Seams<Engine> seams = find_seams(engine, mesh, open_sides, open_count, merges.remap);
  const auto buffer = engine.template allocate<SeamKind>(seams.count);
  SeamKind* kinds = buffer.data();
  const u32* first = seams.first.data();
  const u32* next = seams.next.data();
  engine.for_each(seams.count,
                  [=] MW_HD(u32 seam) { kinds[seam] = kind_of_seam(mesh, merges, open_sides, first[seam], next); });
  const auto count = [&](SeamKind kind) { return count_seams(engine, kinds, seams.count, kind); };
  return {i64{count(SeamKind::closed_crack)} - count(SeamKind::fold), count(SeamKind::open)};
}

// ---- The tolerances that are tried ----

inline constexpr std::array round_tenths{10, 15, 20, 30, 40, 50, 70};
inline constexpr u32 steps_in_a_decade = round_tenths.size();

/// From 1e-150 to 1e150. Parsed, so that it is the very number that a user would type.
inline double tolerance_of(u32 step) {
  constexpr int least_exponent = -151;
  const int exponent = least_exponent + static_cast<int>(step / steps_in_a_decade);
  const std::string text = std::to_string(round_tenths[step % steps_in_a_decade]) + 'e' + std::to_string(exponent);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

struct Steps {
  u32 begin;
  u32 end;

  /// The first at which `holds`, which then does at all later ones, or the end.
  template <class Holds>
  [[nodiscard]] u32 first_that(const Holds& holds) const {
    return begin + static_cast<u32>(first_not(end - begin, [&](u64 k) { return !holds(begin + static_cast<u32>(k)); }));
  }
};

inline Steps steps_up_to(double widest) {
  constexpr u32 decades = 300;
  constexpr u32 decades_tried = 16;
  const u32 end =
      Steps{0, decades * steps_in_a_decade}.first_that([&](u32 step) { return tolerance_of(step) > widest; });
  return {end - std::min(end, decades_tried * steps_in_a_decade), end};
}

/// What the whole mesh tells about its parts.
struct CrackScales {
  Steps steps;
  double median_edge;
  bool is_soup;  ///< It has no topology yet that a weld could spoil.
};

/// Welds one mesh at rising steps, until one eats detail, and keeps the last step that closed more than those before.
template <WeldEngine Engine, class T>
class StepSearch {
 public:
  /// A sample has an empty `pinches`.
  StepSearch(Engine& engine, const CrackMesh<Engine, T>& mesh, const CrackScales& scales, const PinchTest& pinches)
      : engine_(engine),
        mesh_(mesh),
        scales_(scales),
        pinches_(pinches),
        remap_(engine.template allocate<u32>(mesh.vertex_count)),
        anchors_(engine.template allocate<u32>(mesh.vertex_count)) {}

  /// For a step that is known to close cracks: whether it spares all detail, and leaves nothing to do.
  bool is_final(u32 step) { return !weld_eats_detail(step) && is_last_change({step + 1, scales_.steps.end}); }

  /// Into those of the buffers that are not null. Returns the number of new vertices.
  u32 copy_last_weld(const WeldBuffers& out) {
    look_up(engine_, remap_.data(), nullptr, mesh_.vertex_count, out.remap);
    look_up(engine_, anchors_.data(), nullptr, cluster_count_, out.sources);
    look_up(engine_, anchors_.data(), nullptr, cluster_count_, out.anchors);
    return cluster_count_;
  }

  std::optional<u32> best_step(std::optional<u32> guess) {
    Steps steps = scales_.steps;
    if (guess) {
      if (const auto best = best_of({*guess, steps.end}, scales_.is_soup)) return best;
      // The whole has finer detail than the sample had. In noise, the last step that spares it closes the most.
      const u32 eating = Steps{steps.begin, *guess + 1}.first_that([&](u32 step) { return weld_eats_detail(step); });
      if (eating <= *guess) steps.end = eating;
      if (steps.end >= steps.begin + 2 && best_of({steps.end - 2, steps.end}, false) == steps.end - 1)
        return steps.end - 1;
    }
    if (is_sample()) {
      // A guess is of use only if it closes much, so the steps that merge few vertices need no verdict.
      const u32 many = mesh_.open_sides.count / 4;
      steps.begin = steps.first_that([&](u32 step) { return weld(step) >= many; });
    }
    return best_of(steps, false);
  }

 private:
  /// An edge below this share of the median edge is noise, unless it belongs to a well-shaped face with no open edge.
  static constexpr double widest_sliver = 0.001;

  /// All that the steps before some end can change.
  struct NearPart {
    CrackMesh<Engine, T> mesh;
    u32 end_step;
  };

  /// What the last weld has worked on, and so what its merges refer to.
  [[nodiscard]] const CrackMesh<Engine, T>& welded() const { return near_.empty() ? mesh_ : near_.back().mesh; }
  [[nodiscard]] u32 end_of_reach() const { return near_.empty() ? scales_.steps.end : near_.back().end_step; }
  [[nodiscard]] Merges merges() const { return {remap_.data(), anchors_.data()}; }

  /// At most steps few vertices have another within reach. A part is cut from the mesh for as many steps as that holds
  /// for, and from each part a smaller one for half of the steps that it has left.
  void find_near_part(u32 step) {
    constexpr u64 least_share_of_filtering = 32;  // A part serves many welds, so it pays sooner than a filter does.
    while (!near_.empty() && near_.back().end_step <= step) near_.pop_back();
    while (!scales_.is_soup && welded().vertex_count >= engine_.worth_filtering() / least_share_of_filtering) {
      const CrackView<T> mesh = welded().view();
      const auto is_crowded = [&](u32 at) { return count_pairs_within(engine_, mesh, tolerance_of(at)) > few_pairs; };
      const u32 most_steps = (end_of_reach() - step) / (near_.empty() ? 1 : 2);
      if (most_steps < steps_in_a_decade || is_crowded(step + 1)) return;
      const u32 end = Steps{step + 2, step + most_steps}.first_that(is_crowded);
      near_.push_back({part_within_reach(engine_, mesh, tolerance_of(end - 1)), end});
    }
  }

  /// Returns how many vertices go.
  u32 weld(u32 step) {
    const Stage stage(0.2);
    find_near_part(step);
    const WeldOptions options{.tolerance = tolerance_of(step)};
    cluster_count_ = engine_.weld({welded().positions}, {remap_.data(), anchors_.data()}, options);
    return welded().vertex_count - cluster_count_;
  }

  bool last_weld_eats_detail() {
    return eats_detail(engine_, welded().view(), merges(), widest_sliver * scales_.median_edge);
  }

  bool weld_eats_detail(u32 step) {
    weld(step);
    return last_weld_eats_detail();
  }

  bool weld_pinches(u32 step) {
    weld(step);
    const FaceView faces = welded().face_view();
    const auto indices = engine_.download(faces.indices.data(), faces.indices.size());
    const auto offsets = engine_.download(faces.offsets.data(), faces.offsets.size());
    const auto remap = engine_.download(merges().remap, welded().vertex_count);
    const FaceView on_host{{indices.data(), faces.indices.size()}, {offsets.data(), faces.offsets.size()}};
    return pinches_(on_host, {remap.data(), welded().vertex_count});
  }

  /// A wider weld has the same anchors as the last one for as long as no two of those are within its tolerance. It
  /// looks no further than the part that was welded reaches.
  u32 next_change(Steps later) {
    constexpr bool chain = Engine::sweeps_elsewhere;  // Either kind of weld finds a pair if there is one.
    const u32 end = std::min(later.end, end_of_reach());
    const auto points = gather_points(engine_, welded().view().points, anchors_.data(), cluster_count_);
    const View anchors = view_of(reinterpret_cast<const T*>(points.data()), cluster_count_, 3);
    const auto unused_remap = engine_.template allocate<u32>(cluster_count_);
    const auto merges_any = [&](u32 step) {
      const Stage stage(0.05);
      return engine_.weld({anchors}, {unused_remap.data()}, {tolerance_of(step), chain}) != cluster_count_;
    };
    if (later.begin >= end || !merges_any(end - 1)) return end;
    return Steps{later.begin, end - 1}.first_that(merges_any);
  }

  Verdict judge_last_weld() {
    const CrackMesh<Engine, T>& part = welded();
    const auto open_sides = select(engine_, part.open_sides, nullptr, part.faces.corners.count);
    Verdict verdict = judge_seams(engine_, part.view(), merges(), open_sides.data(), part.open_sides.count);
    verdict.still_open += mesh_.open_sides.count - part.open_sides.count;
    return verdict;
  }

  [[nodiscard]] bool is_sample() const { return !pinches_; }

  /// Whether the last weld leaves the later steps nothing to do. For a sample it is enough that the next one has none.
  bool is_last_change(Steps later) {
    if (is_sample()) later.end = std::min(later.end, later.begin + 1);
    if (!is_sample() && closes_all_edges(engine_, mesh_.view(), merges())) return true;
    return next_change(later) == later.end;
  }

  /// The first step needs no verdict if it is known to close cracks, and no later one changes anything.
  std::optional<u32> best_of(Steps steps, bool first_closes_cracks) {
    std::vector<u32> improvements;
    i64 best_score = 0;
    u32 merged_before = 0;
    bool is_mostly_closed = false;
    for (u32 step = steps.begin; step < steps.end;) {
      const u32 merged = weld(step);
      const Steps later{step + 1, steps.end};
      if (merged == std::exchange(merged_before, merged)) {
        if (is_sample() && is_mostly_closed) break;  // The rims of its patches never close.
        step = next_change(later);
        continue;
      }
      if (last_weld_eats_detail()) break;
      if (first_closes_cracks && step == steps.begin && is_last_change(later)) return step;
      const Verdict verdict = judge_last_weld();
      if (verdict.score > best_score) {
        best_score = verdict.score;
        improvements.push_back(step);
      }
      if (verdict.still_open == 0) break;
      is_mostly_closed = verdict.still_open < mesh_.open_sides.count / 2;
      ++step;
    }
    while (!is_sample() && !scales_.is_soup && !improvements.empty() && weld_pinches(improvements.back()))
      improvements.pop_back();
    if (improvements.empty()) return std::nullopt;
    return improvements.back();
  }

  Engine& engine_;
  const CrackMesh<Engine, T>& mesh_;
  const CrackScales& scales_;
  const PinchTest& pinches_;
  Buffer<Engine, u32> remap_;  ///< This and the next two are the last weld's.
  Buffer<Engine, u32> anchors_;
  u32 cluster_count_ = 0;
  std::vector<NearPart> near_;  ///< Each is cut from the one before. Never in a soup.
};

// ---- Choosing where to search ----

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
  return StepSearch<Engine, T>(engine, mesh, scales, pinches).best_step(guess);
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
  StepSearch<Engine, T> search(engine, input, scales, pinches);
  if (!search.is_final(*guess)) return std::nullopt;
  return FoundCracks{tolerance_of(*guess), search.copy_last_weld(out)};
}

/// `out` holds the exact weld of so many vertices, which made the mesh. Returns the number of new vertices.
template <WeldEngine Engine, class T>
u32 finish_weld(Engine& engine, const CrackMesh<Engine, T>& mesh, u32 old_count, double tolerance,
                const WeldBuffers& out) {
  u32 count = mesh.vertex_count;
  if (tolerance != 0) {
    const auto remap = engine.template allocate<u32>(count);
    const auto sources = engine.template allocate<u32>(count);
    count = engine.weld({mesh.positions}, {remap.data(), sources.data()}, {.tolerance = tolerance});
    look_up(engine, remap.data(), out.remap, old_count, out.remap);
    look_up(engine, out.sources, sources.data(), count, sources.data());
    look_up(engine, sources.data(), nullptr, count, out.sources);
  }
  look_up(engine, out.sources, nullptr, count, out.anchors);
  return count;
}

template <class T, WeldEngine Engine>
FoundCracks search_cracks_as(Engine& engine, const View& positions, const FaceView& faces, const PinchTest& pinches,
                             const WeldBuffers& out) {
  const auto in_soup = in_stage(0.5, [&] { return search_noisy_soup<T>(engine, positions, faces, pinches, out); });
  if (in_soup) return *in_soup;
  const CrackMesh<Engine, T> mesh = make_crack_mesh<T>(engine, positions, faces, out);
  std::optional<u32> step;
  if (mesh.open_sides.count != 0) step = choose_step(engine, mesh, measure_scales(engine, mesh), pinches);
  const double tolerance = step ? tolerance_of(*step) : 0;
  if (out.remap == nullptr) return {tolerance};
  return {tolerance, finish_weld(engine, mesh, static_cast<u32>(positions.count), tolerance, out)};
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
