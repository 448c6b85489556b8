#include "ops/repair/zipper.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

class Zipper {
 public:
  Zipper(BoundaryMesh& boundary, const Candidates& candidates, const ZipRules& rules, const Gaps& gaps)
      : boundary_(boundary),
        candidates_(candidates),
        rules_(rules),
        gaps_(gaps),
        reaches_(boundary.boundary_size()),
        moved_(boundary.boundary_size(), 0),
        root_(counting(boundary.boundary_size())) {}

  /// The gaps are powers of two, so that a wider limit only adds to what a narrower one does. Within noise, and within
  /// one power, a merge goes before a cut, which would leave a sliver.
  std::vector<Stitch> run() {
    double level = 0;
    for (const Candidate& candidate : candidates_.all) {
      if (!rules_.takes_part[candidate.place] || !(candidate.is_cut() || rules_.takes_part[candidate.other])) continue;
      if (candidate.gap > level || level == 0) {
        close_within(level);
        const double gap = std::max(candidate.gap, gaps_.noise_at(boundary_.place(candidate.place)));
        level = gap == 0 ? std::numeric_limits<double>::min() : std::ldexp(1.0, std::ilogb(gap) + 1);
      }
      (candidate.is_cut() ? cuts_ : merges_).push_back({&candidate});
    }
    close_within(level);
    close_within(AlignedBox::far);  // Earlier edits have widened some.
    return std::move(stitches_);
  }

 private:
  /// A candidate that has not been carried out, and may still be.
  struct Pending {
    const Candidate* candidate;
    u32 refused_at = no_index;  ///< The revision of its vertices when the boundary refused it.
  };
  struct Reach {
    double gap = 0;
    u32 revision = no_index;
  };

  [[nodiscard]] const Point3& point(u32 vertex) const { return boundary_.point(vertex); }
  [[nodiscard]] double distance(u32 a, u32 b) const { return length(point(a) - point(b)); }
  [[nodiscard]] double widest_at(u32 vertex) const { return gaps_.widest_at(boundary_.place(vertex)); }

  [[nodiscard]] u32 root_of(u32 vertex) const {
    while (root_[vertex] != vertex) vertex = root_[vertex];
    return vertex;
  }

  /// How wide a gap at a vertex can be and still be a crack. 0 once it is closed.
  double reach_of(u32 vertex) {
    Reach& reach = reaches_[vertex];
    if (reach.revision == boundary_.revision(vertex)) return reach.gap;
    double longest = 0;
    for (const BoundaryMesh::Spoke& spoke : boundary_.spokes(vertex)) {
      if (spoke.is_odd()) longest = std::max(longest, distance(vertex, spoke.end));
    }
    reach = {std::min(candidates_.share_of_edge * longest, widest_at(vertex)), boundary_.revision(vertex)};
    return reach.gap;
  }

  void close_within(double level) {
    constexpr int most_passes = 64;  // Each uncovers only the edits that the one before stood in the way of.
    for (int pass = 0; pass < most_passes; ++pass) {
      const std::size_t made = stitches_.size();
      keep_unsettled(merges_, [&](Pending& merge) { return settle_merge(merge, level); });
      keep_unsettled(cuts_, [&](Pending& cut) { return settle_cut(cut, level); });
      if (stitches_.size() == made) return;
    }
  }

  template <class Settle>
  static void keep_unsettled(std::vector<Pending>& list, const Settle& settle) {
    constexpr std::size_t tries_between_polls = 256;
    std::size_t kept = 0;
    for (std::size_t k = 0; k < list.size(); ++k) {
      if (k % tries_between_polls == 0) poll_progress();
      if (!settle(list[k])) list[kept++] = list[k];
    }
    list.resize(kept);
  }

  /// Whether nothing has changed at some vertices since an edit was refused there. It notes that it is tried now.
  bool was_refused(Pending& pending, std::initializer_list<u32> vertices) const {
    u32 latest = 0;
    for (const u32 vertex : vertices) latest = std::max(latest, boundary_.revision(vertex));
    return std::exchange(pending.refused_at, latest) == latest;
  }

  // These two return whether the candidate has been carried out, or has become pointless.

  bool settle_merge(Pending& merge, double level) {
    u32 stays = root_of(merge.candidate->place);
    u32 moves = root_of(merge.candidate->other);
    if (stays == moves || reach_of(stays) == 0 || reach_of(moves) == 0) return true;
    if (distance(stays, moves) > std::min({level, reach_of(stays), reach_of(moves)}) ||
        was_refused(merge, {stays, moves}))
      return false;
    if (boundary_.face_count_at(moves) > boundary_.face_count_at(stays)) std::swap(stays, moves);
    if (rules_.goes_other_way[stays] || rules_.goes_other_way[moves]) std::swap(stays, moves);
    return try_merge(moves, stays) || try_merge(stays, moves);
  }

  bool settle_cut(Pending& cut, double level) {
    const Candidate& candidate = *cut.candidate;
    const u32 vertex = root_of(candidate.place);
    const std::tuple key{candidate.other, candidate.end, candidate.share};
    const auto is_on_same_edge = [&](const auto& made) {
      return std::get<0>(made.first) == candidate.other && std::get<1>(made.first) == candidate.end;
    };
    const auto later = cuts_made_.lower_bound(key);
    const bool has_later = later != cuts_made_.end() && is_on_same_edge(*later);
    const bool has_earlier = later != cuts_made_.begin() && is_on_same_edge(*std::prev(later));
    const u32 from = root_of(has_earlier ? std::prev(later)->second : candidate.other);
    const u32 to = root_of(has_later ? later->second : candidate.end);
    if ((has_later && later->first == key) || vertex == from || vertex == to || from == to || reach_of(vertex) == 0)
      return true;

    const Projection beside(point(vertex), point(from), point(to));
    if (!beside.is_between() || beside.distance > std::min(level, reach_of(vertex))) return false;
    if (was_refused(cut, {vertex, from, to}) || !boundary_.is_odd(from, to)) return false;
    const bool is_pulled = rules_.goes_other_way[vertex] && try_pull_and_cut(from, to, vertex, beside.distance);
    if (!is_pulled && !boundary_.cut(from, to, vertex) && !try_pull_and_cut(from, to, vertex, beside.distance))
      return false;
    cuts_made_.emplace_hint(later, key, vertex);
    stitches_.push_back({vertex, no_index, beside.distance});
    for (const u32 end : {from, to}) merge_if_cut_away(end, vertex);
    return true;
  }

  bool try_merge(u32 vertex, u32 into) {
    const double gap = distance(vertex, into);
    if (moved_[vertex] + gap > widest_at(vertex) || !boundary_.merge(vertex, into)) return false;
    note_merge(vertex, into, gap);
    return true;
  }

  void note_merge(u32 vertex, u32 into, double gap) {
    root_[vertex] = into;
    moved_[into] = std::max(moved_[into], moved_[vertex] + gap);
    stitches_.push_back({vertex, into, gap});
  }

  /// Cutting both edges of a sharp corner at one vertex takes the corner's tip away, just as a merge would.
  void merge_if_cut_away(u32 tip, u32 into) {
    const bool is_cut_away = boundary_.face_count_at(tip) == 0 && boundary_.face_count_at(into) != 0;
    const double gap = distance(tip, into);
    // A later stage, with the gap that was given, cannot come back to it.
    const double limit = is_finite(gaps_.widest) ? gaps_.widest : widest_at(tip);
    if (is_cut_away && moved_[tip] + gap <= limit) note_merge(tip, into, gap);
  }

  /// Bending an edge turns its face over if that is thinner than the gap. Then the other side has to give way.
  bool try_pull_and_cut(u32 from, u32 to, u32 vertex, double gap) {
    if (moved_[vertex] + gap > widest_at(vertex) || !boundary_.pull_and_cut(from, to, vertex)) return false;
    moved_[vertex] += gap;
    return true;
  }

  BoundaryMesh& boundary_;
  const Candidates& candidates_;
  const ZipRules& rules_;
  Gaps gaps_;
  std::vector<Reach> reaches_;
  std::vector<double> moved_;  ///< The furthest that a vertex has come to merge into this one.
  Array<u32> root_;            ///< What each vertex has merged into.
  std::vector<Pending> merges_;
  std::vector<Pending> cuts_;
  /// The vertices that the edges have been cut at, by the ends of the edge and the share along it.
  std::map<std::tuple<u32, u32, double>, u32> cuts_made_;
  std::vector<Stitch> stitches_;
};

}  // namespace

void prepare(Candidates& candidates, const BoundaryMesh& boundary, u64 place_count) {
  Array<u32> by_position = counting(boundary.boundary_size());
  std::ranges::sort(by_position, {}, [&](u32 vertex) {
    const Point3& point = boundary.point(vertex);
    return std::tuple(point.x, point.y, point.z, boundary.place(vertex));
  });
  Array<u32> rank_of_vertex(by_position.size());
  Array<u32> vertex_of_place(place_count);
  for (u32 k = 0; k < by_position.size(); ++k) {
    rank_of_vertex[by_position[k]] = k;
    vertex_of_place[boundary.place(k)] = k;
  }
  const auto rank = [&](u32 vertex) { return rank_of_vertex[vertex]; };
  for (Candidate& one : candidates.all) {
    for (u32* place : {&one.place, &one.other, &one.end}) {
      if (*place != no_index) *place = vertex_of_place[*place];
    }
    if (!one.is_cut() && rank(one.other) < rank(one.place)) std::swap(one.place, one.other);
  }
  const auto ranks = [&](const Candidate& one) {
    return std::tuple(rank(one.place), rank(one.other), one.is_cut(), rank(one.is_cut() ? one.end : one.other));
  };
  std::sort(candidates.all.begin(), candidates.all.end(), [&](const Candidate& a, const Candidate& b) {
    return a.gap != b.gap ? a.gap < b.gap : ranks(a) < ranks(b);
  });
}

std::vector<Stitch> zip(BoundaryMesh& boundary, const Candidates& prepared, const ZipRules& rules, const Gaps& gaps) {
  return Zipper(boundary, prepared, rules, gaps).run();
}

}  // namespace meshweld::repair
